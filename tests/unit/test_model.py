import pytest
import torch
from helpers import (
    AUTHORS,
    BASE_MODELS,
    COPIES,
    DRAFTING,
    VOCABULARY_SIZE,
    make_model,
    nat_run,
    random_batch,
)

from renewnat.model.copy import AttentionCopy, SoftCopy, Sources, UniformCopy
from renewnat.model.layers import Dropout
from renewnat.model.objectives import losses
from renewnat.text.vocabulary import FIRST_WORD, LENGTH, MASK, PAD


def size(model):
    return sum(parameter.numel() for parameter in model.parameters())


def first(*lengths):
    return torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]


def drafted(model, source, valid):
    return model.draft(model.encode(source), model.draft_input(source, valid), valid)[-1]


@pytest.mark.parametrize("norm", ["pre", "post"])
@pytest.mark.parametrize("base_model", DRAFTING)
def test_renewal_adds_no_parameters(base_model, norm):
    base, renewing = (make_model(base_model, renew_layers=k, norm=norm) for k in (0, 2))
    saved = size(base) - size(renewing)  # what a base model has between its draft layers
    assert saved == {
        "vanilla": 0,
        "glat": 0,
        "ctc": 0,
        "dat": 0,
        "glat_dslp": 2 * (2 * 16 * 16 + 16),
    }.get(base_model, abs(saved))
    assert (len(renewing.draft_layers), len(renewing.renew_layers)) == (2, 2)


@pytest.mark.parametrize("k", [0, 1, 3])
@pytest.mark.parametrize("norm", ["pre", "post"])
@pytest.mark.parametrize("copy", COPIES)
@pytest.mark.parametrize("base_model", BASE_MODELS)
def test_every_parameter_gets_a_gradient(base_model, copy, norm, k):
    model = make_model(base_model, copy_function=copy, norm=norm, renew_layers=k)
    terms = losses(model, random_batch(7, 4), random_batch(5, 8), nat_run(base_model).training, 0)
    sum(terms.values()).backward()
    idle = [name for name, p in model.named_parameters() if p.grad is None or not p.grad.any()]
    assert idle == []
    method = model.architecture.method
    assert ("pot" in terms) == method.drafts and ("mlm" in terms) == bool(k or not method.drafts)
    assert ("len" in terms) == method.predicts_length


def test_only_tokens_pass_from_the_draft_to_the_mlm_half():
    model = make_model("glat_dslp", copy_function="attention")
    encoded = model.encode(random_batch(5))
    model.renew(encoded, torch.tensor([[MASK, 9, MASK]])).square().sum().backward()
    reached = {name.split(".")[0] for name, p in model.named_parameters() if p.grad is not None}
    assert reached.isdisjoint({"draft_layers", "joins", "copy"})
    assert {"renew_layers", "encoder", "embedding"} <= reached


def test_the_decoder_sees_tokens_to_the_right():
    model = make_model()
    encoded = model.encode(random_batch(5))
    one, other = (model.renew(encoded, torch.tensor([[MASK, last]]))[0, 0] for last in (8, 9))
    assert not torch.allclose(one, other)


def test_no_special_symbol_is_predicted_even_where_it_fits_best():
    model = make_model()
    with torch.no_grad():
        model.embedding.weight[:FIRST_WORD] *= 100
    tokens, _ = model.predict(model.embedding.weight)
    assert tokens.min() >= FIRST_WORD and tokens.max() < VOCABULARY_SIZE


def test_the_length_comes_from_the_length_token():
    model = make_model()
    source = random_batch(5)
    encoded = model.encode(source)
    encoded.length_logits.square().sum().backward()
    assert model.embedding.weight.grad[LENGTH].any()
    assert encoded.memory.shape[:2] == source.shape


def test_dslp_starts_as_the_plain_decoder():
    dslp, plain, source, valid = make_model("glat_dslp"), make_model(), random_batch(5), first(4)
    plain.load_state_dict(dslp.state_dict(), strict=False)
    torch.testing.assert_close(drafted(dslp, source, valid), drafted(plain, source, valid))


def test_dslp_predicts_at_every_draft_layer():
    source, valid = random_batch(5), first(4)
    for base_model, layers in [("glat", 1), ("glat_dslp", 3)]:
        model = make_model(base_model, renew_layers=1)
        states = model.draft(model.encode(source), model.draft_input(source, valid), valid)
        assert len(states) == layers


@pytest.mark.parametrize("every_layer", [False, True])
@pytest.mark.parametrize("copy", COPIES)
@pytest.mark.parametrize("base_model", BASE_MODELS)
def test_padding_changes_no_confidence(base_model, copy, every_layer):
    model = make_model(base_model, copy_function=copy, positions_every_layer=every_layer).eval()
    source = random_batch(3, 9)

    def confidence(source, valid):
        tokens = torch.where(valid, MASK, PAD)
        found = [model.renew(model.encode(source), tokens)]
        if base_model in DRAFTING:
            found.append(drafted(model, source, valid))
        return [model.predict(states[0, :4].detach())[1] for states in found]

    torch.testing.assert_close(
        confidence(source, first(4, 11)), confidence(source[:1, :3], first(4))
    )


def test_a_prediction_has_the_softmaxs_top_probability_also_among_a_shortlist():
    model, states, words = make_model(), torch.randn(5, 16), torch.tensor([7, 20, 31])
    logits = model.logits(states)
    confidence, column = logits.softmax(-1).max(-1)
    torch.testing.assert_close(model.predict(states), (column + FIRST_WORD, confidence))
    confidence, column = logits[:, words - FIRST_WORD].softmax(-1).max(-1)
    torch.testing.assert_close(model.predict(states, words), (words[column], confidence))


