from random import Random

import numpy as np
import pytest
from helpers import DEMO, DIRECTION, nat_run, segmenter_in

from renewnat.files import read_lines
from renewnat.stages.data.subwords import learn
from renewnat.stages.evaluate.metrics import score
from renewnat.stages.evaluate.scorer import Scorer
from renewnat.stages.evaluate.significance import paired_bootstrap
from renewnat.text.segmenter import Segmenter


def test_tokenized_bleu_is_cased_and_splits_hyphens(subwords):
    scorer = Scorer(DIRECTION.text, segmenter_in(subwords), ["A well-known dog runs."])
    scores = scorer(["a well-known dog runs."], [""])  # a well @-@ known dog runs .
    assert scores["tokenized_bleu"] == pytest.approx(100 * (6 / 7 * 5 / 6 * 4 / 5 * 3 / 4) ** 0.25)
    assert scores["sentences"] == ["6 5 4 3 7 6 5 4 7 7 0 7"]


def test_repetition_is_counted_on_tokens(subwords):
    line = "A dog dog, and left left."
    scores = Scorer(DIRECTION.text, segmenter_in(subwords), [line])([line], [""])
    assert scores["repetition"] == score([line], [line])["repetition"] == 100 * 2 / 8
    assert scores["sentences"][0].endswith(" 2 8")


def test_a_corpus_that_comes_in_tokens_is_scored_on_those(tmp_path, text):
    corpus = DEMO.config.corpora["iwslt14"].but(
        moses=DEMO.config.corpora["iwslt15"].moses, tokenized=True
    )
    learn(corpus, text, tmp_path)
    segmenter = Segmenter(tmp_path, corpus.text("de", "en"))
    reference = (
        "It &apos;s Kim II- Sung , a well-known &quot; man. &quot; a@@"  # Moses would differ
    )
    assert segmenter.words(segmenter.split(reference)) == reference.replace("a@@", "a @ @")
    pieces = segmenter.split(reference)
    assert segmenter.join(pieces).startswith('It\'s Kim II- Sung, a well-known "man."')
    scorer = Scorer(corpus.text("de", "en"), segmenter, [reference])
    scores = scorer([segmenter.join(pieces)], [" ".join(pieces)])
    assert (scores["tokenized_bleu"], scores["bleu"]) == pytest.approx((100, 100))
    assert scores["sentences"][0].split()[8] == "14"


def test_a_lower_cased_recipe_is_scored_against_both_references(tmp_path, text):
    corpus, run = DEMO.config.corpora["iwslt14"], nat_run()
    learn(corpus, text, tmp_path)
    run = run.but(direction=run.direction.but(text=corpus.text("de", "en")))
    scorer = Scorer(
        run.direction.text, Segmenter(tmp_path, run.direction.text), ["The Zebra isn't at home."]
    )
    scores = scorer(["the zebra isn't at home."], ["the z@@ ebra isn &apos;t at home ."])
    assert [scores[key] for key in ("tokenized_bleu", "bleu", "chrf")] == pytest.approx([100] * 3)
    assert scores["bleu_real_reference"] < 60


@pytest.fixture
def noisy(text, subwords):
    """The BLEU and the statistics of the references with a share of their words dropped."""
    references = [line.replace("'", "") for line in read_lines(text / "train.en")]
    scorer, random = Scorer(DIRECTION.text, segmenter_in(subwords), references), Random(0)

    def noisy(share):
        lines = [" ".join(w for w in r.split() if random.random() > share) for r in references]
        scores = scorer(lines, lines)
        return scores["bleu"], np.array([[line.split() for line in scores["sentences"]]], dtype=int)

    return noisy


def test_the_bootstrap_finds_a_real_difference_in_sacrebleus_score(noisy):
    (better, system), (worse, base) = noisy(0.2), noisy(0.3)
    gain, loss, none = (
        paired_bootstrap(*each) for each in [(system, base), (base, system), (base, base)]
    )
    assert (gain.value, gain.p) == pytest.approx((better - worse, 1 / 1001))
    assert (loss.value, loss.p) == pytest.approx((worse - better, 1 / 1001))
    assert 0 < gain.low < gain.value < gain.high and (none.value, none.p) == (0, 1)


def test_without_a_real_difference_p_is_uniform(noisy):
    (_, one), (_, other), random = noisy(0.2), noisy(0.2), np.random.default_rng(0)
    swaps = random.random((100, 1, 500, 1)) < 0.5
    p = [paired_bootstrap(np.where(s, one, other), np.where(s, other, one)).p for s in swaps]
    assert np.quantile(p, [0.1, 0.5, 0.9]) == pytest.approx([0.1, 0.5, 0.9], abs=0.1)
