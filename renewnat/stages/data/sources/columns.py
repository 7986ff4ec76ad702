"""Which of a file's names stands for which language."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from renewnat.stages.data.sources.sentences import sentence_pairs
from renewnat.stages.data.sources.text import File, Pairs
from renewnat.text.words import normalize

ROLES = (("source", "src"), ("target", "tgt"))
REGION = r"(-([a-z]{2}|\d{3}|latn|cyrl|arab|deva|hans|hant))+"


def _fold(name: str) -> str:
    return normalize(name).casefold().replace("_", "-")


@lru_cache  # the records of a file repeat the same few names
def _candidates(names: tuple[str, ...], wanted: str | int) -> list[int]:
    if isinstance(wanted, int):
        return [wanted - 1] if wanted <= len(names) else []
    for pattern in (re.escape(_fold(wanted)), re.escape(_fold(wanted)) + REGION):
        if found := [i for i, name in enumerate(names) if re.fullmatch(pattern, _fold(name))]:
            return found
    return []


def listed(names: Iterable[str]) -> str:
    return ", ".join(repr(name.strip()[:40]) for name in list(names)[:20]) or "nothing"


@dataclass(frozen=True)
class Columns:
    languages: tuple[str, str]
    given: Mapping[str, str | int]

    @property
    def wanted(self) -> list[str | int]:
        return [self.given.get(language, language) for language in self.languages]

    def candidates(self, names: Iterable[str]) -> list[list[int]]:
        """For each language, the positions of the names that fit it best."""
        names = tuple(names)
        found = [_candidates(names, wanted) for wanted in self.wanted]
        if self.given or any(found):  # beside a language, "source" tells where a pair is from
            return found
        return [_candidates(names, long) or _candidates(names, short) for long, short in ROLES]

    def problem(self, names: Iterable[str], side: int, several: bool = False) -> str:
        language, wanted = self.languages[side], self.wanted[side]
        what = language if wanted == language else f"{language} (column {wanted!r})"
        count = "several names stand" if several else "no name stands"
        return f"{count} for {what} among {listed(names)}. Say which it is in `columns`."

    def positions(self, file: File, names: Sequence[str], line: int | None = None) -> list[int]:
        found = self.candidates(names)
        for side, positions in enumerate(found):
            if len(positions) > 1:
                raise file.error(self.problem(names, side, several=True), line)
            if not positions or (side and positions == found[0]):
                raise file.error(self.problem(names, side), line)
        return [position for (position,) in found]

    def checked(
        self, file: File, pairs: Pairs, names: Sequence[str | int], positions: Sequence[int]
    ) -> Pairs:
        """Passes on the pairs from two of these columns, unless they are no sentences."""
        if file.trusted:
            return pairs
        titles = tuple(map(str, names))
        named = self.given or any(_candidates(titles, wanted) for wanted in self.wanted)
        places = [
            f"{file.name}: column {names[position]!r}, read as {language},"
            for position, language in zip(positions, self.languages, strict=True)
        ]
        return sentence_pairs(pairs, places, self.languages, guessed=len(names) > 2 and not named)
