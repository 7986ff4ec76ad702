"""Around any model: lines of raw text in, and the ids of a translation out for each, in order."""

import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from renewnat.config.decoding import Decoding
from renewnat.errors import RenewNATError
from renewnat.runtime.machine import stop_if_abandoned
from renewnat.runtime.search import Sentence
from renewnat.text.segmenter import Segmenter
from renewnat.text.spans import Span, hide, restore
from renewnat.text.words import normalize

MAX_CHARACTERS = 100_000
SURROGATE = re.compile("[\ud800-\udfff]")
INNER_BYTE = re.compile("<0x[89AB].>")  # of a character in UTF-8
PLAIN = Decoding()

Search = Callable[[Sequence[Sentence]], list[Sentence]]
Map = Callable[[Search, Iterable[list[Sentence]]], Iterable[list[Sentence]]]  # over batches


class Part(NamedTuple):
    line: int
    text: str
    spans: list[Span]

    @property
    def has_words(self) -> bool:
        """To spans alone, a model would make words up."""
        return not self.spans or any(map(str.isalpha, self.text))


def blocks(lines: Iterable[str], size: int) -> Iterator[tuple[int, list[str]]]:
    """Each with the number of its first line."""
    remaining, number = iter(lines), 1
    while block := list(islice(remaining, size)):
        yield number, block
        number += size


def search_lines(
    lines: Sequence[str],
    search: Search,
    segmenter: Segmenter,
    max_length: int,
    batch_size: int = 32,
    first_number: int = 1,
    each: Map = map,
    decoding: Decoding = PLAIN,
) -> list[Sentence]:
    """An empty line stays empty. One too long for the model, on either side, goes in parts."""
    parts: list[Part] = []
    for index, line in enumerate(lines):
        _check(line, first_number + index)
        stop_if_abandoned()
        for text in segmenter.sentences(line) if decoding.split_sentences else [line]:
            parts.append(Part(index, *(hide(normalize(text)) if decoding.protect else (text, []))))

    sources: list[Sentence] = []
    for part in parts:
        stop_if_abandoned()
        sources.append(segmenter.encode(part.text) if part.has_words else [])
    fitting = [ids if len(ids) <= max_length else [] for ids in sources]
    found = _by_length(fitting, search, batch_size, each)
    outputs: list[Sentence] = [[] for _ in lines]
    half = max_length // 2  # which leaves room for a translation that is longer than its source
    for part, source, ids in zip(parts, sources, found, strict=True):
        if len(source) > max_length or (len(source) > half and len(ids) >= max_length):
            problem = f"is too long for the model's {max_length} subwords"
            message = f"Line {first_number + part.line} {problem}, and is translated in parts."
            warnings.warn(message, stacklevel=2)
            sentences = map(segmenter.encode, segmenter.sentences(part.text))
            cut = [piece for sentence in sentences for piece in _cut(sentence, half, segmenter)]
            ids = [*chain.from_iterable(_by_length(cut, search, batch_size, each))]
        if part.spans:
            text = segmenter.decode(ids) if part.has_words else part.text
            ids = segmenter.encode(restore(text, part.spans))
        outputs[part.line] += ids
    return outputs


def _check(line: str, number: int) -> None:
    if not isinstance(line, str):
        raise RenewNATError(f"Line {number} is no text, but {line!r:.40}.")
    if len(line) > MAX_CHARACTERS:
        raise RenewNATError(f"Line {number} has over {MAX_CHARACTERS:,} characters. Split it up.")
    if broken := SURROGATE.search(line):
        raise RenewNATError(f"Line {number} holds {broken[0]!a}, which is half a character.")


def _by_length(
    sources: list[Sentence], search: Search, batch_size: int, each: Map
) -> list[Sentence]:
    """Batches of like lengths waste little on padding."""
    lengths = [*map(len, sources)]
    order = sorted(range(len(sources)), key=lengths.__getitem__)[lengths.count(0) :]
    ordered = [sources[index] for index in order]
    batches = [ordered[start : start + batch_size] for start in range(0, len(order), batch_size)]
    found: list[Sentence] = [[] for _ in sources]
    for index, ids in zip(order, chain.from_iterable(each(search, batches)), strict=True):
        found[index] = ids
    return found


def _cut(ids: Sentence, size: int, segmenter: Segmenter) -> Iterator[Sentence]:
    """Parts of at most `size` ids, cut between words if possible, and else between characters."""
    start, symbols = 0, segmenter.vocabulary.symbols
    while len(ids) - start > size:
        backwards = range(start + size, start, -1)
        words = (cut for cut in backwards if segmenter.parts_words(ids[cut - 1], ids[cut]))
        characters = (cut for cut in backwards if not INNER_BYTE.fullmatch(symbols[ids[cut]]))
        end = next(chain(words, characters), start + size)
        yield ids[start:end]
        start = end
    yield ids[start:]
