"""Sequence-level distillation by the study's Transformer, in shards that each finish alone."""

from collections.abc import Iterator
from itertools import islice, zip_longest
from pathlib import Path

from renewnat.config.models import Device
from renewnat.config.runs import Direction
from renewnat.data.monolingual import LINES_FILE
from renewnat.distill.autoregressive import Autoregressive
from renewnat.distill.checks import Lesson, write_checked
from renewnat.errors import RenewNATError
from renewnat.evaluation.metrics import bleu_with
from renewnat.files import read_aligned, read_lines, write_json, write_lines
from renewnat.text.segmenter import Segmenter

BLOCK = 5000  # lines in memory at once


def approve_teacher(
    direction: Direction,
    teacher: Path,
    subwords: Path,
    text: Path,
    beam: int,
    min_bleu: float,
    device: Device,
    threads: int,
    output: Path,
) -> None:
    model = Autoregressive(
        teacher, Segmenter(subwords, direction.text), direction.max_length, threads, device
    )
    sources, references = direction.read(text, "valid")
    hypotheses = [model.segmenter.decode(ids) for ids in model.ids(sources, beam)]
    references = [model.segmenter.target.comparable(line) for line in references]
    bleu = bleu_with(direction.text.bleu_tokenizer).corpus_score(hypotheses, [references]).score
    if bleu < min_bleu:
        raise RenewNATError(
            f"The teacher for {direction.name} scores {bleu:.2f} sacreBLEU on the validation set, "
            f"below its floor of {min_bleu:g}, so no student trains. "
            "Give it more updates, or lower teacher.min_bleu in the corpus's preset."
        )
    write_json(output, {"valid_sacrebleu": bleu})


def _originals(direction: Direction, lines: Path, segmenter: Segmenter) -> Iterator[list[str]]:
    """Each source with any raw target, from a folder of monolingual text or of pieces."""
    if (lines / LINES_FILE).exists():
        return ([line] for line in read_lines(lines / LINES_FILE))
    files = (lines / f"train.{each}" for each in (direction.text.source, direction.text.target))
    return ([segmenter.words(side.split()) for side in pair] for pair in read_aligned(*files))


def translate_shard(
    direction: Direction,
    teacher: Path,
    subwords: Path,
    lines: Path,
    beam: int,
    shard: int,
    shards: int,
    device: Device,
    threads: int,
    output: Path,
) -> None:
    """Write `<line number> TAB <translation>`, or the number alone. Shards count from 1."""
    segmenter = Segmenter(subwords, direction.text)
    monolingual = (lines / LINES_FILE).exists()
    int8 = monolingual and device == "cpu"  # monolingual text is many times the pairs' size
    model = Autoregressive(teacher, segmenter, direction.max_length, threads, device, int8)
    total = sum(
        1
        for _ in read_lines(
            lines / (LINES_FILE if monolingual else f"train.{direction.text.source}")
        )
    )
    start, end = total * (shard - 1) // shards, total * shard // shards
    sources = (source for source, *_ in islice(_originals(direction, lines, segmenter), start, end))

    def translations() -> Iterator[str | None]:
        while block := list(islice(sources, BLOCK)):
            yield from model.teach(block, beam)

    numbered = enumerate(translations(), start + 1)
    write_lines(output, (str(n) if line is None else f"{n}\t{line}" for n, line in numbered))


def _read_shard(file: Path, segmenter: Segmenter, limit: int) -> Iterator[tuple[str, str | None]]:
    for line in read_lines(file):
        number, finished, translation = line.partition("\t")
        if file.suffix == ".tsv":  # the first release wrote subwords
            pieces = translation.split()
            yield number, segmenter.words(pieces) if len(pieces) <= limit else None
        else:
            yield number, translation if finished else None


def merge_shards(
    direction: Direction,
    lines: Path,
    subwords: Path,
    shards: list[Path],
    text: Path,
    max_failed: float,
    output: Path,
) -> None:
    segmenter = Segmenter(subwords, direction.text)

    def lessons() -> Iterator[Lesson]:
        found = (
            row for file in shards for row in _read_shard(file, segmenter, direction.max_length)
        )
        rows = zip_longest(_originals(direction, lines, segmenter), found)
        for number, (original, row) in enumerate(rows, start=1):
            if original is None or row is None or row[0] != str(number):
                raise RenewNATError(
                    f"The distilled text and its source part ways at line {number}. "
                    f"Delete {shards[0].parent} to distill again."
                )
            yield Lesson(original[0], row[1], *original[1:])

    write_checked(lessons(), direction, text, max_failed, output)
