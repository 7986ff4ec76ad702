from unittest.mock import patch

import pytest
import torch
from helpers import AUTHORS, DRAFTING, STRATEGIES, make_model, nat_run, random_batch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.nn import functional

from renewnat.model import losses, objectives, strategies
from renewnat.text.vocabulary import BOS, EOS, FIRST_WORD, MASK, PAD, UNK

TRAINING = nat_run().training


@given(st.lists(st.tuples(st.integers(1, 12), st.integers(0, 12)), min_size=1, max_size=6))
def test_sampling_takes_the_asked_number_of_real_positions(rows):
    lengths, counts = torch.tensor(rows).T
    valid = torch.arange(12) < lengths[:, None]
    chosen = losses.sample_positions(valid, counts)
    assert chosen.sum(1).tolist() == torch.minimum(lengths, counts).tolist()
    assert not (chosen & ~valid).any()


def test_the_number_of_masks_is_uniform_on_1_to_t():
    masks = losses.uniform_mask((torch.arange(6) < 4).expand(20_000, 6))
    shares = masks.sum(1).bincount() / 20_000
    assert shares.tolist() == pytest.approx([0, 0.25, 0.25, 0.25, 0.25], abs=0.015)
    assert masks.float().mean(0).tolist() == pytest.approx([0.625] * 4 + [0, 0], abs=0.015)


@pytest.mark.parametrize("base_model", ["glat", "glat_dslp"])
def test_glancing_counts_the_last_layers_errors_and_draws_from_all_positions(base_model):
    model, source = make_model(base_model), random_batch(6).expand(200, -1)
    valid = torch.full((200, 10), True)
    encoded, inputs = model.encode(source), model.draft_input(source, valid)
    target, _ = model.predict(model.draft(encoded, inputs, valid)[-1])
    target[:, :7] = torch.where(target[:, :7] == 8, 9, 8)  # seven are wrong
    glanced = objectives.glance(objectives.first_guess(model, encoded, valid), target, 0.5)
    assert set(glanced.sum(1).tolist()) == {3}
    assert glanced.any(0).all()


def test_glanced_positions_get_the_gold_embedding_and_no_loss():
    model, source, target = make_model(), random_batch(5), random_batch(4)
    glanced, valid = torch.tensor([[True, False, True, False]]), target != PAD
    encoded = model.encode(source)
    training = TRAINING.but(label_smoothing=0.1)
    with patch.object(objectives, "glance", return_value=glanced):
        loss = objectives.draft_losses(model, encoded, target, training, 0.5, False).terms["pot"]
    inputs = model.draft_input(source, valid)
    inputs[glanced] = model.embed(target)[glanced]
    logits = model.logits(model.draft(encoded, inputs, valid)[-1])[~glanced]
    expected = functional.cross_entropy(logits, target[~glanced] - FIRST_WORD, label_smoothing=0.1)
    torch.testing.assert_close(loss, expected)


def test_lambda_falls_linearly():
    training = TRAINING.but(glancing=(0.5, 0.3), updates=100)
    ratios = [objectives.glancing_ratio(training, update) for update in (0, 25, 100)]
    assert ratios == pytest.approx([0.5, 0.45, 0.3])


@pytest.mark.parametrize(
    ("base_model", "training", "glances"),
    [("glat", True, True), ("glat", False, False), ("vanilla", True, False)],
)
def test_only_glat_glances_and_only_in_training(base_model, training, glances):
    model = make_model(base_model).train(training)
    with patch.object(objectives, "glance", wraps=objectives.glance) as glance:
        objectives.losses(model, random_batch(5), random_batch(6), nat_run(base_model).training, 0)
    assert (glance.call_args.args[2] > 0) == glances


def test_dslp_takes_the_mean_over_the_draft_layers():
    model, source, target = make_model("glat_dslp"), random_batch(5), random_batch(4)
    encoded, valid = model.encode(source), target != PAD
    one, two = (
        functional.cross_entropy(model.logits(states)[0], target[0] - FIRST_WORD)
        for states in model.draft(encoded, model.draft_input(source, valid), valid)
    )
    training = TRAINING.but(label_smoothing=0)
    loss = objectives.draft_losses(model, encoded, target, training, 0, False).terms["pot"]
    torch.testing.assert_close(loss, (one + two) / 2)


def test_the_mlm_loss_covers_masked_positions_only():
    model, target = make_model(), torch.tensor([[7, 8, 9]])
    encoded = model.encode(random_batch(5))
    with patch.object(strategies, "uniform_mask", return_value=target == 8):
        drafted, training = losses.Drafted({}, target), TRAINING.but(label_smoothing=0)
        loss = objectives.mlm_loss(model, encoded, target, drafted, training)
    logits = model.logits(model.renew(encoded, torch.tensor([[7, MASK, 9]])))
    torch.testing.assert_close(loss, -logits[0, 1].log_softmax(0)[8 - FIRST_WORD])


def test_the_length_class_is_the_clamped_offset():
    logits = torch.randn(3, 5)  # offsets -2..2
    encoded = make_model(max_length_offset=2).encode(random_batch(4, 9, 1))
    loss = objectives.length_loss(encoded._replace(length_logits=logits), random_batch(5, 2, 9))
    torch.testing.assert_close(loss, functional.cross_entropy(logits, torch.tensor([3, 0, 4])))


