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
        for number, block in source:
            if explain:
                found = explained(translator, block, batch_size, number)
                for index, (ids, tokens) in enumerate(found, number):
                    print(explanation(index, tokens), file=sys.stderr)
                    yield translator.segmenter.decode(ids)
            else:
                yield from map(
                    translator.segmenter.decode, translator.ids(block, batch_size, number)
                )
            progress.update(len(block))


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
    number = 1
    while True:
        items, deadline = [queue.get()], monotonic() + PATIENCE
        with suppress(Empty):
            while len(items) < size and isinstance(items[-1], str):
                items.append(queue.get(timeout=max(0, deadline - monotonic())))
        yield number, [item for item in items if isinstance(item, str)]
        number += len(items)
        if isinstance(items[-1], EOFError):
            return
        if isinstance(items[-1], Exception):
            raise items[-1]


def _standard_input() -> Iterator[str]:
    # Not sys.stdin: Python aborts at exit if a thread is still waiting on that.
    with open(sys.stdin.fileno(), "rb", closefd=False) as stream:
        yield from decode_lines(stream, "Standard input", MAX_CHARACTERS)
