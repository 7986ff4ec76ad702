"""Which members of a user's archive hold the pairs."""

import re
from dataclasses import replace
from pathlib import PurePosixPath

from renewnat.config.source import FORMATS, is_archive, suffix_of
from renewnat.stages.data.sources.columns import Columns, listed
from renewnat.stages.data.sources.text import File
from renewnat.stages.data.unpack import member_names

NO_CONTENT = re.compile(
    r"""
    (^|/)( \.[^/.] | __MACOSX/ | _*(readme|licen[cs]e|copying)[^/]*$
    | _*(about|info|notice|citation|authors|credits|changelog)(\.txt|\.md)?$ )
    """,
    re.IGNORECASE | re.VERBOSE,
)
# Words in which the names of two aligned files may differ, besides their languages.
SIDES = {"src", "source", "tgt", "trg", "target", "ref", "txt"}


def _names(archive: File) -> list[str]:
    with archive.explained():
        names = member_names(archive.path, archive.name)
    return [name for name in names if not NO_CONTENT.search(name)]


def _member(archive: File, name: str) -> File:
    return replace(archive, name=f"{archive.name}/{name}", member=name)


def only_member(file: File) -> File:
    """The file itself, unless it is an archive."""
    if not is_archive(file.name):
        return file
    names = _names(file)
    if len(names) != 1:
        raise file.error(f"one text file expected, but it holds {listed(names)}. Unpack it.")
    return _member(file, names[0])


def members(archive: File, columns: Columns) -> list[File]:
    """Two aligned files whose names end in their languages, as OPUS has them, or one table."""
    names = _names(archive)
    if not any(isinstance(wanted, int) for wanted in columns.wanted):
        endings = [name if name in columns.wanted else _ending(name.lower()) for name in names]
        found = columns.candidates(endings)
        if all(found) and found[0] != found[1]:
            for side in (0, 1):
                if len(found[side]) > 1:
                    raise archive.error(columns.problem(names, side, several=True))
            chosen = [names[position] for (position,) in found]
            _check_belong_together(archive, chosen, columns)
            return [_member(archive, name) for name in chosen]
    tables = [name for name in names if FORMATS.get(suffix_of(name), "archive") != "archive"]
    if len(tables) != 1:
        first, second = columns.languages
        raise archive.error(
            f"one table expected, or two files that end in .{first} and .{second}, but it holds "
            f"{listed(names)}. Name two aligned files in `columns`, or unpack it."
        )
    return [_member(archive, tables[0])]


def _check_belong_together(archive: File, names: list[str], columns: Columns) -> None:
    if names == columns.wanted or archive.trusted:
        return
    languages = [*columns.languages, *(_ending(name.lower()) for name in names)]
    sides = SIDES.union(*map(_words, languages))
    first, second = ([word for word in _words(name) if word not in sides] for name in names)
    if first != second:
        raise archive.error(
            f"{names[0]!r} and {names[1]!r} differ in more than their languages, so they may be "
            "two texts. If they are aligned, name both in `columns`."
        )


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", name.lower())


def _ending(name: str) -> str:
    return PurePosixPath(name).name.removesuffix(".txt").rpartition(".")[2]
