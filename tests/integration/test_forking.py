"""A server loads a Translator, warms it up, and forks its workers."""

import os
import subprocess
import sys

import numpy as np
import pytest
from ctranslate2.specs import TransformerSpec
from helpers import DEMO

from renewnat.runtime.shortlist import Shortlist
from renewnat.stages.package.packaging import package_transformer
from renewnat.text.vocabulary import Vocabulary

SERVER = """
import os, signal, sys
from renewnat import Translator

model, engine, threads, workers = sys.argv[1:]
translator = Translator.load(model, engine, threads=int(threads), workers=int(workers))
lines = ["Ein Hund rennt über die große Wiese, und die Katze schläft."] * 40
expected = translator.translate(lines, batch_size=32)
for translates in (True, False):
    if os.fork() == 0:
        signal.alarm(60)  # a hang fails, and leaves no process behind
        sys.exit(translates and translator.translate(lines, batch_size=32) != expected)
    assert os.wait()[1] == 0
assert translator.translate(lines, batch_size=32) == expected
"""
WIDTH = 64


@pytest.fixture(scope="module")
def transformer(tmp_path_factory, subwords):
    """A Transformer's model with random weights."""
    folder, symbols = tmp_path_factory.mktemp("transformer"), Vocabulary.load(subwords).symbols
    random = np.random.default_rng(0)

    def fill(layer, rows):
        layer.weight = random.standard_normal((rows, WIDTH), np.float32)

    spec = TransformerSpec.from_config(1, 2)
    (encoder,), (decoder,) = spec.encoder.layer, spec.decoder.layer
    for layer in (spec.encoder.embeddings[0], spec.decoder.embeddings, spec.decoder.projection):
        fill(layer, len(symbols))
    widths = [(encoder.self_attention, (3, 1)), (decoder.self_attention, (3, 1))]
    for attention, parts in [*widths, (decoder.attention, (1, 2, 1))]:
        for layer, count in zip(attention.linear, parts, strict=True):
            fill(layer, count * WIDTH)
    for block in (encoder.ffn, decoder.ffn):
        fill(block.linear_0, WIDTH)
        fill(block.linear_1, WIDTH)
    normed = [spec.encoder, spec.decoder, encoder.self_attention, decoder.self_attention]
    for block in [*normed, decoder.attention, encoder.ffn, decoder.ffn]:
        block.layer_norm.gamma = np.ones(WIDTH, np.float32)
        block.layer_norm.beta = np.zeros(WIDTH, np.float32)
    spec.register_source_vocabulary(list(symbols))
    spec.register_target_vocabulary(list(symbols))
    spec.validate()
    spec.optimize()
    (folder / "converted").mkdir()
    spec.save(str(folder / "converted"))
    Shortlist.learn([([300], [301, 302])], len(symbols)).save(folder / "list")
    run = DEMO.named["generated.de-en.teacher"]
    package_transformer(run, folder / "converted", folder / "list", subwords, 1, folder / "model")
    return folder / "model"


@pytest.mark.parametrize(("threads", "workers"), [(2, 1), (1, 2)])
@pytest.mark.parametrize("engine", ["native", "torch", "transformer"])
def test_a_forked_process_translates_and_exits(model_folder, transformer, engine, threads, workers):
    model = (transformer, "native") if engine == "transformer" else (model_folder, engine)
    command = [sys.executable, "-c", SERVER, *model, str(threads), str(workers)]
    plain = {name: value for name, value in os.environ.items() if not name.startswith("ORT_")}
    result = subprocess.run(command, env=plain, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
