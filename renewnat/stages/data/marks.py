"""What other tools leave in a text, and raw sentences do not have. A stray mark is text."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple


class Mark(NamedTuple):
    name: str  # as a message gives it
    pattern: re.Pattern[str]
    share: float  # of the lines: up to so many are taken for chance
    fewest: int  # lines: fewer tell nothing


SGML = Mark(
    "SGML or XML tags", re.compile(r"^<(seg id|doc \w*id|(src|ref|tst)set |mteval>)", re.I), 0, 1
)
TALKS = Mark("the tags of TED talks", re.compile(r"^<(talkid|url|keywords|speaker)>.*</\1>$"), 0, 1)
BPE = Mark("subwords that are marked by @@", re.compile(r"@@(?<=[^\s@]@@) [^\s@]"), 0.02, 3)
SENTENCEPIECE = Mark("subwords that are marked by \u2581", re.compile("^\u2581"), 0.5, 3)
ESCAPED = Mark(
    "Moses's escaped tokens",
    re.compile(r" (@-@|&apos;\w{0,2}|\w{1,2}&apos;|&quot;|&#9[13];) "),
    0.03,
    3,
)
TOKENS = Mark("tokenized text", re.compile(r" \.$(?<!\. \.)"), 0.5, 5)
UNTOKENIZED = Mark("text that is not tokenized", re.compile(r"\.$(?<=\w{4}\.)"), 0.4, 5)
CONTRACTIONS = Mark("words that Moses would split", re.compile(r"'(?<=\w')\w"), 0.05, 3)
NUMBERED = Mark("numbered lines", re.compile(r"^(\d{1,15}) ?[.:)|;,] ?[^\d\s]"), 0.9, 5)
COLUMNS = Mark("columns, parted by tabs", re.compile(r"\S *\t\s*\S"), 0.5, 2)
GENERATED = Mark(
    "the output of fairseq-generate", re.compile(r"^[STHDP]-\d+(\t|\s+-\d+\.\d)"), 0.3, 3
)
UNMISTAKABLE = BPE, SENTENCEPIECE, ESCAPED, GENERATED  # even in a text of one line

KEPT_NUMBERS = 1000  # of the lines that start with one
DAYS, YEARS = range(32), range(1000, 2100)


class Marks:
    """Counts the lines of one text that have each of these marks."""

    def __init__(self, wanted: Iterable[Mark]) -> None:
        self._wanted = list(wanted)
        self._lines = 0
        self._counts: Counter[str] = Counter()
        self._examples: dict[str, str] = {}
        self._numbers: list[int] = []

    def add(self, line: str, number: int) -> None:
        if not line:
            return
        self._lines += 1
        for mark in self._wanted:
            if found := mark.pattern.search(line):
                self._counts[mark.name] += 1
                if mark == NUMBERED and len(self._numbers) < KEPT_NUMBERS:
                    self._numbers.append(int(found[1]))
                if mark.name not in self._examples:
                    excerpt = line[max(0, found.start() - 25) :][:50]
                    self._examples[mark.name] = f"{number}: {excerpt!r}"

    def found(self) -> Mark | None:
        """The first of the wanted ones that is too common to be chance."""
        for mark in self._wanted:
            if mark == NUMBERED and not _are_line_numbers(self._numbers):
                continue
            count = self._counts[mark.name]
            if count > mark.share * self._lines and count >= mark.fewest:
                return mark
            if count > self._lines / 2 and mark in UNMISTAKABLE:
                return mark
        return None

    def describe(self, mark: Mark, unit: str = "line") -> str:
        return f"{mark.name} ({unit} {self._examples[mark.name]})"


def _are_line_numbers(numbers: list[int]) -> bool:
    """The steps of instructions start again and again, and dates stay in their range."""
    if len(set(numbers)) < NUMBERED.share * len(numbers):
        return False
    return any(number not in DAYS and number not in YEARS for number in numbers)
