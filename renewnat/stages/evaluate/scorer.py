"""Scores of a system's translations in the corpus's own conventions."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from sacrebleu import BLEU

from renewnat.config.corpus import Text
from renewnat.stages.evaluate.metrics import (
    bleu_from,
    bleu_statistics,
    bleu_with,
    repeats,
    repetition,
    score,
)
from renewnat.text.moses import CASED_MOSES
from renewnat.text.segmenter import Segmenter
from renewnat.text.words import MosesWords, Words, merged, words_for


def _unmarked(pieces: str) -> str:
    return " ".join(merged(pieces.split()))


def tokenizer_of(text: Text, words: Words) -> Callable[[str], str]:
    """For tokenized BLEU and repetition. `words` are the recipe's, if it has Moses settings."""
    if not text.moses:
        if text.bleu_tokenizer != "13a":
            return bleu_with(text.bleu_tokenizer).tokenizer
        words = MosesWords(text.target, CASED_MOSES, None)
    return lambda line: " ".join(words.recase(words.tokenize(line)))


def tokenized_bleu(
    hypotheses: list[str], references: list[str], text: Text, subwords: Path | None = None
) -> float:
    """Of detokenized lines on both sides. `subwords` is the folder with any truecaser."""
    tokenize = tokenizer_of(text, words_for(text.target, text.moses, subwords))
    ours, theirs = ([tokenize(line) for line in lines] for lines in (hypotheses, references))
    return BLEU(tokenize="none", force=True).corpus_score(ours, [theirs]).score


class Scorer:
    def __init__(self, text: Text, segmenter: Segmenter, references: list[str]) -> None:
        self.text = text
        self.given_references = references
        self.references = [segmenter.target.comparable(line) for line in references]
        self.real_references = self.references if text.comes_in_tokens else references
        self.tokenize = _unmarked if text.segmented else cache(tokenizer_of(text, segmenter.target))

    def __call__(self, lines: list[str], pieces: list[str]) -> dict[str, Any]:
        """`lines` are detokenized, and `pieces` the same as the model wrote them."""
        if self.text.moses:
            tokenized = [_unmarked(line) for line in pieces]
        else:
            tokenized = [self.tokenize(line) for line in lines]

        # For each sentence: tokenized BLEU's ten statistics, its repeats, and its tokens.
        bleu, sentences = BLEU(tokenize="none", force=True), []
        for line, reference in zip(tokenized, self.given_references, strict=True):
            found = bleu_statistics(bleu.corpus_score([line], [[self.tokenize(reference)]]))
            sentences.append([*found, repeats(line.split()), len(line.split())])
        sums = [sum(column) for column in zip(*sentences, strict=True)]

        tokenizer = self.text.bleu_tokenizer
        real = bleu_with(tokenizer).corpus_score(lines, [self.real_references])
        return score(lines, self.references, tokenizer) | {
            "repetition": repetition(tokenized),
            "bleu_real_reference": real.score,
            "tokenized_bleu": bleu_from(sums[:10]),
            "sentences": [" ".join(map(str, numbers)) for numbers in sentences],
        }
