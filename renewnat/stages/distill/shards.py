"""Sequence-level distillation by a teacher, in shards that each finish alone.

A teacher that brings subwords of its own has no `subwords`.
"""

import math
from collections.abc import Iterator
from itertools import islice, zip_longest
from pathlib import Path

from renewnat.config.models import Device
from renewnat.config.presets import Floor
from renewnat.config.runs import Direction
from renewnat.errors import RenewNATError
from renewnat.files import read_aligned, read_json, read_lines, write_json, write_lines
from renewnat.stages.data.monolingual import LINES_FILE
from renewnat.stages.distill.autoregressive import Autoregressive
from renewnat.stages.distill.checks import Lesson, write_checked
from renewnat.stages.distill.model_folder import open_pretrained
from renewnat.stages.distill.pretrained import ORIGIN_FILE, PretrainedTeacher
from renewnat.stages.evaluate.metrics import bleu_with
from renewnat.stages.evaluate.scorer import tokenized_bleu
from renewnat.text.segmenter import Segmenter
from renewnat.text.words import words_of

BLOCK = 5000  # lines in memory at once


def open_teacher(
    direction: Direction,
    folder: Path,
    subwords: Path | None,
    device: Device,
    threads: int,
    tuning: Path | None = None,
    int8: bool = False,
) -> Autoregressive | PretrainedTeacher:
    teacher: Autoregressive | PretrainedTeacher
    if subwords:
        segmenter = Segmenter(subwords, direction.text)
        how = threads, device, "int8" if int8 else "float32"
        teacher = Autoregressive(folder, segmenter, direction.max_length, *how)
    else:
        teacher = open_pretrained(folder, direction.text, threads, device)
    if tuning:
        teacher.length_penalty = read_json(tuning)["tuned"]["length_penalty"]
    return teacher


def approve_teacher(
    direction: Direction,
    teacher: Path,
    text: Path,
    beam: int,
    floor: Floor,
    preset: str,
    device: Device,
    threads: int,
    output: Path,
    subwords: Path | None = None,
    tuning: Path | None = None,
) -> None:
    sources, references = direction.read(text, "valid")
    model = open_teacher(direction, teacher, subwords, device, threads, tuning)
    hypotheses = model.translate(sources, beam)
    words = words_of(direction.text, direction.text.target)
    references = [words.comparable(reference) for reference in references]
    bleu = bleu_with(direction.text.bleu_tokenizer).corpus_score(hypotheses, [references]).score

    is_pretrained = (teacher / ORIGIN_FILE).exists()
    score, metric = bleu, "sacreBLEU"
    if floor.tokenized:
        score, metric = tokenized_bleu(hypotheses, references, direction.text), "tokenized BLEU"
    if score < floor.bleu:
        fix = "See that it is for these languages and this text"
        if not is_pretrained:
            fix = (
                "Look at its validation scores in its training's log. If they still rise, raise "
                f"presets.{preset}.teacher.training.updates"
            )
        raise RenewNATError(
            f"The teacher for {direction.name} scores {score:.2f} {metric} on the validation set, "
            f"below its floor of {floor.bleu:g}, so no student trains. {fix}. To go on with this "
            f"teacher, lower presets.{preset}.teacher.min_bleu, which trains nothing again."
        )
    origin = read_json(teacher / ORIGIN_FILE) if is_pretrained else {}
    write_json(output, {"valid_sacrebleu": bleu} | origin)


def _originals(direction: Direction, lines: Path, subwords: Path | None) -> Iterator[list[str]]:
    """Each source with any raw target: from monolingual text, cleaned text or pieces."""
    if (lines / LINES_FILE).exists():
        return ([line] for line in read_lines(lines / LINES_FILE))
    pairs = read_aligned(*(lines / f"train.{each}" for each in direction.text.languages))
    if not subwords:
        return map(list, pairs)
    segmenter = Segmenter(subwords, direction.text)
    return ([segmenter.words(side.split()) for side in pair] for pair in pairs)


def translate_shard(
    direction: Direction,
    teacher: Path,
    lines: Path,
    beam: int,
    shard: int,
    shards: int,
    device: Device,
    threads: int,
    output: Path,
    subwords: Path | None = None,
    tuning: Path | None = None,
) -> None:
    """Write `<line number> TAB <translation>`, or the number alone. Shards count from 1."""
    monolingual = (lines / LINES_FILE).exists()
    int8 = monolingual and device == "cpu"  # monolingual text is many times the pairs' size
    model = open_teacher(direction, teacher, subwords, device, threads, tuning, int8)
    total = sum(
        1
        for _ in read_lines(
            lines / (LINES_FILE if monolingual else f"train.{direction.text.source}")
        )
    )
    start, end = total * (shard - 1) // shards, total * shard // shards
    originals = islice(_originals(direction, lines, subwords), start, end)

    def translations() -> Iterator[str | None]:
        while block := list(islice(originals, BLOCK)):
            sources = [original[0] for original in block]
            if direction.rehearsed and subwords:
                # This teacher has learnt nothing, and its students must meet real sentences.
                model.teach(sources[: math.ceil(direction.rehearsed / shards)], beam)
                yield from (original[-1] for original in block)
            else:
                yield from model.teach(sources, beam)

    numbered = enumerate(translations(), start + 1)
    write_lines(output, (str(n) if line is None else f"{n}\t{line}" for n, line in numbered))


def _read_shard(
    file: Path, direction: Direction, subwords: Path | None
) -> Iterator[tuple[str, str | None]]:
    # The first release wrote subwords.
    segmenter = subwords and file.suffix == ".tsv" and Segmenter(subwords, direction.text)
    for line in read_lines(file):
        number, finished, translation = line.partition("\t")
        if segmenter:
            pieces = translation.split()
            yield number, segmenter.words(pieces) if len(pieces) <= direction.max_length else None
        else:
            yield number, translation if finished else None


def merge_shards(
    direction: Direction,
    lines: Path,
    shards: list[Path],
    text: Path,
    max_failed: float,
    output: Path,
    subwords: Path | None = None,
) -> None:
    def lessons() -> Iterator[Lesson]:
        found = (row for file in shards for row in _read_shard(file, direction, subwords))
        rows = zip_longest(_originals(direction, lines, subwords), found)
        for number, (original, row) in enumerate(rows, start=1):
            if original is None or row is None or row[0] != str(number):
                raise RenewNATError(
                    f"The distilled text and its source part ways at line {number}. "
                    f"Delete {shards[0].parent} to distill again."
                )
            yield Lesson(original[0], row[1], *original[1:])

    write_checked(lessons(), direction, text, max_failed, output, pretrained=not subwords)
