"""`renewnat score`: any files of translations."""

import re
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from renewnat.config.tokenizers import Tokenizer, tokenizer_for
from renewnat.errors import RenewNATError
from renewnat.evaluation.metrics import bleu_statistics, bleu_with, score
from renewnat.evaluation.significance import Statistics, paired_bootstrap
from renewnat.files import read_aligned
from renewnat.text.words import normalize

# Scripts in which 13a finds no words, each with a language that is written in it.
UNSPACED = {
    "ja": "\u3040-\u30ff",
    "zh": "\u3400-\u9fff",
    "th": "\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff",
}
REGIONS = {"cn", "tw", "hk", "mo", "sg", "jp", "kr", "kp", "la", "kh", "mm", "bt"}


def _tokenizer(target: str, references: Sequence[str]) -> Tokenizer:
    language, _, rest = target.partition("-")
    # It matters only where the tokenizers differ, and zh-cn and en-MY are no pairs.
    pair = re.fullmatch("[a-z]{2,3}", rest) and rest not in REGIONS
    if pair and tokenizer_for(rest) != tokenizer_for(language):
        raise RenewNATError(
            f"--target {target} reads like a pair. Give one language, such as {rest}."
        )
    tokenizer, text = tokenizer_for(target), "".join(references)
    for code, script in UNSPACED.items() if tokenizer == "13a" else ():
        if len(re.findall(f"[{script}]", text)) > len(text) / 5:
            warnings.warn(
                f"The tokenizer 13a finds no words in this script. Give its language, such as "
                f"--target {code}, which takes the tokenizer {tokenizer_for(code)}.",
                stacklevel=1,
            )
            break
    return tokenizer


def score_files(
    hypotheses: Path,
    references: Sequence[Path],
    sources: Path | None = None,
    baseline: Path | None = None,
    target: str = "en",
) -> dict[str, Any]:
    rows = list(read_aligned(hypotheses, *references, *filter(None, (sources, baseline))))
    if not rows:
        raise RenewNATError(f"{hypotheses} and {references[0]} are empty.")
    ours, *others = ([*map(normalize, column)] for column in zip(*rows, strict=True))
    truths = others[: len(references)]
    tokenizer = _tokenizer(target, truths[0])
    scores = score(ours, truths[0], tokenizer, *truths[1:])
    if not baseline:
        return scores
    bleu = bleu_with(tokenizer)

    def statistics(lines: list[str]) -> Statistics:
        each = zip(lines, *truths, strict=True)
        found = (bleu.corpus_score([line], [[one] for one in theirs]) for line, *theirs in each)
        return np.array([[*map(bleu_statistics, found)]])

    difference = paired_bootstrap(statistics(ours), statistics(others[-1]))
    return scores | {
        "baseline_bleu": bleu.corpus_score(others[-1], truths).score,
        "p_value": difference.p,
    }
