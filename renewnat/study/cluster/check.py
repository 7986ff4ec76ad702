"""The first job on a cluster or a GPU: a study of a few updates, where the real one will run."""

import re
import shlex
import subprocess
import sys
import time
from importlib.metadata import version
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from snakemake.iocontainers import InputFiles, ResourceList

from renewnat.config.ids import identify
from renewnat.config.loading import load_config
from renewnat.config.runs import Run
from renewnat.errors import RenewNATError
from renewnat.files import write_json
from renewnat.study import layout
from renewnat.study.cluster.site import Site
from renewnat.study.jobs.calls import trains
from renewnat.study.study import Study

if TYPE_CHECKING:  # importing the plug-in calls SLURM
    from renewnat.study.cluster.executor import Executor

LOG = layout.log("check")
SIZES = "mem", "disk", "runtime", "cpus", "_"  # resources that do not change where a job runs
HALF_A_TEACHER = {"presets": {"tiny": {"teacher": {"training": {"updates": 2}}}}}


def check(site: Site, root: Path, executor: "Executor | None") -> None:
    """No rule, because jobs that depended on it would run again whenever it does."""
    config = site.config
    run = max(site.study.runs.values(), key=lambda run: site.gpus_for("train", run))
    gpus = site.gpus_for("train", run)
    overlay = {
        "device": "auto" if config.gpus.stand_ins and gpus else site.device,
        "gpus": {"per_job": max(1, gpus), "stand_ins": config.gpus.stand_ins},
        "bfloat16": config.bfloat16,
        "comet": site.study.comet,
    }
    resources = _resources(site, run) if executor else {}
    place = {name: value for name, value in resources.items() if not name.startswith(SIZES)}
    folder = layout.CHECKS / identify(
        "check", overlay, place, version("torch"), version("ctranslate2")
    )
    if (folder / "passed").exists():
        return

    script = _prepare(folder, root, overlay, cores=max(2, gpus))
    print(
        f"Checking training, resuming, CTranslate2, timing and any COMET model, once (log: {LOG}).",
        file=sys.stderr,
    )
    failure = _submit(executor, resources, folder.name, script) if executor else _run(script)
    if failure:
        cause = _first_error(folder) or failure
        raise RenewNATError(f"The check failed, so no job starts: {cause} (log: {LOG})")
    (folder / "passed").touch()


def _resources(site: Site, run: Run) -> dict[str, Any]:
    """A training's, with all that --default-resources and --set-resources add, for a short time."""
    rule = next(filter(trains, site.workflow.rules))
    resources = dict(rule.expand_resources({"id": run.id}, InputFiles(), 1, {"tmpdir"}).items())
    del resources["tmpdir"]
    if resources.get("mem_mb"):
        least = 3000 * (1 + resources["gpu"]) + (8000 if site.study.comet else 0)
        resources["mem_mb"] = max(resources["mem_mb"], least)
    return resources | {"runtime": min(30, site.max_minutes)}


def _prepare(folder: Path, root: Path, overlay: dict[str, Any], cores: int) -> str:
    """Returns a script that trains half a teacher, and then the study, which must resume it."""
    (folder / layout.WORK).mkdir(parents=True, exist_ok=True)
    for shared in (layout.ENVIRONMENTS, layout.COMET):
        shared.mkdir(exist_ok=True)
        (folder / shared).unlink(missing_ok=True)
        (folder / shared).symlink_to(shared.resolve())
    LOG.parent.mkdir(parents=True, exist_ok=True)
    LOG.write_text("")
    files = [root / "configs/check.yaml", folder / "overlay.json", folder / "half.json"]
    write_json(files[1], overlay)
    write_json(files[2], HALF_A_TEACHER)
    (half,) = (run for run in Study(load_config(files, [])).runs.values() if run.role == "teacher")

    def snakemake(targets: list[str], files: list[Path]) -> str:
        command = [sys.executable, "-m", "snakemake", *targets, f"--snakefile={root / 'Snakefile'}"]
        command += [f"--directory={folder.resolve()}", f"--cores={cores}"]
        return f"{shlex.join([*command, '--configfile', *map(str, files)])} >>{LOG} 2>&1"

    first = snakemake([str(layout.RunFiles(half.id).trained)], files)
    return f"unset SNAKEMAKE_PROFILE && {first} && {snakemake(['table1', 'table4'], files[:2])}"


def _run(script: str) -> str | None:
    status = subprocess.run(script, shell=True).returncode
    return f"exit status {status}" if status else None


def _submit(executor: "Executor", resources: dict[str, Any], tag: str, script: str) -> str | None:
    """By the way that a training takes. Returns why it failed."""
    from renewnat.study.cluster.squeue import COMPLETED, failure

    asked = ResourceList(fromdict=resources)
    job = SimpleNamespace(name="The check", threads=resources["_cores"], resources=asked)
    submission = executor.submission(job, tag, script, LOG.with_suffix(".slurm.log").resolve())
    try:
        while not submission.outcome:
            time.sleep(executor.next_seconds_between_status_checks)
            executor.queue.poll([submission])
    except KeyboardInterrupt:
        executor.queue.cancel([submission])
        raise
    return None if submission.outcome == COMPLETED else failure(submission)


def _first_error(folder: Path) -> str | None:
    """A job's, or the workflow's own."""
    text = LOG.read_text(errors="replace")
    found = re.search(r"^(?:Error: |WorkflowError.*\n)(.*)", text, re.MULTILINE)
    return found[1].replace(str(layout.LOGS), str(folder / layout.LOGS)) if found else None
