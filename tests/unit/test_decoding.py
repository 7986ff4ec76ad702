from unittest.mock import Mock, patch

import numpy as np
import pytest
import torch
from helpers import AUTHORS, BASE_MODELS, VOCABULARY_SIZE, make_model, nat_run, random_sentences
from hypothesis import given
from hypothesis import strategies as st

from renewnat.config.decoding import Decoding
from renewnat.model.torch_engine import TorchEngine
from renewnat.runtime import algorithm
from renewnat.runtime.algorithm import decode as decoded
from renewnat.runtime.engine import Context, Prediction
from renewnat.runtime.search import Hypothesis
from renewnat.runtime.shortlist import Shortlist
from renewnat.runtime.translator import Translator
from renewnat.stages.evaluate.tuning import best_value
from renewnat.text.vocabulary import BOS, EOS, MASK, PAD

DRAFT = Hypothesis(
    np.array([[10, 11, 12, 13], [14, 15, PAD, PAD]]),
    np.array([[0.9, 0.25, 0.5, 0.3], [0.1, 0.8, 1, 1]], dtype=np.float32),
)
CONTEXT = Context(np.array([[7], [8]]), np.zeros((2, 1, 4)))


def decode(*arguments, **options):
    return decoded(*arguments, **options).final.sentences()


def engine_for(base_model="glat"):
    return TorchEngine(make_model(base_model, max_length_offset=3).eval())


def test_only_tokens_below_alpha_are_masked_and_replaced():
    engine = Mock()
    engine.renew.return_value = Prediction(np.array([20, 21, 22]), np.array([0.6, 0.7, 0.8]))
    result = algorithm.renew(engine, CONTEXT, DRAFT, Decoding(alpha=0.5))
    assert engine.renew.call_args.args[2].tolist() == [[10, MASK, 12, MASK], [MASK, 15, PAD, PAD]]
    assert result.sentences() == [[10, 20, 12, 21], [22, 15]]
    assert result.confidence[0].tolist() == pytest.approx([0.9, 0.6, 0.5, 0.7])


@pytest.mark.parametrize(
    ("strategy", "first_row"),
    [("renew_completely", [10, 11, 12, 13]), ("cmlmc", [10, MASK, 12, MASK])],
)
def test_two_strategies_predict_every_position_again(strategy, first_row):
    engine = Mock()
    engine.renew.return_value = Prediction(np.arange(20, 26), np.ones(6))
    run = nat_run()
    masking = run.but(training=run.training.but(strategy=strategy)).decoding(alpha=0.5)
    assert algorithm.renew(engine, CONTEXT, DRAFT, masking).sentences() == [
        [20, 21, 22, 23],
        [24, 25],
    ]
    assert engine.renew.call_args.args[2][0].tolist() == first_row


def test_only_sentences_with_a_mask_take_the_second_pass():
    engine = Mock()
    engine.renew.return_value = Prediction(np.array([20]), np.ones(1))
    result = algorithm.renew(engine, CONTEXT, DRAFT, Decoding(alpha=0.2))
    assert engine.renew.call_args.args[1].tolist() == [1]
    assert result.sentences() == [[10, 11, 12, 13], [20, 15]]


def test_alpha_zero_keeps_the_draft_without_a_second_pass():
    assert algorithm.renew(None, None, DRAFT, Decoding(alpha=0)) is DRAFT


@pytest.mark.parametrize(
    ("delta", "expected"),
    [
        (0.5, [[0, 1, 0, 1], [1, 0, 0, 0]]),
        (0.3, [[0, 1, 0, 0], [0] * 4]),
        (1, [[1] * 4, [1, 1, 0, 0]]),
    ],
)
def test_delta_masks_each_sentences_least_sure_share(delta, expected):
    assert algorithm.unsure(DRAFT, Decoding(delta=delta)).tolist() == expected