@pytest.mark.parametrize("rate", [0.1, 0.3])
def test_dropout_drops_its_share_independently_and_keeps_the_mean(rate):
    dropout = Dropout(rate)
    outputs = dropout(torch.ones(50_001, 7))
    assert outputs.unique().tolist() == pytest.approx([0, 1 / (1 - rate)])
    assert (outputs == 0).float().mean(0).tolist() == pytest.approx([rate] * 7, abs=0.01)
    torch.testing.assert_close(outputs.T.corrcoef(), torch.eye(7), atol=0.02, rtol=0)
    assert dropout.eval()(outputs) is outputs


def test_sinusoidal_positions_start_as_vaswanis_and_are_learnt():
    model = make_model(starting_positions="sinusoidal")
    positions = model.positions(model.target_positions, 8)
    angle = torch.tensor(7 / 10_000 ** (4 / 16))
    torch.testing.assert_close(positions[7, 4:6], torch.stack([angle.sin(), angle.cos()]))
    assert positions.requires_grad


def test_half_precision_pads_the_projection_and_changes_no_logit():
    model, states = make_model(), torch.randn(5, 16)
    exact, half = model.logits(states), model.half().logits(states.half())
    torch.testing.assert_close(half.float(), exact, atol=0.01, rtol=0)
    assert half.stride(0) % 8 == 0 != exact.stride(0) % 8


def copied(copy, source_length, target_length):
    """The weight that each target position gives each source position."""
    source = torch.eye(source_length + 2)[None]  # with two positions of padding
    source_valid = torch.arange(source_length + 2)[None] < source_length
    valid = first(target_length)
    sources = Sources(source, torch.zeros_like(source[0]), source_valid)
    return copy(sources, torch.zeros(valid.size(1), source_length + 2), valid)[0]


@pytest.mark.parametrize(
    ("s", "t", "expected"),
    [(4, 4, [0, 1, 2, 3]), (7, 3, [0, 3, 6]), (2, 4, [0, 0, 1, 1]), (5, 1, [0]), (1, 3, [0, 0, 0])],
)
def test_uniform_copy_and_a_cold_soft_copy_take_the_nearest_position(s, t, expected):
    assert copied(UniformCopy(), s, t).argmax(1).tolist() == expected
    torch.testing.assert_close(copied(SoftCopy(0.001), s, t), copied(UniformCopy(), s, t))


def test_soft_copy_is_a_softmax_over_negative_distance():
    expected = (-torch.tensor([0.5, 0.5, 1.5]) / 2).softmax(0)
    torch.testing.assert_close(copied(SoftCopy(2), 3, 5)[1, :3], expected)


def test_attention_copy_mixes_only_real_source_positions():
    weights = copied(AttentionCopy(5), 3, 4)
    torch.testing.assert_close(weights[:, :3].sum(1), torch.ones(4))


def inputs_of(layers):
    seen = []
    for layer in layers:
        layer.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0]))
    return seen


SOURCE_SCALED = AUTHORS | {"form": "source_scaled"}


def test_the_source_scaled_form_scales_only_the_sources_words():
    model, source, target = make_model(**SOURCE_SCALED).eval(), random_batch(5), random_batch(4)
    seen, words = inputs_of([model.encoder[0], model.renew_layers[0]]), model.embedding.weight
    model.renew(model.encode(source), target)
    expected = (
        4 * words[[LENGTH, *source[0].tolist()]] + model.source_positions.weight[:6]
    )  # the width is 16
    torch.testing.assert_close(seen[0][0], expected)
    torch.testing.assert_close(seen[1][0], words[target[0]] + model.target_positions.weight[:4])
    torch.testing.assert_close(model.embed(target), words[target])  # of glanced words, and DSLP's


def test_the_plain_copy_mixes_words_by_undivided_scores():
    model, source = make_model(**SOURCE_SCALED), random_batch(5)
    words = 4 * model.embedding(source[0])
    queries = model.target_positions.weight[:3] @ model.copy.query.weight.T
    weights = (queries @ (words + model.source_positions.weight[1:6]).T).softmax(-1)
    torch.testing.assert_close(model.draft_input(source, first(3))[0], weights @ words)


@pytest.mark.parametrize("base_model", ["vanilla", "glat_dslp"])
@pytest.mark.parametrize(("form", "shares"), [("source_scaled", [0.5, 0.5]), ("scaled", [0.5, 0])])
def test_the_form_says_which_draft_layers_get_dropout_on_their_input(base_model, form, shares):
    model = make_model(base_model, **AUTHORS | {"form": form}, dropout=0.5)
    source, valid, seen = random_batch(*[9] * 8), first(*[30] * 8), inputs_of(model.draft_layers)
    model.draft(model.encode(source), model.draft_input(source, valid), valid)
    assert [(each == 0).float().mean().item() for each in seen] == pytest.approx(shares, abs=0.05)


def test_the_authors_drop_out_the_input_of_every_draft_layer_before_dslp_reads_it():
    model, source = make_model("glat_dslp", **AUTHORS, dropout=0.5), random_batch(*[9] * 8)
    seen = inputs_of([model.draft_layers[0], model.joins[0]])
    drafted(model, source, first(*[30] * 8))
    shares = [(each[..., :16] == 0).float().mean().item() for each in seen]
    assert shares == pytest.approx([0.5, 0.5], abs=0.05)


def test_at_the_papers_width_the_authors_weights_start_as_theirs():
    model = make_model("glat_dslp", **AUTHORS, width=512, feed_forward=64)
    for name, weight in model.named_parameters():
        if weight.ndim == 2:
            assert weight.std().item() == pytest.approx(0.02, rel=0.05), name
    assert not model.embedding.weight[PAD].any()
    assert model.length.bias is None and model.joins[0].bias is None
