"""The benchmark's models: random weights, rigged so that every output is as long as its source."""

from argparse import Namespace
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sentencepiece import SentencePieceProcessor, SentencePieceTrainer

from renewnat.cli.bench.setup import LENGTH, RENEWED, Setup, word, zipf
from renewnat.config.runs import Run
from renewnat.files import write_json, write_lines
from renewnat.model import renewnat
from renewnat.runtime.shortlist import COMMON, PER_WORD, Shortlist
from renewnat.stages.package.packaging import package
from renewnat.stages.train.checkpoints import save_weights
from renewnat.stages.train.in_fairseq import flags
from renewnat.stages.train.in_fairseq.transformer import build, to_ctranslate2
from renewnat.text import vocabulary
from renewnat.text.pieces import SENTENCEPIECE_FILE


def write_vocabulary(setup: Setup) -> None:
    """Each word is one subword."""
    model, size = BytesIO(), setup.vocabulary_size
    SentencePieceTrainer.train(
        sentence_iterator=map(word, range(vocabulary.FIRST_WORD, size)),
        model_writer=model,
        model_type="word",
        vocab_size=size - vocabulary.FIRST_WORD + 3,
        minloglevel=2,
    )
    assert len(SentencePieceProcessor(model_proto=model.getvalue()).encode("wg wh")) == 2
    (setup.folder / SENTENCEPIECE_FILE).write_bytes(model.getvalue())
    words = vocabulary.Vocabulary(f"▁{word(id_)}" for id_ in range(vocabulary.FIRST_WORD, size))
    words.save(setup.folder)
    for language in (setup.nat.direction.text.source, setup.nat.direction.text.target):
        words.save_for_fairseq(setup.folder / f"dict.{language}.txt")
    (setup.folder / "references.txt").touch()


def _fix_the_length(model: Any) -> None:
    """The encoder's first output is then always 1, and makes one class of length win."""
    last_norm = model.encoder_norm
    if model.network.norm == "post":
        last_norm = model.encoder[-1].around_feed_forward.norm
    last_norm.weight.data[0], last_norm.bias.data[0] = 0, 1
    length = LENGTH + model.form.ends
    model.length.weight.data[length - model.form.length_of_first_class(length), 0] = 1e3


def write_nat(setup: Setup, run: Run, shortlist: Path, folder: Path) -> None:
    model = renewnat.build(run.architecture(setup.vocabulary_size))
    _fix_the_length(model)
    model.embedding.weight.data /= 16  # or a shallow model would write its source again
    weights, tuning = setup.folder / run.name / "weights", setup.folder / run.name / "tuning"
    save_weights({name: each.numpy() for name, each in model.state_dict().items()}, weights)
    write_json(tuning, {"tuned": {"delta": RENEWED * run.renews}})
    package(run, weights, shortlist, setup.folder, tuning, folder)


def transformer(setup: Setup, **layers: int) -> tuple[Namespace, Any, Any]:
    run = setup.transformer.but(network=setup.transformer.network.but(**layers))
    arguments = flags.parse(setup.folder, flags.transformer_flags(run))
    task, model = build(arguments)
    # So it writes only words, and never stops early.
    model.decoder.embed_tokens.weight.data[: vocabulary.FIRST_WORD] = 0
    return arguments, task, model


def stock_nat(setup: Setup) -> dict[str, Any]:
    """The flags of fairseq's NAT at the same size, by its own recipe."""
    size = flags.transformer_flags(setup.base)
    return {key: value for key, value in size.items() if "bleu" not in key} | {
        "task": "translation_lev",
        "arch": "nonautoregressive_transformer",
        "criterion": "nat_loss",
        "noise": "full_mask",
        "activation-fn": "gelu",
        "encoder-learned-pos": True,
        "decoder-learned-pos": True,
        "pred-length-offset": True,
        "length-loss-factor": 0.1,
        "src-embedding-copy": True,
        "label-smoothing": setup.nat.training.label_smoothing,
    }


def prepare(setup: Setup, translating: bool) -> None:
    torch.manual_seed(0)
    write_vocabulary(setup)
    if not translating:
        return
    size, file = setup.vocabulary_size, setup.folder / "shortlist"
    common = np.arange(COMMON, dtype=np.int32) + vocabulary.FIRST_WORD
    shortlist = Shortlist(common, zipf(size, (size, PER_WORD), COMMON).astype(np.int32))
    shortlist.save(file)
    write_nat(setup, setup.nat, file, setup.folder / "renewnat")
    write_nat(setup, setup.base, file, setup.folder / "base")
    for name, layers in (("6-6", {}), ("12-1", {"encoder_layers": 12, "decoder_layers": 1})):
        arguments, _, model = transformer(setup, **layers)
        to_ctranslate2(arguments, model.state_dict(), setup.folder / name)
        symbols = vocabulary.Vocabulary.load(setup.folder).symbols
        write_lines(setup.folder / name / "vmap.txt", shortlist.for_ctranslate2(symbols))
