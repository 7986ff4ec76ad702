"""What happens once, on the machine that runs Snakemake, before the first job."""

import fcntl
import json
import os
from collections.abc import Iterable
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from renewnat.config import plugins
from renewnat.errors import NO_GPU, RenewNATError
from renewnat.files import remove_partials, replacing
from renewnat.runtime.loading import native_is_missing
from renewnat.stages.data.download import offer_addresses
from renewnat.stages.evaluate.metrics import bleu_with
from renewnat.study import layout, retrain
from renewnat.study.cluster import comet
from renewnat.study.cluster.check import check
from renewnat.study.cluster.site import Site
from renewnat.study.edition import Edition
from renewnat.study.environments import build_environment
from renewnat.study.folders import register
from renewnat.study.jobs.calls import trains
from renewnat.study.layout import WORK
from renewnat.study.locks import hold
from renewnat.study.study import Study


def start(site: Site, edition: Edition, root: Path) -> None:
    """Nothing on disk changes before this. Only this and the rule `download` need the internet."""
    _require_flock(layout.LOCKS)
    hold([site.config.study, *site.study.texts.corpora])
    _refuse_forced_trainings(site.workflow)
    _copy_plugins(site.config.plugins)
    offer_addresses(site.config.addresses)
    _remember_ids(site.study)
    for folder in (WORK, layout.StudyFiles(site.config.study).folder):
        remove_partials(folder)
    for run in site.study.runs.values():
        bleu_with(run.direction.text.bleu_tokenizer)  # names a missing one
    rows = (row for rows in site.study.artifacts.values() for row in rows)
    if any(row.decoding.engine == "native" for row in rows) and (why := native_is_missing()):
        raise RenewNATError(f"A row of this study needs the native engine, which {why}")
    if site.config.device == "cuda" and not site.gpus:
        raise RenewNATError(NO_GPU)
    build_environment(root / "envs/fairseq.txt", layout.ENVIRONMENTS)
    if site.device == "cuda":
        build_environment(root / "envs/cublas.txt", layout.ENVIRONMENTS)
    if site.study.needs_transformers:
        build_environment(root / "envs/teacher.txt", layout.ENVIRONMENTS)
    if site.study.comet:
        comet.prepare(site.study.comet, root / "envs/comet.txt")
    is_slurm = site.workflow.executor_plugin.name == "slurm"
    executor = site.workflow.scheduler._executor if is_slurm else None
    elsewhere = executor or (site.device == "cuda" and not site.is_cluster)
    if site.config.check and elsewhere and site.study.runs:
        check(site, root, executor)
    if site.gpus and site.workflow.global_resources.get("gpu").value is None:
        scheduler = site.workflow.scheduler  # as --resources gpu=N would
        scheduler.resources["gpu"] = scheduler.global_resources["gpu"] = site.gpu_seats
    edition.create()
    register(edition.manifest)
    retrain.put_aside()


def _remember_ids(study: Study) -> None:
    if study.texts.earlier.fetch_missing_tests():
        planned, study = study.manifest(), Study(study.config, retrain.REQUESTED)
        if study.manifest() != planned:
            raise RenewNATError(
                "The new test set is downloaded, and changes which runs can stay. "
                "Start the study again, or see what it will train with `renewnat plan`."
            )
    study.texts.earlier.remember()


def _require_flock(folder: Path) -> None:
    """filelock would fall back to a lock that outlives a killed job, and blocks the next one."""
    folder.mkdir(parents=True, exist_ok=True)
    with NamedTemporaryFile(dir=folder) as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX)
        except OSError as error:
            raise RenewNATError(
                f"The file system of {WORK.resolve()} has no flock ({error.strerror}), which keeps "
                "two copies of a job apart. Set cluster.scratch to a folder on one that has it, "
                "or ask for the mount option (on Lustre, flock)."
            ) from None


def _refuse_forced_trainings(workflow: Any) -> None:
    """Their jobs would find the checkpoints, and end at once with the old weights."""
    dag, asked = workflow.dag, workflow.dag_settings
    named = {
        Path(each) for each in (*asked.forcerun, *(asked.targets if asked.forcetargets else ()))
    }
    for job in dag.needrun_jobs():
        if not (trains(job.rule) and Path(job.output[0]).exists()):
            continue
        if job.rule in dag.forcerules or Path(job.output[0]) in named:
            name = job.wildcards.id.rpartition("-")[0]
            raise RenewNATError(
                f"{name} is trained already, and forcing its job would change nothing. To train "
                "it again, use `renewnat retrain ROW`. To redo what follows, force that rule."
            )


def _copy_plugins(files: Iterable[Path]) -> None:
    """Jobs load these copies, so that an edit while they run cannot reach a run of the old id."""
    copies = {}
    for file in files:
        source = plugins.LOADED[file.stem].source
        copy = layout.plugin_copy(file.name, source)
        with replacing(copy) as partial:
            partial.write_bytes(source)
        copies[str(file.expanduser().absolute())] = str(copy.absolute())
    os.environ[plugins.COPIES] = json.dumps(copies)
