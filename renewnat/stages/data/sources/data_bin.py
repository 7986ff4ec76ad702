"""The sentences of a data-bin, as the subwords that fairseq-preprocess was given."""

import re
import struct
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from renewnat.config.data_bin import dictionary, id_files
from renewnat.errors import RenewNATError
from renewnat.files import in_step, read_lines
from renewnat.text.pieces import MARK
from renewnat.text.vocabulary import EOS, SPECIALS, UNK

MAPPED, CACHED = b"MMIDIDX\0\0", b"TNTIDX\0\0"  # --dataset-impl mmap, and lazy or cached
TYPES = {1: "u1", 2: "i1", 3: "<i2", 4: "<i4", 5: "<i8", 8: "<u2", 9: "<u4", 10: "<u8"}
ENTRY = re.compile(r"(.+?) -?\d+( #fairseq:overwrite)?\s*")
FILLER = re.compile(r"madeupword\d+")  # fairseq pads a dictionary to a multiple of 8


def symbols(file: Path) -> list[str]:
    """A dictionary's, in the order of their ids. The file leaves out the first four."""
    found = list(SPECIALS[: UNK + 1])
    for number, line in enumerate(read_lines(file), start=1):
        if entry := ENTRY.fullmatch(line):
            found.append(entry[1])
        elif line.strip():
            raise RenewNATError(
                f"{file}, line {number}: {line[:40]!r} is not a subword and its count."
            )
    return found


def subwords_in(file: Path) -> list[str]:
    return [each for each in symbols(file) if each not in SPECIALS and not FILLER.fullmatch(each)]


def _index(file: Path) -> tuple[str, NDArray[np.int64], int]:
    """The type of the ids, each sentence's length, and what was added to every id."""
    content = file.read_bytes()
    if content.startswith(MAPPED):
        _, code, count = struct.unpack_from("<QBQ", content, len(MAPPED))
        return TYPES[code], np.frombuffer(content, "<i4", count, len(MAPPED) + 17).astype(int), 0
    if content.startswith(CACHED):
        _, code, _, count, _ = struct.unpack_from("<5Q", content, len(CACHED))
        start = len(CACHED) + 8 * (5 + 2 * (count + 1))
        return TYPES[code], np.frombuffer(content, "<i8", count, start), 1
    raise ValueError


def _sentences(file: Path, known: list[str]) -> Iterator[str]:
    try:
        kind, lengths, offset = _index(file.with_suffix(".idx"))
    except OSError as error:
        raise RenewNATError(f"Cannot read {error.filename}: {error.strerror}.") from None
    except (ValueError, KeyError, struct.error):
        raise RenewNATError(
            f"{file.with_suffix('.idx')} is damaged, or is not fairseq's."
        ) from None
    size = np.dtype(kind).itemsize
    if file.stat().st_size != lengths.sum() * size:
        raise RenewNATError(f"{file} does not have the size that its index says. Copy both again.")
    with file.open("rb") as stream:
        for length in lengths.tolist():
            ids = [id_ - offset for id_ in np.frombuffer(stream.read(length * size), kind).tolist()]
            if ids and not 0 <= min(ids) <= max(ids) < len(known):
                raise RenewNATError(f"{file} was not made with the dictionary that lies beside it.")
            yield " ".join(known[id_] for id_ in ids if id_ != EOS)


def data_bin_pairs(stem: Path, languages: tuple[str, str]) -> Iterator[tuple[str, ...]]:
    """Of one split, such as data-bin/train. Like fairseq, it reads either direction's files."""
    names = [file.name for file in id_files(stem)]
    for direction in ("-".join(languages), "-".join(languages[::-1])):
        if f"{stem.name}.{direction}.{languages[0]}.bin" in names:
            break
    else:
        raise RenewNATError(
            f"{stem.parent} has {names[0]}, and no {stem.name} set in {' and '.join(languages)}. "
            "Give the corpus the languages of those names."
        )

    def side(language: str) -> Iterator[str]:
        known = symbols(dictionary(stem.parent, language))
        if sum(symbol.startswith(MARK) for symbol in known) > len(known) / 10:
            raise RenewNATError(
                f"{stem.parent} holds SentencePiece's pieces, and only BPE with @@ can be read "
                "from a data-bin. Give the corpus its raw text instead."
            )
        for name in names:
            if name.endswith(f".{direction}.{language}.bin"):
                yield from _sentences(stem.expanduser().with_name(name), known)

    def unequal(counts: list[int]) -> RenewNATError:
        sides = (f"{count:,} in {each}" for count, each in zip(counts, languages, strict=True))
        return RenewNATError(f"{stem} has unequal numbers of sentences: {' and '.join(sides)}.")

    return in_step([*map(side, languages)], unequal)
