"""The subwords of a corpus that comes in BPE: its own codes, and its own dictionary."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from renewnat.config.corpus import Segmented
from renewnat.errors import RenewNATError
from renewnat.files import read_lines, write_lines
from renewnat.stages.data.sources.data_bin import subwords_in
from renewnat.text.pieces import BPE_FILE, SubwordNmt
from renewnat.text.vocabulary import FIRST_WORD, SPECIALS, UNK, Vocabulary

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


def import_subwords(
    given: Segmented, sides: Iterable[Sentences], output: Path, dictionaries: Iterable[Path] = ()
) -> list[str]:
    """Writes any codes, which only a model's raw input needs, and returns the symbols.

    `dictionaries` are those of a data-bin. Without any, the training text gives the symbols.
    """
    bpe, seen = write_codes(given.codes, output) if given.codes else None, set[str]()
    for sentences in sides:
        sample = [*islice(sentences, SAMPLE)]
        if bpe and not _are_made_with(bpe, sample):
            raise RenewNATError(f"The training text was not made with the codes in {given.codes}.")
        seen.update(*sample, chain.from_iterable(sentences))
    symbols = [symbol for file in dictionaries for symbol in subwords_in(file)]
    if given.dictionary:
        symbols += _fields(given.dictionary, r"([^ \t]+)[ \t]\d+", "a subword and its count")
    return [*dict.fromkeys(each for each in symbols or sorted(seen) if each not in SPECIALS)]


def write_codes(codes: Path, output: Path) -> SubwordNmt:
    write_lines(output / BPE_FILE, _codes(codes))
    return SubwordNmt(output)


def _are_made_with(bpe: SubwordNmt, sentences: list[list[str]]) -> bool:
    """Not all need be: a vocabulary filter splits rare words further."""
    same = sum(bpe.split(bpe.join(pieces)) == pieces for pieces in sentences)
    return same >= len(sentences) / 2


def add_codes(codes: Path, folder: Path) -> None:
    """To a model folder whose corpus came without them."""
    symbols = Vocabulary.load(folder).symbols[FIRST_WORD:]
    words = [[symbol] for symbol in symbols if len(symbol) > 2 and not symbol.endswith("@@")]
    if not _are_made_with(write_codes(codes, folder), words):
        raise RenewNATError(f"The corpus's subwords were not made with the codes in {codes}.")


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
