"""Around any model: lines of raw text in, and a translation out for each, in order."""

import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import chain, islice
from typing import Any, NamedTuple

from renewnat.config.decoding import Decoding
from renewnat.errors import RenewNATError
from renewnat.runtime.machine import stop_if_abandoned
from renewnat.runtime.parts import Scored, joined, parts_of
from renewnat.runtime.search import Found, Sentence
from renewnat.text.segmenter import Segmenter

MAX_CHARACTERS = 100_000
SURROGATE = re.compile("[\ud800-\udfff]")
INNER_BYTE = re.compile("<0x[89AB].>")  # of a character in UTF-8
NO_WAITING = nullcontext()

Search = Callable[[Sequence[Sentence]], list[Found]]
Unscored = Callable[[Sequence[Sentence]], list[Sentence]]
Map = Callable[[Search, Iterable[list[Sentence]]], Iterable[list[Found]]]  # over batches


def unscored(search: Unscored) -> Search:
    return lambda sources: [(ids, 0.0) for ids in search(sources)]


def blocks(lines: Iterable[str], size: int) -> Iterator[tuple[int, list[str]]]:
    """Each with the number of its first line."""
    remaining, number = iter(lines), 1
    while block := list(islice(remaining, size)):
        yield number, block
        number += size


class Lines(NamedTuple):
    """An empty line stays empty. One too long for the model, on either side, goes in parts."""

    search: Search
    segmenter: Segmenter
    max_length: int
    batch_size: int = 32
    each: Map = map

    def ids(self, lines: Sequence[str], first: int = 1) -> list[Sentence]:
        """Each line as it is, as the paper's tables need. `first` is the first one's number."""
        numbers = range(first, first + len(lines))
        for number, line in zip(numbers, lines, strict=True):
            _check(line, number)
        return [ids for ids, _ in self._found(lines, self._encoded(lines), numbers)]

    def translate(
        self,
        lines: Sequence[str],
        decoding: Decoding,
        first: int = 1,
        turn: AbstractContextManager[Any] = NO_WAITING,
    ) -> list[Scored]:
        """With the care that people's text needs.

        Blocks take turns to prepare their text, so that one is searched while the next prepares.
        """
        all_parts, texts, numbers = [], [], []
        with turn:
            for number, line in enumerate(lines, first):
                _check(line, number)
                stop_if_abandoned()
                all_parts.append(parts := parts_of(line, self.segmenter, decoding))
                for part in parts:
                    texts.append(part.text)
                    numbers.append(number)
                    if part.guide:
                        texts.append(part.guide)
                        numbers.append(number)
            sources = self._encoded(texts)
        found = iter(self._found(texts, sources, numbers))
        return [joined(parts, found, self.segmenter, decoding) for parts in all_parts]

    def _encoded(self, texts: Sequence[str]) -> list[Sentence]:
        sources = []
        for text in texts:
            stop_if_abandoned()
            sources.append(self.segmenter.encode(text))
        return sources

    def _found(
        self, texts: Sequence[str], sources: list[Sentence], numbers: Sequence[int]
    ) -> list[Found]:
        longest = self.max_length
        found = self._by_length([ids if len(ids) <= longest else [] for ids in sources])
        for index, (source, (ids, _)) in enumerate(zip(sources, found, strict=True)):
            if len(source) > longest or (len(source) > longest // 2 and len(ids) >= longest):
                problem = f"is too long for the model's {longest} subwords"
                message = f"Line {numbers[index]} {problem}, and is translated in parts."
                warnings.warn(message, stacklevel=2)
                found[index] = self._in_pieces(texts[index])
        return found

    def _in_pieces(self, text: str) -> Found:
        half = self.max_length // 2  # which leaves room for a translation longer than its source
        pieces: list[Sentence] = []
        for sentence in self.segmenter.sentences(text):
            pieces += _cut(self.segmenter.encode(sentence), half, self.segmenter)
        found = self._by_length(pieces)
        return [id_ for ids, _ in found for id_ in ids], sum(score for _, score in found)

    def _by_length(self, sources: list[Sentence]) -> list[Found]:
        """Batches of like lengths waste little on padding."""
        lengths, size = [*map(len, sources)], self.batch_size
        order = sorted(range(len(sources)), key=lengths.__getitem__)[lengths.count(0) :]
        ordered = [sources[index] for index in order]
        batches = [ordered[start : start + size] for start in range(0, len(order), size)]
        found: list[Found] = [([], 0.0)] * len(sources)
        results = chain.from_iterable(self.each(self.search, batches))
        for index, result in zip(order, results, strict=True):
            found[index] = result
        return found


def _check(line: str, number: int) -> None:
    if not isinstance(line, str):
        raise RenewNATError(f"Line {number} is no text, but {line!r:.40}.")
    if len(line) > MAX_CHARACTERS:
        raise RenewNATError(f"Line {number} has over {MAX_CHARACTERS:,} characters. Split it up.")
    if broken := SURROGATE.search(line):
        raise RenewNATError(f"Line {number} holds {broken[0]!a}, which is half a character.")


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
