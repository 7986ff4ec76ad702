"""`renewnat clean`: what in work/ no longer serves any study."""

import shutil
from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import NamedTuple

from tabulate import tabulate
from tqdm import tqdm

from renewnat.errors import RenewNATError
from renewnat.files import read_json
from renewnat.stages.train.checkpoints import RUN_FILE
from renewnat.study import layout
from renewnat.study.folders import (
    Needs,
    Start,
    all_needs,
    corpora_of,
    is_rehearsed,
    needs_of,
    starts,
)
from renewnat.study.locks import without_workflows

UNKNOWN = "not recorded"


class Stored(NamedTuple):
    """A run in work/. Without its checkpoints, what it rests on is not known."""

    id: str
    is_finished: bool
    parent: str | None = None
    dataset: str | None = None
    corpus: str | None = None
    corpora: frozenset[str] = frozenset()  # with the one that has its test set
    is_rehearsed: bool = False

    @property
    def name(self) -> str:
        return _name(self.id)


def _name(run: str) -> str:
    return run.rpartition("-")[0]


def _stored(files: layout.RunFiles) -> Stored:
    if not files.has_checkpoints:
        return Stored(files.id, is_finished=True)
    run = read_json(files.checkpoints / RUN_FILE)
    text = run["dataset_id"], run["direction"]["corpus_id"], corpora_of(run["direction"])
    is_finished = files.trained.exists() or files.is_put_aside  # that will never go on
    return Stored(files.id, is_finished, run.get("parent"), *text, is_rehearsed(run))


def _kept(needs: Needs, runs: dict[str, Stored]) -> set[str]:
    kept = set(needs.runs)

    # A run that is not trained yet may continue a shorter one of its name.
    waiting = {_name(id_) for id_ in needs.runs if id_ not in runs or not runs[id_].is_finished}
    kept |= {run.id for run in runs.values() if run.name in waiting and not run.is_rehearsed}

    # An unfinished run stays, and needs its teacher to go on.
    teachers = [run for run in runs.values() if run.name.endswith(".teacher")]
    for run in runs.values():
        if not run.is_finished:
            kept.add(run.id)
            kept |= {each.id for each in teachers if each.corpus in (run.corpus, None)}

    for id_ in list(kept):
        while id_ in runs and (parent := runs[id_].parent):
            kept.add(id_ := parent)
    return kept


def _unused(needs: Needs) -> list[Path]:
    """Finished runs that nothing needs, their editions, and a corpus that then serves no run."""
    runs = {files.id: _stored(files) for files in layout.runs()}
    kept = _kept(needs, runs)
    corpora = set(needs.corpora)
    for id_ in kept & runs.keys():
        corpora |= runs[id_].corpora

    spent = [run for run in runs.values() if run.id not in kept]
    folders = [layout.RunFiles(run.id).folder for run in spent]
    for run in spent:
        if run.corpus and run.dataset and run.corpus not in corpora:
            folders.append(layout.DatasetFiles(run.dataset).folder)
            folders.append(layout.CorpusFiles(run.corpus).folder)
    for edition in sorted(layout.EDITIONS.glob("*")):
        if needs_of(edition).runs & {run.id for run in spent}:
            folders.append(edition)
    return [folder for folder in dict.fromkeys(folders) if folder.exists()]


def clean(agrees: Callable[[], bool]) -> None:
    """Lists what no study needs, and deletes it if the user `agrees`."""
    if not layout.RESULTS.is_dir():
        raise RenewNATError(f"There is no {layout.RESULTS}/ here, to tell which runs are needed.")
    with without_workflows("Clean after it."):
        sizes = {folder: _bytes(folder) for folder in _unused(all_needs())}
        if not sizes:
            print("Nothing to free.")
            return
        runs = {run.folder: run for run in layout.runs()}
        rows, known_starts = [], starts()
        for folder, size in sizes.items():
            row = [_shown(size), str(folder)]
            if run := runs.get(folder):
                row += [_hours(run), _last_user(run, known_starts)]
            rows.append(row)
        headers = ["Size", "Folder", "Training hours", "Last used by"]
        print(tabulate(rows, headers, disable_numparse=True))
        total = _shown(sum(sizes.values()))
        print(f"Deleting these would free {total}.", flush=True)
        if agrees():
            for folder in sizes:
                _delete(folder)
            print(f"Freed {total}.")


def _delete(folder: Path) -> None:
    """It vanishes at once, so that a kill leaves no half of a run."""
    doomed = folder.rename(folder.with_name(f".{folder.name}.partial"))
    shutil.rmtree(doomed)


def _hours(run: layout.RunFiles) -> str:
    record = read_json(run.trained) if run.trained.exists() else {}
    return f"{record['spent']['hours']:,.2f}" if "spent" in record else UNKNOWN


def _last_user(run: layout.RunFiles, known_starts: list[Start]) -> str:
    for start in reversed(known_starts):
        if run.id in start.needs.runs:
            where = "" if start.study.exists() else ", now moved or deleted"
            return f"{start.study} ({date.fromtimestamp(start.time)}{where})"
    return UNKNOWN


def _bytes(folder: Path) -> int:
    return sum(file.lstat().st_size for file in folder.rglob("*") if not file.is_dir())


def _shown(size: int) -> str:
    return tqdm.format_sizeof(size, "B")
