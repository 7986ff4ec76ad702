"""The symbols of a model, with the ids that fairseq gives them."""

from collections.abc import Iterable
from itertools import repeat
from pathlib import Path
from typing import Self

from renewnat.files import read_lines, write_lines

SPECIALS = ("<s>", "<pad>", "</s>", "<unk>", "[MASK]", "[LENGTH]")
BOS, PAD, EOS, UNK, MASK, LENGTH = range(len(SPECIALS))
FIRST_WORD = len(SPECIALS)

VOCABULARY_FILE = "vocabulary.txt"


class Vocabulary:
    def __init__(self, words: Iterable[str]) -> None:
        self.symbols = [*SPECIALS, *words]
        # Only words are looked up: text that spells a special symbol is not that symbol.
        self._ids = {word: id_ for id_, word in enumerate(self.symbols) if id_ >= FIRST_WORD}

    def __len__(self) -> int:
        return len(self.symbols)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(list(read_lines(folder / VOCABULARY_FILE))[FIRST_WORD:])

    def save(self, folder: Path) -> None:
        write_lines(folder / VOCABULARY_FILE, self.symbols)

    def save_for_fairseq(self, path: Path) -> None:
        """fairseq supplies the first four symbols itself, and wants a count after each other."""
        write_lines(path, (f"{symbol} 1" for symbol in self.symbols[UNK + 1 :]))

    def ids(self, pieces: Iterable[str]) -> list[int]:
        return list(map(self._ids.get, pieces, repeat(UNK)))

    def pieces(self, ids: Iterable[int]) -> list[str]:
        return [self.symbols[id_] for id_ in ids if id_ >= FIRST_WORD]
