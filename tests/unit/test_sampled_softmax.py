"""Training within a sample of the vocabulary."""

import pytest
import torch
from helpers import BASE_MODELS, VOCABULARY_SIZE, make_model, nat_run, random_batch
from torch import nn

from renewnat.model.objectives import losses
from renewnat.model.sampled_softmax import Sample, SampledEmbedding
from renewnat.text.vocabulary import FIRST_WORD


def test_a_sample_has_the_special_symbols_and_the_batchs_tokens_without_a_bias():
    batch = torch.tensor([[900, 17, 1], [17, 4999, 300]])
    sample = Sample.draw([batch], 5000, 100)
    assert sample.ids[:FIRST_WORD].tolist() == list(range(FIRST_WORD)) and len(sample.ids) == 128
    assert torch.equal(sample.ids[sample.renumbered(batch)], batch)
    assert not sample.bias[sample.renumbered(batch)].any() and (sample.bias > 0).sum() == 118


def test_the_sampled_partition_function_is_right_on_average():
    table, state, batch = nn.Embedding(2000, 4), 0.5 * torch.randn(4), torch.tensor([7, 8])
    samples = (SampledEmbedding(table, Sample.draw([batch], 2000, 100)) for _ in range(300))
    estimates = torch.stack([sample.logits(state).exp().sum() for sample in samples])
    assert estimates.mean().item() == pytest.approx((table.weight @ state).exp().sum().item(), 0.02)


@pytest.mark.parametrize("base_model", BASE_MODELS)
def test_a_sample_of_the_whole_vocabulary_gives_the_usual_losses_and_gradient(base_model):
    model, batch = make_model(base_model), (random_batch(5, 7), random_batch(6, 4))
    whole, found = model.embedding, []
    sampled = SampledEmbedding(whole, Sample.draw(batch, VOCABULARY_SIZE, 1000))
    for model.embedding in (whole, sampled):
        torch.manual_seed(1)
        loss = sum(losses(model, *batch, nat_run(base_model).training, 0).values())
        found.append((loss, *torch.autograd.grad(loss, whole.weight)))
    torch.testing.assert_close(*found)
