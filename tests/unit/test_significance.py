"""Gains over seeds and sentences, in seeded simulations."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_up import noisy_sentences

from renewnat.stages.evaluate.metrics import bleu_from
from renewnat.stages.evaluate.significance import LEVEL, bleu, paired_bootstrap

TRIALS = 1000


@given(st.lists(st.integers(0, 6), min_size=10, max_size=10))
def test_bleu_of_many_sums_is_sacrebleus(numbers):
    totals = sorted(numbers[4:8], reverse=True)
    sums = [*map(min, numbers[:4], totals), *totals, totals[0], numbers[9]]
    assert bleu(np.array([sums]))[0] == pytest.approx(bleu_from(sums))


def simulated(random, gain, spread, shared_noise, own_noise):
    """Three seeds of two systems. Noise is the deviation that the test set gives a score.

    40 long sentences stand for a test set, to keep this quick.
    """
    sentences, length, systems = 40, 10**5, []
    for level in (30 + gain, 30):
        scores = level + random.normal(0, spread, (3, 1))
        scores = scores + random.normal(0, shared_noise * sentences**0.5, sentences)
        scores = scores + random.normal(0, own_noise * sentences**0.5, (3, sentences))
        statistics = np.full((3, sentences, 12), length)
        statistics[..., :4] = (scores / 100 * length)[..., None]
        systems.append(statistics)
    return paired_bootstrap(*systems)


def share_found(*setting):
    random = np.random.default_rng(0)
    return np.mean([simulated(random, *setting).p < LEVEL for _ in range(TRIALS)])


@pytest.mark.parametrize("spread", [0, 0.1, 0.3, 2])
def test_without_a_true_gain_at_most_seven_in_a_hundred_are_significant(spread):
    assert share_found(0, spread, 0.06, 0.07) <= 0.07  # together, the noise of WMT14's test set


def test_a_true_gain_of_one_and_a_half_is_found_four_times_in_five():
    assert share_found(1.5, 0.3, 0.06, 0.07) >= 0.8


def seeds_at(*scores):
    random = np.random.default_rng(len(scores) + round(sum(scores)))
    shared = np.random.default_rng(0).normal(size=3003)
    return np.array([noisy_sentences(score, 3003, random, shared) for score in scores])


def test_seeds_that_disagree_are_no_gain_though_each_alone_is_sure():
    system, base = seeds_at(27, 27.5, 22.9), seeds_at(25, 25, 25)
    gain = paired_bootstrap(system, base)
    assert gain.by_seed == pytest.approx((2, 2.5, -2.1), abs=0.01)
    assert gain.p > 0.5 and gain.low < -4 and gain.seeds == 3
    alone = paired_bootstrap(system[:1], base[:1])
    assert alone.p < 0.002 and alone.seeds == 1 and 0.2 < alone.high - alone.value < 0.3


def test_seeds_that_do_not_pair_up_count_as_the_fewer():
    three, two = seeds_at(27, 27.1, 26.9), seeds_at(25, 25.1)
    gain = paired_bootstrap(three, two)
    assert (gain.seeds, gain.by_seed) == (2, ()) and gain.value == pytest.approx(1.95, abs=0.01)
    assert gain.holds(1.95) and not gain.holds(0)
    assert paired_bootstrap(three, two[:1]).seeds == 1
