from random import Random

import numpy as np
import pytest
from helpers import DEMO, nat_run, segmenter_in

from renewnat.data.subwords import learn
from renewnat.evaluation.scores import Scorer
from renewnat.evaluation.significance import paired_bootstrap
from renewnat.files import read_lines
from renewnat.text.segmenter import Segmenter


def test_tokenized_bleu_is_cased_and_splits_hyphens(subwords):
    scorer = Scorer(nat_run(), segmenter_in(subwords), ["A well-known dog runs."])
    scores = scorer(["a well-known dog runs."], [""])  # a well @-@ known dog runs .
    assert scores["tokenized_bleu"] == pytest.approx(100 * (6 / 7 * 5 / 6 * 4 / 5 * 3 / 4) ** 0.25)
    assert scores["sentences"] == ["6 5 4 3 7 6 5 4 7 7 0 4"]


def test_a_lower_cased_recipe_is_scored_against_both_references(tmp_path, text):
    corpus, run = DEMO.config.corpora["iwslt14"], nat_run()
    learn(corpus, text, tmp_path)
    run = run.but(direction=run.direction.but(text=corpus.text("de", "en")))
    scorer = Scorer(run, Segmenter(tmp_path, run.direction.text), ["The Zebra isn't at home."])
    scores = scorer(["the zebra isn't at home."], ["the z@@ ebra isn &apos;t at home ."])
    assert [scores[key] for key in ("tokenized_bleu", "bleu", "chrf")] == pytest.approx([100] * 3)
    assert scores["bleu_real_reference"] < 60


@pytest.fixture
def noisy(text, subwords):
    """The BLEU and the statistics of the references with a share of their words dropped."""
    references = [line.replace("'", "") for line in read_lines(text / "train.en")]
    scorer, random = Scorer(nat_run(), segmenter_in(subwords), references), Random(0)

    def noisy(share):
        lines = [" ".join(w for w in r.split() if random.random() > share) for r in references]
        scores = scorer(lines, lines)
        return scores["bleu"], np.array([[line.split() for line in scores["sentences"]]], dtype=int)

    return noisy


def test_the_bootstrap_finds_a_real_difference_in_sacrebleus_score(noisy):
    (better, system), (worse, base) = noisy(0.2), noisy(0.3)
    assert paired_bootstrap(system, base) == pytest.approx((better - worse, 1 / 1001))
    assert paired_bootstrap(base, system) == pytest.approx((worse - better, 1 / 1001))
    assert paired_bootstrap(base, base) == (0, 1)


def test_without_a_real_difference_p_is_uniform(noisy):
    (_, one), (_, other), random = noisy(0.2), noisy(0.2), np.random.default_rng(0)
    swaps = random.random((100, 1, 500, 1)) < 0.5
    p = [paired_bootstrap(np.where(s, one, other), np.where(s, other, one)).p for s in swaps]
    assert np.quantile(p, [0.1, 0.5, 0.9]) == pytest.approx([0.1, 0.5, 0.9], abs=0.1)
