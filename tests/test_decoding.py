from unittest.mock import Mock

import numpy as np
import pytest
import torch
from helpers import BASE_MODELS, make_model, nat_run, random_sentences
from hypothesis import given
from hypothesis import strategies as st

from renewnat.config.models import Masking
from renewnat.evaluation.tuning import best_value
from renewnat.model.torch_engine import TorchEngine
from renewnat.runtime import algorithm
from renewnat.runtime.algorithm import Hypothesis, decode
from renewnat.runtime.engine import Encoded, Prediction
from renewnat.text.vocabulary import MASK, PAD, UNK

DRAFT = Hypothesis(
    np.array([[10, 11, 12, 13], [14, UNK, PAD, PAD]]),
    np.array([[0.9, 0.25, 0.5, 0.3], [0.1, 0.8, 1, 1]], dtype=np.float32),
)
ENCODED = Encoded(np.array([[7], [8]]), np.zeros((2, 1, 4)))


def engine_for(base_model="glat"):
    return TorchEngine(make_model(base_model, max_length_offset=3).eval())


def test_only_tokens_below_alpha_are_masked_and_replaced():
    engine = Mock()
    engine.fill.return_value = Prediction(np.array([20, 21, 22]), np.array([0.6, 0.7, 0.8]))
    result = algorithm.renew(engine, ENCODED, DRAFT, Masking(alpha=0.5))
    assert engine.fill.call_args.args[1].tolist() == [[10, MASK, 12, MASK], [MASK, UNK, PAD, PAD]]
    assert result.sentences() == [[10, 20, 12, 21], [22, UNK]]
    assert result.confidence[0].tolist() == pytest.approx([0.9, 0.6, 0.5, 0.7])


@pytest.mark.parametrize(
    ("strategy", "first_row"),
    [("renew_completely", [10, 11, 12, 13]), ("cmlmc", [10, MASK, 12, MASK])],
)
def test_two_strategies_predict_every_position_again(strategy, first_row):
    engine = Mock()
    engine.fill.return_value = Prediction(np.arange(20, 26), np.ones(6))
    masking = nat_run().training.but(strategy=strategy).masking(alpha=0.5)
    assert algorithm.renew(engine, ENCODED, DRAFT, masking).sentences() == [
        [20, 21, 22, 23],
        [24, 25],
    ]
    assert engine.fill.call_args.args[1][0].tolist() == first_row


def test_only_sentences_with_a_mask_take_the_second_pass():
    engine = Mock()
    engine.fill.return_value = Prediction(np.array([20]), np.ones(1))
    result = algorithm.renew(engine, ENCODED, DRAFT, Masking(alpha=0.2))
    assert engine.fill.call_args.args[0].source.tolist() == [[8]]
    assert result.sentences() == [[10, 11, 12, 13], [20, UNK]]


def test_alpha_zero_keeps_the_draft_without_a_second_pass():
    assert algorithm.renew(None, None, DRAFT, Masking(alpha=0)) is DRAFT


@pytest.mark.parametrize(
    ("delta", "expected"),
    [
        (0.5, [[0, 1, 0, 1], [1, 0, 0, 0]]),
        (0.3, [[0, 1, 0, 0], [0] * 4]),
        (1, [[1] * 4, [1, 1, 0, 0]]),
    ],
)
def test_delta_masks_each_sentences_least_sure_share(delta, expected):
    assert algorithm.unsure(DRAFT, Masking(delta=delta)).tolist() == expected


def test_npd_tries_the_lengths_around_the_prediction_within_the_limits():
    lengths = algorithm.candidate_lengths(np.array([7, 1, 10]), 5, max_length=10)
    assert lengths.tolist() == [[5, 6, 7, 8, 9], [1, 1, 1, 2, 3], [8, 9, 10, 10, 10]]


def test_npd_encodes_once_renews_every_candidate_and_takes_the_likeliest():
    engine, sources, masking = engine_for(), random_sentences(8, 12), Masking(alpha=1)
    spy = Mock(wraps=engine, architecture=engine.architecture)
    outputs = decode(spy, sources, masking, length_beam=5)
    assert (spy.encode.call_count, spy.draft.call_count, spy.fill.call_count) == (1, 1, 1)
    assert len(spy.fill.call_args.args[1]) == 10

    for source, output in zip(sources, outputs, strict=True):
        encoded, length = algorithm.encode(engine, [source])
        candidates = [
            algorithm.renew(
                engine, encoded, algorithm.draft(engine, encoded, length + step), masking
            )
            for step in range(-2, 3)
        ]
        best = max(candidates, key=lambda candidate: np.log(candidate.confidence).mean())
        assert [output] == best.sentences()


def test_a_ranker_overrules_the_model():
    engine, sources = engine_for(), random_sentences(8, 12)
    ranker = Mock(side_effect=lambda _, candidates: [len(candidate) for candidate in candidates])
    longest = decode(engine, sources, Masking(), 5, ranker)
    plain = decode(engine, sources, Masking())
    assert [len(output) for output in longest] == [len(output) + 2 for output in plain]
    assert ranker.call_args.args[0] == [sources[0]] * 5 + [sources[1]] * 5


@pytest.mark.parametrize("base_model", BASE_MODELS)
@given(
    lengths=st.lists(st.integers(1, 20), min_size=2, max_size=4),
    masking=st.sampled_from([Masking(), Masking(alpha=0.1), Masking(delta=0.5)]),
    length_beam=st.sampled_from([1, 3]),
)
def test_output_does_not_depend_on_batch_order_or_padding(
    base_model, lengths, masking, length_beam
):
    torch.manual_seed(sum(lengths))
    engine, sources = engine_for(base_model), random_sentences(*lengths)
    length_beam = 1 if engine.architecture.blanks else length_beam
    alone = [decode(engine, [source], masking, length_beam)[0] for source in sources]
    assert decode(engine, sources, masking, length_beam) == alone
    assert decode(engine, sources[::-1], masking, length_beam) == alone[::-1]


def test_of_equal_thresholds_the_lowest_is_chosen():
    assert best_value({0.9: 30.0, 0.5: 30.0, 0.0: 29.0}) == 0.5
