"""Spans that must stay unchanged. The model sees a stand-in, which it has learnt to copy."""

import re
from itertools import cycle
from typing import NamedTuple

STAND_INS = "^~|`*\\"  # in turn. Any vocabulary with byte fallback has them.
_EMOJI = "\u2600-\u27bf\u2b00-\u2bff\U0001f000-\U0001faff"
_LATIN = "0-9A-Za-z\xc0-\u024f"  # not \w, which would run on through a sentence without spaces
KINDS = {
    "address": rf"(?:https?://|www\.)[!#-;=?-~{_LATIN}]*[{_LATIN}/=#_-]",
    "e-mail": rf"(?<![{_LATIN}_.+-])[{_LATIN}_.+-]+@[{_LATIN}-]+(?:\.[{_LATIN}-]+)+",
    "braces": r"\$?\{\{ ?[^{}\s]* ?\}\}|\$?\{[^{}\s]*\}",
    "printf": rf"%(?:\d\$|\(\w+\))?[-+0]?\d{{0,3}}(?:\.\d)?[sdif@](?![{_LATIN}])",
    "tag": r"</?[A-Za-z][^<>]{0,500}>|&#?\w{2,8};",
    # With any short unit. The model knows single digits, and their grammar.
    "number": rf"(?<![{_LATIN}])\d(?:[.,:/-]?\d| \d{{3}}\b)+[A-Za-z]{{0,3}}(?![{_LATIN}])",
    "emoji": rf"[{_EMOJI}][{_EMOJI}\ufe0f\u200d\U000e0020-\U000e007f]*",
    "itself": f"[{re.escape(STAND_INS)}]",
}
SPAN = re.compile(f"(?:{'|'.join(KINDS.values())})+")
# Every kind has one of these, or "www.". Most lines have none, which this finds out much sooner.
SIGN = re.compile(rf"[\d:@{{%<&{re.escape(STAND_INS)}{_EMOJI}]")
STAND_IN = re.compile("( ?)({itself})( (?!{itself})|)".format(**KINDS))


class Span(NamedTuple):
    stand_in: str
    text: str
    joins_left: bool  # it touches a word, as in <b>word</b>
    joins_right: bool


def needs_space(neighbour: str) -> bool:
    """Whether it is a letter of a script with spaces: those before Thai, and Korean."""
    return neighbour.isalnum() and (neighbour < "\u0e00" or "\uac00" <= neighbour <= "\ud7a3")


def hide(text: str) -> tuple[str, list[Span]]:
    if not (SIGN.search(text) or "www." in text):
        return text, []
    spans, stand_ins = list[Span](), cycle(STAND_INS)

    def replace(match: re.Match[str]) -> str:
        start, end = match.span()
        left, right = needs_space(text[max(0, start - 1) : start]), needs_space(text[end : end + 1])
        spans.append(Span(next(stand_ins), match[0], left, right))
        return " " * left + spans[-1].stand_in + " " * right

    return SPAN.sub(replace, text), spans


def restore(translation: str, spans: list[Span]) -> str:
    """Each comes out once. One that the model dropped goes at the end."""
    waiting = {mark: [each for each in spans[::-1] if each.stand_in == mark] for mark in STAND_INS}

    def replace(match: re.Match[str]) -> str:
        before, mark, after = match.groups()
        if not waiting[mark]:
            return after
        span = waiting[mark].pop()
        return before * (not span.joins_left) + span.text + after * (not span.joins_right)

    restored = STAND_IN.sub(replace, translation)
    dropped = {id(each) for left in waiting.values() for each in left}
    return " ".join([restored, *(each.text for each in spans if id(each) in dropped)]).strip()
