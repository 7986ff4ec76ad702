"""What stands around a sentence, and its capitals, are taken off for the model and put back."""

import re
from collections.abc import Callable
from itertools import product
from typing import NamedTuple

from renewnat.text.spans import PLAIN_QUOTES, Span, find_spans
from renewnat.text.stand_ins import TAG

BULLET = re.compile(
    r"(?:[-\u2013\u2014•·>]+|#+|\*|\d{1,3}[.)]|[a-z]\)) +|[-\u2013\u2014•](?=[^\W\d])"
)
# The quote before a sentence, the sentence, and the quote after it. A quotation may span several.
ENCLOSED = [
    re.compile(r'(") ?([^"]+?) ?("\.?)'),
    re.compile(r"(')((?:[^']|\b'\b)+)('\.?)"),
    re.compile(r'(")([^"]+)()'),
    re.compile(r'()([^"]+[.!?])(")'),
]
OPEN_END = re.compile(r"(?<=\w) ?(?::|\.\.\.|…)$")  # which a model would turn into a stop
DEEPEST = 4  # frames inside one another
FEWEST_IN_A_TITLE = 3  # words. Two with capitals are as often a greeting, or a name.


class Frame(NamedTuple):
    before: str = ""
    after: str = ""
    has_stop: bool = True

    def around(self, translation: str) -> str:
        if self.after and not self.has_stop and not translation.endswith(".."):
            translation = translation.removesuffix(".")
        return self.before + translation + self.after


def without_frame(sentence: str, language: str, marks_too: bool) -> tuple[str, Frame]:
    """Tags, brackets and emoji at its ends. With `marks_too`, also a bullet, quotes and a colon."""
    before = after = ""
    for _ in range(DEEPEST):
        start, end = _inside_spans(sentence, language)
        inner, left, right = sentence[start:end], sentence[:start], sentence[end:]
        if bullet := BULLET.match(inner):
            if marks_too or bullet[0][0].isdigit():
                inner, left = inner[bullet.end() :], left + bullet[0]
        elif marks_too and (enclosed := _enclosed(inner.translate(PLAIN_QUOTES))):
            inner = inner[enclosed.start(2) : enclosed.end(2)]
            left, right = left + enclosed[1], enclosed[3] + right
        elif marks_too and (open_end := OPEN_END.search(inner)):
            inner, right = inner[: open_end.start()], open_end[0] + right
        if inner == sentence or not inner:
            break
        sentence, before, after = inner, before + left, right + after
    return sentence, Frame(before, after, has_stop=not sentence[-1:].isalnum())


def _enclosed(sentence: str) -> re.Match[str] | None:
    for pattern in ENCLOSED:
        if match := pattern.fullmatch(sentence):
            return match
    return None


def _inside_spans(sentence: str, language: str) -> tuple[int, int]:
    """A tag whose partner stands inside the sentence must move with its words, and so stays."""
    outer = _decorations(sentence, language)
    starts, ends = [0], [len(sentence)]
    for span in outer:
        if sentence[starts[-1] : span.start].strip():
            break
        starts.append(span.end)
    for span in reversed(outer):
        if span.start < starts[-1] or sentence[span.end : ends[-1]].strip():
            break
        ends.append(span.start)
    tried = product([*starts[::-1][:DEEPEST], 0], [*ends[::-1][:DEEPEST], len(sentence)])
    for start, end in tried:
        if _is_closed(inner := sentence[start:end]):
            return start + len(inner) - len(inner.lstrip()), start + len(inner.rstrip())
    return 0, len(sentence)


def _decorations(sentence: str, language: str) -> list[Span]:
    kinds = {"markup", "aside", "emoticon", "symbol"}
    if "*" not in sentence.strip("* "):  # Markdown's ** may stand around all of it
        kinds.add("itself")
    spans = find_spans(sentence, language)
    return [each for each in spans if each.kind in kinds or sentence.startswith(r"\n", each.start)]


def _is_closed(text: str) -> bool:
    markup = [text[start:end] for start, end, kind in find_spans(text) if kind == "markup"]
    tags = TAG.findall("".join(markup))
    closing = sum(bool(closes or bracket) for closes, _, _, bracket in tags)
    return 2 * closing == len(tags)


def tidied(sentence: str, is_usually_lower: Callable[[str], bool] = bool) -> str:
    """With plain quotes. Capitals and title case would give unknown subwords, and are lowered.

    Nouns and names alone make no title, so one word after the first must be usually lower.
    """
    sentence = sentence.translate(PLAIN_QUOTES)
    if sentence.isupper():
        return sentence.lower()
    words = sentence.split()
    if any(word[0].islower() for word in words):
        return sentence
    if sum(word[0].isupper() for word in words) < FEWEST_IN_A_TITLE:
        return sentence
    inner = [word for word in words[1:-1] if not word.endswith(".")]  # Dr. says nothing
    return sentence.lower() if any(map(is_usually_lower, [*inner, words[-1]])) else sentence
