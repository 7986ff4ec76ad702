"""`length: oracle`: decoding at the reference's length, to see what wrong lengths cost."""

import numpy as np

from renewnat.runtime.search import Sentence
from renewnat.runtime.translator import Translator


def at_reference_lengths(
    translator: Translator, sources: list[str], references: list[str], batch_size: int
) -> list[Sentence]:
    """A source that is too long for the model is translated in parts, at predicted lengths."""
    segmenter = translator.segmenter
    ids = [segmenter.encode(source) for source in sources]
    lengths = np.array([len(segmenter.split(line, segmenter.target)) for line in references])
    fitting = [index for index, each in enumerate(ids) if 0 < len(each) <= translator.max_length]
    fitting.sort(key=lambda index: len(ids[index]))

    found: dict[int, Sentence] = {}
    for start in range(0, len(fitting), batch_size):
        batch = fitting[start : start + batch_size]
        decoded = translator.decode([ids[index] for index in batch], lengths[batch])
        found.update(zip(batch, decoded.final.sentences(), strict=True))
    others = ["" if index in found else source for index, source in enumerate(sources)]
    in_parts = translator.lines(batch_size).ids(others)
    return [found.get(index, sentence) for index, sentence in enumerate(in_parts)]
