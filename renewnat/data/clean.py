"""Cleaning: one normalized sentence a line, with both languages aligned."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from renewnat.config.corpus import SPLITS
from renewnat.errors import RenewNATError
from renewnat.files import read_aligned, write_aligned
from renewnat.text.segmenter import normalize


def clean_pairs(
    files: list[Path], keep_all: bool, counts: Counter[str]
) -> Iterator[tuple[str, str]]:
    for first, second in read_aligned(*files):
        pair = normalize(first), normalize(second)
        kept = keep_all or all(pair)
        counts["kept" if kept else "dropped for an empty side"] += 1
        if kept:
            yield pair


def clean(
    languages: list[str], train: list[Path], valid: list[Path], test: list[Path], output: Path
) -> None:
    """Training loses pairs with an empty side. Validation and test sets keep every line."""
    for split, files in zip(SPLITS, (train, valid, test), strict=True):
        counts: Counter[str] = Counter()
        first, second = (output / f"{split}.{language}" for language in languages)
        write_aligned(first, second, clean_pairs(files, split != "train", counts))
        print(split, dict(counts))
        if not counts["kept"]:
            raise RenewNATError(f"The {split} set ({files[0]}, {files[1]}) has no sentence pair.")
