"""Pairs that are trained on, but may teach a model the wrong thing."""

import re
from collections import Counter

NUMBER = re.compile(r"\d+(?:[.,:'\u2019]\d+| \d{3}(?!\d))*")
TAG_NAME = re.compile(r"<(/?[a-z][\w:-]*)(?:[\s/][^<>]*)?>")


def _numbers(text: str) -> list[list[int]]:
    """The digits of each, since separators and even the digits' script differ between languages."""
    numbers = NUMBER.findall(text)
    return sorted([int(digit) for digit in number if digit.isdecimal()] for number in numbers)


def _flaws(source: str, target: str) -> list[str]:
    source, target = source.casefold(), target.casefold()
    flaws = []
    if source == target and any(map(str.isalpha, source)):
        flaws.append("the same text on both sides")
    ours, theirs = _numbers(source), _numbers(target)
    if ours and theirs and ours != theirs:  # a side without digits may spell its numbers out
        flaws.append("different numbers on the two sides")
    if sorted(TAG_NAME.findall(source)) != sorted(TAG_NAME.findall(target)):
        flaws.append("an HTML tag on one side only")
    return flaws


class Flaws:
    """Counts each kind, and remembers the first pair that has it."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._first: dict[str, int] = {}
        self._seen: set[int] = set()  # hashes take less memory than the pairs

    def add(self, pair: tuple[str, str], line: int) -> None:
        flaws = _flaws(*pair)
        if hash(pair) in self._seen:
            flaws.append("a duplicate earlier in the corpus")
        self._seen.add(hash(pair))
        for flaw in flaws:
            self._counts[flaw] += 1
            self._first.setdefault(flaw, line)

    def describe(self) -> list[str]:
        return [
            f"{count:,} of the kept with {flaw} (first on line {self._first[flaw]:,} of the output)"
            for flaw, count in self._counts.items()
        ]
