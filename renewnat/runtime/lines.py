"""Around any model: lines of raw text in, and the ids of a translation out for each, in order."""

import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, count, islice

from renewnat.errors import RenewNATError
from renewnat.runtime.search import Sentence
from renewnat.text.segmenter import Segmenter

MAX_CHARACTERS = 100_000
SURROGATE = re.compile("[\ud800-\udfff]")
SENTENCE_ENDS = ".", "!", "?"

Search = Callable[[Sequence[Sentence]], list[Sentence]]
Map = Callable[[Search, Iterable[list[Sentence]]], Iterable[list[Sentence]]]  # over batches


def blocks(lines: Iterable[str], size: int) -> Iterator[tuple[int, list[str]]]:
    """Each with the number of its first line."""
    remaining = iter(lines)
    return zip(count(1, size), iter(lambda: list(islice(remaining, size)), []), strict=False)


def search_lines(
    lines: Sequence[str],
    search: Search,
    segmenter: Segmenter,
    max_length: int,
    batch_size: int = 32,
    first_number: int = 1,
    each: Map = map,
) -> list[Sentence]:
    """An empty line stays empty. One too long for the model, on either side, goes in parts."""
    for number, line in enumerate(lines, first_number):
        if not isinstance(line, str):
            raise RenewNATError(f"Line {number} is no text, but {line!r:.40}.")
        if len(line) > MAX_CHARACTERS:
            raise RenewNATError(
                f"Line {number} has over {MAX_CHARACTERS:,} characters. Split it up."
            )
        if broken := SURROGATE.search(line):
            raise RenewNATError(f"Line {number} holds {broken[0]!a}, which is half a character.")
    sources = [segmenter.encode(line) for line in lines]
    by_length = partial(_by_length, search=search, batch_size=batch_size, each=each)
    outputs = by_length([ids * (len(ids) <= max_length) for ids in sources])
    # Half the limit leaves room for a translation that is longer than its source.
    half = max_length // 2
    for index, ids in enumerate(sources):
        if len(ids) > max_length or (len(ids) > half and len(outputs[index]) >= max_length):
            problem = f"is too long for the model's {max_length} subwords"
            message = f"Line {first_number + index} {problem}, and is translated in parts."
            warnings.warn(message, stacklevel=2)
            parts = by_length([*_cut(ids, half, segmenter)])
            outputs[index] = [*chain.from_iterable(parts)]
    return outputs


def _by_length(
    sources: list[Sentence], search: Search, batch_size: int, each: Map
) -> list[Sentence]:
    """Batches of like lengths waste little on padding."""
    order = sorted((i for i, ids in enumerate(sources) if ids), key=lambda i: len(sources[i]))
    ordered = [sources[index] for index in order]
    batches = (ordered[start : start + batch_size] for start in range(0, len(order), batch_size))
    found = dict(zip(order, chain.from_iterable(each(search, batches)), strict=True))
    return [found.get(index, []) for index in range(len(sources))]


def _cut(ids: Sentence, size: int, segmenter: Segmenter) -> Iterator[Sentence]:
    """Parts of at most `size` ids, cut after a sentence or else between words, if possible."""
    start, symbols = 0, segmenter.vocabulary.symbols
    while len(ids) - start > size:
        backwards = range(start + size, start, -1)
        cuts = [cut for cut in backwards if segmenter.parts_words(ids[cut - 1], ids[cut])]
        ends = [cut for cut in cuts if symbols[ids[cut - 1]].endswith(SENTENCE_ENDS)]
        end = [*ends, *cuts, start + size][0]
        yield ids[start:end]
        start = end
    yield ids[start:]
