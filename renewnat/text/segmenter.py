"""Raw text to subwords and ids, and back."""

import hashlib
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from sentencepiece import SentencePieceProcessor

from renewnat.text.vocabulary import VOCABULARY_FILE, Vocabulary

SENTENCEPIECE_FILE = "sentencepiece.model"
SUBWORD_FILES = (VOCABULARY_FILE, SENTENCEPIECE_FILE)


def normalize(text: str) -> str:
    """Compose accents, and turn each run of white space of any kind into one space."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def vocabulary_hash(folder: Path) -> str:
    """Ties weights to the files that gave their ids a meaning."""
    contents = b"".join((folder / name).read_bytes() for name in SUBWORD_FILES)
    return hashlib.sha256(contents).hexdigest()


class Segmenter:
    def __init__(self, folder: Path) -> None:
        self.vocabulary = Vocabulary.load(folder)
        self._model = SentencePieceProcessor(model_proto=(folder / SENTENCEPIECE_FILE).read_bytes())

    def split(self, text: str) -> list[str]:
        return self._model.encode(normalize(text), out_type=str)

    def join(self, pieces: Iterable[str]) -> str:
        # Normalized again, because a byte piece can spell a line break.
        return normalize(self._model.decode_pieces(list(pieces)))

    def encode(self, text: str) -> list[int]:
        return self.vocabulary.ids(self.split(text))

    def decode(self, ids: Iterable[int]) -> str:
        return self.join(self.vocabulary.pieces(ids))

    def starts_word(self, id_: int) -> bool:
        return self.vocabulary.symbols[id_].startswith("\N{LOWER ONE EIGHTH BLOCK}")
