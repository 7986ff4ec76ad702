"""Making results/<study>/ a copy of one edition, without losing what only the old copy has."""

import filecmp
import os
import re
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import mkdtemp

from renewnat.errors import RenewNATError
from renewnat.files import read_json, replacing, sha256, write_json
from renewnat.study import layout
from renewnat.study.earlier import FOLDERS_IN_RESULTS, hide_secrets_in

# All that we put into a results folder. Other files there are left alone.
FROM_SCORES = "report.html", "tables", "figures", "appendix"
PARTS = (
    "config.yaml",
    "scores",
    "tuning",
    "translations",
    "models",
    *FROM_SCORES,
    *FOLDERS_IN_RESULTS,
)
SCRATCH = re.compile(r"\.snakemake_timestamp|\..*\.partial.*")
WEIGHTS = ".safetensors", ".bin"  # too large to compare at every publication
INSIDE = layout.StudyFiles("", Path())  # paths from the top of an edition or a results folder


def files_in(study: layout.StudyFiles, through_links: bool) -> Iterator[Path]:
    """An edition's links are ours. A link in a results folder leads to the user's own files."""
    for part in PARTS:
        top = study.folder / part
        if top.is_symlink() and not through_links:
            continue
        if top.is_file():
            yield Path(part)
        for folder, _, names in os.walk(top, followlinks=through_links):
            for file in (Path(folder, name) for name in sorted(names)):
                is_ours = through_links or not file.is_symlink()
                if is_ours and file.is_file() and not SCRATCH.fullmatch(file.name):
                    yield file.relative_to(study.folder)


def edition_of(study: layout.StudyFiles) -> str | None:
    """The edition that a results folder names."""
    with suppress(OSError, ValueError, AttributeError, RenewNATError):
        return read_json(study.manifest).get("edition")
    return None


def is_copy_of(study: layout.StudyFiles, edition: layout.StudyFiles) -> bool:
    """An edition that is younger than the copy was made anew, in another work/."""
    return edition_of(study) == edition.name and _is_recent(study.manifest, edition.manifest)


def has_other_results(study: layout.StudyFiles, edition: layout.StudyFiles) -> bool:
    return not is_copy_of(study, edition) and any(files_in(study, through_links=False))


def is_published(study: layout.StudyFiles, edition: layout.StudyFiles) -> bool:
    """Whether the results folder has all that the edition has."""
    names = files_in(edition, through_links=True)
    has_all = all(_is_recent(study.folder / name, edition.folder / name) for name in names)
    return has_all and is_copy_of(study, edition)


def _is_recent(copy: Path, source: Path) -> bool:
    with suppress(FileNotFoundError, NotADirectoryError):
        return copy.stat().st_mtime >= source.stat().st_mtime
    return False


def _is_equal(copy: Path, source: Path) -> bool:
    with suppress(FileNotFoundError):
        return filecmp.cmp(copy, source, shallow=False)
    return False


def publish(study: str, edition: str, mark: Path | None = None) -> None:
    """All that does not belong goes before anything new comes, so a kill leaves no mixture."""
    copy, original = layout.StudyFiles(study), layout.StudyFiles(edition, layout.EDITIONS)
    checksums = read_json(copy.checksums) if copy.checksums.exists() else {}
    new = list(files_in(original, through_links=True))
    ours = {*map(Path, checksums), *new}
    if is_copy_of(copy, original):
        _remove_outdated(copy, original, ours, checksums)
    else:
        _remove_other_edition(copy, ours)
        checksums = {}
    _remove_empty_folders(copy)

    for name in (INSIDE.manifest, *new):
        if (copy.folder / name).exists():
            continue
        with suppress(FileNotFoundError):  # another job has just begun to make it again
            with replacing(copy.folder / name) as partial:
                shutil.copyfile(original.folder / name, partial)
            checksums[str(name)] = sha256(copy.folder / name)
    write_json(copy.checksums, checksums)
    if mark:
        mark.touch()


def _remove_outdated(
    copy: layout.StudyFiles, original: layout.StudyFiles, ours: set[Path], checksums: dict[str, str]
) -> None:
    """The `checksums` tell a file that work/ has made again from one that the user has edited."""
    only_here = []
    for name in sorted(ours):
        file, source = copy.folder / name, original.folder / name
        if not file.is_file():
            continue
        if _is_recent(file, source) and (file.suffix in WEIGHTS or _is_equal(file, source)):
            continue
        can_be_made_again = source.is_file() or name.parts[0] in FROM_SCORES
        if can_be_made_again and sha256(file) == checksums.get(str(name)):
            file.unlink()
        else:
            only_here.append(name)
    if only_here:
        _move(copy, only_here, _new_place(copy))


def _remove_other_edition(copy: layout.StudyFiles, ours: set[Path]) -> None:
    earlier = layout.StudyFiles(edition_of(copy) or "unknown", layout.EDITIONS)
    if not edition_of(copy):
        hide_secrets_in(copy)  # what is kept stays in a folder that people pass on
    names = {*files_in(copy, through_links=False), *ours} - {INSIDE.config, INSIDE.manifest}
    only_here = []
    for name in sorted(name for name in names if (copy.folder / name).is_file()):
        if _is_equal(copy.folder / name, earlier.folder / name):
            (copy.folder / name).unlink()
        else:
            only_here.append(name)
    # The manifest goes last, so that the folder says whose it is until it is empty.
    only_here += [
        name for name in (INSIDE.config, INSIDE.manifest) if (copy.folder / name).exists()
    ]
    if not only_here:
        return

    place = _new_place(copy)
    _move(copy, only_here, place)
    kept = place / INSIDE.config
    if kept.exists() and earlier.config.exists() and not _is_equal(kept, earlier.config):
        kept.rename(place / "config-as-edited.yaml")
        shutil.copyfile(earlier.config, kept)


def _new_place(copy: layout.StudyFiles) -> Path:
    copy.replaced.mkdir(exist_ok=True)
    place = Path(mkdtemp(prefix=time.strftime("%Y-%m-%d-%H%M%S-"), dir=copy.replaced))
    shutil.copymode(copy.replaced, place)
    return copy.replaced / place.name


def _move(copy: layout.StudyFiles, names: list[Path], place: Path) -> None:
    for name in names:
        (place / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(copy.folder / name, place / name)
    print(f"What was replaced in {copy.folder} is kept in {place}.", file=sys.__stderr__)


def _remove_empty_folders(copy: layout.StudyFiles) -> None:
    for top in (copy.folder / part for part in PARTS):
        for folder, _, names in () if top.is_symlink() else os.walk(top, topdown=False):
            if set(names) <= {".snakemake_timestamp"}:
                Path(folder, ".snakemake_timestamp").unlink(missing_ok=True)
                with suppress(OSError):  # it has other folders
                    Path(folder).rmdir()
