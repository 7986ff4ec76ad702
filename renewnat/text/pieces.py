"""Words to subword pieces and back, with either library."""

from collections.abc import Iterable
from pathlib import Path
from threading import Lock

from sentencepiece import SentencePieceProcessor
from subword_nmt.apply_bpe import BPE

from renewnat.errors import RenewNATError
from renewnat.text.words import merged

SENTENCEPIECE_FILE = "sentencepiece.model"
BPE_FILE = "bpe.codes"
MARK = "\N{LOWER ONE EIGHTH BLOCK}"  # SentencePiece's, of a word's start


class SentencePiece:
    def __init__(self, folder: Path) -> None:
        self._model = SentencePieceProcessor(model_proto=(folder / SENTENCEPIECE_FILE).read_bytes())

    def split(self, words: list[str]) -> list[str]:
        text = " ".join(words)
        if MARK not in text:
            return self._model.encode(text, out_type=str)
        # The library would read its own mark as a space. No word holds a line feed to mistake.
        pieces = self._model.encode(text.replace(MARK, "\n"), out_type=str)
        return " ".join(pieces).replace("<0x0A>", "<0xE2> <0x96> <0x81>").split()

    def join(self, pieces: Iterable[str]) -> list[str]:
        return self._model.decode_pieces(list(pieces)).split()

    def parts_words(self, _left: str, right: str) -> bool:
        return right.startswith(MARK)


class SubwordNmt:
    """Takes Moses tokens, of which none ends in @@: the tokenizer splits off each @."""

    CACHED_WORDS = 100_000  # the library would remember every word of the corpus

    def __init__(self, folder: Path) -> None:
        if not (folder / BPE_FILE).exists():
            raise RenewNATError(
                f"{folder} has no BPE codes, so it cannot translate raw text. Give them under its "
                "corpus's `codes`, and run the study again. That trains nothing."
            )
        with (folder / BPE_FILE).open(encoding="utf-8") as codes:
            self._bpe = BPE(codes)
        self._caching = Lock()

    def split(self, words: list[str]) -> list[str]:
        with self._caching:
            if len(self._bpe.cache) > self.CACHED_WORDS:
                self._bpe.cache.clear()
            return self._bpe.segment_tokens(words)

    def join(self, pieces: Iterable[str]) -> list[str]:
        return merged(pieces)

    def parts_words(self, left: str, _right: str) -> bool:
        return not left.endswith("@@")


class Given(SubwordNmt):
    """Of a segmented corpus, whose words are its pieces."""

    def __init__(self, _folder: Path) -> None:
        """It needs no codes."""

    def split(self, words: list[str]) -> list[str]:
        return words

    def join(self, pieces: Iterable[str]) -> list[str]:
        return [*pieces]
