"""Scores of detokenized translations against the reference text."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from sacrebleu import BLEU, CHRF
from sacrebleu.metrics.bleu import BLEUScore

from renewnat.errors import RenewNATError
from renewnat.files import read_aligned
from renewnat.text.words import normalize


def repeats(line: str) -> tuple[int, int]:
    """How many words equal their left neighbour, and how many words there are."""
    words = line.split()
    return sum(left == right for left, right in pairwise(words)), len(words)


def repetition(lines: Sequence[str]) -> float:
    """Repeats as a percentage of all words."""
    repeated, words = map(sum, zip(*map(repeats, lines), strict=True))
    return 100 * repeated / max(1, words)


def bleu_statistics(bleu: BLEUScore) -> list[int]:
    """BLEU's sufficient statistics, which add up over sentences, batches and processes."""
    return [*bleu.counts, *bleu.totals, bleu.sys_len, bleu.ref_len]


def bleu_from(statistics: Sequence[int]) -> float:
    *ngrams, length, reference_length = statistics
    return BLEU.compute_bleu(ngrams[:4], ngrams[4:], length, reference_length, "exp").score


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
