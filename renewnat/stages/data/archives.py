"""Sentence pairs from inside the publishers' archives. Nothing is unpacked to disk."""

import re
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from pathlib import Path

from renewnat.config.corpus import Corpus, Member
from renewnat.errors import RenewNATError
from renewnat.files import plain_lines
from renewnat.stages.data.unpack import BROKEN, open_member

MARGIN = 0.01  # tokenizers differ a little, and so do the pairs that cleaning drops


def member_lines(archive: Path, name: str) -> Iterator[str]:
    try:
        with open_member(archive, name, archive) as stream:
            yield from plain_lines(stream, name)
    except BROKEN as error:
        raise RenewNATError(f"{archive} is damaged. Delete it to get it again.") from error


def sgml_segments(lines: Iterable[str]) -> Iterator[str]:
    """WMT's SGML is not XML (it has a bare &), and the recipes decode no entity."""
    for line in lines:
        if segment := re.search(r"<seg\b[^>]*>(.*)</seg>", line):
            yield segment[1].strip()


def ted_sentences(lines: Iterable[str]) -> Iterator[str]:
    for line in lines:
        if not re.search("<(url|talkid|keywords)>", line):
            yield re.sub("</?(title|description)>", "", line)


def sentences(lines: Iterable[str], format_: str) -> Iterable[str]:
    match format_:
        case "sgml":
            return sgml_segments(lines)
        case "ted_xml":
            return (s.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'") for s in sgml_segments(lines))
        case "ted":
            return ted_sentences(lines)
    return lines


def member_pairs(
    archive: Path, member: Member, languages: Iterable[str]
) -> Iterator[tuple[str, ...]]:
    names = [member.names[language] for language in languages]
    count = 0
    for pair in zip_longest(*(sentences(member_lines(archive, n), member.format) for n in names)):
        if None in pair:
            raise RenewNATError(f"{names[pair.index(None)]} ends early, after {count} sentences.")
        count += 1
        yield pair
    if member.lines not in (None, count):
        raise RenewNATError(
            f"{names[0]} has {count} sentences, but the config expects {member.lines}."
        )


def check_training_pairs(corpus: Corpus, count: int) -> None:
    """For an archive without a checksum, which could be cut or changed."""
    expected = corpus.members and corpus.members.train_pairs
    if expected and abs(count - expected) > MARGIN * expected:
        raise RenewNATError(
            f"Cleaning leaves {count:,} training pairs, but the config expects about {expected:,}. "
            "If the archive is cut or changed, delete it from work/downloads and any mirror. If "
            "you have changed the recipe, set the corpus's members.train_pairs to null."
        )
