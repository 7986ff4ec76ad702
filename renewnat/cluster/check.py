"""The first job on a cluster or a GPU: a study of a few updates, where the real one will run."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

from renewnat.cluster.site import Site
from renewnat.config.ids import identify
from renewnat.errors import RenewNATError
from renewnat.files import write_json

FOLDER = Path("work/check")
LOG = Path("work/logs/check.log")


def check(site: Site, root: Path) -> None:
    """No rule, because jobs that depended on it would run again whenever it does."""
    config = site.config
    gpus = max(site.gpus_for("train", run) for run in site.study.runs.values())
    overlay = {
        "device": "auto" if config.gpus.stand_ins and gpus else site.device,
        "gpus": {"per_job": max(1, gpus), "stand_ins": config.gpus.stand_ins},
        "comet": site.study.comet,
    }
    flags = _sbatch_flags(site, gpus) if site.is_cluster else []
    passed = FOLDER / identify("passed", overlay, flags, version("torch"), version("ctranslate2"))
    if passed.exists():
        return

    shutil.rmtree(FOLDER, ignore_errors=True)
    write_json(FOLDER / "overlay.json", overlay)
    (FOLDER / "work").mkdir()
    for shared in ("envs", "comet"):
        Path("work", shared).mkdir(exist_ok=True)
        (FOLDER / "work" / shared).symlink_to(Path("work", shared).resolve())
    LOG.parent.mkdir(parents=True, exist_ok=True)
    LOG.unlink(missing_ok=True)
    command = [sys.executable, "-m", "snakemake", "table4", "--snakefile", str(root / "Snakefile")]
    command += ["--directory", str(FOLDER.resolve()), "--cores", str(max(2, gpus))]
    command += ["--configfile", str(root / "configs/check.yaml"), str(FOLDER / "overlay.json")]
    script = f"#!/bin/sh\nunset SNAKEMAKE_PROFILE\nexec {shlex.join(command)} >{LOG} 2>&1\n"
    print(
        f"Checking training, CTranslate2 and any COMET model, once (log: {LOG}).", file=sys.stderr
    )
    start = ["sbatch", "--wait", f"--output={os.devnull}", *flags] if site.is_cluster else ["sh"]
    result = subprocess.run(start, input=script, capture_output=True, text=True)
    if result.returncode:
        cause = _first_error() or result.stderr.strip() or "it was cancelled, or ran out of time"
        raise RenewNATError(f"The check failed, so no job starts: {cause} (log: {LOG})")
    passed.touch()


def _first_error() -> str | None:
    """A job's, or the workflow's own."""
    text = LOG.read_text(errors="replace") if LOG.exists() else ""
    found = re.search(r"^(?:Error: |WorkflowError.*\n)(.*)", text, re.MULTILINE)
    return found[1].replace("work/logs", f"{FOLDER}/work/logs") if found else None


def _sbatch_flags(site: Site, gpus: int) -> list[str]:
    defaults = site.workflow.resource_settings.default_resources
    given = {key: value.value for key, value in defaults.items() if key.startswith("slurm_")}
    place = {key: value or given.get(key) for key, value in site.placement(gpus).items()}
    flags = {
        "job-name": "renewnat-check",
        "account": place["slurm_account"],
        "partition": place["slurm_partition"],
        "qos": place["qos"],
        "gpus": gpus and ":".join(filter(None, (place["gpu_model"], str(gpus)))),
        "nodes": 1,
        "cpus-per-task": max(2, gpus),
        "mem": 3000 * (1 + gpus) + 8000 * bool(site.study.comet),
        "time": min(30, site.max_minutes),
    }
    return [f"--{name}={value}" for name, value in flags.items() if value]
