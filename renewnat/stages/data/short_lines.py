"""Pairs of one or two words. A corpus of sentences has few, and people type many."""

import re
from collections import Counter
from collections.abc import Iterator
from random import Random

from renewnat.stages.data.copying import WORD, glossary

Pair = tuple[str, str]

OPENING = re.compile(r"(\w+(?: \w+)?), ")  # as in "No, thanks."
STOPS = "", "", ".", "!", "?"


def short_lines(pairs: list[tuple[str, ...]], random: Random) -> Iterator[Pair]:
    """Without end, unless the corpus yields none."""
    known = _words(pairs) + _openings(pairs)
    while known:
        source, target = random.choice(known)
        stop = random.choice(STOPS)
        if stop or random.random() < 0.5:
            source = _capitalized(source)
        yield source + stop, (_capitalized(target) if source[0].isupper() else target) + stop


def _words(pairs: list[tuple[str, ...]]) -> list[Pair]:
    """Words that translate each other, each in its usual case."""
    forms = [_usual_forms(side) for side in zip(*pairs, strict=True)]
    return [(forms[0][source], forms[1][target]) for source, target in glossary(pairs).items()]


def _usual_forms(lines: tuple[str, ...]) -> dict[str, str]:
    counts = Counter(word for line in lines for word in WORD.findall(line))
    return {word.lower(): word for word, _ in reversed(counts.most_common())}


def _openings(pairs: list[tuple[str, ...]]) -> list[Pair]:
    """What both sides say before their first comma. A frequent one is listed as often."""
    found = []
    for source, target in pairs:
        if (ours := OPENING.match(source)) and (theirs := OPENING.match(target)):
            found.append((ours[1], theirs[1]))
    return found


def _capitalized(text: str) -> str:
    return text[:1].upper() + text[1:]
