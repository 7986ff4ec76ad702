"""Every base model learns a toy task, and renewal mends what a draft cannot know."""

from random import Random

import pytest
import torch
from helpers import BASE_MODELS, DRAFTING, VOCABULARY_SIZE, nat_run
from sacrebleu import BLEU
from torch.nn.utils.rnn import pad_sequence

from renewnat.model.renewnat import build
from renewnat.model.torch_engine import TorchEngine
from renewnat.runtime.algorithm import decode
from renewnat.text.vocabulary import FIRST_WORD, PAD
from renewnat.training.objectives import losses

WORDS = 10


def source(random):
    return random.sample(range(FIRST_WORD, FIRST_WORD + WORDS), random.randint(4, 7))


def translation(words, dialect=1):
    """Word by word, but the first two change places, and a full stop follows."""
    first, second, *rest = (word + dialect * WORDS for word in words)
    return [second, first, *rest, VOCABULARY_SIZE - 1]


def padded(rows):
    return pad_sequence([*map(torch.tensor, rows)], batch_first=True, padding_value=PAD)


def trained(base_model, dialects, updates):
    shape = {"width": 32, "feed_forward": 64, "decoder_layers": 2, "renew_layers": 1}
    run = nat_run(base_model, starting_positions="sinusoidal", **shape)
    model, random = build(run.architecture(VOCABULARY_SIZE)), Random(0)
    training = run.training.but(updates=updates)
    optimizer = torch.optim.AdamW(model.parameters(), betas=(0.9, 0.98), fused=True)
    for update in range(1, updates + 1):
        optimizer.param_groups[0]["lr"] = 0.01 * min(update / 20, 1.05 - update / updates)
        sources = [source(random) for _ in range(32)]
        targets = [translation(each, random.choice(dialects)) for each in sources]
        sum(losses(model, padded(sources), padded(targets), training, update).values()).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimizer.step()
        optimizer.zero_grad()
    return TorchEngine(model.eval()), run


def bleu(engine, decoding, dialects):
    def lines(sentences):
        return [" ".join(map(str, each)) for each in sentences]

    sources = [source(Random(seed)) for seed in range(1, 101)]
    references = [lines(translation(each, dialect) for each in sources) for dialect in dialects]
    outputs = decode(engine, sources, decoding).final.sentences()
    return BLEU().corpus_score(lines(outputs), references).score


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
