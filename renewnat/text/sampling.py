"""Choosing a few lines that stand for a whole text."""

from collections.abc import Sequence
from typing import TypeVar

Line = TypeVar("Line")


def spread(lines: Sequence[Line], count: int) -> list[Line]:
    """At even steps: a text may be sorted by length, and aligned texts must give the same pairs."""
    count = min(count, len(lines))
    return [lines[index * len(lines) // count] for index in range(count)]
