"""What a model's vocabulary tells about a word: whether the model can read it, and in what case."""

import re
from collections.abc import Callable
from unicodedata import combining

from renewnat.text.spans import LETTER, QUOTES, Span, blanked
from renewnat.text.vocabulary import FIRST_WORD

# A word, or one character of a script without spaces, or a mark that is not ordinary punctuation.
WORD = re.compile(rf"[{LETTER}&+#=]+|[^\s.,:;!?¡¿…\u2010-\u2015{QUOTES}-]")
IN_A_NAME = re.compile(r"[&+#=]|[a-z](?!In(?:nen)?$)[A-Z]")  # but LehrerInnen is a German word
# Any other two capitals are more likely an acronym.
SHORT_WORDS = {"DU", "ER", "ES", "JA", "SO", "ZU", "NO", "ME", "MY", "WE", "HE", "IS"}
COMMON = 1000  # SentencePiece gives the commonest subwords the lowest ids


def _is_in_capitals(word: str) -> bool:
    return len(word) > 1 and word.isupper()


class Lexicon:
    def __init__(self, symbols: list[str], encode: Callable[[str], list[int]]) -> None:
        self._encode = encode
        subwords = [each for each in symbols[FIRST_WORD:] if not each.startswith("<0x")]
        self._characters = set("".join(subwords).lower())
        letters = "".join(sorted(filter(str.isalpha, self._characters)))
        word = f"[{letters}{letters.upper()}][{letters}]*+"
        # One sentence of readable words alone, as most lines are.
        self.plain = re.compile(rf"{word}(?:(?:,? |-){word})*+\.?[!?]*")

    def unreadable(self, text: str, others: list[Span]) -> list[Span]:
        """Outside the other spans: each run of words with an unknown letter, and each name."""
        spans: list[Span] = []
        text = blanked(text, others)
        is_shouted = text.isupper()
        for word in WORD.finditer(text):
            unknown = set(word[0].lower()) - self._characters
            if spans and spans[-1].kind == "foreign" and self._goes_on(spans[-1], word, unknown):
                spans[-1] = spans[-1]._replace(end=word.end())
            elif any(each.isalpha() or combining(each) for each in unknown):
                spans.append(Span(*word.span(), "foreign"))
            elif unknown or self._is_name(word[0], is_shouted):
                spans.append(Span(*word.span(), "name"))
        return spans

    def _goes_on(self, foreign: Span, word: re.Match[str], unknown: set[str]) -> bool:
        """With another foreign word, or with a rare name, as in São Paulo."""
        between = word.string[foreign.end : word.start()]
        if unknown:
            return not between.strip(" ,.'\u2019-")
        subwords = len(self._encode(word[0]))
        return between in (" ", "-") and word[0].istitle() and subwords > max(1, len(word[0]) / 3)

    def _is_name(self, word: str, is_shouted: bool) -> bool:
        """Such as YouTube, H&M and BMW. An acronym that is one subword is left to the model."""
        if IN_A_NAME.search(word):
            return True
        if is_shouted or not _is_in_capitals(word):
            return False
        return self._usual_form(word) == word and len(self._encode(word)) > 1

    def without_emphasis(self, text: str) -> str:
        """A word in capitals would be read letter by letter, and so be lost."""
        return WORD.sub(lambda word: self._usual_form(word[0]), text)

    def _usual_form(self, word: str) -> str:
        """An acronym stays. However it is written, it falls into subwords of a letter or two."""
        if not _is_in_capitals(word):
            return word
        form = min(word, word.lower(), word.title(), key=self._rarity)
        if word in SHORT_WORDS or len(word) > 2 * len(self._encode(form)):
            return form
        return word

    def _rarity(self, word: str) -> tuple[int, int]:
        ids = self._encode(word)
        return len(ids), max(ids, default=0)

    def is_usually_lower(self, word: str) -> bool:
        """Whether it is a common word that seldom has a capital, unlike a German noun or a name."""
        word = word.rstrip(",.!?")
        subwords, id_ = self._rarity(word.lower())
        return subwords == 1 and id_ < COMMON and self._rarity(word) > (1, 2 * id_)
