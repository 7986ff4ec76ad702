"""A toy language pair, which a small model learns in seconds."""

from random import Random
from unittest.mock import patch

import torch
from helpers import AUTHORS, VOCABULARY_SIZE, nat_run
from sacrebleu import BLEU
from torch.nn.utils.rnn import pad_sequence

from renewnat.model.objectives import losses
from renewnat.model.renewnat import build
from renewnat.model.torch_engine import TorchEngine
from renewnat.runtime import algorithm
from renewnat.runtime.algorithm import decode
from renewnat.text.vocabulary import FIRST_WORD, PAD

WORDS = 10
PAPERS_MODELS = ["vanilla", "glat", "glat_dslp"]


def source(random):
    return random.sample(range(FIRST_WORD, FIRST_WORD + WORDS), random.randint(4, 7))


def translation(words, dialect=1):
    """Word by word, but the first two change places, and a full stop follows."""
    first, second, *rest = (word + dialect * WORDS for word in words)
    return [second, first, *rest, VOCABULARY_SIZE - 1]


def padded(rows):
    return pad_sequence([*map(torch.tensor, rows)], batch_first=True, padding_value=PAD)


def trained(base_model, dialects, updates, rate=0.01, device="cpu", **network):
    shape = {"width": 32, "feed_forward": 64, "decoder_layers": 2, "renew_layers": 1}
    run = nat_run(base_model, **shape | {"starting_positions": "sinusoidal"} | network)
    model, random = build(run.architecture(VOCABULARY_SIZE)).to(device), Random(0)
    training = run.training.but(updates=updates)
    optimizer = torch.optim.AdamW(model.parameters(), betas=(0.9, 0.98), fused=True)
    for update in range(1, updates + 1):
        optimizer.param_groups[0]["lr"] = rate * min(update / 20, 1.05 - update / updates)
        sources = [source(random) for _ in range(32)]
        targets = [translation(each, random.choice(dialects)) for each in sources]
        batch = padded(sources).to(device), padded(targets).to(device)
        sum(losses(model, *batch, training, update).values()).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimizer.step()
        optimizer.zero_grad()
    return TorchEngine(model.eval()), run


def trained_as_the_authors(base_model, device="cpu"):
    """With two draft layers, so that positions and DSLP's predictions come between them."""
    updates = 600 if base_model == "glat_dslp" else 300  # its joins start at random
    return trained(base_model, [1], updates, 0.005, device, **AUTHORS, decoder_layers=3)


def masking_every_word():
    """An alpha of 1 would mask the authors' <s> and </s> too, which renewal never learns."""
    return patch.object(algorithm, "unsure", lambda draft, _: draft.tokens >= FIRST_WORD)


def bleu(engine, decoding, dialects):
    def lines(sentences):
        return [" ".join(map(str, each)) for each in sentences]

    sources = [source(Random(seed)) for seed in range(1, 101)]
    references = [lines(translation(each, dialect) for each in sources) for dialect in dialects]
    outputs = decode(engine, sources, decoding).final.sentences()
    return BLEU().corpus_score(lines(outputs), references).score
