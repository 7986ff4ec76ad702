"""Every base model learns a toy task, and renewal mends what a draft cannot know."""

import pytest
from helpers import BASE_MODELS, DRAFTING
from toy import PAPERS_MODELS, bleu, masking_every_word, trained, trained_as_the_authors


@pytest.mark.parametrize("base_model", BASE_MODELS)
def test_every_base_model_learns_the_toy_task(base_model):
    engine, run = trained(base_model, dialects=[1], updates=300)
    assert bleu(engine, run.decoding(), [1]) > 90
    if base_model in DRAFTING:  # and so do the renewing layers, from masks alone
        assert bleu(engine, run.decoding(alpha=1), [1]) > 90


def test_renewal_beats_a_draft_that_mixes_two_valid_translations():
    engine, run = trained("vanilla", dialects=[1, 2], updates=400)
    draft, renewed = (bleu(engine, run.decoding(delta=share), [1, 2]) for share in (0, 0.7))
    assert renewed > 90 and renewed > draft + 20


@pytest.mark.parametrize("base_model", PAPERS_MODELS)
def test_the_authors_network_learns_the_toy_task(base_model):
    engine, run = trained_as_the_authors(base_model)
    with masking_every_word():
        assert min(bleu(engine, run.decoding(alpha=alpha), [1]) for alpha in (0, 1)) > 90
