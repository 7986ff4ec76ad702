"""A line as people type it, cut into what a model should see, and put together again."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from renewnat.config.decoding import Decoding
from renewnat.runtime.search import Found
from renewnat.text.frames import Frame, tidied, without_frame
from renewnat.text.markup import tags_among, with_marks, with_tags
from renewnat.text.segmenter import Segmenter
from renewnat.text.spans import ASIDE, STAND_INS, Span, find_spans
from renewnat.text.stand_ins import STAND_IN, Hidden, hide, restore, without
from renewnat.text.words import normalize

DOUBT = math.log(0.05)  # a lost stand-in or a foreign word counts as a token so unsure
LAYOUT = re.compile(r"((?<! ) *+[\t-\r\x1c-\x1e\x85\u2028\u2029]\s*|^ ++(?=\S))")  # also an indent
# Code in backticks is matched too, so that its closing one is not taken for an apostrophe.
BACKTICK_IN_A_WORD = re.compile(r"((?<!\w)`[^`]+`)|(?<=\w)`(?=\w)")
# One word in lower case, as in "(not) true", belongs to its sentence.
IN_BRACKETS = re.compile(r"(?<!\w)(?:\((?![a-zß-ÿ]+\))[^][()]+\)|\[[^][()]+\](?!\())")
BROKEN = "\N{REPLACEMENT CHARACTER}"


class Scored(NamedTuple):
    translation: str
    confidence: float  # the translation's probability, as a geometric mean over its subwords


class Part(NamedTuple):
    """A sentence, a whole line, or what passes unchanged."""

    text: str  # for the model. Without words it is empty, and the frame has all.
    typed: str = ""  # what comes out if the model writes no word
    guide: str = ""  # the text with its tags, if it has any
    hidden: Sequence[Hidden] = ()
    frame: Frame = Frame()
    in_capitals: bool = False
    foreign: int = 0  # words that the model cannot read
    gap: str = ""  # before the next part
    aside: int = 0  # the number of the brackets that it stands in, or 0


def parts_of(line: str, segmenter: Segmenter, decoding: Decoding) -> list[Part]:
    lexicon = segmenter.lexicon
    if lexicon.plain.fullmatch(line):
        return [Part(tidied(line, lexicon.is_usually_lower) if decoding.tidy else line, line)]
    parts: list[Part] = []
    asides: list[str] = []
    for number, stretch in enumerate(LAYOUT.split(line)):
        if number % 2:
            parts.append(Part("", frame=Frame(stretch)))
        elif text := normalize(stretch):
            text = BACKTICK_IN_A_WORD.sub(lambda found: found[1] or "'", text)
            parts += _sentences(_without_asides(text, asides, decoding), segmenter, decoding)
    for number, aside in enumerate(asides, start=1):
        parts += [part._replace(aside=number) for part in _sentences(aside, segmenter, decoding)]
    return parts


def _without_asides(text: str, asides: list[str], decoding: Decoding) -> str:
    """Adds them to the list. A model without stand-ins can only spare those at either end."""
    if decoding.takes_lines_as_they_are or not IN_BRACKETS.search(text):
        return text
    markup = {start for start, _, kind in find_spans(text) if kind == "markup"}
    for found in reversed([*IN_BRACKETS.finditer(text)]):
        start, end = found.span()
        is_at_an_end = start == 0 or end == len(found.string)
        if {start, end - 1} <= markup and (decoding.protect or is_at_an_end):
            asides.append(found[0])
            text = f"{text[:start]}\ud800{len(asides)}\ud800{text[end:]}"
    return text


def _sentences(text: str, segmenter: Segmenter, decoding: Decoding) -> list[Part]:
    splits = decoding.split_sentences
    if decoding.protect and not splits:
        # A stand-in that came twice could take a span into another sentence.
        splits = len(_spans(text, segmenter, decoding)) > len(STAND_INS)
    sentences = segmenter.sentences(text) if splits else [text]
    *parts, last = (_part(sentence, segmenter, decoding) for sentence in sentences)
    return [*parts, last._replace(gap="")]


def _spans(text: str, segmenter: Segmenter, decoding: Decoding) -> list[Span]:
    spans = find_spans(text, segmenter.language)
    if decoding.takes_lines_as_they_are:
        return spans
    if decoding.protect:
        spans = with_marks(text, spans)
    unreadable = segmenter.lexicon.unreadable(text, spans)
    return sorted(spans + [s for s in unreadable if decoding.protect or s.kind == "foreign"])


def _part(sentence: str, segmenter: Segmenter, decoding: Decoding) -> Part:
    gap = " " if sentence.endswith(" ") else ""
    sentence, languages, lexicon = sentence.strip(), segmenter.languages, segmenter.lexicon
    inner, frame = without_frame(sentence, segmenter.language, marks_too=decoding.tidy)
    spans = _spans(inner, segmenter, decoding)
    foreign = sum(len(inner[s.start : s.end].split()) for s in spans if s.kind == "foreign")
    text, hidden = hide(inner, languages, spans)
    if not any(map(str.isalpha, text)):  # a model would make words up
        whole = sentence if foreign else frame.before + restore(text, hidden) + frame.after
        return Part("", frame=Frame(whole), foreign=foreign, gap=gap)
    if not sentence[-1].isascii():  # a script without spaces
        gap = " "

    if not decoding.protect:  # it knows no stand-in, so foreign words follow its translation
        text, hidden = hide(inner, languages, [s for s in spans if s.kind in ("foreign", "aside")])
        text = without(text, "".join(each.stand_in for each in hidden))
    in_capitals = decoding.tidy and text.isupper()
    if decoding.tidy:
        text = tidied(text, lexicon.is_usually_lower)
    if not (decoding.takes_lines_as_they_are or text.isupper()):
        text = lexicon.without_emphasis(text)
    guide = ""
    if tags := tags_among(hidden):
        text, guide = without(text, "".join(tags)), text
    return Part(text, inner, guide, hidden, frame, in_capitals, foreign, gap)


def joined(
    parts: list[Part], found: Iterator[Found], segmenter: Segmenter, decoding: Decoding
) -> Scored:
    """`found` has the translation of each part's text, and then of its guide if it has one."""
    translations, log_probability, tokens = defaultdict[int, str](str), 0.0, 0
    for part in parts:
        ids, own = next(found)
        text = segmenter.decode(ids)
        if BROKEN in text and not decoding.takes_lines_as_they_are:
            text = normalize(text.replace(BROKEN, ""))
        is_lost = bool(part.text) and not any(map(str.isalnum, text))
        if part.guide:
            text = with_tags(text, segmenter.decode(next(found)[0]), tags_among(part.hidden))
        if part.in_capitals:
            text = text.upper()
        if part.hidden or (decoding.protect and STAND_IN.search(text)):
            own += DOUBT * sum(each.stand_in not in text for each in part.hidden)
            text = restore(text, part.hidden)
        if is_lost:
            own = -math.inf
            text = text if decoding.takes_lines_as_they_are else part.typed
        translations[part.aside] += part.frame.around(text) + part.gap
        log_probability += own + DOUBT * part.foreign
        tokens += len(ids)
    translation = translations[0]
    if len(translations) > 1:
        translation = re.sub(ASIDE, lambda found: translations[int(found[1])], translation)
    return Scored(translation, min(1.0, math.exp(log_probability / max(1, tokens))))
