"""`renewnat clean`: what in work/ no longer serves a result."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from filelock import FileLock, Timeout
from tqdm import tqdm

from renewnat.errors import RenewNATError
from renewnat.files import read_json
from renewnat.study import layout
from renewnat.training.checkpoints import RUN_FILE

RESULTS = Path("results")


def unused() -> list[Path]:
    """Finished runs that no study names and none starts from, and corpora that then serve none."""
    manifests = [*map(read_json, RESULTS.rglob("scores/study.json"))]
    named = {id_ for each in manifests for id_ in each["run_ids"].values()}
    named |= {read_json(file)["id"] for file in RESULTS.rglob("scores/runs/*.json")}
    for model in RESULTS.glob("*/models/*"):  # one can be made without its study's scores
        study = layout.Study(model.parents[1].name)
        if not (study.manifest.exists() and model.name in read_json(study.manifest)["run_ids"]):
            named |= {run.id for run in layout.runs(model.name)}

    # A run that has lost its checkpoints no longer says what it needs.
    runs = {
        run: read_json(run.checkpoints / RUN_FILE) for run in layout.runs() if run.has_checkpoints
    }
    corpus = {run: settings["direction"]["corpus_id"] for run, settings in runs.items()}
    unfinished = {run for run in runs if not run.trained.exists()}
    named |= {settings.get("parent") for settings in runs.values()}
    named |= {  # an unfinished student needs its teacher to go on
        run.id
        for run, settings in runs.items()
        if settings["role"] == "teacher" and corpus[run] in map(corpus.get, unfinished)
    }
    spent = [run for run in runs if run not in unfinished and run.id not in named]

    needed = {corpus[run] for run in runs if run not in spent}
    for direction in (each for manifest in manifests for each in manifest["directions"].values()):
        needed |= {direction["corpus_id"], direction.get("retested_as")}
    folders = [run.folder for run in spent]
    for run in (run for run in spent if corpus[run] not in needed):
        folders += layout.Dataset(runs[run]["dataset_id"]).folder, layout.Corpus(corpus[run]).folder
    return [folder for folder in dict.fromkeys(folders) if folder.exists()]


def clean(dry_run: bool) -> Iterator[str]:
    """Yields all that it will delete before it deletes any."""
    with ExitStack() as held:
        try:
            for file in layout.LOCKS.glob("*.lock"):
                held.enter_context(FileLock(file, timeout=0))
        except Timeout:
            raise RenewNATError("A workflow is at work in this folder. Clean after it.") from None
        sizes = {folder: _bytes(folder) for folder in unused()}
        yield from (f"{_shown(size):>8}  {folder}" for folder, size in sizes.items())
        verb = "Would free" if dry_run else "Freeing"
        yield f"{verb} {_shown(sum(sizes.values()))}." if sizes else "Nothing to free."
        for folder in () if dry_run else sizes:
            shutil.rmtree(folder)


def _bytes(folder: Path) -> int:
    return sum(file.lstat().st_size for file in folder.rglob("*") if not file.is_dir())


def _shown(size: int) -> str:
    return tqdm.format_sizeof(size, "B")
