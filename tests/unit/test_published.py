"""`form: authors` against what the authors' own code computed from the same weights."""

import numpy as np
import pytest
import torch
from natives import native
from published import FILES, Published
from torch.nn.utils.rnn import pad_sequence

from renewnat.config.decoding import Decoding
from renewnat.model import objectives, strategies
from renewnat.model.losses import length_loss, word_loss
from renewnat.model.torch_engine import TorchEngine
from renewnat.runtime import algorithm
from renewnat.runtime.native_engine import Tables, compiled_decoding
from renewnat.runtime.search import first
from renewnat.text.vocabulary import FIRST_WORD, MASK, PAD

TOLERANCE = 2e-5


@pytest.fixture(params=FILES, ids=lambda file: file.stem)
def theirs(request):
    return Published(request.param)


def assert_close(ours, expected):
    ours = ours.detach() if isinstance(ours, torch.Tensor) else ours
    np.testing.assert_allclose(ours, expected, atol=TOLERANCE, rtol=0)


def assert_same_rows(hypothesis, ids, confidence=None):
    """Either side may have more padding."""
    for number, expected in enumerate(ids):
        valid = hypothesis.valid[number]
        assert hypothesis.tokens[number, valid].tolist() == expected[expected != PAD].tolist()
        if confidence is not None:
            assert_close(hypothesis.confidence[number, valid], confidence[number, expected != PAD])


def test_the_fixtures_cover_the_papers_three_base_models():
    assert {Published(file).base_model for file in FILES} == {"vanilla", "glat", "glat_dslp"}


def test_the_encoder_and_the_length_agree_with_the_authors_code(theirs):
    source, target = theirs.ids("input.source"), theirs.ids("input.target")
    encoded = theirs.model.encode(source)
    assert_close(encoded.memory[source != PAD], theirs["output.encoder_states"][source != PAD])
    assert_close(encoded.length_logits, theirs["output.length_logits"])
    classes = (target != PAD).sum(1) - encoded.first_length
    assert torch.equal(classes, theirs["output.length_class"])
    assert_close(length_loss(encoded, target), theirs["loss.length"])


def test_draft_and_renewal_logits_agree_with_the_authors_code(theirs):
    model, target = theirs.model, theirs.ids("input.target")
    encoded, valid = model.encode(theirs.ids("input.source")), target != PAD
    if "output.first_guess" in theirs.tensors:
        guess = objectives.first_guess(model, encoded, valid)
        assert torch.equal(guess, theirs.ids("output.first_guess"))

    glanced, smoothing = theirs["input.glanced"], theirs.training.label_smoothing
    copied = model.draft_input(encoded.source, valid)
    layers = model.draft(encoded, model.embed(target).where(glanced[..., None], copied), valid)
    assert len(layers) == sum(name.startswith("loss.draft.") for name in theirs.tensors)
    for depth, states in enumerate(layers):
        assert_close(
            model.logits(states)[valid], theirs.logits(f"output.draft_logits.{depth}")[valid]
        )
        loss = word_loss(model, states, target, valid & ~glanced, smoothing)
        assert_close(loss, theirs[f"loss.draft.{depth}"])

    renewed = model.renew(encoded, target.masked_fill(theirs["input.masked"], MASK))
    assert_close(model.logits(renewed)[valid], theirs.logits("output.renewed_logits")[valid])


def test_losses_and_gradients_agree_with_the_authors_code(theirs, monkeypatch):
    monkeypatch.setattr(objectives, "glance", lambda *_: theirs["input.glanced"])
    monkeypatch.setattr(strategies, "uniform_mask", lambda _: theirs["input.masked"][:, 1:-1])
    source, target = (
        pad_sequence([*map(torch.tensor, theirs.words(name))], True, PAD)
        for name in ("input.source", "input.target")
    )
    terms = objectives.losses(theirs.model.train(), source, target, theirs.training, 0)
    total = sum(terms.values())
    total.backward()

    drafts = [loss for name, loss in theirs.tensors.items() if name.startswith("loss.draft.")]
    assert_close(terms["pot"], theirs["loss.draft_weight"] * sum(drafts))
    assert_close(terms["mlm"], theirs["loss.renew"])
    assert_close(terms["len"], theirs["loss.length_weight"] * theirs["loss.length"])
    assert_close(total, theirs["loss.total"])
    assert_close(theirs.model.embedding.weight.grad, theirs["gradient.embedding"][theirs.order])


def test_decoding_agrees_with_the_authors_code(theirs):
    engine, decoding = TorchEngine(theirs.model), Decoding(alpha=theirs.alpha)
    sources = theirs.words("input.source")
    assert algorithm.encode(engine, sources)[1].tolist() == theirs["decode.lengths"].tolist()
    draft, final = algorithm.decode(engine, sources, decoding)
    assert_same_rows(draft, theirs.ids("decode.draft_ids"), theirs["decode.draft_confidence"])
    assert algorithm.unsure(draft, decoding).tolist() == theirs["decode.masked"].tolist()
    assert_same_rows(final, theirs.ids("decode.ids"), theirs["decode.confidence"])
    assert_close(theirs.model.form.score(final), theirs["decode.score"])
    assert final.sentences() == [
        row[row >= FIRST_WORD].tolist() for row in theirs.ids("decode.ids")
    ]


def test_npd_agrees_with_the_authors_code(theirs):
    engine, decoding = TorchEngine(theirs.model), Decoding(alpha=theirs.alpha, length_beam=5)
    sources = theirs.words("input.source")
    context, predicted = algorithm.encode(engine, sources)
    lengths = algorithm.allowed(algorithm.candidate_lengths(predicted, 5), engine.architecture)
    assert lengths.tolist() == theirs["npd.lengths"].tolist()
    drafts = algorithm.draft(engine, context, lengths.ravel(), decoding)
    candidates = algorithm.renew(engine, context, drafts, decoding)
    expected = theirs.ids("npd.candidates").flatten(0, 1), theirs["npd.confidence"].flatten(0, 1)
    assert_same_rows(candidates, *expected)

    winners = algorithm.decode(engine, sources, decoding).final
    assert_same_rows(winners, theirs.ids("npd.ids"))
    assert_close(theirs.model.form.score(winners), theirs["npd.score"])


def test_the_native_engine_agrees_with_the_authors_code_within_int8s_error(theirs):
    engine, sources = native(theirs.model), theirs.words("input.source")
    context, _ = algorithm.encode(engine, sources)
    exact = theirs["output.length_logits"].numpy()
    assert np.linalg.norm(context.length_logits - exact) < 0.04 * np.linalg.norm(exact)

    valid = first(theirs["decode.lengths"].numpy())
    found = engine.draft(context, valid, lambda: None)
    ids, confidence = (
        theirs.ids("decode.draft_ids")[valid],
        theirs["decode.draft_confidence"][valid],
    )
    is_clear = confidence.numpy() > 0.6  # no rounding turns such a choice
    assert found.tokens[is_clear].tolist() == ids[is_clear].tolist()
    assert np.abs(found.confidence - confidence.numpy()).mean() < 0.02

    decoding = Decoding(alpha=theirs.alpha)
    in_one_call = compiled_decoding(engine.architecture, decoding, Tables())
    by_steps = algorithm.decode(engine, sources, decoding).final.sentences()
    assert [ids for ids, _ in engine.translate(sources, in_one_call)] == by_steps
