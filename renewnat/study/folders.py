"""Which studies use this work/, and the runs that each needs. Several folders may share one.

A study that has vanished may have been deleted, or moved. To tell which, results/.studies/ holds a
second link to a file in each study's folder: a deleted study leaves it as the only one.
"""

import os
import uuid
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from renewnat.config.base import Settings
from renewnat.config.ids import identify
from renewnat.errors import RenewNATError
from renewnat.files import read_json, write_json, write_lines
from renewnat.study import layout


class Needs(Settings):
    """Ids."""

    runs: frozenset[str] = frozenset()
    corpora: frozenset[str] = frozenset()

    def __or__(self, other: "Needs") -> "Needs":
        return Needs(runs=self.runs | other.runs, corpora=self.corpora | other.corpora)


class Record(Settings):
    """A study as it was last started."""

    folder: Path  # from work/, so that the two can move together
    study: str
    needs: Needs


class Doubt(NamedTuple):
    reason: str
    record: Path  # deleting it ends the doubt
    needs: Needs


def is_rehearsed(run: dict[str, Any]) -> bool:
    """Of a stored run, which may be a plug-in's that is not at hand."""
    return bool(run["direction"].get("sample", {}).get("rehearsed"))


def corpora_of(direction: dict[str, Any]) -> frozenset[str]:
    whole = direction.get("sample", {}).get("of")
    return frozenset(filter(None, [direction["corpus_id"], direction.get("retested_as"), whole]))


def needs_of(study: Path) -> Needs:
    """The runs of its last start, and those that its scores are of."""
    needs, manifest = Needs(), study / "scores/study.json"
    for file in study.glob("scores/runs/*.json"):
        needs |= _needs_in(file, is_manifest=False)
    if manifest.exists():
        return needs | _needs_in(manifest, is_manifest=True)
    for model in study.glob("models/*"):  # earlier releases wrote no manifest for such a target
        needs |= Needs(runs=frozenset(run.id for run in layout.runs(model.name)))
    return needs


def _needs_in(file: Path, is_manifest: bool) -> Needs:
    try:
        content = read_json(file)
        if not is_manifest:
            runs = frozenset(filter(None, [content["id"], content.get("teacher")]))
            return Needs(runs=runs, corpora=corpora_of(content["run"]["direction"]))
        corpora = frozenset[str]().union(*map(corpora_of, content["directions"].values()))
        return Needs(runs=content["run_ids"].values(), corpora=corpora)
    except (ValueError, KeyError, TypeError, AttributeError, RenewNATError):
        raise RenewNATError(
            f"{file} is damaged, or not RenewNAT's, so which runs it needs is not known. "
            "Move it out of its scores/ first."
        ) from None


def register(study: layout.StudyFiles) -> None:
    """Notes in work/ that this folder has the study, and what that needs now."""
    _doubt_earlier_runs()
    folder = Path.cwd() if layout.WORK.is_symlink() else Path("..")
    records = layout.FOLDERS / identify("folder", str(folder))
    token = study.token.read_text().strip() if study.token.exists() else ""
    is_known = (records / f"{token}.json").exists()
    if not (is_known and _is_the_original(study.token, _link(layout.RESULTS, token))):
        token = uuid.uuid4().hex
        write_lines(study.token, [token])
        _link(layout.RESULTS, token).parent.mkdir(exist_ok=True)
        with suppress(OSError):  # without links, a vanished study stays in doubt
            os.link(study.token, _link(layout.RESULTS, token))

    needs = Needs()
    for file in (study.manifest, *study.folder.glob("scores/runs/*.json")):
        with suppress(RenewNATError):  # a stray file is no reason to stop a workflow
            needs |= _needs_in(file, is_manifest=file == study.manifest)
    record = Record(folder=folder, study=study.name, needs=needs)
    write_json(records / f"{token}.json", record.model_dump(mode="json"))


def _link(results: Path, token: str) -> Path:
    return results / ".studies" / token


def _is_the_original(token: Path, link: Path) -> bool:
    """A copy of a study has its token too."""
    return not link.exists() or link.samefile(token)


def _earlier_runs() -> Needs:
    """Up to version 2, work/ did not record who used it. It had work/studies/ instead."""
    if layout.FOLDERS.exists() or not layout.EARLIER_STUDIES.exists():
        return Needs()
    corpora = frozenset(corpus.folder.name for corpus in layout.corpora())
    return Needs(runs=frozenset(run.id for run in layout.runs()), corpora=corpora)


def _doubt_earlier_runs() -> None:
    if (earlier := _earlier_runs()).runs:
        write_json(layout.UNCLAIMED, earlier.model_dump(mode="json"))


def _studies_in(results: Path) -> Iterator[Path]:
    """At any depth, as people sort them into folders."""
    for folder in sorted(results.iterdir()):
        if not folder.exists():
            raise RenewNATError(f"{folder} is a broken link. Mend or remove it first.")
        yield folder
        yield from (scores.parent for scores in folder.glob("*/**/scores"))


def _records() -> dict[Path, Record]:
    files = sorted(layout.FOLDERS.glob("*/*.json"))
    return {file: Record.checked(read_json(file), file) for file in files}


def _home(record: Record) -> Path:
    """The results/ that it was started in."""
    return (layout.WORK.resolve() / record.folder / layout.RESULTS).resolve()


def studies_that_name(runs: set[str]) -> list[Path]:
    """As they were last started, in any folder, and are still there."""
    named = [_home(each) / each.study for each in _records().values() if each.needs.runs & runs]
    return sorted(study for study in set(named) if study.exists())


def all_needs() -> tuple[Needs, list[Doubt]]:
    """Of the studies that are there, and of those that may be somewhere else."""
    _doubt_earlier_runs()
    records = _records()
    homes = {file: _home(record) for file, record in records.items()}
    studies: list[Path] = []
    for results in sorted({layout.RESULTS.resolve(), *homes.values()}):
        if results.is_dir():
            studies += _studies_in(results)
    needs = Needs()
    for study in studies:
        needs |= needs_of(study)

    doubts = []
    for file, record in records.items():
        link = _link(homes[file], file.stem)
        is_deleted = link.exists() and link.stat().st_nlink == 1
        if not is_deleted and not any(_has_token(study, link) for study in studies):
            doubts.append(
                Doubt(f"{homes[file] / record.study} may have been moved", file, record.needs)
            )
    if layout.UNCLAIMED.exists():
        reason = "an earlier release trained them, and did not record for which folders"
        doubts.append(Doubt(reason, layout.UNCLAIMED, Needs(**read_json(layout.UNCLAIMED))))
    return needs, doubts


def _has_token(study: Path, link: Path) -> bool:
    token = layout.StudyFiles(study.name, study.parent).token
    if not token.is_file() or token.read_text().strip() != link.name:
        return False
    # Without the link, only a study in its own folder is surely not a copy.
    return link.samefile(token) if link.exists() else study.is_relative_to(link.parents[1])
