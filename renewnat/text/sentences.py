"""A paragraph's sentences. No span is cut, and a closing tag stays with its sentence."""

import re
from itertools import compress, pairwise

from sentencex import segment

from renewnat.text.spans import QUOTES, find_spans

MARK = re.compile(r"[^\w\s,'\u2019-]")
LIST_NUMBER = re.compile(r"(?:^|(?<=[.!?:] ))\d{1,3}\. ")
OPENING = re.compile(
    rf"<[A-Za-z][^<>]*(?<!/)>|\[|(?<![:;-])\(|(?<= )(?:[*`«]|[{QUOTES}](?! ))|[{QUOTES}]+$"
)
AFTER_A_STOP = re.compile(r"(?<=[.!?] )[a-zà-þ]")
BEFORE_A_CAPITAL = re.compile(" [A-ZÀ-Þ]")
# A quotation that goes on in the next sentence. A model would turn it into indirect speech.
OPEN_SPEECH = re.compile(rf"(?<=\w: )[{QUOTES}][^{QUOTES}]*$")
# The splitter takes these German words for abbreviations.
NO_ABBREVIATION = re.compile(r"\b(?:mich|mag|Bart)(?=\.)")
UNSEEN = "markup", "aside", "emoticon", "symbol", "itself"


def sentences(text: str, language: str) -> list[str]:
    """Of normalized text. Joined, they give it back, with its spaces."""
    if not MARK.search(text.rstrip(".!?")):  # as in most lines
        return [text]
    seen, origins = _for_the_splitter(text, language)
    if text[1:].islower():  # the splitter needs capitals
        seen = AFTER_A_STOP.sub(lambda letter: letter[0].upper(), seen)
    seen = NO_ABBREVIATION.sub(lambda word: "x" * len(word[0]), seen)
    starts, end = [0], 0
    for sentence in filter(None, map(str.strip, segment(language, seen))):
        start = seen.find(sentence, end)
        if end and start >= 0:
            # Between two sentences lie spaces, tags and marks. One that opens is the second's.
            opening = OPENING.search(text, origins[end - 1] + 1, origins[start])
            starts.append(opening.start() if opening else origins[start])
        end = max(end, start + len(sentence))
    found = []
    for start, end in pairwise([*sorted(set(starts)), len(text)]):
        if speech := OPEN_SPEECH.search(text, start, end):
            found.append(text[start : speech.start()])
            start = speech.start()
        found.append(text[start:end])
    return found


def _for_the_splitter(text: str, language: str) -> tuple[str, list[int]]:
    """A plain word for each span, with each character's place in `text`.

    Markup and quotes are left out, because the splitter never cuts inside brackets or a quotation.
    """
    seen, origins, done = list[str](), list[int](), 0
    for span in find_spans(text, language):
        seen += text[done : span.start]
        origins += range(done, span.start)
        word, done = "Word", span.end
        if span.kind in ("emoticon", "symbol") and BEFORE_A_CAPITAL.match(text, span.end):
            word = "!"  # people type one in place of a stop
        elif span.kind in UNSEEN:
            word = " " if seen and seen[-1] in ".!?" else ""
        elif span.kind == "ordinal":
            word = "word"
        elif LIST_NUMBER.match(text, span.start):
            done += 1  # its stop
        seen += word
        origins += [span.start] * len(word)
    seen += text[done:]
    origins += range(done, len(text))
    kept = [character not in QUOTES for character in seen]
    return "".join(compress(seen, kept)), list(compress(origins, kept))
