"""Cleaning a corpus's monolingual text."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from renewnat.config.corpus import Monolingual
from renewnat.config.runs import Direction
from renewnat.errors import RenewNATError
from renewnat.files import read_lines, write_json, write_lines
from renewnat.stages.data.reading import read_monolingual
from renewnat.text.words import normalize, words_for

LINES_FILE = "lines.txt"


def _key(line: str) -> bytes:
    return hashlib.blake2b(normalize(line).casefold().encode(), digest_size=8).digest()


def clean_monolingual(
    direction: Direction,
    given: list[Monolingual],
    files: list[Path],
    texts: list[Path],
    output: Path,
) -> None:
    """Each sentence once, tokenized like training text, and none that `texts` hold out."""
    language = direction.text.source
    words, counts = words_for(language, direction.text.moses), Counter(kept=0)
    held_out = (text / f"{split}.{language}" for text in texts for split in ("valid", "test"))
    barred = {_key(line): "held out" for file in held_out for line in read_lines(file)}
    seen: set[bytes] = set()

    def kept() -> Iterator[str]:
        for each, file in zip(given, files, strict=True):
            for line in read_monolingual(each, file, direction.text.languages):
                key = _key(line)
                fate = barred.get(key) or ("repeated" if key in seen else "kept")
                counts[fate] += 1
                if fate == "kept":
                    seen.add(key)
                    yield " ".join(words.tokenize(line))

    write_lines(output / LINES_FILE, kept())
    if not counts["kept"]:
        raise RenewNATError(f"{given[0].file} holds only validation and test sentences.")
    write_json(output / "counts.json", counts)