def test_later_passes_mask_the_least_sure_tokens_and_their_number_falls_linearly():
    draft = Hypothesis(np.arange(10, 17)[None], np.array([[0.1] * 6 + [0.95]], dtype=np.float32))
    engine = Mock()
    engine.renew.side_effect = [
        Prediction(np.arange(20, 26), np.array([0.9, 0.3, 0.8, 0.2, 0.4, 0.5])),
        Prediction(np.arange(30, 34), np.array([0.99, 0.6, 0.99, 0.85])),
        Prediction(np.arange(40, 42), np.ones(2)),
    ]
    result = algorithm.renew(
        engine, Context(np.array([[7]]), None), draft, Decoding(alpha=0.5, passes=3)
    )
    assert [call.args[2][0].tolist() for call in engine.renew.call_args_list] == [
        [MASK] * 6 + [16],
        [20, MASK, 22, MASK, MASK, MASK, 16],
        [20, 30, MASK, MASK, 32, 33, 16],
    ]
    assert result.sentences() == [[20, 30, 40, 41, 32, 33, 16]]


def test_no_pass_leaves_the_draft():
    assert algorithm.renew(None, None, DRAFT, Decoding(alpha=1, passes=0)) is DRAFT


@pytest.mark.parametrize("passes", [1, 4, 10])
def test_mask_predict_starts_from_masks_and_masks_n_times_t_less_i_over_t(passes):
    engine, sources = engine_for("cmlm"), random_sentences(23)
    spy = Mock(wraps=engine, architecture=engine.architecture)
    (output,) = decode(spy, sources, nat_run("cmlm").decoding().but(passes=passes))
    lengths = algorithm.encode(engine, sources)[1] + np.arange(-2, 3)
    masks = [(call.args[2] == MASK).sum(1).tolist() for call in spy.renew.call_args_list]
    assert masks == [(lengths * (passes - i) // passes).tolist() for i in range(passes)]
    assert not spy.draft.called and MASK not in output and len(output) in lengths


def test_a_decoding_changes_only_what_it_gives_also_after_a_trip_through_json():
    stored = Decoding(delta=0.3, passes=4, search={"a": 1, "b": 2})
    given = Decoding.model_validate_json(Decoding(alpha=0, search={"b": 3}).model_dump_json())
    assert given.over(stored) == Decoding(passes=4, search={"a": 1, "b": 3})
    assert Decoding(passes=1).over(stored) == stored.but(passes=1)


def test_npd_tries_the_lengths_around_the_prediction_within_the_limits():
    architecture = nat_run().architecture(VOCABULARY_SIZE).but(max_length=10)
    lengths = algorithm.allowed(algorithm.candidate_lengths(np.array([7, 1, 10]), 5), architecture)
    assert lengths.tolist() == [[5, 6, 7, 8, 9], [1, 1, 1, 2, 3], [8, 9, 10, 10, 10]]


def test_npd_encodes_once_renews_every_candidate_and_takes_the_likeliest():
    engine, sources, masking = engine_for(), random_sentences(8, 12), Decoding(alpha=1)
    spy = Mock(wraps=engine, architecture=engine.architecture)
    outputs = decode(spy, sources, masking.but(length_beam=5))
    assert (spy.encode.call_count, spy.draft.call_count, spy.renew.call_count) == (1, 1, 1)
    assert len(spy.renew.call_args.args[2]) == 10

    for source, output in zip(sources, outputs, strict=True):
        encoded, length = algorithm.encode(engine, [source])
        candidates = [
            algorithm.renew(
                engine, encoded, algorithm.draft(engine, encoded, length + step, masking), masking
            )
            for step in range(-2, 3)
        ]
        best = max(candidates, key=lambda candidate: np.log(candidate.confidence).mean())
        assert [output] == best.sentences()


@pytest.mark.parametrize(
    ("base_model", "form", "classes"),
    [
        ("glat", "scaled", [1, 2, 3, 3, 4, 4]),  # T - S + 2, up to 4
        ("glat", "authors", [2, 3, 4, 7, 8, 9]),  # T
        ("glat_dslp", "authors", [0, 0, 1, 1, 2, 3]),  # T - S + 2, and S counts both ends
    ],
)
def test_a_candidates_length_has_the_probability_of_its_class(base_model, form, classes):
    engine = TorchEngine(make_model(base_model, form=form, max_length_offset=2))
    sources, lengths = [[7] * 3, [7] * 6], np.array([2, 3, 4, 7, 8, 9])
    context, _ = algorithm.encode(engine, sources)
    found = algorithm.length_log_probability(engine, context, sources, lengths)
    expected = torch.tensor(context.length_logits).log_softmax(-1)[[0, 0, 0, 1, 1, 1], classes]
    assert found == pytest.approx(expected.numpy(), abs=1e-5)


@pytest.mark.parametrize("form", ["scaled", "authors"])
def test_with_much_weight_on_the_length_npd_keeps_the_predicted_one(form):
    model = make_model(form=form, max_length_offset=3).eval()
    model.length.weight.data *= 100
    model.length.weight.data[:2] = 0  # no draft is so short
    engine, sources = TorchEngine(model), random_sentences(*range(8, 20))
    plain, npd = decode(engine, sources, Decoding()), Decoding(length_beam=5)
    assert decode(engine, sources, npd) != plain
    assert decode(engine, sources, npd.but(length_weight=1000)) == plain


def test_a_predicted_mask_is_renewed_and_predicted_padding_takes_no_position():
    draft = Hypothesis(np.array([[BOS, PAD, MASK, 10, EOS]]), np.array([[1, 0.1, 0.9, 0.2, 1]]))
    engine = Mock()
    engine.renew.return_value = Prediction(np.array([20, 21]), np.array([0.5, 0.5]))
    result = algorithm.renew(engine, Context(np.array([[7]]), None), draft, Decoding(alpha=0.5))
    assert engine.renew.call_args.args[2].tolist() == [[BOS, MASK, MASK, EOS, PAD]]
    assert result.sentences() == [[20, 21]] and result.mean_probability() == [0.75]


def test_renewing_every_token_leaves_a_sure_start_and_end():
    draft, engine = Hypothesis(np.array([[BOS, 10, EOS]]), np.ones((1, 3))), Mock()
    engine.renew.return_value = Prediction(np.array([20]), np.array([0.5]))
    result = algorithm.renew(
        engine, Context(np.array([[7]]), None), draft, Decoding(renew_all=True)
    )
    assert result.tokens.tolist() == [[BOS, 20, EOS]]


def test_a_shortlist_always_has_the_authors_start_and_end():
    engine = TorchEngine(make_model(**AUTHORS).eval())
    shortlist = Shortlist(np.array([9]), np.full((VOCABULARY_SIZE, 1), 9))
    translator = Translator(engine, None, Decoding(shortlist=True), shortlist)
    with patch.object(engine, "encode", wraps=engine.encode) as encode:
        translator.decode([[7, 8]])
    assert {BOS, EOS, 9} <= set(encode.call_args.args[1])


def test_a_ranker_overrules_the_model():
    engine, sources = engine_for(), random_sentences(8, 12)
    ranker = Mock(side_effect=lambda _, candidates: [len(candidate) for candidate in candidates])
    longest = decode(engine, sources, Decoding(length_beam=5, ranker="teacher"), teacher=ranker)
    plain = decode(engine, sources, Decoding())
    assert [len(output) for output in longest] == [len(output) + 2 for output in plain]
    assert ranker.call_args.args[0] == [sources[0]] * 5 + [sources[1]] * 5


@pytest.mark.parametrize("base_model", BASE_MODELS)
@given(
    lengths=st.lists(st.integers(1, 20), min_size=2, max_size=4),
    masking=st.sampled_from([Decoding(), Decoding(alpha=0.1), Decoding(delta=0.5, passes=3)]),
    length_beam=st.sampled_from([1, 3]),
)
def test_output_does_not_depend_on_batch_order_or_padding(
    base_model, lengths, masking, length_beam
):
    torch.manual_seed(sum(lengths))
    engine, sources = engine_for(base_model), random_sentences(*lengths)
    method = engine.architecture.method
    masking = masking.but(length_beam=length_beam if method.predicts_length else 1)
    masking = masking if method.drafts else masking.but(delta=1)
    alone = [decode(engine, [source], masking)[0] for source in sources]
    assert decode(engine, sources, masking) == alone
    assert decode(engine, sources[::-1], masking) == alone[::-1]


def test_of_equal_thresholds_the_lowest_is_chosen():
    assert best_value({0.9: 30.0, 0.5: 30.0, 0.0: 29.0}) == 0.5
