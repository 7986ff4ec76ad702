"""The paired bootstrap, on the sentence statistics of the score files.

sacrebleu's test needs the translations themselves, which a report does not have. It also centres
absolute differences, which finds about twice as many false gains and losses as its p says.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from renewnat.evaluation.metrics import bleu_from

Statistics = NDArray[np.int64]  # (seeds, sentences, 12): see Scorer
Metric = Callable[[Statistics], float]  # of their sums over the sentences: (seeds, 12)

RESAMPLES = 1000
LEVEL = 0.05


class Difference(NamedTuple):
    value: float
    p: float


def bleu(sums: Statistics) -> float:
    return sum(bleu_from(seed[:10]) for seed in sums.tolist()) / len(sums)


def repetition(sums: Statistics) -> float:
    return float(np.mean(100 * sums[:, 10] / sums[:, 11].clip(min=1)))


def paired_bootstrap(system: Statistics, base: Statistics, metric: Metric = bleu) -> Difference:
    """The difference of the means over the seeds. Its p reflects the test set's chance only."""
    size = system.shape[1]
    draws = np.random.default_rng(12345).multinomial(size, np.full(size, 1 / size), RESAMPLES)
    sums = [(draws.astype(float) @ each).astype(np.int64).swapaxes(0, 1) for each in (system, base)]
    resampled = np.array([metric(one) - metric(other) for one, other in zip(*sums, strict=True)])
    value = metric(system.sum(1)) - metric(base.sum(1))
    larger = np.sum(np.abs(resampled - resampled.mean()) >= abs(value))  # two-sided
    return Difference(value, float((larger + 1) / (RESAMPLES + 1)))
