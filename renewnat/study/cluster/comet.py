"""Fetching the COMET model once, so that a missing one stops the workflow before it trains."""

import os
import subprocess
from pathlib import Path

from renewnat.errors import RenewNATError
from renewnat.files import read_json
from renewnat.study import layout
from renewnat.study.environments import build_environment
from renewnat.study.jobs.calls import command

ADVICE = (
    "Set comet to a Hub name that this machine can download, or to a local "
    "<folder>/checkpoints/model.ckpt with <folder>/hparams.yaml, or to null to go on without COMET."
)


def prepare(model: str, pins: Path) -> None:
    try:
        packages, record = build_environment(pins, layout.ENVIRONMENTS), layout.comet_record(model)
    except RenewNATError as error:
        raise RenewNATError(f"{error} To go on without COMET, set comet to null.") from None
    if record.exists() and Path(read_json(record)["checkpoint"]).exists():
        return
    record.parent.mkdir(parents=True, exist_ok=True)
    job = command("stages.evaluate.comet.check", record.with_suffix(".log"), record, model=model)
    if subprocess.run(job, env=os.environ | {"PYTHONPATH": str(packages)}).returncode:
        raise RenewNATError(f"The COMET model {model} cannot be had. {ADVICE}")
