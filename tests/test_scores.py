from random import Random

import numpy as np
import pytest
from helpers import DEMO, nat_run, segmenter_in
from sacrebleu import BLEU
from sacrebleu.significance import PairedTest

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


@pytest.mark.parametrize("noise", [0.2, 0.22, 0.3])
def test_the_bootstrap_agrees_with_sacrebleus(text, subwords, noise):
    references = [line.replace("'", "") for line in read_lines(text / "train.en")]
    scorer, random = Scorer(nat_run(), segmenter_in(subwords), references), Random(0)
    systems = {
        name: [" ".join(w for w in line.split() if random.random() > rate) for line in references]
        for name, rate in [("base", 0.2), ("other", noise)]
    }
    base, other = (
        np.array([[line.split() for line in scorer(lines, lines)["sentences"]]], dtype=int)
        for lines in systems.values()
    )
    theirs = PairedTest(list(systems.items()), {"": BLEU()}, [references], "bs")()[1]["BLEU"]
    ours = paired_bootstrap(other, base)
    assert ours.value == pytest.approx(theirs[1].score - theirs[0].score)
    assert ours.p == pytest.approx(theirs[1].p_value, abs=0.04)
    assert paired_bootstrap(base, base) == (0, 1)
