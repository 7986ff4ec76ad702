"""Where the files of a data-bin lie: the folder that fairseq-preprocess writes."""

import re
from pathlib import Path
from typing import Any

from renewnat.errors import RenewNATError
from renewnat.files import read_lines


def corpus_settings(folder: object) -> dict[str, Any]:
    """What a corpus's `data_bin` stands for. The corpus may change any of it."""
    sources = {}
    for split in ("train", "valid", "test"):
        sources[split] = {"files": f"{folder}/{split}", "format": "data_bin"}
    subwords = {"kind": "subword-nmt", "size": 32000}  # the size only guides a cluster's requests
    return sources | {"segmented": {}, "subwords": subwords, "moses": _moses(Path(str(folder)))}


def _moses(folder: Path) -> dict[str, Any]:
    """How its text was tokenized, as far as its dictionaries tell. A model's raw input needs it."""
    lines = [line for file in _dictionaries(folder) for line in read_lines(file)]
    return {
        "normalize_punctuation": False,
        "strip_diacritics": False,
        "split_hyphens": any(line.startswith("@-@ ") for line in lines),
        "case": "lower" if all(line == line.lower() for line in lines) else "keep",
        "max_words": 1000,
        "max_ratio": None,
    }


def _dictionaries(folder: Path) -> list[Path]:
    return sorted(folder.expanduser().glob("dict.*.txt"))


def dictionary(folder: Path, language: str) -> Path:
    return folder.expanduser() / f"dict.{language}.txt"


def id_files(stem: Path, language: str = r"[^.]+") -> list[Path]:
    """The .bin files of one split, such as data-bin/train. Training may have several parts."""
    folder, split = stem.expanduser().parent, stem.name
    if not folder.is_dir():
        raise RenewNATError(f"{folder} is no folder. Give the --destdir of fairseq-preprocess.")
    part = r"\d*" if split == "train" else ""
    pattern = rf"{re.escape(split)}{part}\.[^.]+\.{language}\.bin"
    files = [file for file in folder.iterdir() if re.fullmatch(pattern, file.name)]
    if not files:
        fix = f" To hold one out of the training pairs, set the corpus's `{split}: []`."
        raise RenewNATError(
            f"{folder} has no {split} set in fairseq's binary format."
            + ("" if split == "train" else fix)
        )
    return sorted(files, key=lambda file: (len(file.name), file.name))


def content(stem: Path) -> list[Path]:
    """All the files that determine a split's text."""
    return [*id_files(stem), *_dictionaries(stem.parent)]
