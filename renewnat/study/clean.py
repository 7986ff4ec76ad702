"""`renewnat clean`: what in work/ no longer serves any study."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from renewnat.errors import RenewNATError
from renewnat.files import read_json
from renewnat.stages.train.checkpoints import RUN_FILE
from renewnat.study import layout
from renewnat.study.folders import Needs, all_needs, corpora_of, is_rehearsed
from renewnat.study.locks import without_workflows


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
    """Finished runs that nothing needs, and the text of a corpus that then serves no run."""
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
    return [folder for folder in dict.fromkeys(folders) if folder.exists()]


def clean(dry_run: bool) -> Iterator[str]:
    """Yields all that it will delete before it deletes any."""
    if not layout.RESULTS.is_dir():
        raise RenewNATError(f"There is no {layout.RESULTS}/ here, to tell which runs are needed.")
    with without_workflows("Clean after it."):
        needs, doubts = all_needs()
        unnamed = set(_unused(needs))
        for doubt in doubts:
            if spared := unnamed - set(_unused(needs | doubt.needs)):
                yield (
                    f"Keeping {_shown(sum(map(_bytes, spared)))} of runs: {doubt.reason}. "
                    f"If no study elsewhere needs them, delete {doubt.record} and clean again."
                )
        for doubt in doubts:
            needs |= doubt.needs

        sizes = {folder: _bytes(folder) for folder in _unused(needs)}
        if not sizes:
            yield "Nothing to free."
            return
        for folder, size in sizes.items():
            yield f"{_shown(size):>8}  {folder}"
        yield f"{'Would free' if dry_run else 'Freeing'} {_shown(sum(sizes.values()))}."
        if not dry_run:
            for folder in sizes:
                shutil.rmtree(folder)


def _bytes(folder: Path) -> int:
    return sum(file.lstat().st_size for file in folder.rglob("*") if not file.is_dir())


def _shown(size: int) -> str:
    return tqdm.format_sizeof(size, "B")
