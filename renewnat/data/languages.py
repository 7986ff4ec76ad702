"""A warning for pairs whose languages are the wrong way round."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import chain, islice
from typing import Any

from renewnat.data.notice import warn

Pair = tuple[str, str]

PAIRS, SENTENCES = 2000, 50  # the longest of the first pairs are judged
SHORTEST = 10  # bytes: less tells nothing
ALIASES = {"nb": "no", "iw": "he", "in": "id", "cmn": "zh"}


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier  # slow to load

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def watch_languages(pairs: Iterator[Pair], name: str, languages: Pair) -> Iterator[Pair]:
    """Passes the pairs on."""
    head = list(islice(pairs, PAIRS))
    if (side := _misplaced(head, languages)) is not None:
        warn(
            f"{name}: the text read as {languages[1 - side]} looks like {languages[side]}, and "
            f"that read as {languages[side]} does not. If the languages are the wrong way round, "
            "swap the files, or set `columns`."
        )
    yield from chain(head, pairs)


def _misplaced(pairs: list[Pair], languages: Pair) -> int | None:
    """The side whose language is on the other side instead. An unknown language is on neither."""
    longest = sorted(filter(all, pairs), key=lambda pair: -min(map(len, pair)))[:SENTENCES]
    texts = [" ".join(pair[side][:300] for pair in longest) for side in (0, 1)]
    if min(len(text.encode()) for text in texts) < SHORTEST:
        return None
    odds = [dict(_identifier().rank(text)) for text in texts]
    for side, language in enumerate(languages):
        code = re.split("[-_]", language.lower())[0]
        here, there = (odds[each].get(ALIASES.get(code, code), 0) for each in (side, 1 - side))
        if there > 0.5 and here < 0.05:
            return side
    return None
