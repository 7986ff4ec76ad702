"""Raw source text to ids, and ids to raw target text."""

import hashlib
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from safetensors import safe_open

from renewnat.config.corpus import Text
from renewnat.errors import RenewNATError
from renewnat.text.lexicon import Lexicon
from renewnat.text.pieces import BPE_FILE, SENTENCEPIECE_FILE, Given, SentencePiece, SubwordNmt
from renewnat.text.sentences import sentences
from renewnat.text.stand_ins import language_of
from renewnat.text.vocabulary import VOCABULARY_FILE, Vocabulary
from renewnat.text.words import Words, normalize, truecase_file, words_of


def subword_files(folder: Path) -> list[Path]:
    patterns = VOCABULARY_FILE, SENTENCEPIECE_FILE, BPE_FILE, truecase_file("*")
    return [file for pattern in patterns for file in sorted(folder.glob(pattern))]


def vocabulary_hash(folder: Path) -> str:
    """Ties weights to the files that gave their ids a meaning."""
    return hashlib.sha256(b"".join(map(Path.read_bytes, subword_files(folder)))).hexdigest()


def check_vocabulary(folder: Path, expected: str | None, weights: Path) -> None:
    """Weights of the first release have no hash."""
    if expected not in (None, vocabulary_hash(folder)):
        raise RenewNATError(
            f"The vocabulary in {folder} is not the one that {weights} was trained with. "
            "Put that one back, or delete the run's folder to train it anew."
        )


def check_weights(weights: Path, subwords: Path) -> None:
    with safe_open(weights, "numpy") as stored:
        check_vocabulary(subwords, (stored.metadata() or {}).get("vocabulary_hash"), weights)


class Segmenter:
    def __init__(self, folder: Path, text: Text) -> None:
        self.vocabulary = Vocabulary.load(folder)
        self.languages, self.language = text.languages, language_of(text.source)
        marked = Given if text.segmented else SubwordNmt
        self.pieces = (marked if text.subwords == "subword-nmt" else SentencePiece)(folder)
        self.source, self.target = (words_of(text, each, folder) for each in text.languages)

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon(self.vocabulary.symbols, self.encode)

    def sentences(self, text: str) -> list[str]:
        return sentences(normalize(text), self.language)

    def split(self, text: str, side: Words | None = None) -> list[str]:
        side = side or self.source
        return self.pieces.split(side.recase(side.tokenize(text)))

    def join(self, pieces: Iterable[str]) -> str:
        return self.target.detokenize(self.pieces.join(pieces))

    def words(self, pieces: Iterable[str]) -> str:
        """As a corpus's cleaned training text has them."""
        return " ".join(self.pieces.join(pieces))

    def encode(self, text: str) -> list[int]:
        return self.vocabulary.ids(self.split(text))

    def decode(self, ids: Iterable[int]) -> str:
        return self.join(self.vocabulary.pieces(ids))

    def parts_words(self, left: int, right: int) -> bool:
        """Whether a word ends between two neighbouring ids."""
        return self.pieces.parts_words(
            self.vocabulary.symbols[left], self.vocabulary.symbols[right]
        )
