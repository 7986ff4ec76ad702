"""Sentence pairs from users' own files, as people really save them. What is unclear is refused."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from renewnat.config.source import Source
from renewnat.data.sources.columns import Columns
from renewnat.data.sources.delimited import csv_pairs, tsv_pairs
from renewnat.data.sources.records import jsonl_pairs, parquet_pairs
from renewnat.data.sources.text import File, text_pairs
from renewnat.data.sources.tmx import tmx_pairs
from renewnat.errors import RenewNATError
from renewnat.text.words import normalize

READERS = {
    "tsv": tsv_pairs,
    "csv": csv_pairs,
    "jsonl": jsonl_pairs,
    "parquet": parquet_pairs,
    "tmx": tmx_pairs,
}


def read_pairs(
    source: Source, paths: Sequence[Path], languages: tuple[str, str]
) -> Iterator[tuple[str, str]]:
    """Normalized pairs from the local copies of a source's files. A missing side is empty."""
    files = [File(*named, source.encoding) for named in zip(source.files, paths, strict=True)]
    if unknown := [language for language in source.columns if language not in languages]:
        raise files[0].error(f"`columns` names {unknown[0]!r}. Use {' and '.join(languages)}.")
    if source.suffixes == [language.lower() for language in languages[::-1]]:
        raise files[0].error(f"the first file must be the one in {languages[0]}. Swap the two.")
    if source.kind == "text":
        pairs = text_pairs(*files)
    else:
        pairs = READERS[source.kind](files[0], Columns(languages, source.columns))
    empty = True
    for first, second in pairs:
        empty = False
        yield normalize(first), normalize(second)
    if empty:
        raise RenewNATError(f"{' and '.join(source.files)}: no pairs. Check `files` and `columns`.")
