"""COMET. All of this runs in its own environment."""

from pathlib import Path
from typing import Any

from renewnat.config.base import Settings
from renewnat.config.decoding import Sweeps
from renewnat.config.models import Device
from renewnat.config.pretrained import AnyRun
from renewnat.evaluation.records import write_record
from renewnat.files import read_json, read_lines, write_json
from renewnat.text.words import words_of


class Output(Settings):
    run: AnyRun
    system: str
    translations: Path
    text: Path  # the cleaned corpus


def _load(checkpoint: Path) -> Any:
    from comet import load_from_checkpoint

    return load_from_checkpoint(str(checkpoint))


def check(model: str, output: Path) -> None:
    from comet import download_model

    local = Path(model).expanduser()
    checkpoint = local if local.suffix == ".ckpt" else Path(download_model(model))
    _load(checkpoint)
    write_json(output, {"checkpoint": str(checkpoint.absolute())})


def score_systems(
    model: str,
    record: Path,
    outputs: list[Output],
    rests_on: dict[str, str],
    sweeps: Sweeps,
    device: Device,
    threads: int,
    output: Path,
) -> None:
    """All rows of one table, with the model loaded once. `record` is what `check` wrote."""
    import torch

    from renewnat.model.devices import choose_device

    torch.set_num_threads(threads)
    comet = _load(Path(read_json(record)["checkpoint"]))
    gpus = int(choose_device(device).type == "cuda")
    scores: dict[str, dict[str, float]] = {}
    for each in outputs:
        direction = each.run.direction
        sources, references = direction.read(each.text, "test")
        origin, words = (words_of(direction.text, each) for each in direction.text.languages)
        if direction.text.comes_in_tokens:
            sources = [origin.comparable(source) for source in sources]
        lines = read_lines(each.translations / f"{each.system}.txt")
        samples = [
            {"src": source, "mt": line, "ref": words.comparable(reference)}
            for source, line, reference in zip(sources, lines, references, strict=True)
        ]
        found = comet.predict(samples, gpus=gpus, progress_bar=False, num_workers=0)
        scores.setdefault(each.run.id, {})[each.system] = found.system_score
    settings = {"comet": model, "rests_on": rests_on, "decoding": sweeps.model_dump(mode="json")}
    write_record(output, settings | {"scores": scores})
