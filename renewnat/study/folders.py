"""Which studies use this work/, and the runs that each needs. Several folders may share one."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from renewnat.config.base import Settings
from renewnat.config.ids import identify
from renewnat.config.manifest import Manifest
from renewnat.errors import RenewNATError
from renewnat.files import read_json, write_json
from renewnat.study import layout


class Needs(Settings):
    """The ids of the runs and the corpora that a study needs."""

    runs: frozenset[str] = frozenset()
    corpora: frozenset[str] = frozenset()

    def __or__(self, other: "Needs") -> "Needs":
        return Needs(runs=self.runs | other.runs, corpora=self.corpora | other.corpora)


class Record(Settings):
    folder: Path  # from work/, so that the two can move together
    study: str
    needs: Needs


class Start(NamedTuple):
    """The last time that a config was started in a folder."""

    study: Path  # its results folder
    time: float
    needs: Needs


def is_rehearsed(run: dict[str, Any]) -> bool:
    """Of a stored run, which may be a plug-in's that is not at hand."""
    return bool(run["direction"].get("sample", {}).get("rehearsed"))


def corpora_of(direction: dict[str, Any]) -> frozenset[str]:
    whole = direction.get("sample", {}).get("of")
    return frozenset(filter(None, [direction["corpus_id"], direction.get("retested_as"), whole]))


def _needs_of_manifest(content: dict[str, Any]) -> Needs:
    corpora = frozenset[str]().union(*map(corpora_of, content["directions"].values()))
    return Needs(runs=content["run_ids"].values(), corpora=corpora)


def _needs_of_scores(content: dict[str, Any]) -> Needs:
    runs = frozenset(filter(None, [content["id"], content.get("teacher")]))
    return Needs(runs=runs, corpora=corpora_of(content["run"]["direction"]))


def needs_of(study: Path) -> Needs:
    """The runs that its manifest and its scores name. Without a manifest, its models' namesakes."""
    needs, manifest = Needs(), study / "scores/study.json"
    readers = dict.fromkeys(filter(Path.exists, study.glob("scores/runs/*.json")), _needs_of_scores)
    if manifest.exists():
        readers[manifest] = _needs_of_manifest
    else:
        for model in study.glob("models/*"):
            needs |= Needs(runs=frozenset(run.id for run in layout.runs(model.name)))
    for file, reader in readers.items():
        try:
            needs |= reader(read_json(file))
        except (ValueError, KeyError, TypeError, AttributeError, RenewNATError):
            raise RenewNATError(
                f"{file} is damaged, or not RenewNAT's, so which runs it needs is not known. "
                "Move it out of its scores/ first."
            ) from None
    return needs


def _this_folder() -> Path:
    return Path.cwd() if layout.WORK.is_symlink() else Path("..")


def record_of(edition: str) -> Path:
    """It exists once this folder has started that edition."""
    return layout.FOLDERS / identify("folder", str(_this_folder())) / f"{edition}.json"


def register(manifest: Manifest) -> None:
    assert manifest.edition
    needs = _needs_of_manifest(manifest.model_dump(mode="json"))
    record = Record(folder=_this_folder(), study=manifest.config["study"], needs=needs)
    write_json(record_of(manifest.edition), record.model_dump(mode="json"))
    layout.StudyFiles(record.study).folder.mkdir(parents=True, exist_ok=True)


def starts() -> list[Start]:
    """In any folder, the oldest first."""
    found = []
    for file in layout.FOLDERS.glob("*/*.json"):
        record = Record.checked(read_json(file), file)
        results = (layout.WORK.resolve() / record.folder / layout.RESULTS).resolve()
        found.append(Start(results / record.study, file.stat().st_mtime, record.needs))
    return sorted(found, key=lambda start: start.time)


def _as_last_started() -> dict[Path, Needs]:
    """Of the studies that are still there."""
    return {start.study: start.needs for start in starts() if start.study.exists()}


def studies_that_name(runs: set[str]) -> list[Path]:
    return sorted(study for study, needs in _as_last_started().items() if needs.runs & runs)


def _studies_in(results: Path) -> Iterator[Path]:
    """At any depth, as people sort them into folders. A replaced config needs no run."""
    for folder in sorted(results.iterdir()):
        if not folder.exists():
            raise RenewNATError(f"{folder} is a broken link. Mend or remove it first.")
        yield folder
        for study in (scores.parent for scores in folder.glob("*/**/scores")):
            if study.parent != layout.StudyFiles("", study.parents[1]).replaced:
                yield study


def all_needs() -> Needs:
    """Of every study in the folders that have used this work/."""
    needs = Needs()
    for started in _as_last_started().values():
        needs |= started
    for results in sorted({layout.RESULTS.resolve(), *(start.study.parent for start in starts())}):
        for study in _studies_in(results) if results.is_dir() else ():
            needs |= needs_of(study)
    return needs
