"""Scores of detokenized translations against the reference text."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

from sacrebleu import BLEU, CHRF
from sacrebleu.metrics.bleu import BLEUScore

from renewnat.config.tokenizers import Tokenizer
from renewnat.errors import RenewNATError


def bleu_with(tokenizer: Tokenizer, **options: Any) -> BLEU:
    try:
        return BLEU(tokenize=tokenizer, **options)
    except RuntimeError:
        raise RenewNATError(
            f"BLEU needs the tokenizer {tokenizer}, which is not installed. "
            f"Run pip install 'sacrebleu[{tokenizer[:2]}]', or choose the tokenizer char."
        ) from None


def repeats(tokens: Sequence[str]) -> int:
    """How many tokens equal their left neighbour."""
    return sum(left == right for left, right in pairwise(tokens))


def repetition(tokenized: Iterable[str]) -> float:
    """Repeats as a percentage of all tokens."""
    sentences = [line.split() for line in tokenized]
    return 100 * sum(map(repeats, sentences)) / max(1, sum(map(len, sentences)))


def bleu_statistics(bleu: BLEUScore) -> list[int]:
    """BLEU's sufficient statistics, which add up over sentences, batches and processes."""
    return [*bleu.counts, *bleu.totals, bleu.sys_len, bleu.ref_len]


def bleu_from(statistics: Sequence[int]) -> float:
    *ngrams, length, reference_length = statistics
    return BLEU.compute_bleu(ngrams[:4], ngrams[4:], length, reference_length, "exp").score


def score(
    hypotheses: Sequence[str],
    references: Sequence[str],
    tokenizer: Tokenizer = "13a",
    *more: Sequence[str],
) -> dict[str, Any]:
    """`more` are further references."""
    bleu, chrf = bleu_with(tokenizer), CHRF()
    return {
        "bleu": bleu.corpus_score(hypotheses, [references, *more]).score,
        "chrf": chrf.corpus_score(hypotheses, [references, *more]).score,
        "repetition": repetition(map(bleu.tokenizer, hypotheses)),
        "signature": str(bleu.get_signature()),
        "chrf_signature": str(chrf.get_signature()),
    }