def test_the_length_loss_is_weighted():
    model, source, target = make_model(), random_batch(5), random_batch(4)
    term = objectives.losses(model, source, target, TRAINING.but(length_weight=0.1), 0)["len"]
    torch.testing.assert_close(term, 0.1 * objectives.length_loss(model.encode(source), target))


def test_a_target_of_unknown_words_has_a_finite_loss():
    terms = objectives.losses(make_model(), random_batch(5), torch.tensor([[UNK]]), TRAINING, 0)
    assert (terms["pot"], terms["mlm"]) == (0, 0)


@pytest.mark.parametrize(
    ("strategy", "drafted", "loss_on_drafted"),
    [
        ("target_tokens", 0, False),
        ("output_tokens", 1, False),
        ("mixed_tokens", 0.5, False),
        ("renew_completely", 1, True),
        ("cmlmc", 0.3, True),
    ],
)
def test_each_strategy_shows_and_scores_what_table_3_says(strategy, drafted, loss_on_drafted):
    target, guess = (torch.tensor([id_] * 8 + [PAD]).expand(2000, 9) for id_ in (10, 11))
    inputs, counted = getattr(strategies, strategy)(target, guess, TRAINING)
    assert (inputs == 11).sum() / (inputs >= 10).sum() == pytest.approx(drafted, abs=0.02)
    assert torch.equal(counted, (inputs == MASK) | ((inputs == 11) & loss_on_drafted))
    assert (inputs == MASK).any() == (strategy != "renew_completely")
    assert torch.equal(inputs == PAD, target == PAD)


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("base_model", DRAFTING)
@settings(max_examples=10)
@given(st.lists(st.tuples(st.integers(1, 9), st.integers(1, 9)), min_size=1, max_size=3))
def test_any_pairing_trains_on_any_lengths(base_model, strategy, lengths):
    model, training = make_model(base_model), nat_run(base_model).training.but(strategy=strategy)
    source, target = (random_batch(*side) for side in zip(*lengths, strict=True))
    with patch.object(model, "renew", wraps=model.renew) as renew:
        terms = objectives.losses(model, source, target, training, 0)
    assert torch.equal(renew.call_args.args[1] == PAD, target == PAD)
    assert all(0 <= term < 100 for term in terms.values()) and terms["mlm"] > 0
    sum(terms.values()).backward()
    assert all(parameter.grad.isfinite().all() for parameter in model.parameters())


def test_a_strategy_gets_the_real_draft_also_without_glancing():
    model, source, target = make_model("vanilla"), random_batch(5), random_batch(6)
    training = nat_run("vanilla").training.but(strategy="renew_completely")
    with patch.object(model, "renew", wraps=model.renew) as renew:
        objectives.losses(model, source, target, training, 0)
    draft = objectives.first_guess(model, model.encode(source), target != PAD)
    assert torch.equal(renew.call_args.args[1], draft)


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_in_the_authors_form_no_strategy_masks_or_scores_the_start_or_the_end(strategy):
    model, target = make_model(**AUTHORS), random_batch(*range(1, 9))
    with (
        patch.object(model, "renew", wraps=model.renew) as renew,
        patch.object(objectives, "word_loss", wraps=objectives.word_loss) as word_loss,
    ):
        objectives.losses(model, target, target, TRAINING.but(strategy=strategy), 0)
    for length, row in enumerate(renew.call_args.args[1].tolist(), start=1):
        assert (row[0], row[length + 1 :]) == (BOS, [EOS] + [PAD] * (8 - length))
        assert PAD not in row[: length + 1]
    assert torch.equal(word_loss.call_args.args[2], target)


@pytest.mark.parametrize(
    ("base_model", "form", "distinct"),
    [("glat", "authors", 1), ("glat", "scaled", 3), ("vanilla", "authors", 2)],
)
def test_with_glancing_the_authors_passes_over_a_batch_share_their_dropout(
    base_model, form, distinct
):
    model, dropped = make_model(base_model, **AUTHORS | {"form": form}, dropout=0.5), []
    for layer in (model.draft_layers[0], model.renew_layers[0]):
        layer.register_forward_pre_hook(lambda _, inputs: dropped.append(str(inputs[0][0] == 0)))
    batch, training = (random_batch(9), random_batch(9)), nat_run(base_model).training
    objectives.losses(model, *batch, training, 0)
    assert len(set(dropped)) == distinct
    objectives.losses(model, *batch, training, 0)
    assert len(set(dropped)) == 2 * distinct


@pytest.mark.parametrize("form", ["scaled", "authors"])
def test_a_plugins_loss_from_each_targets_log_probability_equals_the_word_loss(form):
    model = make_model(form=form)
    target = model.form.with_ends(random_batch(5, 3))
    states, valid = torch.randn(*target.shape, 16), target != PAD
    found = losses.of_targets(losses.word_log_probabilities(model, states), target)
    own = -found.diagonal(dim1=1, dim2=2).sum() / valid.sum()
    torch.testing.assert_close(own, losses.word_loss(model, states, target, valid, 0))
