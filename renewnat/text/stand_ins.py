"""In place of each span the model sees a stand-in, which it has learnt to copy."""

import re
from collections import deque
from collections.abc import Sequence
from itertools import chain, cycle
from typing import NamedTuple

from renewnat.text import numbers
from renewnat.text.spans import KINDS, PLAIN_QUOTES, STAND_INS, Span, find_spans

STAND_IN = re.compile("( ?)({itself})( (?!{itself})|)".format(**KINDS))
LAST_MARKS = '.!?…。"”'
WITHOUT_AN_END = "br", "hr", "img", "input"
TAG = re.compile(r"<(/?)([A-Za-z][^\s/>]*)[^<>]*(?<!/)>|([\[(])|(\]\([^)]*\)|[\])])")


class Hidden(NamedTuple):
    """Spans that touch each other share a stand-in."""

    stand_in: str
    text: str  # as the translation should have it
    joins_left: bool  # as in <b>word</b>
    joins_right: bool
    is_markup: bool
    is_only_markup: bool  # so the sentence says the same without it

    @property
    def opens(self) -> bool:
        if tag := TAG.search(self.text):
            return not (tag[1] or tag[4])
        return not self.joins_left  # a quote, or Markdown's *


def needs_space(neighbour: str) -> bool:
    """Whether it is a letter of a script with spaces: those before Thai, and Korean."""
    return neighbour.isalnum() and (neighbour < "\u0e00" or "\uac00" <= neighbour <= "\ud7a3")


def _touching(spans: list[Span]) -> list[list[Span]]:
    groups: list[list[Span]] = []
    for span in spans:
        if groups and groups[-1][-1].end == span.start:
            groups[-1].append(span)
        else:
            groups.append([span])
    return groups


def written(text: str, span: Span, languages: Sequence[str]) -> str:
    typed = text[span.start : span.end]
    if span.kind == "ordinal":
        return numbers.ordinal(typed, languages[1])
    if span.kind == "number":
        return numbers.localized(text, span.start, span.end, *languages)
    if span.kind == "markup" and len(typed) == 1:
        return typed.translate(PLAIN_QUOTES)
    return typed


def language_of(code: str) -> str:
    return code.lower().partition("_")[0]


def hide(
    text: str, languages: Sequence[str] = ("", ""), spans: list[Span] | None = None
) -> tuple[str, list[Hidden]]:
    """`languages` are the source's and the target's. By default it finds the spans itself."""
    if spans is None:
        spans = find_spans(text, language_of(languages[0]))
    if not spans:
        return text, []
    parts, hidden, done = [], [], 0
    for group, stand_in in zip(_touching(spans), cycle(STAND_INS), strict=False):
        first, last = group[0], group[-1]
        left, right = text[max(0, first.start - 1) : first.start], text[last.end : last.end + 1]
        parts.append(text[done : first.start])
        parts.append(f"{' ' if needs_space(left) else ''}{stand_in}")
        parts.append(" " if needs_space(right) else "")
        done = last.end
        hidden.append(
            Hidden(
                stand_in,
                "".join(written(text, span, languages) for span in group),
                joins_left=_joins(first, left),
                joins_right=_joins(last, right) and right not in ",.;:!?",
                is_markup=any(span.kind == "markup" for span in group),
                is_only_markup=all(span.kind == "markup" for span in group),
            )
        )
    return "".join(parts) + text[done:], hidden


def _joins(span: Span, neighbour: str) -> bool:
    if span.kind in ("markup", "element", "code", "itself"):
        return bool(neighbour.strip())
    return span.kind != "number" and needs_space(neighbour)


def without(text: str, stand_ins: str) -> str:
    for stand_in in stand_ins:
        text = re.sub(f" ?{re.escape(stand_in)}", "", text)
    return text.strip()


def restore(translation: str, hidden: Sequence[Hidden]) -> str:
    """Each comes out once, and tags still enclose one another as they did."""
    waiting = {mark: deque[int]() for mark in STAND_INS}
    for number, each in enumerate(hidden):
        waiting[each.stand_in].append(number)
    placed: list[Hidden | None] = []  # for each stand-in of the translation
    for _, mark, _ in STAND_IN.findall(translation):
        placed.append(hidden[waiting[mark].popleft()] if waiting[mark] else None)

    # What the model has dropped goes before the last stop, and an opening tag at the start.
    first, last = [], []
    for each in (hidden[number] for number in sorted(chain(*waiting.values()))):
        if each.is_markup and each.opens:
            first.append(each._replace(joins_left=False, joins_right=True))
        else:
            last.append(each._replace(joins_left=each.is_markup, joins_right=False))
    if first or last:
        words = translation.rstrip(LAST_MARKS)
        marked = [*(each.stand_in for each in first), words, *(each.stand_in for each in last)]
        translation, placed = " ".join(marked) + translation[len(words) :], [*first, *placed, *last]

    markup = [each for each in hidden if each.is_markup]
    if is_nested([each.text for each in markup]):
        places = [number for number, each in enumerate(placed) if each and each.is_markup]
        if not is_nested([each.text for each in placed if each and each.is_markup]):
            for number, each in zip(places, markup, strict=True):
                placed[number] = each

    remaining = iter(placed)

    def replace(match: re.Match[str]) -> str:
        before, _, after = match.groups()
        if not (each := next(remaining)):
            return after
        if needs_space(translation[: match.start(2)][-1:]):  # the model has glued it to a word
            before = " "
        return ("" if each.joins_left else before) + each.text + ("" if each.joins_right else after)

    return STAND_IN.sub(replace, translation).strip()


def is_nested(markup: list[str]) -> bool:
    """Whether each closing tag, or bracket, closes the last one that is open."""
    opened: list[str] = []
    for closes, name, _, closing_bracket in TAG.findall("".join(markup)):
        if closes or closing_bracket:
            if not opened or opened.pop() != name:
                return False
        elif name.lower() not in WITHOUT_AN_END:
            opened.append(name)
    return True
