"""Whether text is in the language that it is read as. In doubt, it is."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any

STRETCHES = 10  # of a block, so that a file that changes its language halfway is noticed
FEWEST_ROWS = 10  # of a stretch
SENTENCES, CHARACTERS = 5, 150  # of a stretch's longest sentences, which are judged together
MAX_FOREIGN = 0.25  # of the stretches
MAX_COPIED = 0.8  # of the pairs
# The bytes and the probability that it takes to tell the pair's other language, or a third one.
OTHER_SIDE, THIRD = (30, 0.5), (150, 0.9)

# The identifier's codes, for others in common use.
CODES = {"iw": "he", "in": "id", "fil": "tl", "eng": "en", "deu": "de", "ger": "de", "fra": "fr"}
CODES |= {"fre": "fr", "spa": "es", "por": "pt", "ita": "it", "nld": "nl", "ron": "ro"}
CODES |= {"rus": "ru", "ukr": "uk", "pol": "pl", "ces": "cs", "tur": "tr", "swe": "sv"}
CODES |= {"fin": "fi", "jpn": "ja", "kor": "ko", "vie": "vi", "hin": "hi", "dan": "da"}
# What it cannot tell apart counts as one language.
CODES |= dict.fromkeys(["bs", "sr", "sh"], "hr") | dict.fromkeys(["nb", "nn", "nob"], "no")
CODES |= dict.fromkeys(["zho", "cmn", "yue", "wuu"], "zh") | {"ms": "id"}
CODES |= dict.fromkeys(["ara", "ary", "arz"], "ar")
NO_LANGUAGE = "zxx"


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier  # slow to load

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def _code(language: str) -> str:
    code = re.split("[-_]", language.lower())[0]
    return CODES.get(code, code)


def _odds(text: str) -> dict[str, float]:
    odds: dict[str, float] = {}
    for language, probability in _identifier().rank(text):
        odds[_code(language)] = odds.get(_code(language), 0) + probability
    return odds


class Languages:
    """Judges one source, a block of rows at a time. A row is a pair, or a sentence alone."""

    def __init__(self, languages: Sequence[str]) -> None:
        """`languages` are the corpus's two, in the order of a row's sides."""
        self._languages = languages
        self._codes = [_code(language) for language in languages]
        self._stretches = self._sentences = self._copied = 0
        self._foreign: Counter[tuple[int, str]] = Counter()  # by side, and the language found

    def add(self, block: Sequence[Sequence[str]]) -> None:
        rows = [row for row in block if all(row)]
        for row in rows:
            if len(row) == 2 and len(row[0]) > 10 and any(map(str.isalpha, row[0])):
                self._sentences += 1
                self._copied += row[0].casefold() == row[1].casefold()
        count = max(1, min(STRETCHES, len(rows) // FEWEST_ROWS))
        for index in range(count):
            self._judge(rows[index * len(rows) // count : (index + 1) * len(rows) // count])

    def problem(self) -> str | None:
        if self._codes[0] != self._codes[1] and self._copied > MAX_COPIED * self._sentences:
            return "both sides hold the same text"
        for side in (0, 1):
            found = {code: n for (each, code), n in self._foreign.items() if each == side}
            if sum(found.values()) > MAX_FOREIGN * self._stretches:
                code = max(found, key=found.__getitem__)
                name = dict(zip(self._codes, self._languages, strict=True)).get(code, code)
                return f"the text read as {self._languages[side]} looks like {name}"
        return None

    def _judge(self, rows: Sequence[Sequence[str]]) -> None:
        longest = sorted(rows, key=lambda row: -min(CHARACTERS, *map(len, row)))[:SENTENCES]
        texts = [
            " ".join(line[:CHARACTERS] for line in side) for side in zip(*longest, strict=True)
        ]
        if not texts or max(len(text.encode()) for text in texts) < OTHER_SIDE[0]:
            return
        self._stretches += 1
        odds = [_odds(text) for text in texts]
        for side, text in enumerate(texts):
            if code := self._foreign_language(side, len(text.encode()), odds):
                self._foreign[side, code] += 1

    def _foreign_language(self, side: int, size: int, odds: list[dict[str, float]]) -> str | None:
        own, other = self._codes[side], self._codes[1 - side]
        likeliest = max(odds[side], key=odds[side].__getitem__)
        fewest_bytes, least = OTHER_SIDE if likeliest == other else THIRD
        if size < fewest_bytes or odds[side][likeliest] < least or likeliest == NO_LANGUAGE:
            return None
        if own in odds[side]:
            return likeliest if odds[side][own] < 0.02 else None
        # A language that it does not know may pass for any, as Swiss German does for German.
        # So that counts only if the other language is missing from its own side.
        swapped = likeliest == other and len(odds) == 2 and odds[1 - side][other] < 0.02
        return other if swapped else None
