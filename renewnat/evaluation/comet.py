"""COMET. `check` and `score_systems` run in its overlay; `prepare` is what starts the first."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from renewnat.config.models import Device
from renewnat.config.runs import identify
from renewnat.errors import RenewNATError
from renewnat.files import read_json, read_lines, write_json
from renewnat.overlay import build_overlay
from renewnat.study.study import SCORES_FORMAT_VERSION, Manifest
from renewnat.text.words import words_for

ADVICE = (
    "Set comet to a Hub name that this machine can download, or to a local "
    "<folder>/checkpoints/model.ckpt with <folder>/hparams.yaml, or to null to go on without COMET."
)


def record_file(model: str, work: Path) -> Path:
    return work / f"comet/{identify('model', model)}.json"


def prepare(model: str, pins: Path, work: Path) -> None:
    """Fetch and load the model once, so that a missing one stops the workflow before it trains."""
    try:
        overlay, record = build_overlay(pins, work / "envs"), record_file(model, work)
    except RenewNATError as error:
        raise RenewNATError(f"{error} To go on without COMET, set comet to null.") from None
    if record.exists() and Path(read_json(record)["checkpoint"]).exists():
        return
    record.parent.mkdir(parents=True, exist_ok=True)
    command = [sys.executable, "-m", "renewnat.job", "evaluation.comet.check", f"--model={model}"]
    command += [f"--output={record}", f"--log={record.with_suffix('.log')}"]
    if subprocess.run(command, env=os.environ | {"PYTHONPATH": str(overlay)}).returncode:
        raise RenewNATError(f"The COMET model {model} cannot be had. {ADVICE}")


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
    model: str, artifact: str, results: Path, work: Path, device: Device, threads: int, output: Path
) -> None:
    """All rows of one table, with the model loaded once."""
    import torch

    from renewnat.model.devices import choose_device

    torch.set_num_threads(threads)
    comet = _load(Path(read_json(record_file(model, work))["checkpoint"]))
    manifest = Manifest(**read_json(results / "scores/study.json"))
    gpus = int(choose_device(device).type == "cuda")
    scores: dict[str, dict[str, float]] = {}
    for row in manifest.artifacts[artifact]:
        direction = manifest.directions[row.direction]
        sources, references = direction.read(work / f"corpora/{direction.corpus_id}/text", "test")
        words = words_for(direction.text.target, direction.text.moses)
        for run in row.runs:
            outputs = read_lines(results / f"translations/{run}/{row.system}.txt")
            samples = [
                {"src": source, "mt": line, "ref": words.comparable(reference)}
                for source, line, reference in zip(sources, outputs, references, strict=True)
            ]
            found = comet.predict(samples, gpus=gpus, progress_bar=False, num_workers=0)
            scores.setdefault(manifest.run_ids[run], {})[row.system] = found.system_score
    record = {"comet": model, "decoding": manifest.config["decoding"], "scores": scores}
    write_json(output, {"format_version": SCORES_FORMAT_VERSION} | record)
