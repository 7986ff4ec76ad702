"""A model may drop the words between two tags, so a sentence is translated with and without them.

The translation without tags gives the words. The other one only shows where the tags belong.
"""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import pairwise

from renewnat.text.spans import LETTER, PLAIN_QUOTES, Span, blanked
from renewnat.text.stand_ins import Hidden

TOKEN = re.compile(rf" ?(?:[{LETTER}']+|\S)")
# Markdown's emphasis, or quotes around a few words. Speech is left to the model, which knows it.
ENCLOSED = re.compile(
    r"""(?<![\w*])(\*{1,3}|_(?!_)|~~|(?<!: )["'])"""
    r"""(?=[^\W\d_]|\n)(?:[^*_~"'.!?]|\b'\b)++(?<! )(\1)(?![\w*])"""
)
QUOTE = re.compile(r"\"|(?<!\w)'(?=[A-Z])|(?<=[.!?,])'")


def with_marks(text: str, spans: list[Span]) -> list[Span]:
    """Marks that enclose words count as markup too, and so does a quote without a partner."""
    others = [span for span in spans if span.kind != "itself" and text[span.start] != "_"]
    plain = blanked(text, others).translate(PLAIN_QUOTES)
    marks = []
    for enclosed in ENCLOSED.finditer(plain):
        marks += [Span(*enclosed.span(1), "markup"), Span(*enclosed.span(2), "markup")]
    quotes = [Span(*quote.span(), "markup") for quote in QUOTE.finditer(blanked(plain, marks))]
    if len(quotes) % 2:
        marks += quotes
    unmarked = blanked(text, marks)
    return sorted(marks + [span for span in spans if "\n" not in unmarked[span.start : span.end]])


def tags_among(hidden: Sequence[Hidden]) -> dict[str, bool]:
    """The stand-ins that stand for markup alone, and whether each opens."""
    needed = {each.stand_in for each in hidden if not each.is_only_markup}
    return {each.stand_in: each.opens for each in hidden if each.stand_in not in needed}


def with_tags(translation: str, guide: str, tags: dict[str, bool]) -> str:
    """Puts each stand-in of `tags` between the words that are around it in `guide`."""
    guiding: list[str] = []
    places = []
    for token in TOKEN.findall(guide):
        if token.strip() in tags:
            places.append((len(guiding), token.strip()))
        else:
            guiding.append(token.strip().lower())
    tokens = TOKEN.findall(f" {translation}")
    matcher = SequenceMatcher(None, guiding, [token.strip().lower() for token in tokens])
    stretches = matcher.get_opcodes()

    cuts = [0]
    for place, tag in places:
        # Where the two translations differ, the tags enclose the words that the guide lacks.
        earliest, latest = len(tokens), 0
        for _, start, end, our_start, our_end in stretches:
            if start <= place <= end:
                earliest = min(earliest, our_start + place - start, our_end)
                latest = max(latest, our_end - (end - place), our_start)
        cuts.append(max(cuts[-1], earliest if tags[tag] else latest))

    marks = [tag for _, tag in places]
    for number, (first, second) in enumerate(pairwise(marks), start=1):
        if tags[first] and not tags[second] and cuts[number] == cuts[number + 1]:
            # An empty link could not be clicked, so it takes a neighbouring word.
            if cuts[number] > cuts[number - 1]:
                cuts[number] -= 1
            else:
                cuts[number + 1] += 1

    for cut, tag in zip(reversed(cuts), reversed(marks), strict=False):
        tokens.insert(cut, f" {tag}")
    return "".join(tokens).strip()
