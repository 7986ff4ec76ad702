"""Sentence pairs from users' own files, as people really save them. What is unclear is refused."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from renewnat.config.source import FORMATS, Source, is_archive, suffix_of
from renewnat.data.sources.archive import members, only_member
from renewnat.data.sources.columns import Columns
from renewnat.data.sources.delimited import csv_pairs, tsv_pairs
from renewnat.data.sources.records import jsonl_pairs, parquet_pairs
from renewnat.data.sources.sentences import check_sentences
from renewnat.data.sources.spreadsheet import xlsx_pairs
from renewnat.data.sources.text import File, Pairs, text_pairs
from renewnat.data.sources.tmx import tmx_pairs
from renewnat.errors import RenewNATError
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
    files = [File(*named, source.encoding) for named in zip(source.files, paths, strict=True)]
    if unknown := [language for language in source.columns if language not in languages]:
        raise files[0].error(f"`columns` names {unknown[0]!r}. Use {' and '.join(languages)}.")
    if source.suffixes == [language.lower() for language in languages[::-1]]:
        raise files[0].error(f"the first file must be the one in {languages[0]}. Swap the two.")
    empty = True
    for first, second in _pairs(source.kind, files, Columns(languages, source.columns)):
        empty = False
        yield normalize(first), normalize(second)
    if empty:
        raise RenewNATError(f"{' and '.join(source.files)}: no pairs. Check `files` and `columns`.")


def _pairs(kind: str, files: list[File], columns: Columns) -> Pairs:
    if kind == "text":
        files = [only_member(file) for file in files]
    elif kind == "archive" or is_archive(files[0].name):
        files = members(files[0], columns)
    if len(files) == 2:
        return text_pairs(files, columns.languages)
    if kind == "archive":
        kind = FORMATS[suffix_of(files[0].name)]
    return READERS[kind](files[0], columns)


def read_sentences(name: str, path: Path, encoding: str = "utf-8") -> Iterator[str]:
    """The normalized lines of one text file, of which blank ones stay. `name` is for messages."""
    file, empty = only_member(File(name, path, encoding)), True
    if FORMATS.get(suffix_of(file.name)) and suffix_of(file.name) != ".txt":
        raise file.error("its name is a table's. Give plain text, with one sentence a line.")
    for line in check_sentences(map(normalize, file.lines()), file.name):
        empty = empty and not line
        yield line
    if empty:
        raise file.error("no sentences.")
