"""`renewnat clean`: what in work/ no longer serves a result."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from tqdm import tqdm

from renewnat import layout
from renewnat.errors import RenewNATError
from renewnat.files import read_json, write_json
from renewnat.study.study import Study
from renewnat.training.checkpoints import RUN_FILE

RESULTS = Path("results")


Settings = dict[str, Any]  # a run's, as stored


def remember(study: Study) -> None:
    """At every start, since a target such as a MODEL leaves no list of its runs in results/."""
    results = layout.StudyFiles(study.config.study)
    results.folder.mkdir(parents=True, exist_ok=True)
    write_json(
        results.started, {id_: run.model_dump(mode="json") for id_, run in study.runs.items()}
    )


def _studies() -> set[Path]:
    if not RESULTS.is_dir():
        raise RenewNATError(f"There is no {RESULTS}/ here, to tell which runs are needed.")
    for folder in RESULTS.iterdir():
        if not folder.exists():
            raise RenewNATError(f"{folder} is a broken link. Mend or remove it first.")
    nested = (file.parent for folder in RESULTS.iterdir() for file in folder.rglob("scores"))
    return {*RESULTS.iterdir(), *nested}


def _named() -> tuple[dict[str, Settings], set[str]]:
    """The runs that a study names, as far as their settings are known, and the corpora."""
    runs, corpora = dict[str, Settings](), set[str]()
    for folder in _studies():
        started = layout.StudyFiles(folder.name).started
        own = read_json(started) if started.exists() else {}
        own |= {
            each["id"]: each["run"] for each in map(read_json, folder.glob("scores/runs/*.json"))
        }
        for manifest in map(read_json, folder.glob("scores/study.json")):
            own = {id_: {} for id_ in manifest["run_ids"].values()} | own
            corpora |= {c for each in manifest["directions"].values() for c in _corpora(each)}
        for model in () if started.exists() else folder.glob("models/*"):  # of the first release
            own = {run.id: {} for run in layout.runs(model.name)} | own
        runs = own | {id_: settings or own.get(id_, {}) for id_, settings in runs.items()}
    return runs, corpora


def _corpora(direction: Settings) -> set[str]:
    return {direction["corpus_id"], direction.get("retested_as") or direction["corpus_id"]}


def unused() -> list[Path]:
    """Finished runs that no study names and none rests on, and corpora that then serve none."""
    named, corpora = _named()
    present = {run.id: run for run in layout.runs()}
    stored = {
        id_: read_json(r.checkpoints / RUN_FILE) for id_, r in present.items() if r.has_checkpoints
    }
    known = {id_: each for id_, each in named.items() if each} | stored
    corpus = {id_: each["direction"]["corpus_id"] for id_, each in known.items()}

    finished = {id_ for id_, run in present.items() if run.trained.exists()}
    kept = {*named, *(present.keys() - finished), *(each.get("parent") for each in known.values())}
    for id_ in named.keys() - finished:  # it may continue a shorter run of its name
        kept |= {run.id for run in layout.runs(id_.rpartition("-")[0])}
    for id_ in present.keys() - finished:  # it needs its teacher to go on
        kept |= {
            run.id
            for run in layout.runs("*.teacher")
            if corpus.get(run.id) in (corpus.get(id_), None)
        }

    corpora |= {c for id_ in known.keys() & kept for c in _corpora(known[id_]["direction"])}
    spent = [id_ for id_ in present if id_ not in kept]
    folders = [present[id_].folder for id_ in spent]
    for id_ in (id_ for id_ in spent if id_ in known and corpus[id_] not in corpora):
        folders += (
            layout.DatasetFiles(known[id_]["dataset_id"]).folder,
            layout.CorpusFiles(corpus[id_]).folder,
        )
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
