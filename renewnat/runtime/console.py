"""`renewnat translate`: a file in blocks and with progress, and a pipe as its lines arrive."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from queue import Empty, Queue
from threading import Thread
from time import monotonic

from tqdm import tqdm

from renewnat.files import decode_lines, read_lines
from renewnat.runtime.explain import explained, explanation
from renewnat.runtime.lines import MAX_CHARACTERS, blocks
from renewnat.runtime.translator import Translator, block_size

PATIENCE = 0.05  # seconds for which a pipe's line waits for others to share its batch


def translations(
    translator: Translator, file: Path | None, batch_size: int, explain: bool
) -> Iterator[str]:
    size, total = block_size(batch_size), None
    if file and file.is_file():
        total = sum(1 for _ in read_lines(file, MAX_CHARACTERS))  # a bad line stops it at once
        source = blocks(read_lines(file, MAX_CHARACTERS), size)
    else:
        source = arriving(read_lines(file, MAX_CHARACTERS) if file else _standard_input(), size)
    hidden = total is None or explain
    with tqdm(total=total, unit=" lines", delay=2, mininterval=1, disable=hidden) as progress:
        done = (
            (_explaining(translator, number, block, batch_size) for number, block in source)
            if explain
            else translator.translate_blocks(source, batch_size)
        )
        for block in done:
            yield from block
            progress.update(len(block))


def _explaining(translator: Translator, first: int, lines: list[str], batch_size: int) -> list[str]:
    found = [*explained(translator, lines, batch_size, first)]
    for number, (_, tokens) in enumerate(found, first):
        print(explanation(number, tokens), file=sys.stderr)
    return [translator.segmenter.decode(ids) for ids, _ in found]


def arriving(lines: Iterable[str], size: int) -> Iterator[tuple[int, list[str]]]:
    """Like `blocks`, but a block does not wait for lines that are slow to come."""
    queue: Queue[str | Exception] = Queue(size)

    def read() -> None:
        try:
            for line in lines:
                queue.put(line)
            queue.put(EOFError())
        except Exception as error:
            queue.put(error)

    Thread(target=read, daemon=True).start()
    number, block = 1, list[str]()
    while True:
        # After a full block, whose translations may be held back, not even one line is awaited.
        items = [] if len(block) == size else [queue.get()]
        deadline = monotonic() + PATIENCE
        with suppress(Empty):
            while len(items) < size and all(isinstance(last, str) for last in items[-1:]):
                items.append(queue.get(timeout=max(0, deadline - monotonic())))
        block = [item for item in items if isinstance(item, str)]
        yield number, block
        number += len(block)
        for end in items[len(block) :]:
            if isinstance(end, EOFError):
                return
            raise end  # type: ignore[misc]


def _standard_input() -> Iterator[str]:
    # Not sys.stdin: Python aborts at exit if a thread is still waiting on that.
    with open(sys.stdin.fileno(), "rb", closefd=False) as stream:
        yield from decode_lines(stream, "Standard input", MAX_CHARACTERS)
