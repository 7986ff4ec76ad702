from collections import Counter
from itertools import groupby, pairwise, product

import numpy as np
import pytest
import torch
from helpers import make_model, nat_run, random_batch
from hypothesis import given
from hypothesis import strategies as st

from renewnat.files import read_json, write_lines
from renewnat.model.ctc import bigrams
from renewnat.model.ctc import model as ctc
from renewnat.model.ctc.collapse import Collapse
from renewnat.model.losses import of_targets
from renewnat.runtime.engine import Prediction
from renewnat.stages.evaluate.scores import count_unalignable
from renewnat.text.vocabulary import FIRST_WORD, PAD

TRAINING = nat_run("ctc").training


def written(alignment):
    return [symbol for symbol, _ in groupby(alignment) if symbol]


def alignments(labels, length):
    return [each for each in product({0, *labels}, repeat=length) if written(each) == labels]


@given(
    st.sampled_from([[1], [1, 2], [1, 1], [1, 2, 1], [1, 1, 3]]),
    st.integers(4, 6),
    st.integers(0, 99),
)
def test_the_loss_and_the_best_alignment_agree_with_trying_all(labels, length, seed):
    emitted = -3 * torch.rand(1, 7, 5, generator=torch.Generator().manual_seed(seed))
    emitted.requires_grad_()
    every = alignments(labels, length)
    scores = torch.stack([emitted[0, range(length), each].sum() for each in every])
    padded, sizes = torch.tensor([labels + [4] * (4 - len(labels))]), torch.tensor([len(labels)])

    loss = ctc.alignment_loss(emitted, padded, torch.arange(7)[None] < length, sizes)[0]
    torch.testing.assert_close(loss, -scores.logsumexp(0))
    gradients = [torch.autograd.grad(each, emitted) for each in (loss, -scores.logsumexp(0))]
    torch.testing.assert_close(*gradients)

    path = ctc.best_alignment(emitted, padded, torch.tensor([length]), sizes)[0, :length]
    best = tuple(labels[state // 2] if state % 2 else 0 for state in path.tolist())
    assert best == every[scores.argmax()]


def test_without_glancing_the_loss_is_ctcs_over_the_whole_vocabulary():
    model, source = make_model("ctc"), random_batch(4, 3)
    target = torch.tensor([[7, 7, 9], [8, 9, PAD]])
    encoded, valid = model.encode(source), torch.arange(8) < torch.tensor([[8], [6]])
    states = model.draft(encoded, model.draft_input(source, valid), valid)[-1]
    blank = model.blank_logits(states).sigmoid()[..., None]
    full = torch.cat([blank, (1 - blank) * model.logits(states).softmax(-1)], -1).log()
    columns = (target - FIRST_WORD + 1).clamp(min=0)
    total = torch.ctc_loss(full.transpose(0, 1), columns, [8, 6], [3, 2], reduction=2)
    terms = ctc.draft_losses(model, encoded, target, TRAINING, 0, False).terms
    torch.testing.assert_close(terms["pot"], total / 5)


def test_glancing_at_every_wrong_position_lowers_the_loss():
    model, source, target = make_model("ctc"), random_batch(6, 5), random_batch(5, 4)
    blind, glancing = (
        ctc.draft_losses(model, model.encode(source), target, TRAINING, ratio, False).terms["pot"]
        for ratio in (0, 1)
    )
    assert 0 <= glancing < blind * 0.8


def test_a_pair_too_long_to_align_takes_no_loss_and_is_counted(tmp_path):
    model, source = make_model("ctc"), random_batch(2, 2)
    target = torch.tensor([[7, 8, 9, 10], [7, 7, 8, 9]])  # the second needs five positions
    both, first = (
        ctc.draft_losses(model, model.encode(source[:n]), target[:n], TRAINING, 0, False).terms
        for n in (2, 1)
    )
    torch.testing.assert_close(both, first)
    write_lines(tmp_path / "train.de", ["x y", "x y"])
    write_lines(tmp_path / "train.en", ["a b c d", "a a b c"])
    count_unalignable(nat_run("ctc"), tmp_path, tmp_path / "count")
    assert read_json(tmp_path / "count") == {"unalignable": 1, "training_pairs": 2}


def test_collapsing_merges_repeats_drops_blanks_and_carries_the_surest_confidence():
    tokens = np.array([7, 7, 7, 7, 8, 8, 8, 9, 9])
    blank = np.array([-50, -50, 50, -50, -50, -50, 0.5, 50, 50], dtype=np.float32)
    found = Prediction(tokens, np.array([0.2, 0.6, 1, 0.3, 0.4, 0.5, 1, 1, 1]), (blank,))
    valid = np.arange(5) < np.array([[5], [2], [2]])
    draft = Collapse()(found, valid)
    assert draft.sentences() == [[7, 7, 8], [8], []]
    assert draft.confidence[draft.valid].tolist() == pytest.approx([0.6, 0.3, 0.4, 0.5])
    penalized = Collapse(blank_penalty=2)(found, valid)
    assert penalized.confidence[1, 0] == pytest.approx(1 / (1 + np.exp(-1.5)))


@pytest.mark.parametrize("penalty", [0, 1])
def test_a_sentence_is_no_surer_than_the_blanks_around_its_words(penalty):
    blank = np.array([-50, 50, 50, -50, np.log(3), np.log(4)], dtype=np.float32)
    found = Prediction(np.full(6, 7), np.full(6, 0.5), (blank,))
    sure, unsure = Collapse(blank_penalty=penalty)(found, np.ones((2, 3), bool)).found()
    assert sure == ([7], pytest.approx(np.log(0.5)))
    assert unsure == ([7], pytest.approx(np.log(0.5 * 3 / 4 * 4 / 5)))


@given(st.sampled_from([[0, 1], [0, 0, 1], [0, 1, 0, 1], [2, 1, 1, 0]]), st.integers(0, 99))
def test_bigram_f1_is_that_of_the_counts_expected_over_all_alignments(words, seed):
    generator = torch.Generator().manual_seed(seed)
    blank, logits = torch.randn(5, generator=generator), 2 * torch.randn(5, 3, generator=generator)
    chances = torch.cat(
        [blank.sigmoid()[:, None], (-blank).sigmoid()[:, None] * logits.softmax(1)], 1
    )
    expected, length = Counter(), 0
    for alignment in product(range(4), repeat=5):
        chance, sentence = chances[range(5), alignment].prod().item(), written(alignment)
        length += chance * len(sentence)
        for first, second in pairwise(sentence):
            expected[first - 1, second - 1] += chance
    matched = sum(min(count, expected[pair]) for pair, count in Counter(pairwise(words)).items())

    # With one position and one token of padding.
    target = torch.tensor([[*(word + FIRST_WORD for word in words), PAD]])
    blank, log = (
        torch.cat([blank, torch.tensor([1e4])]),
        logits[[*range(5), 0]].log_softmax(1)[None],
    )
    f1 = bigrams.bigram_f1(blank[None], log, of_targets(log, target), target)
    assert f1.item() == pytest.approx(2 * matched / (max(0, length - 1) + len(words) - 1), rel=1e-4)
