"""A line as people type it, cut into what a model should see, and put together again."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from renewnat.config.decoding import Decoding
from renewnat.runtime.search import Found
from renewnat.text.frames import Frame, tidied, without_frame
from renewnat.text.segmenter import Segmenter
from renewnat.text.spans import STAND_INS, find_spans
from renewnat.text.stand_ins import Hidden, hide, restore
from renewnat.text.words import normalize

DROPPED = math.log(0.05)  # a stand-in that the model has lost counts as a token so unsure


class Scored(NamedTuple):
    translation: str
    confidence: float  # the translation's probability, as a geometric mean over its subwords


class Part(NamedTuple):
    """A sentence, or a whole line."""

    text: str  # for the model. Without words it is empty, and the frame has all.
    hidden: Sequence[Hidden] = ()
    frame: Frame = Frame()
    in_capitals: bool = False
    gap: str = " "  # before the next part


def _is_plain(line: str) -> bool:
    """One sentence of words alone, as most lines are."""
    letters = line.rstrip(".!?").replace(" ", "").replace(",", "").replace("-", "")
    return letters.isalpha() and line[0].isalpha()


def parts_of(line: str, segmenter: Segmenter, decoding: Decoding) -> list[Part]:
    if _is_plain(line):
        return [Part(tidied(line), in_capitals=line.isupper()) if decoding.tidy else Part(line)]
    line = normalize(line)
    # A stand-in that came twice could take a span into another sentence.
    is_crowded = decoding.protect and len(find_spans(line)) > len(STAND_INS)
    sentences = segmenter.sentences(line) if decoding.split_sentences or is_crowded else [line]
    return [_part(sentence, segmenter, decoding) for sentence in sentences]


def _part(sentence: str, segmenter: Segmenter, decoding: Decoding) -> Part:
    inner, frame = without_frame(sentence.strip(), segmenter.language, marks_too=decoding.tidy)
    gap = " " if sentence.endswith(" ") or not sentence[-1:].isascii() else ""
    text, hidden = hide(inner, segmenter.languages)
    if not any(map(str.isalpha, text)):  # a model would make words up
        whole = frame.before + restore(text, hidden) + frame.after
        return Part("", frame=Frame(whole), gap=gap)
    if not decoding.protect:
        text, hidden = inner, []
    if decoding.tidy:
        return Part(tidied(text), hidden, frame, text.isupper(), gap)
    return Part(text, hidden, frame, gap=gap)


def joined(parts: list[Part], found: list[Found], segmenter: Segmenter) -> Scored:
    translation, log_probability, tokens = "", 0.0, 0
    for part, (ids, own) in zip(parts, found, strict=True):
        text = segmenter.decode(ids)
        if part.text and not text:
            own = -math.inf
        if part.in_capitals:
            text = text.upper()
        if part.hidden:
            own += DROPPED * sum(each.stand_in not in text for each in part.hidden)
            text = restore(text, part.hidden)
        translation += part.frame.around(text) + part.gap
        log_probability, tokens = log_probability + own, tokens + len(ids)
    return Scored(translation.strip(), min(1.0, math.exp(log_probability / max(1, tokens))))
