"""Training pairs that teach a student to copy stand-ins to the right place."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice, product
from random import Random

from renewnat.text.spans import STAND_INS
from renewnat.text.stand_ins import hide, needs_space

WORD = re.compile(r"\w{3,}")
ENDING = re.compile(r"[.!?]?$")
SAMPLE = 10_000  # pairs, from which the glossary is learnt

Place = tuple[int, int]  # what a stand-in replaces, which may be nothing


def with_stand_ins(
    pairs: Iterable[tuple[str, ...]], share: float, languages: tuple[str, str]
) -> Iterator[tuple[str, str]]:
    """Every pair whose sides have the same spans, and this share of those that have none."""
    random, pairs = Random(0), iter(pairs)
    sample = list(islice(pairs, SAMPLE))
    known = glossary(sample)
    for pair in chain(sample, pairs):
        source, ours = hide(pair[0], languages)
        target, theirs = hide(pair[1], (languages[1], languages[1]))
        if ours and [each.text for each in ours] == [each.text for each in theirs]:
            yield source, target
        elif not (ours or theirs) and random.random() < share:
            yield _marked(source, target, known, random)


def glossary(pairs: list[tuple[str, ...]]) -> dict[str, str]:
    """Words that nearly always come together, by Dice's coefficient. It serves as an alignment."""
    ours, theirs, both = Counter[str](), Counter[str](), Counter[tuple[str, str]]()
    for source, target in (map(_single_words, pair) for pair in pairs):
        ours.update(source.keys())
        theirs.update(target.keys())
        both.update(product(source, target))
    dice = ((2 * n / (ours[a] + theirs[b]), a, b) for (a, b), n in both.items() if n > 2)
    ranked = [(a, b) for score, a, b in sorted(dice) if score > 0.5]  # in a dict, the last wins
    best_source = {b: a for a, b in ranked}
    return {a: b for a, b in dict(ranked).items() if best_source[b] == a}


def _marked(source: str, target: str, known: dict[str, str], random: Random) -> tuple[str, str]:
    """Stand-ins replace a word, come before it or enclose it, or stand at either end."""
    ours, theirs = _single_words(source), _single_words(target)
    choices = [[((0, 0), (0, 0))], [(_end(source), _end(target))]]
    for word in (word for word in ours if known.get(word) in theirs):
        (a, b), (c, d) = whole = ours[word], theirs[known[word]]
        before, after = ((a, a), (c, c)), ((b, b), (d, d))
        choices.append(random.choice([[whole], [whole], [before], [before, after]]))
    chosen = random.sample(choices, min(len(choices), random.choice([1, 1, 2, 3, 4])))
    places = sorted(chain.from_iterable(chosen))[: len(STAND_INS)]
    first = random.choice([0, random.randrange(len(STAND_INS))])  # the later ones need practice too
    marks = STAND_INS[first:] + STAND_INS[:first]
    return _put(source, [a for a, _ in places], marks), _put(target, [b for _, b in places], marks)


def _single_words(text: str) -> dict[str, Place]:
    counts = Counter(word.lower() for word in WORD.findall(text))
    return {m[0].lower(): m.span() for m in WORD.finditer(text) if counts[m[0].lower()] == 1}


def _end(text: str) -> Place:
    end = len(ENDING.sub("", text))
    return end, end


def _put(text: str, places: list[Place], marks: str) -> str:
    for (start, end), mark in sorted(zip(places, marks, strict=False), reverse=True):
        left, right = text[:start], text[end:]
        text = left + _space_beside(left[-1:]) + mark + _space_beside(right[:1]) + right
    return text


def _space_beside(neighbour: str) -> str:
    return " " if neighbour and (needs_space(neighbour) or neighbour in STAND_INS) else ""
