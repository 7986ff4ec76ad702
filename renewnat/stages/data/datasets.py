"""A training set from distilled texts, or from the corpus's own with another vocabulary."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from renewnat.config.noise import Noise
from renewnat.config.runs import Direction
from renewnat.files import read_aligned, read_json, write_aligned, write_json
from renewnat.stages.data.copying import with_stand_ins
from renewnat.stages.data.noisy_text import with_noise
from renewnat.stages.data.segment import segment_pairs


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
    stand_in_share: float = 0,
    noise: Noise | None = None,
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
    if not parts:  # the raw text
        segment(text, "train", output, max_ratio)
    with TemporaryDirectory(dir=output) as scratch:
        origins = [*parts]
        if parts and stand_in_share:
            taught = Path(scratch, "stand-ins")
            pairs = (pair for part in parts for pair in read_aligned(*files(part)))
            if write_aligned(
                files(taught), with_stand_ins(pairs, stand_in_share, direction.text.languages)
            ):
                origins.append(taught)
        if noise:
            for number, origin in enumerate(origins):
                origins[number] = Path(scratch, f"noisy-{number}")
                noisy = with_noise(partial(read_aligned, *files(origin)), noise)
                write_aligned(files(origins[number]), noisy)
        folders = [Path(scratch, str(number)) for number in range(len(origins))]
        counts = [segment(each, "train", f) for each, f in zip(origins, folders, strict=True)]
        if len(parts) > 1 and monolingual_share:
            counts[:2] = mixed_sizes(counts[0], counts[1], monolingual_share)
        if parts:
            taken = (islice(repeated(f), n) for f, n in zip(folders, counts, strict=True))
            write_aligned(files(output), chain.from_iterable(taken))
    fates: Counter[str] = Counter()
    for part in parts:
        fates.update(read_json(part / "counts.json"))
    write_json(output / "counts.json", fates)
