"""COMET. All of this runs in its own environment."""

import os
from pathlib import Path
from typing import Any

from renewnat.config.base import Settings
from renewnat.config.decoding import DecodingSettings
from renewnat.config.models import Device
from renewnat.config.pretrained import AnyRun
from renewnat.errors import RenewNATError
from renewnat.files import read_json, read_lines, write_json
from renewnat.stages.evaluate.records import write_record
from renewnat.text.words import words_of


class Output(Settings):
    run: AnyRun
    system: str
    translations: Path
    text: Path  # the cleaned corpus


def _is_local(model: str) -> bool:
    return Path(model).suffix == ".ckpt"


def _load(checkpoint: Path, is_local: bool) -> Any:
    """A local checkpoint's hparams.yaml counts, as that is where a user names a local encoder."""
    import torch
    from comet import load_from_checkpoint
    from pytorch_lightning import callbacks
    from pytorch_lightning.utilities.parsing import AttributeDict

    # Lightning 1.3 keyed its callbacks by class, and torch loads no class that it is not told of.
    known = [each for each in vars(callbacks).values() if isinstance(each, type)]
    earlier = (AttributeDict, "pytorch_lightning.utilities.parsing.AttributeDict")
    with torch.serialization.safe_globals([*known, earlier]):
        return load_from_checkpoint(str(checkpoint), reload_hparams=is_local)


def _fetched(model: str) -> Path:
    """COMET's own download calls every failure "not supported"."""
    from comet import download_model
    from huggingface_hub import snapshot_download
    from huggingface_hub.errors import GatedRepoError

    if "/" not in model:  # from before the Hub
        return Path(download_model(model))
    try:
        return Path(snapshot_download(model), "checkpoints", "model.ckpt")
    except GatedRepoError:
        raise RenewNATError(
            f"{model} is gated: accept its terms on its page of the Hub, and set HF_TOKEN."
        ) from None


def check(model: str, output: Path) -> None:
    checkpoint = Path(model).expanduser() if _is_local(model) else _fetched(model)
    _load(checkpoint, _is_local(model))
    write_json(output, {"checkpoint": str(checkpoint.absolute())})


def score_systems(
    model: str,
    record: Path,
    outputs: list[Output],
    sweeps: DecodingSettings,
    device: Device,
    threads: int,
    output: Path,
) -> None:
    """All rows of one table, with the model loaded once. `record` is what `check` wrote."""
    import torch

    from renewnat.model.devices import choose_device

    torch.set_num_threads(threads)
    os.environ.pop("SLURM_NTASKS", None)  # Lightning would take the allocation's tasks for its own
    comet = _load(Path(read_json(record)["checkpoint"]), _is_local(model))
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
    settings = {"comet": model, "decoding": sweeps.model_dump(mode="json")}
    write_record(output, settings | {"scores": scores})
