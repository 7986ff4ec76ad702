"""How sure a score or a gain is, given the chance of the test sentences and of the seeds.

The sentences' part is a paired bootstrap on the statistics of the score files. sacrebleu's needs
the translations themselves, which a report does not have. It also centres absolute differences,
which finds about twice as many false gains and losses as its p says.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

Statistics = NDArray[np.int64]  # (seeds, sentences, 12): see Scorer
Values = NDArray[np.float64]
Metric = Callable[[NDArray[np.number]], Values]  # from sums over sentences, (..., 12), to (...)

RESAMPLES = 1000
LEVEL = 0.05


@dataclass(frozen=True)
class Estimate:
    """A mean over seeds, with its 95% interval."""

    value: float
    low: float
    high: float
    p: float  # two-sided, against a true value of 0
    by_seed: tuple[float, ...]  # empty where the seeds of the two sides do not pair up
    seeds: int  # with one, all of this ignores what another seed would change
    error: float  # the standard error
    freedom: float  # its degrees of freedom

    def holds(self, value: float) -> bool:
        return self.low <= value <= self.high

    def p_against(self, value: float) -> float:
        return _p(self.value - value, self.error, self.freedom)


def bleu(sums: NDArray[np.number]) -> Values:
    """As sacrebleu computes it, with its exponential smoothing, but for many sums at once."""
    matches, totals, length, reference = sums[..., :4], sums[..., 4:8], sums[..., 8], sums[..., 9]
    smoothed = np.where(matches > 0, matches, 0.5 ** np.cumsum(matches == 0, axis=-1))
    precision = np.exp(np.log(smoothed / totals.clip(min=1)).mean(-1))
    brevity = np.exp(np.minimum(0, 1 - reference / length.clip(min=1)))
    return np.where(matches.any(-1) & totals.all(-1), 100 * brevity * precision, 0.0)


def repetition(sums: NDArray[np.number]) -> Values:
    return 100 * sums[..., 10] / sums[..., 11].clip(min=1)


def score_estimate(system: Statistics, metric: Metric = bleu) -> Estimate:
    scores = metric(system.sum(1))
    return _estimate(scores, _resampled(system, metric))


def paired_bootstrap(system: Statistics, base: Statistics, metric: Metric = bleu) -> Estimate:
    """The gain of `system`. With as many seeds on both sides, each meets its namesake."""
    ours, theirs = metric(system.sum(1)), metric(base.sum(1))
    resampled = _resampled(system, metric) - _resampled(base, metric)
    if len(ours) == len(theirs):
        return _estimate(ours - theirs, resampled)
    value, seeds = ours.mean() - theirs.mean(), min(len(ours), len(theirs))
    if seeds == 1:
        return _over_sentences(value, resampled, by_seed=())
    variance = _variance_of_mean(ours) + _variance_of_mean(theirs)
    return _over_both(value, resampled, variance, seeds, by_seed=())


@lru_cache(8)
def _draws(sentences: int) -> Values:
    """How often each resample takes each sentence. All systems get the same ones."""
    chances = np.full(sentences, 1 / sentences)
    return np.random.default_rng(12345).multinomial(sentences, chances, RESAMPLES).astype(float)


def _resampled(system: Statistics, metric: Metric) -> Values:
    """For each resample, the mean over the seeds."""
    return metric(_draws(system.shape[1]) @ system).mean(0)


def _variance_of_mean(values: Values) -> float:
    return float(values.var(ddof=1) / len(values))


def _estimate(values: Values, resampled: Values) -> Estimate:
    by_seed = tuple(values.tolist())
    if len(values) == 1:
        return _over_sentences(values[0], resampled, by_seed)
    return _over_both(values.mean(), resampled, _variance_of_mean(values), len(values), by_seed)


def _over_sentences(value: float, resampled: Values, by_seed: tuple[float, ...]) -> Estimate:
    distances = np.abs(resampled - resampled.mean())
    p = (np.sum(distances >= abs(value)) + 1) / (RESAMPLES + 1)
    reach = np.quantile(distances, 1 - LEVEL)
    low, high = float(value - reach), float(value + reach)
    return Estimate(float(value), low, high, float(p), by_seed, 1, float(resampled.std()), np.inf)


def _over_both(
    value: float, resampled: Values, of_seeds: float, seeds: int, by_seed: tuple[float, ...]
) -> Estimate:
    """Student's t, with the two variances added.

    The seeds' degrees of freedom are divided by their share of the variance. Satterthwaite divides
    by its square, which with three seeds calls up to 8% of chance gains significant.
    """
    from scipy.special import stdtrit  # `renewnat score` does without it

    variance = of_seeds + float(resampled.var())
    freedom = (seeds - 1) * variance / of_seeds if of_seeds else np.inf
    error = variance**0.5
    reach = error * stdtrit(freedom, 1 - LEVEL / 2)
    low, high, p = float(value - reach), float(value + reach), _p(value, error, freedom)
    return Estimate(float(value), low, high, p, by_seed, seeds, error, freedom)


def _p(distance: float, error: float, freedom: float) -> float:
    from scipy.special import stdtr

    if not error:
        return 0.0 if distance else 1.0
    return float(2 * stdtr(freedom, -abs(distance) / error))
