"""A training set from distilled texts, or from the corpus's own with another vocabulary."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from renewnat.config.runs import Direction
from renewnat.data.segment import segment_pairs
from renewnat.files import read_aligned, read_json, write_aligned, write_json


def mixed_sizes(pairs: int, monolingual: int, share: float) -> tuple[int, int]:
    """The part that falls short of its share is repeated, so no line is left out."""
    total = max(pairs / (1 - share), monolingual / share)
    return round(total * (1 - share)), round(total * share)


def segment_dataset(
    direction: Direction,
    parts: list[Path],
    text: Path,
    subwords: Path,
    max_ratio: float | None,
    monolingual_share: float | None,
    threads: int,
    output: Path,
) -> None:
    """`text` is the cleaned corpus. `parts` are its distilled pairs, then any monolingual text."""

    def files(folder: Path, split: str = "train") -> list[Path]:
        return [
            folder / f"{split}.{each}" for each in (direction.text.source, direction.text.target)
        ]

    def segment(origin: Path, split: str, folder: Path, ratio: float | None = None) -> int:
        how = split == "train", direction.text, subwords, direction.max_length, threads
        return segment_pairs(files(origin, split), *how, folder, split, ratio)["kept"]

    def repeated(folder: Path) -> Iterator[tuple[str, ...]]:
        while True:
            yield from read_aligned(*files(folder))

    output.mkdir(parents=True, exist_ok=True)
    segment(text, "valid", output)
    if len(parts) < 2:
        segment(parts[0] if parts else text, "train", output, None if parts else max_ratio)
    else:
        with TemporaryDirectory(dir=output) as scratch:
            folders = Path(scratch, "pairs"), Path(scratch, "monolingual")
            sizes = [segment(part, "train", f) for part, f in zip(parts, folders, strict=True)]
            counts = (
                mixed_sizes(sizes[0], sizes[1], monolingual_share) if monolingual_share else sizes
            )
            rows = (
                row for f, n in zip(folders, counts, strict=True) for row in islice(repeated(f), n)
            )
            write_aligned(files(output), rows)
    fates: Counter[str] = Counter()
    for part in parts:
        fates.update(read_json(part / "counts.json"))
    write_json(output / "counts.json", fates)
