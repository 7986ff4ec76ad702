"""What happens once, on the machine that runs Snakemake, before the first job."""

from pathlib import Path

from filelock import FileLock, Timeout

from renewnat.cluster import comet
from renewnat.cluster.check import check
from renewnat.cluster.site import Site
from renewnat.environments import build_environment
from renewnat.errors import NO_GPU, RenewNATError
from renewnat.evaluation.metrics import bleu_with
from renewnat.files import remove_partials
from renewnat.study import layout

WORK = Path("work")

_held: list[FileLock] = []


def link_scratch(scratch: Path) -> None:
    scratch = scratch.expanduser().resolve()
    scratch.mkdir(parents=True, exist_ok=True)
    if not (WORK.exists() or WORK.is_symlink()):
        WORK.symlink_to(scratch)
    elif WORK.resolve() != scratch:
        raise RenewNATError(
            f"cluster.scratch: {WORK}/ is there already. Move its content to {scratch}, "
            "and remove it."
        )


def start(site: Site, root: Path) -> None:
    """All that needs the internet happens here, or in `download`, which runs here too."""
    _lock([site.config.study, *site.study.corpora])
    site.study.remember_corpora()
    for folder in (layout.WORK, layout.Study(site.config.study).folder):
        remove_partials(folder)
    for run in site.study.runs.values():
        bleu_with(run.direction.text.bleu_tokenizer)  # names a missing one
    if site.config.device == "cuda" and not site.gpus:
        raise RenewNATError(NO_GPU)
    build_environment(root / "envs/fairseq.txt", WORK / "envs")
    if site.device == "cuda":
        build_environment(root / "envs/cublas.txt", WORK / "envs")
    if site.study.comet:
        comet.prepare(site.study.comet, root / "envs/comet.txt")
    if site.config.check and (site.is_cluster or site.device == "cuda"):
        check(site, root)
    if site.gpus and site.workflow.global_resources.get("gpu").value is None:
        scheduler = site.workflow.scheduler  # as --resources gpu=N would
        scheduler.resources["gpu"] = scheduler.global_resources["gpu"] = site.gpus
    if site.workflow.executor_plugin.name == "slurm":
        from renewnat.cluster.slurm import extend

        extend(site.workflow.scheduler._executor)


def _lock(names: list[str]) -> None:
    """In place of Snakemake's lock, which outlives a killed workflow."""
    for name in names:
        _held.append(FileLock(WORK / f"locks/{name}.lock", timeout=0))
        try:
            _held[-1].acquire()
        except Timeout:
            raise RenewNATError(f"Another workflow in this folder is at work on {name}.") from None
