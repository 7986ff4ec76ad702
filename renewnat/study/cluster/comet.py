"""Starting COMET in its environment. Its model is fetched once, before anything trains."""

import os
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from renewnat.config.shipped import WORKFLOW
from renewnat.errors import RenewNATError
from renewnat.files import read_json
from renewnat.study import layout
from renewnat.study.environments import build_environment
from renewnat.study.jobs.calls import command

MODELS = (
    "a Hub name that this machine can download, or a local <folder>/checkpoints/model.ckpt with "
    "<folder>/hparams.yaml"
)
ADVICE = f"Set comet to {MODELS}, or to null to go on without COMET."


def prepare(model: str, pins: Path) -> None:
    try:
        packages, record = build_environment(pins, layout.ENVIRONMENTS), layout.comet_record(model)
    except RenewNATError as error:
        raise RenewNATError(f"{error} To go on without COMET, set comet to null.") from None
    if record.exists() and Path(read_json(record)["checkpoint"]).exists():
        return
    record.parent.mkdir(parents=True, exist_ok=True)
    if not _succeeds("check", packages, record, model=model):
        raise RenewNATError(f"The COMET model {model} cannot be loaded. {ADVICE}")


def score_files(
    model: str, sources: Path, translations: list[Path], references: Path
) -> list[float]:
    """For `renewnat score`. Like a study, it keeps COMET's environment in work/."""
    packages = build_environment(WORKFLOW / "envs/comet.txt", layout.ENVIRONMENTS)
    files = {"sources": sources, "translations": translations, "references": references}
    with TemporaryDirectory() as scratch:
        record, scores = Path(scratch, "model.json"), Path(scratch, "scores.json")
        if not _succeeds("check", packages, record, model=model):
            raise RenewNATError(f"The COMET model {model} cannot be loaded. Give {MODELS}.")
        if not _succeeds("score_files", packages, scores, model=model, record=record, **files):
            raise RenewNATError(f"The COMET model {model} could not score these files.")
        return read_json(scores)


def _succeeds(function: str, packages: Path, output: Path, **arguments: Any) -> bool:
    """A job that fails prints its cause."""
    log = output.with_suffix(".log")
    job = command(f"stages.evaluate.comet.{function}", log, output, **arguments)
    return subprocess.run(job, env=os.environ | {"PYTHONPATH": str(packages)}).returncode == 0
