"""Raw text to words and back: Moses for the paper's recipes, and nothing much for the rest."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from renewnat.config.corpus import Moses, Text
from renewnat.files import read_lines

# With a comma below, and with the cedilla that older text has in its place.
ROMANIAN = "ȘșȚțŞşŢţĂăÂâÎî"
WITHOUT_DIACRITICS = str.maketrans(ROMANIAN, "SsTtSsTtAaAaIi")
COMMA_BELOW = str.maketrans(ROMANIAN[4:8], ROMANIAN[:4])

SENTENCE_ENDS = {".", ":", "?", "!"}
OPENERS = {"(", "&quot;", "&apos;", "&#91;", "&#93;"}

# What steers layout alone. Joiners and variation selectors spell Persian, Hindi and emoji.
INVISIBLE = re.compile(
    "\x1b\\[[0-9;]*[A-Za-z]|"  # a terminal's colours
    "[\0-\x08\x0e-\x1b\x7f-\x84\x86-\x9f"  # control characters, less those that are white space
    "\xad\u200b\u2060-\u2064\ufeff"  # where a line may break, or may not
    "\u061c\u200e\u200f\u202a-\u202e\u2066-\u206f]"  # the direction of writing
)
LIGATURE_HINT = re.compile("(?<=[A-Za-z\xc0-\u024f])[\u200c\u200d]+(?=[A-Za-z\xc0-\u024f])")


def normalize(text: str) -> str:
    """Drop what is invisible, compose accents, and turn each run of white space into one space."""
    if not text.isprintable():  # a quick way past nearly all lines
        text = LIGATURE_HINT.sub("", unicodedata.normalize("NFC", INVISIBLE.sub("", text)))
    return " ".join(unicodedata.normalize("NFC", text).split())


def truecase_file(language: str) -> str:
    return f"truecase.{language}.txt"


def _sentence_starts(words: Sequence[str]) -> Iterator[bool]:
    start = True
    for word in words:
        yield start
        start = word in SENTENCE_ENDS or (start and word in OPENERS)


def usual_forms(sentences: Iterable[Sequence[str]]) -> list[str]:
    """The truecaser: each word's commonest form where no sentence starts.

    sacremoses has one too, but it holds the whole corpus in memory.
    """
    counts = Counter(
        word
        for words in sentences
        for word, start in zip(words, _sentence_starts(words), strict=True)
        if not start
    )
    return list({word.lower(): word for word, _ in reversed(counts.most_common())}.values())


class Words:
    """For SentencePiece, which takes raw text."""

    def tokenize(self, text: str) -> list[str]:
        return normalize(text).split()

    def recase(self, words: list[str]) -> list[str]:
        return words

    def detokenize(self, words: list[str]) -> str:
        return " ".join(words)

    def comparable(self, reference: str) -> str:
        """A reference without what the model cannot write."""
        return reference

    def lost(self) -> str:
        """What that is, in words."""
        return ""


class MosesWords(Words):
    def __init__(self, language: str, moses: Moses, folder: Path | None) -> None:
        import sacremoses  # slow to import

        self._moses = moses
        self._strips = language == "ro" and moses.strip_diacritics
        self._letters = (
            WITHOUT_DIACRITICS if self._strips else COMMA_BELOW if language == "ro" else {}
        )
        self._punctuation = sacremoses.MosesPunctNormalizer(language)
        self._tokenizer = sacremoses.MosesTokenizer(language)
        self._detokenizer = sacremoses.MosesDetokenizer(language)
        self._forms: dict[str, str] = {}
        if folder and moses.case == "truecase":
            self._forms = {
                form.lower(): form for form in read_lines(folder / truecase_file(language))
            }

    def tokenize(self, text: str) -> list[str]:
        text = normalize(text).translate(self._letters)
        if self._moses.normalize_punctuation:
            text = self._punctuation.normalize(text)
        return self._tokenizer.tokenize(text, aggressive_dash_splits=self._moses.split_hyphens)

    def recase(self, words: list[str]) -> list[str]:
        if self._moses.case == "lower":
            return [word.lower() for word in words]
        marked = zip(words, _sentence_starts(words), strict=True)
        return [self._forms.get(word.lower(), word) if start else word for word, start in marked]

    def detokenize(self, words: list[str]) -> str:
        if self._moses.case == "truecase":
            # After a colon, the usual form is more often right than a capital.
            marked = zip(["", *words], words, _sentence_starts(words), strict=False)
            words = [
                word[0].upper() + word[1:] if start and before != ":" else word
                for before, word, start in marked
            ]
        return self._detokenizer.detokenize(words)

    def comparable(self, reference: str) -> str:
        reference = reference.translate(self._letters)
        return reference.lower() if self._moses.case == "lower" else reference

    def lost(self) -> str:
        lost = {"capitals": self._moses.case == "lower", "Romanian diacritics": self._strips}
        return " or ".join(name for name, is_lost in lost.items() if is_lost)


class TokenizedWords(MosesWords):
    """For lines that are Moses tokens already, in the case that the model learns."""

    def tokenize(self, text: str) -> list[str]:
        # Moses would have split off each @. At a word's end, two would pass for a subword's mark.
        return re.sub("@{2,}(?= |$)", lambda marks: " @" * len(marks[0]), normalize(text)).split()

    def recase(self, words: list[str]) -> list[str]:
        return words

    def comparable(self, reference: str) -> str:
        return self.detokenize(self.tokenize(reference))


class SegmentedWords(TokenizedWords):
    """For lines that are subwords already. They count as words, which stay unsplit."""

    def tokenize(self, text: str) -> list[str]:
        return normalize(text).split()

    def detokenize(self, words: list[str]) -> str:
        return super().detokenize(merged(words))


def merged(pieces: Iterable[str]) -> list[str]:
    """The words that subword-nmt's pieces spell."""
    return f"{' '.join(pieces)} ".replace("@@ ", "").split()


def words_of(text: Text, language: str, folder: Path | None = None) -> Words:
    if text.segmented and text.moses:
        return SegmentedWords(language, text.moses, folder)
    if text.tokenized and text.moses:
        return TokenizedWords(language, text.moses, folder)
    return words_for(language, text.moses, folder)


def words_for(language: str, moses: Moses | None, folder: Path | None = None) -> Words:
    """Without the folder that holds the truecaser, it leaves the case of first words alone."""
    return MosesWords(language, moses, folder) if moses else Words()
