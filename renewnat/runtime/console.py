"""`renewnat translate`: a file in blocks and with progress, and a pipe as its lines arrive."""

import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from queue import Empty, Queue
from threading import Thread
from time import monotonic

from tqdm import tqdm

from renewnat.files import plain_lines, read_lines
from renewnat.runtime.documents import DocumentError, unless_document
from renewnat.runtime.explain import explained, explanation
from renewnat.runtime.lines import MAX_CHARACTERS, blocks
from renewnat.runtime.parts import Scored
from renewnat.runtime.translator import Translator, block_size

PATIENCE = 0.05  # seconds for which a pipe's line waits for others to share its batch


def translations(
    translator: Translator, file: Path | None, batch_size: int, explain: bool, trusted: bool
) -> Iterator[Scored]:
    def lines() -> Iterator[str]:
        found = read_lines(file, MAX_CHARACTERS) if file else _standard_input()
        return found if trusted else unless_document(found, file)

    size, total = block_size(batch_size), None
    if file and file.is_file():
        total = sum(1 for _ in lines())  # a bad line stops it at once
        source = blocks(lines(), size)
    else:
        source = arriving(lines(), size)
    hidden = total is None or explain
    with tqdm(total=total, unit=" lines", delay=2, mininterval=1, disable=hidden) as progress:
        done = (
            (_explaining(translator, number, block, batch_size) for number, block in source)
            if explain
            else translator.translate_blocks(source, batch_size, is_at_hand=True)
        )
        for block in done:
            yield from block
            progress.update(len(block))


def as_json(line: Scored) -> str:
    content = {"translation": line.translation, "confidence": round(line.confidence, 4)}
    return json.dumps(content, ensure_ascii=False)


def _explaining(
    translator: Translator, first: int, lines: list[str], batch_size: int
) -> list[Scored]:
    found = [*explained(translator, lines, batch_size, first)]
    for number, (_, tokens) in enumerate(found, first):
        print(explanation(number, tokens), file=sys.stderr)
    return [scored for scored, _ in found]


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
        ends = [item for item in items if isinstance(item, Exception)]
        if ends and isinstance(ends[0], DocumentError):  # its first lines are no sentences either
            raise ends[0]
        yield number, block
        number += len(block)
        if ends and isinstance(ends[0], EOFError):
            return
        if ends:
            raise ends[0]


def _standard_input() -> Iterator[str]:
    # Not sys.stdin: Python aborts at exit if a thread is still waiting on that.
    with open(sys.stdin.fileno(), "rb", closefd=False) as stream:
        yield from plain_lines(stream, "Standard input", MAX_CHARACTERS)
