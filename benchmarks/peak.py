"""The native engine on one core, beside the most that the core's int8 instructions can do.

python benchmarks/peak.py MODEL SENTENCES
"""

import sys
from pathlib import Path
from statistics import median
from time import perf_counter

import numpy as np

from renewnat import Translator
from renewnat.runtime import algorithm
from renewnat.runtime.native_engine import compiled, kernels
from renewnat.runtime.search import first, named_search
from renewnat.runtime.shortlist import Shortlist

ROUNDS = 15

folder, lines = Path(sys.argv[1]), Path(sys.argv[2]).read_text().splitlines()
translator = Translator.load(folder, "native", shortlist=True, threads=1).using(passes=0)
engine, sources = translator.engine, [*map(translator.segmenter.encode, lines)]
shortlist = Shortlist.load((folder / "shortlist.safetensors").read_bytes())


def multiply_adds(source: list[int]) -> int:
    """Of the int8 products that one sentence's draft needs, without their padding."""
    built = engine.architecture
    network, search = built.network, named_search(built.method.search, **translator.decoding.search)
    context, lengths = algorithm.encode(engine, [source])
    needed = search.needs_words(*engine.draft(context, first(lengths), search.needs_words).extras)
    projected = lengths[0] if needed is None else np.count_nonzero(needed)
    square, feed_forward = network.width**2, 2 * network.width * network.feed_forward
    encoder_layer = (len(source) + 1) * (4 * square + feed_forward)
    decoder_layer = lengths[0] * (6 * square + feed_forward) + len(source) * 2 * square
    layers = network.encoder_layers * encoder_layer
    layers += (network.decoder_layers - built.renew_layers) * decoder_layer
    return int(layers + projected * len(shortlist.words([source])) * network.width)


work = sum(map(multiply_adds, sources))
peaks, from_ids, from_text = [], [], []
for _ in range(ROUNDS):
    peaks.append(compiled.peak(kernels()))
    start = perf_counter()
    translator.search(sources)
    middle = perf_counter()
    translator.translate(lines)
    from_ids.append(middle - start)
    from_text.append(perf_counter() - middle)

peak, reached = median(peaks), work / median(from_ids)
print(f"Kernels: {kernels()}. Their inner loop alone: {peak / 1e9:.0f} G multiply-adds a second.")
print(f"A sentence needs {work / len(lines) / 1e6:.1f} million.")
print(
    f"Ids to ids: {len(lines) / median(from_ids):,.0f} a second, {reached / peak:.0%} of the peak."
)
print(f"Text to text: {len(lines) / median(from_text):,.0f} a second.")
