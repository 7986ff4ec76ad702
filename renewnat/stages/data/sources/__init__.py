"""Sentence pairs from users' own files, as people really save them. What is unclear is refused."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from renewnat.config.source import ALIGNED, FORMATS, Source, is_archive, suffix_of
from renewnat.errors import RenewNATError
from renewnat.stages.data.sources.aligned import aligned_pairs, sentence_lines
from renewnat.stages.data.sources.archive import members, only_member
from renewnat.stages.data.sources.columns import Columns
from renewnat.stages.data.sources.data_bin import data_bin_pairs
from renewnat.stages.data.sources.delimited import csv_pairs, tsv_pairs
from renewnat.stages.data.sources.records import jsonl_pairs, parquet_pairs
from renewnat.stages.data.sources.spreadsheet import xlsx_pairs
from renewnat.stages.data.sources.text import File, Numbered, Pairs
from renewnat.stages.data.sources.tmx import tmx_pairs
from renewnat.text.words import normalize

READERS = {
    "tsv": tsv_pairs,
    "csv": csv_pairs,
    "jsonl": jsonl_pairs,
    "parquet": parquet_pairs,
    "tmx": tmx_pairs,
    "xlsx": xlsx_pairs,
}


def read_pairs(source: Source, paths: Sequence[Path], languages: tuple[str, str]) -> Pairs:
    """Normalized pairs from the local copies of a source's files. A missing side is empty."""
    files = [
        File(name, path, source.encoding, quotes=source.quotes, trusted=source.trusted)
        for name, path in zip(source.files, paths, strict=True)
    ]
    if unknown := [language for language in source.columns if language not in languages]:
        raise files[0].error(f"`columns` names {unknown[0]!r}. Use {' and '.join(languages)}.")
    if source.suffixes == [language.lower() for language in languages[::-1]]:
        raise files[0].error(f"the first file must be the one in {languages[0]}. Swap the two.")
    empty = True
    for first, second, number in _pairs(source.kind, files, Columns(languages, source.columns)):
        empty = False
        yield Numbered(normalize(first), normalize(second), number)
    if empty:
        raise RenewNATError(f"{' and '.join(source.files)}: no pairs. Check `files` and `columns`.")


def _pairs(kind: str, files: list[File], columns: Columns) -> Pairs:
    if kind == "data_bin":
        pairs = enumerate(data_bin_pairs(files[0].path, columns.languages), start=1)
        return (Numbered(first, second, number) for number, (first, second) in pairs)
    if kind in ALIGNED:
        files = [only_member(file) for file in files]
    elif kind == "archive" or is_archive(files[0].name):
        files = members(files[0], columns)
    if len(files) == 2:
        return aligned_pairs(files, columns.languages, kind)
    if kind == "archive":
        kind = FORMATS[suffix_of(files[0].name)]
    return READERS[kind](files[0], columns)


def read_sentences(file: File) -> Iterator[str]:
    """The normalized lines of one text file, of which blank ones stay."""
    file, empty = only_member(file), True
    if FORMATS.get(suffix_of(file.name)) and suffix_of(file.name) != ".txt":
        raise file.error("its name is a table's. Give plain text, with one sentence a line.")
    for line in map(normalize, sentence_lines(file)):
        empty = empty and not line
        yield line
    if empty:
        raise file.error("no sentences.")
