"""COMET. All of this runs in its own environment."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from renewnat.config.base import Settings
from renewnat.config.decoding import DecodingSettings
from renewnat.config.external import External
from renewnat.config.manifest import Split
from renewnat.config.models import Device
from renewnat.config.pretrained import AnyRun
from renewnat.errors import RenewNATError
from renewnat.files import read_aligned, read_json, read_lines, write_json
from renewnat.stages.evaluate.external import detokenized
from renewnat.stages.evaluate.records import write_record
from renewnat.text.words import normalize, words_of


class Output(Settings):
    run: AnyRun | External
    system: str
    split: Split
    text: Path  # the cleaned corpus
    translations: Path | None = None  # a run's folder

    def lines(self) -> list[str]:
        if isinstance(self.run, External):
            return detokenized(self.run, self.text)
        assert self.translations
        return list(read_lines(self.translations / f"{self.system}.txt"))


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
        model = load_from_checkpoint(str(checkpoint), reload_hparams=is_local)
        stored = torch.load(checkpoint, map_location="meta")["state_dict"]
    # COMET leaves a weight that the checkpoint lacks at its random start, and says nothing.
    if missing := [name for name, _ in model.named_parameters() if name not in stored]:
        raise RenewNATError(
            f"{checkpoint} lacks {len(missing)} of the model's weights, such as {missing[0]}. "
            "Download it again."
        )
    return model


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


def _scorer(model: str, record: Path, device: Device) -> Callable[..., float]:
    """From sources, translations and references to their score. `record` is what `check` wrote."""
    from renewnat.model.devices import choose_device

    os.environ.pop("SLURM_NTASKS", None)  # Lightning would take the allocation's tasks for its own
    comet = _load(Path(read_json(record)["checkpoint"]), _is_local(model))
    gpus = int(choose_device(device).type == "cuda")

    def score(*columns: list[str]) -> float:
        samples = [{"src": s, "mt": t, "ref": r} for s, t, r in zip(*columns, strict=True)]
        return comet.predict(samples, gpus=gpus, progress_bar=False, num_workers=0).system_score

    return score


def score_systems(
    model: str,
    record: Path,
    outputs: list[Output],
    sweeps: DecodingSettings,
    device: Device,
    threads: int,
    output: Path,
) -> None:
    """All rows of one table, with the model loaded once."""
    import torch

    torch.set_num_threads(threads)
    score = _scorer(model, record, device)
    scores: dict[str, dict[str, float]] = {}
    for each in outputs:
        direction = each.run.direction
        sources, references = direction.read(each.text, each.split)
        origin, words = (words_of(direction.text, each) for each in direction.text.languages)
        if direction.text.comes_in_tokens:
            sources = [origin.comparable(source) for source in sources]
        references = [words.comparable(reference) for reference in references]
        scores.setdefault(each.run.id, {})[each.system] = score(sources, each.lines(), references)
    settings = {"comet": model, "decoding": sweeps.model_dump(mode="json")}
    write_record(output, settings | {"scores": scores})


def score_files(
    model: str,
    record: Path,
    sources: Path,
    translations: list[Path],
    references: Path,
    output: Path,
) -> None:
    """For `renewnat score`: the score of each file of translations."""
    score, found = _scorer(model, record, "auto"), []
    for file in translations:
        columns = zip(*read_aligned(sources, file, references), strict=True)
        found.append(score(*([*map(normalize, column)] for column in columns)))
    write_json(output, found)
