"""Around any model: lines of raw text in, and the ids of a translation out for each, in order."""

import warnings
from collections.abc import Callable, Iterator, Sequence

from renewnat.decoding.algorithm import Sentence
from renewnat.errors import RenewNATError
from renewnat.text.segmenter import Segmenter

MAX_CHARACTERS = 100_000

Search = Callable[[Sequence[Sentence]], list[Sentence]]


def search_lines(
    lines: Sequence[str],
    search: Search,
    segmenter: Segmenter,
    max_length: int,
    batch_size: int = 32,
    first_number: int = 1,
) -> list[Sentence]:
    """An empty line stays empty, and one longer than the model is translated in parts."""
    parts: list[tuple[int, Sentence]] = []
    for index, line in enumerate(lines):
        name = f"Line {first_number + index}"
        if len(line) > MAX_CHARACTERS:
            raise RenewNATError(f"{name} has over {MAX_CHARACTERS:,} characters. Split it up.")
        ids = segmenter.encode(line)
        if len(ids) > max_length:
            message = f"{name} has over {max_length} subwords, and is translated in parts."
            warnings.warn(message, stacklevel=2)
            # Half the limit, which leaves room for a translation that is longer than its source.
            parts += [(index, part) for part in _cut(ids, max_length // 2, segmenter)]
        elif ids:
            parts.append((index, ids))

    by_length = sorted(range(len(parts)), key=lambda part: len(parts[part][1]))
    translated: dict[int, Sentence] = {}
    for start in range(0, len(parts), batch_size):
        batch = by_length[start : start + batch_size]
        translated.update(zip(batch, search([parts[part][1] for part in batch]), strict=True))

    outputs: list[Sentence] = [[] for _ in lines]
    for part, (index, _) in enumerate(parts):
        outputs[index] += translated[part]
    return outputs


def _cut(ids: Sentence, size: int, segmenter: Segmenter) -> Iterator[Sentence]:
    """Parts of at most `size` ids, cut between words where possible."""
    start = 0
    while len(ids) - start > size:
        backwards = range(start + size, start, -1)
        cuts = (cut for cut in backwards if segmenter.parts_words(ids[cut - 1], ids[cut]))
        end = next(cuts, start + size)
        yield ids[start:end]
        start = end
    yield ids[start:]
