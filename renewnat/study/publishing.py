"""Making results/<study>/ a copy of one edition, without losing what only the old copy has."""

import filecmp
import os
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import mkdtemp

from renewnat.errors import RenewNATError
from renewnat.files import read_json, replacing
from renewnat.study import layout
from renewnat.study.earlier import hide_secrets_in

# All that any release puts into a results folder. Other files there are left alone.
COMPUTED = "scores", "tuning", "translations", "models"
DERIVED = "tables", "figures", "appendix", "report.html"  # `renewnat report` writes these too
PARTS = "config.yaml", "stamps", "accounts", *DERIVED, *COMPUTED
SCRATCH = re.compile(r"\.snakemake_timestamp|\..*\.partial.*")


def files_in(study: layout.StudyFiles) -> Iterator[Path]:
    """From the top of the folder. A link that leads nowhere is no file."""
    for part in PARTS:
        if (study.folder / part).is_file():
            yield Path(part)
        for folder, _, names in os.walk(study.folder / part, followlinks=True):
            for name in sorted(names):
                if not SCRATCH.fullmatch(name) and Path(folder, name).is_file():
                    yield Path(folder, name).relative_to(study.folder)


def edition_of(study: layout.StudyFiles) -> str | None:
    """The edition that a results folder is a copy of, if it names one."""
    with suppress(OSError, ValueError, AttributeError, RenewNATError):
        return read_json(study.manifest).get("edition")
    return None


def has_other_results(study: layout.StudyFiles, edition: layout.StudyFiles) -> bool:
    return edition_of(study) != edition.name and any(files_in(study))


def is_published(study: layout.StudyFiles, edition: layout.StudyFiles) -> bool:
    """Whether the results folder has all that the edition has."""
    if edition_of(study) != edition.name or not edition.manifest.exists():
        return False
    return all(_is_recent(study.folder / name, edition.folder / name) for name in files_in(edition))


def _is_recent(copy: Path, source: Path) -> bool:
    return copy.is_file() and source.is_file() and copy.stat().st_mtime >= source.stat().st_mtime


def _is_equal(copy: Path, source: Path) -> bool:
    return source.is_file() and filecmp.cmp(copy, source, shallow=False)


def publish(study: str, edition: str, mark: Path | None = None) -> None:
    """All that does not belong goes before anything new comes, so a kill leaves no mixture."""
    copy, original = layout.StudyFiles(study), layout.StudyFiles(edition, layout.EDITIONS)
    if edition_of(copy) == edition:
        _remove_outdated(copy, original)
    else:
        _remove_other_edition(copy)
    manifest = original.manifest.relative_to(original.folder)
    for name in (manifest, *files_in(original)):
        if not (copy.folder / name).exists():
            with replacing(copy.folder / name) as partial:
                shutil.copyfile(original.folder / name, partial)
    if mark:
        mark.touch()


def _remove_outdated(copy: layout.StudyFiles, original: layout.StudyFiles) -> None:
    edited = []
    for name in list(files_in(copy)):
        file, source = copy.folder / name, original.folder / name
        if not source.is_file():
            edited += [name] if name.parts[0] in COMPUTED else []
        elif not _is_recent(file, source):
            file.unlink()
        elif name.parts[0] != "models" and not _is_equal(file, source):  # models are large
            edited.append(name)
    _keep(copy, edited)


def _remove_other_edition(copy: layout.StudyFiles) -> None:
    earlier = layout.StudyFiles(edition_of(copy) or "unknown", layout.EDITIONS)
    manifest = copy.manifest.relative_to(copy.folder)
    if not edition_of(copy):
        hide_secrets_in(copy)
    only_here = []
    for name in sorted(files_in(copy), key=lambda name: name == manifest):  # the manifest is last
        file = copy.folder / name
        if file not in (copy.config, copy.manifest) and _is_equal(file, earlier.folder / name):
            file.unlink()
        else:
            only_here.append(name)
    _keep(copy, only_here)
    for part in PARTS:
        shutil.rmtree(copy.folder / part, ignore_errors=True)


def _keep(copy: layout.StudyFiles, names: list[Path]) -> None:
    """Moves these files to a new folder under replaced/."""
    if not names:
        return
    copy.replaced.mkdir(exist_ok=True)
    folder = Path(mkdtemp(prefix=time.strftime("%Y-%m-%d-%H%M%S-"), dir=copy.replaced))
    shutil.copymode(copy.replaced, folder)
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(copy.folder / name, folder / name)
