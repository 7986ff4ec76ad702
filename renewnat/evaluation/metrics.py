"""Scores of detokenized translations against the reference text."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from sacrebleu import BLEU, CHRF

from renewnat.errors import RenewNATError
from renewnat.files import read_aligned
from renewnat.text.segmenter import normalize


def repetition(lines: Sequence[str]) -> float:
    """Words equal to their left neighbour, as a percentage of all words."""
    sentences = [line.split() for line in lines]
    repeats = sum(left == right for words in sentences for left, right in pairwise(words))
    return 100 * repeats / max(1, sum(map(len, sentences)))


def tokenized_bleu(hypotheses: Sequence[str], references: Sequence[str], language: str) -> float:
    """The NAT papers' WMT14 convention: cased Moses tokens, with hyphens split as @-@."""
    from sacremoses import MosesTokenizer  # slow to import

    moses = MosesTokenizer(language)

    def tokenize(lines: Sequence[str]) -> list[str]:
        return [
            moses.tokenize(line, aggressive_dash_splits=True, return_str=True) for line in lines
        ]

    bleu = BLEU(tokenize="none", force=True)
    return bleu.corpus_score(tokenize(hypotheses), [tokenize(references)]).score


def score(hypotheses: Sequence[str], references: Sequence[str]) -> dict[str, Any]:
    bleu, chrf = BLEU(), CHRF()
    return {
        "bleu": bleu.corpus_score(hypotheses, [references]).score,
        "chrf": chrf.corpus_score(hypotheses, [references]).score,
        "repetition": repetition(hypotheses),
        "signature": str(bleu.get_signature()),
        "chrf_signature": str(chrf.get_signature()),
    }


def score_files(hypotheses: Path, references: Path, sources: Path | None) -> dict[str, Any]:
    rows = list(read_aligned(hypotheses, references, *([sources] if sources else [])))
    if not rows:
        raise RenewNATError(f"{hypotheses} and {references} are empty.")
    return score([normalize(row[0]) for row in rows], [normalize(row[1]) for row in rows])
