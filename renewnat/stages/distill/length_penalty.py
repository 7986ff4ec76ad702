"""Choosing a Transformer's length penalty on the validation set."""

from pathlib import Path

from renewnat.config.models import Device
from renewnat.config.runs import Direction
from renewnat.files import write_json
from renewnat.stages.distill.shards import open_teacher
from renewnat.stages.evaluate.metrics import bleu_with
from renewnat.text.words import words_of


def tune(
    direction: Direction,
    converted: Path,
    text: Path,
    beam: int,
    penalties: list[float],
    device: Device,
    threads: int,
    output: Path,
    subwords: Path | None = None,
) -> None:
    """Of penalties with equal BLEU, the lowest."""
    sources, references = direction.read(text, "valid")
    words = words_of(direction.text, direction.text.target)
    references = [words.comparable(reference) for reference in references]
    bleu = bleu_with(direction.text.bleu_tokenizer, references=[references])
    model, scores = open_teacher(direction, converted, subwords, device, threads), {}
    for penalty in sorted(penalties):
        model.length_penalty = penalty
        scores[penalty] = bleu.corpus_score(model.translate(sources, beam), None).score
    tuned = {"length_penalty": max(scores, key=scores.__getitem__)}
    write_json(output, {"tuned": tuned, "valid_length_penalties": scores})
