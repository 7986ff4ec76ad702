"""Scores of detokenized translations against the reference text."""

from collections.abc import Callable, Sequence
from functools import cache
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


@cache
def word_splitter(tokenizer: Tokenizer) -> Callable[[str], list[str]]:
    """Spaces part the words, unless the language needs a tokenizer to find them."""
    if tokenizer in ("13a", "intl"):
        return str.split
    tokenize = bleu_with(tokenizer).tokenizer
    return lambda line: tokenize(line).split()


def repeats(line: str, tokenizer: Tokenizer = "13a") -> tuple[int, int]:
    """How many words equal their left neighbour, and how many words there are."""
    words = word_splitter(tokenizer)(line)
    return sum(left == right for left, right in pairwise(words)), len(words)


def repetition(lines: Sequence[str], tokenizer: Tokenizer = "13a") -> float:
    """Repeats as a percentage of all words."""
    repeated, words = map(sum, zip(*(repeats(line, tokenizer) for line in lines), strict=True))
    return 100 * repeated / max(1, words)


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
        "repetition": repetition(hypotheses, tokenizer),
        "signature": str(bleu.get_signature()),
        "chrf_signature": str(chrf.get_signature()),
    }
