"""Punctuation as a pretrained teacher learnt it. Its tokenizer leaves that step out."""

import unicodedata
from collections.abc import Callable

PLAIN_MARKS = {  # each with the typographic marks that it stands for
    '"': "“”„‟«»「」『』《》",
    "'": "‘’‚‛‹›´",  # noqa: RUF001
    "-": "‐‑‒–−",  # noqa: RUF001
    " - ": "—―",
    "...": "…",
}


class Punctuation:
    def __init__(self, tokenizer_kind: str, language: str, knows: Callable[[str], bool]) -> None:
        """`knows` tells whether the teacher has a token for a mark."""
        from sacremoses import MosesPunctNormalizer  # slow to import

        self._kind = tokenizer_kind
        self._moses = MosesPunctNormalizer(language.partition("_")[0], norm_numbers=False)
        # Releases of one family differ in the marks that they kept, so the vocabulary decides.
        self._unknown_marks = {
            ord(mark): plain
            for plain, marks in PLAIN_MARKS.items()
            for mark in marks
            if not knows(mark)
        }

    def as_learnt(self, line: str) -> str:
        if self._kind == "MarianTokenizer":
            line = self._moses.replace_unicode_punct(line)
        elif self._kind == "NllbTokenizer":
            line = unicodedata.normalize("NFKC", self._moses.normalize(line))
        return " ".join(line.translate(self._unknown_marks).split())
