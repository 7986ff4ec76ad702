"""DA-Transformer, against trying every path of small graphs."""

from itertools import combinations, pairwise
from unittest.mock import patch

import numpy as np
import pytest
import torch
from helpers import make_model, nat_run, random_batch
from hypothesis import given
from hypothesis import strategies as st

from renewnat.model.dat import model as dat
from renewnat.model.dat.paths import PathSearch
from renewnat.runtime.engine import Prediction
from renewnat.runtime.search import first
from renewnat.text.vocabulary import FIRST_WORD, PAD

TRAINING = nat_run("dat").training
torch.manual_seed(0)  # the fixture that seeds each test comes too late for these weights
MODEL = make_model("dat")
GRAPHS = st.lists(st.integers(3, 8), min_size=1, max_size=3).map(np.array)


def transitions(lengths, seed):
    torch.manual_seed(seed)
    states = 3 * torch.randn(len(lengths), lengths.max(), 16)
    return MODEL.transitions(states, torch.from_numpy(first(lengths))).detach()


def paths(length, words):
    return [*combinations(range(1, length - 1), words)]


def steps_of(path, links, length):
    return [links[u, v] for u, v in pairwise([0, *path, length - 1])]


@given(GRAPHS, st.integers(0, 99))
def test_each_vertex_shares_its_probability_among_the_later_ones(lengths, seed):
    for links, length in zip(transitions(lengths, seed).exp(), lengths, strict=True):
        assert links[: length - 1, :length].triu(1).sum(1).tolist() == pytest.approx(
            [1] * (length - 1)
        )
        assert not links.tril().any() and not links[:, length:].any()


@given(GRAPHS, st.integers(0, 99), st.data())
def test_the_loss_its_gradient_and_the_best_path_agree_with_trying_all(lengths, seed, data):
    sizes = [data.draw(st.integers(1, length - 2)) for length in lengths]
    links = transitions(lengths, seed).requires_grad_()
    emitted = (-3 * torch.rand(len(lengths), lengths.max(), max(sizes))).requires_grad_()
    graphs = emitted, links, torch.tensor(lengths), torch.tensor(sizes)
    expected, best = [], []
    for row, (length, size) in enumerate(zip(lengths, sizes, strict=True)):
        every = paths(length, size)
        scores = torch.stack(
            [
                sum(steps_of(p, links[row], length)) + emitted[row, p, range(size)].sum()
                for p in every
            ]
        )
        expected.append(-scores.logsumexp(0))
        best.append([*every[scores.argmax()]])

    losses = dat.paths_loss(*graphs), torch.stack(expected)
    torch.testing.assert_close(*losses)
    torch.testing.assert_close(*(torch.autograd.grad(each.sum(), graphs[:2]) for each in losses))
    found = dat.best_path(*graphs).tolist()
    assert [path[:size] for path, size in zip(found, sizes, strict=True)] == best


@pytest.mark.parametrize(
    "options",
    [{"path": "lookahead"}, *({"path": "viterbi", "length_penalty": p} for p in (0, 1, 1.5))],
)
@given(lengths=GRAPHS, seed=st.integers(0, 99))
def test_both_searches_agree_with_trying_all_paths(options, lengths, seed):
    links, valid = transitions(lengths, seed).numpy(), first(lengths)
    confidence = (0.05 + 0.95 * torch.rand(valid.shape)).numpy()
    tokens = np.arange(valid.size).reshape(valid.shape) + FIRST_WORD
    draft = PathSearch(**options)(
        Prediction(tokens[valid], confidence[valid], (links[valid],)), valid
    )

    for row, length in enumerate(lengths):
        every = {
            path: steps_of(path, links[row], length) + np.log([*confidence[row, path], 1])
            for words in range(1, length - 1)
            for path in paths(length, words)
        }
        if options["path"] == "lookahead":  # the best first step, then the best second, and so on
            best = max(every, key=lambda path: every[path].tolist())
        else:
            best = max(
                every, key=lambda p: every[p].sum() / len(every[p]) ** options["length_penalty"]
            )
        assert draft.sentences()[row] == tokens[row, best].tolist()
        assert draft.confidence[row, : len(best)].tolist() == confidence[row, best].tolist()


def test_glancing_shows_gold_tokens_at_their_vertices_on_the_best_path():
    source, target, paths_found = random_batch(3), torch.tensor([[7, 8, 9, 10]]), []

    def best_path(*graph, plain=dat.best_path):
        paths_found.append(plain(*graph))
        return paths_found[-1]

    with (
        patch.object(dat, "best_path", best_path),
        patch.object(MODEL, "draft", wraps=MODEL.draft) as draft,
    ):
        terms, guess, *_ = dat.draft_losses(
            MODEL, MODEL.encode(source), target, TRAINING, 0.5, False
        )
    blind, glancing = (call.args[1][0] for call in draft.call_args_list)
    shown, path = (blind != glancing).any(1).nonzero()[:, 0].tolist(), paths_found[0][0].tolist()
    assert len(shown) == (guess != target).sum() // 2 > 0
    torch.testing.assert_close(glancing[shown], MODEL.embed(target[0, [*map(path.index, shown)]]))
    unseen = dat.draft_losses(MODEL, MODEL.encode(source), target, TRAINING, 0, False).terms
    assert 0 < terms["pot"] < unseen["pot"]


def test_a_pair_too_long_for_its_graph_takes_no_loss():
    source, target = random_batch(1, 1), torch.tensor([[7, 8, 9, 10, PAD], [7, 8, 9, 10, 11]])
    both, alone = (
        dat.draft_losses(MODEL, MODEL.encode(source[:n]), target[:n], TRAINING, 0, False).terms
        for n in (2, 1)
    )
    torch.testing.assert_close(both, alone)
    assert 0 < alone["pot"] < 100
