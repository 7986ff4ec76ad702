"""The scores by which a NAT model's checkpoints are compared."""

from unittest.mock import patch

import numpy as np
import pytest
from helpers import nat_run, segmenter_in

from renewnat.model.renewnat import build
from renewnat.runtime.algorithm import Decoded
from renewnat.runtime.search import Hypothesis
from renewnat.stages.evaluate.metrics import bleu_from
from renewnat.stages.train import validation
from renewnat.stages.train.validation import Validation, ranking_score, score_from
from renewnat.text.vocabulary import PAD

TRAINING = nat_run().training


@pytest.mark.parametrize(
    ("rank_by", "scores", "expected"),
    [
        ("better", {"draft": 16.1, "renewed": 4.3}, 16.1),
        ("better", {"draft": 16.1, "renewed": 17.0}, 17.0),
        ("renewed", {"draft": 16.1, "renewed": 4.3}, 4.3),
        ("renewed", {"draft": 16.1}, 16.1),
        ("better", {"draft": 16.1, "length_accuracy": 60}, 16.1),
    ],
)
def test_only_the_authors_ranking_can_be_spoilt_by_alpha(rank_by, scores, expected):
    assert ranking_score(scores, TRAINING.but(rank_by=rank_by)) == expected


def statistics(subwords, run, reference="A well-known dog runs."):
    segmenter = segmenter_in(subwords)
    model = build(run.architecture(len(segmenter.vocabulary))).eval()
    sources, references = [segmenter.encode("Ein Hund rennt.")], [segmenter.split(reference)]
    return Validation(run, segmenter).statistics(model, sources, references)


@pytest.mark.parametrize(
    ("base_model", "k", "outputs"),
    [("glat", 2, ["draft", "renewed"]), ("glat", 0, ["draft"]), ("cmlm", 0, ["renewed"])],
)
def test_each_output_that_a_model_has_is_scored(subwords, base_model, k, outputs):
    found = statistics(subwords, nat_run(base_model, renew_layers=k))
    assert list(found) == [*outputs, "length_accuracy", "repetition"]
    assert all(bleu_from(found[output]) < 50 for output in outputs)


@pytest.mark.parametrize(("tokenized", "tokens"), [(False, 5), (True, 7)])
def test_tokenized_bleu_splits_hyphens_as_the_tables_do(subwords, tokenized, tokens):
    run = nat_run().but(training=TRAINING.but(validation_tokenized=tokenized))
    assert statistics(subwords, run)["draft"][-1] == tokens


def test_the_diagnostics_count_right_lengths_and_repeated_subwords(subwords):
    segmenter, run = segmenter_in(subwords), nat_run("glat", renew_layers=0)
    model = build(run.architecture(len(segmenter.vocabulary))).eval()
    written = Hypothesis(np.array([[9, 9, 9, 8], [7, 8, PAD, PAD]]), np.ones((2, 4)))
    references = [segmenter.vocabulary.pieces(ids) for ids in ([9, 8], [8, 7])]
    with patch.object(validation, "decode", return_value=Decoded(written, written)):
        found = Validation(run, segmenter).statistics(model, [[7], [8]], references)
    assert score_from("length_accuracy", found["length_accuracy"]) == 50
    assert score_from("repetition", found["repetition"]) == pytest.approx(100 * 2 / 6)
