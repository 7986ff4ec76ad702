"""Whatever is taken as sentences must look like sentences, however it was chosen.

All of the text is judged, not its start: a sorted corpus may open with thousands of numbers.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from renewnat.config.source import IF_RIGHT
from renewnat.errors import RenewNATError
from renewnat.stages.data.sources.text import Pairs

BLOCK = 1000  # rows held back, so that a small file is refused before any of it is used
NEARLY_ALL = 0.95
# What is no sentence, by the name that a message gives it. The first that fits counts.
SHAPES = {
    "numbers": r"[-+#]?\d[\d.,:/%eE+-]*+([ T]\d\d?:[\d:.+Z-]+)?|\d+-\d+( \d+-\d+)+",
    "addresses": r"(\w+://|www\.)\S+|[\w.+-]++@\w[\w.-]+|[!-~]+[./][a-z][a-z\d]{1,4}/?",
    "records": r"""\{\s*["'].*\}|\[\s*["'\d].*\]|<seg\b.*|[STHDP]-\d+\s.*""",
    "codes": r"(?=[!-~]*[\d_/])[!-~]*[A-Za-z\d]",
    # Up to three words and no punctuation, in a script that has spaces between its words.
    "labels": r"(?:[^\s.!?,\"\u0589\u061f\u06d4\u0964\u0e00-\U0010ffff]{1,30}+(?: |\Z)){1,3}",
}
SHAPE = re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in SHAPES.items()))
LONGEST = 2000  # characters that are looked at
PIECES = re.compile(r"\w@@ \w|^\u2581")


@dataclass
class _Tally:
    """What the texts of one column or file are like."""

    name: str
    shapes: Counter[str | None] = field(default_factory=Counter)
    values: dict[str, None] = field(default_factory=dict)  # the first distinct ones
    size: int = 0
    opening: str = ""  # what all of them start with

    def add(self, text: str) -> None:
        if not self.size:
            self.opening = text[:80]
        while not text.startswith(self.opening):
            self.opening = self.opening[:-1]
        found = SHAPE.fullmatch(text) if len(text) < LONGEST else None
        self.shapes[found.lastgroup if found else None] += 1
        self.size += len(text)
        if len(self.values) < BLOCK:
            self.values[text[:80]] = None

    @property
    def count(self) -> int:
        return self.shapes.total()

    @property
    def is_prose(self) -> bool:
        return self.shapes[None] > self.count / 2

    @property
    def repeats(self) -> bool:
        return len(self.values) < min(BLOCK, 1 + self.count // 2)

    @property
    def shape(self) -> str | None:
        """What it holds in place of sentences, if it has next to none."""
        if not self.count or self.count - self.shapes[None] < NEARLY_ALL * self.count:
            return None
        if self.shapes["records"] == self.count == 1:  # such as "T-1000 is back."
            return None
        return next((name for name in SHAPES if self.shapes[name] > self.count / 2), "labels")

    def refusal(self, shape: str, fix: str) -> RenewNATError:
        examples = ", ".join(repr(text[:40]) for text in islice(self.values, 3))
        return RenewNATError(f"{self.name} holds {shape}, not sentences: {examples}. {fix}")


def sentence_pairs(
    pairs: Pairs,
    names: Sequence[str],
    languages: Sequence[str],
    guessed: bool = False,
    fix: str = "Set `columns` to those that hold the sentences.",
) -> Pairs:
    """Passes the pairs on. `guessed`: no name or setting chose these two among more columns."""
    tallies = [_Tally(name) for name in names]
    while True:
        block = list(islice(pairs, BLOCK))
        for first, second, _ in block:
            if (first := first.strip()) and (second := second.strip()):
                tallies[0].add(first)
                tallies[1].add(second)
        if len(block) < BLOCK:
            break
        yield from block
    fix = f"{fix} {IF_RIGHT}"
    for tally, other in (tallies, tallies[::-1]):
        if tally.shape and _is_mistaken(tally, other, languages, guessed):
            raise tally.refusal(tally.shape, fix)
        if tally.count >= 5 and len(tally.opening) >= 20 and not other.opening:
            raise tally.refusal("one notice, such as a licence", fix)
    yield from block


def _is_mistaken(tally: _Tally, other: _Tally, languages: Sequence[str], guessed: bool) -> bool:
    """Single words may be a glossary's, so labels need a second sign."""
    if tally.shape in ("addresses", "records"):
        return True
    if tally.shape != "labels" and other.is_prose:
        return True
    if tally.shape == "numbers" and tally.count > 1:
        return True
    codes = {re.split("[-_]", text.lower())[0] for text in (*tally.values, *other.values)}
    if codes == {re.split("[-_]", language.lower())[0] for language in languages}:
        return True
    if guessed:
        return other.is_prose or tally.repeats or tally.count == 1 or tally.shape == "codes"
    far_shorter = tally.count >= 5 and other.size > 4 * tally.size
    return other.is_prose and (far_shorter or (tally.repeats and not other.repeats))


def check_sentences(lines: Iterable[str], name: str, override: str = "") -> Iterator[str]:
    """Passes the lines of one text on, and refuses it at its end. Blank lines do not count.

    `override` ends a refusal, and says how to have the text read anyway.
    """
    tally, marked = _Tally(f"{name}: it"), 0
    for line in lines:
        if text := line.strip():
            tally.add(text)
            marked += bool(PIECES.search(text))
        yield line
    fix = f"Give plain text, with one sentence a line. {override}".strip()
    if marked > tally.count / 3:
        raise tally.refusal("subword pieces, marked by @@ or \u2581", fix)
    if tally.shapes["records"] > max(1, tally.count / 2):  # a program prints other lines as well
        raise tally.refusal("records or a program's output, such as fairseq-generate's", fix)
    if tally.shape and (tally.shape != "labels" or tally.repeats):
        raise tally.refusal(tally.shape, fix)
