"""Each step of the native engine against PyTorch's, with every kernel that this processor has."""

import numpy as np
import pytest
import torch
from helpers import NATIVE
from hypothesis import given, settings
from hypothesis import strategies as st
from natives import EVERY_KERNEL, SIZE, native, networks, random_model, sentences

from renewnat.model.renewnat import Encoded
from renewnat.runtime.algorithm import encode
from renewnat.runtime.native_engine import Tables
from renewnat.runtime.search import first
from renewnat.runtime.shortlist import Shortlist
from renewnat.text.vocabulary import FIRST_WORD, MASK, PAD

INT8 = 0.04  # the error of a position's state after all layers, as a share of its length
LENGTHS = st.lists(st.integers(1, 21), min_size=1, max_size=3)


def errors(ours, exact):
    """Of each position."""
    ours, exact = (np.asarray(each).reshape(len(ours), -1) for each in (ours, exact))
    return np.linalg.norm(ours - exact, axis=1) / np.linalg.norm(exact, axis=1)


def tensors(*arrays):
    return [torch.from_numpy(each) for each in arrays]


@pytest.mark.parametrize("base_model", NATIVE)
@settings(max_examples=12)
@given(st.data(), LENGTHS, st.integers(1, 2), st.integers(0, 99))
def test_each_steps_states_are_torchs_within_int8s_error(
    base_model, data, lengths, candidates, seed
):
    model = random_model(base_model, seed, **data.draw(networks(base_model)))
    random = np.random.default_rng(seed)
    valid = first(random.integers(model.form.shortest_draft, 40, candidates * len(lengths)))
    tokens = np.where(valid, random.integers(MASK, SIZE, valid.shape), PAD)
    for kernels in EVERY_KERNEL:
        engine = native(model, kernels)
        context, _ = encode(engine, sentences(lengths, seed))
        source, memory, real = context.source, context.memory, context.source != PAD
        exact = model.encode(*tensors(source))
        assert errors(memory[real], exact.memory[real]).max() < INT8
        _, predicted, logits = engine.network.encode(source, engine.allowance(1))
        if model.architecture.method.predicts_length:
            assert errors(logits, exact.length_logits).max() < INT8
            exact = exact._replace(length_logits=torch.from_numpy(logits[:, 0]))
        longest = model.architecture.max_draft_length
        assert (
            predicted
            == model.draft_lengths(exact).clamp(model.form.shortest_draft, longest).tolist()
        )

        encoded, (marks, ids) = Encoded(*tensors(source, memory)), tensors(valid, tokens)
        if model.architecture.method.drafts:
            states, outputs = engine.network.draft(source, memory, valid, engine.allowance(1))
            expected = model.draft(encoded, model.draft_input(encoded.source, marks), marks)[-1][
                marks
            ]
            # DSLP reads its own predictions, and a close call there changes that position.
            summary = np.median if base_model == "glat_dslp" else np.max
            assert summary(errors(states[valid], expected)) < INT8
            wanted = model.draft_outputs(*tensors(states, valid))
            for ours, theirs in zip(outputs, wanted, strict=True):
                np.testing.assert_allclose(ours[valid], theirs[valid], atol=0.1, rtol=0.02)
        if model.architecture.renew_layers:
            states = engine.network.renew(source, memory, tokens, engine.allowance(1))
            expected = model.renew(encoded, ids)[marks]
            assert errors(states[valid], expected).max() < INT8


def predictions(engine, sources, states, shortlist=None, count=3):
    source, wanted = np.array(sources), np.ones(states.shape[:2], bool)
    return engine.network.predict(source, states, wanted, shortlist, count, engine.allowance(1))


@pytest.mark.parametrize("kernels", EVERY_KERNEL)
@pytest.mark.parametrize("is_listed", [False, True])
def test_the_likeliest_words_are_torchs_among_each_sentences_own(kernels, is_listed):
    size, random = 1001, np.random.default_rng(0)
    model, sources = random_model("glat", size=size, width=36), sentences([5, 5], size=size)
    shortlist = Shortlist(*(random.integers(FIRST_WORD, size, n) for n in (9, (size, 4))))
    states = random.standard_normal((2, 67, 36), np.float32)
    compiled = Tables.of(shortlist if is_listed else None, None, size).shortlist
    found = predictions(native(model, kernels), sources, states, compiled)
    for source, rows, tokens, confidence in zip(sources, states, *found, strict=True):
        words = shortlist.words([source]) if is_listed else np.arange(FIRST_WORD, size)
        exact = np.full((67, size), -np.inf)
        exact[:, words] = (torch.from_numpy(rows) @ model.embedding.weight[words].T).log_softmax(1)
        np.testing.assert_allclose(
            np.log(confidence), np.take_along_axis(exact, tokens, 1), atol=0.04
        )
        np.testing.assert_allclose(np.log(confidence), -np.sort(-exact)[:, :3], atol=0.04)


@pytest.mark.parametrize("kernels", EVERY_KERNEL)
@pytest.mark.parametrize("pattern", [[1], [1, -1], [1, 1, 0, 0], [1, 1, 1, -1], [1, 1] + [0] * 30])
def test_no_sum_overflows_when_a_state_equals_a_word_or_its_opposite(kernels, pattern):
    """Then Cauchy-Schwarz is an equality."""
    model = random_model("glat", size=FIRST_WORD + 2, width=192)
    word = np.resize(pattern, 192).astype(np.float32)
    word /= np.linalg.norm(word)
    model.embedding.weight[FIRST_WORD:] = torch.from_numpy(np.stack([word, -word]))
    states = np.stack([word, -word])[None]
    tokens, confidence = predictions(native(model, kernels), [[FIRST_WORD]], states, count=2)
    assert tokens.tolist() == [[[FIRST_WORD, FIRST_WORD + 1], [FIRST_WORD + 1, FIRST_WORD]]]
    np.testing.assert_allclose(np.log(confidence[..., 0] / confidence[..., 1]), 2, atol=0.06)


def test_all_kernels_find_the_same_integers():
    model = random_model("glat", width=200)
    states = np.random.default_rng(0).standard_normal((1, 30, 200), np.float32)
    found = [predictions(native(model, each), [[FIRST_WORD]], states) for each in EVERY_KERNEL]
    for tokens, confidence in found[1:]:
        assert (tokens == found[0][0]).all()
        np.testing.assert_allclose(confidence, found[0][1], rtol=2e-4)
