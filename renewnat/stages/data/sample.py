"""A seeded sample of a cleaned corpus, or of its monolingual text."""

from collections.abc import Iterable
from heapq import nsmallest
from itertools import islice
from pathlib import Path
from random import Random
from typing import TypeVar

from renewnat.config.runs import Sample
from renewnat.files import (
    read_aligned,
    read_json,
    read_lines,
    write_aligned,
    write_json,
    write_lines,
)
from renewnat.stages.data.monolingual import LINES_FILE

Line = TypeVar("Line")


def drawn(lines: Iterable[Line], size: int) -> list[Line]:
    """In their order. Each line draws a lot, so a larger sample holds every smaller one."""
    random = Random(1)
    lots = ((random.random(), number, line) for number, line in enumerate(lines))
    winners = nsmallest(size, lots)
    return [line for _, _, line in sorted(winners, key=lambda lot: lot[1])]


def sample_corpus(text: Path, languages: tuple[str, str], sample: Sample, output: Path) -> None:
    sizes, held_out = {}, sample.rehearsed or sample.held_out
    for split in ("train", "valid", "test"):
        names = [f"{split}.{language}" for language in languages]
        pairs = read_aligned(*(text / name for name in names))
        kept = drawn(pairs, sample.size) if split == "train" else islice(pairs, held_out)
        sizes[split] = write_aligned([output / name for name in names], kept)
    whole = read_json(text / "counts.json")
    counts = {"pairs": sizes, "cleaning": {"kept": sizes["train"]}}
    write_json(output / "counts.json", whole | counts | {"sampled_from": whole["pairs"]["train"]})


def sample_monolingual(text: Path, size: int, output: Path) -> None:
    write_lines(output / LINES_FILE, drawn(read_lines(text / LINES_FILE), size))
