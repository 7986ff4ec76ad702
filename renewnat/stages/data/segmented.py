"""The subwords of a corpus that comes in BPE: its own codes, and its own dictionary."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from renewnat.config.corpus import Segmented
from renewnat.errors import RenewNATError
from renewnat.files import read_lines, write_lines
from renewnat.text.pieces import BPE_FILE, SubwordNmt
from renewnat.text.vocabulary import SPECIALS, UNK, Vocabulary

SAMPLE = 1000  # lines that are checked against the codes and the dictionary
MAX_UNKNOWN = 0.02

Sentences = Iterator[list[str]]


def _fields(file: Path, pattern: str, expected: str) -> Iterator[str]:
    for number, line in enumerate(read_lines(file.expanduser()), start=1):
        if found := re.fullmatch(pattern, line.strip(" \t\r")):
            yield found[1]
        elif line.strip():
            raise RenewNATError(f"{file}, line {number}: {line[:40]!r} is not {expected}.")


def _codes(file: Path) -> list[str]:
    """fastBPE's have a count after each merge, and lack the header of the version they follow."""
    lines = [*_fields(file, r"([^ ]+ [^ ]+(?: \d+)?)", "a merge of two subwords")]
    if not lines:
        raise RenewNATError(f"{file} holds no merges.")
    header = ["#version: 0.2"] if lines[0].count(" ") == 2 else []
    return header + [" ".join(line.split(" ")[:2]) for line in lines]


def import_subwords(given: Segmented, sides: Iterable[Sentences], output: Path) -> list[str]:
    """Writes the codes, which only a MODEL's raw input needs, and returns the symbols."""
    write_lines(output / BPE_FILE, _codes(given.codes))
    bpe, seen = SubwordNmt(output), set[str]()
    for sentences in sides:
        sample = [*islice(sentences, SAMPLE)]
        # Not all: a vocabulary filter splits rare words further.
        if sum(bpe.split(bpe.join(pieces)) == pieces for pieces in sample) < len(sample) / 2:
            raise RenewNATError(f"The training text was not made with the codes in {given.codes}.")
        seen.update(*sample, chain.from_iterable(sentences))
    entry = r"([^ \t]+)[ \t]\d+", "a subword and its count"
    symbols = _fields(given.dictionary, *entry) if given.dictionary else sorted(seen)
    return [*dict.fromkeys(symbol for symbol in symbols if symbol not in SPECIALS)]


def check_known(files: list[Path], subwords: Path) -> None:
    """Text in other subwords, or in none, would be read as <unk> without a word."""
    vocabulary = Vocabulary.load(subwords)
    for file in files:
        ids = vocabulary.ids(" ".join(islice(read_lines(file), SAMPLE)).split())
        if ids.count(UNK) > MAX_UNKNOWN * len(ids):
            raise RenewNATError(
                f"{ids.count(UNK) / len(ids):.0%} of the subwords in {file} are unknown. All of a "
                "segmented corpus's text must be in its BPE, and its dictionary of both languages."
            )
