"""A user's own sentence pairs: which files hold them, and how they are laid out."""

from pathlib import Path, PurePosixPath
from typing import Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, field_validator, model_validator

from renewnat.config import data_bin
from renewnat.config.base import Settings
from renewnat.files import OPENERS

Format = Literal[
    "text", "ted", "sgml", "tsv", "csv", "jsonl", "parquet", "tmx", "xlsx", "archive", "data_bin"
]
Quotes = Literal["text", "wrapping"]

ALIGNED = "text", "ted", "sgml"  # the formats of two files
# What a message calls the place of a pair, where that is no line.
UNITS = {"ted": "pair", "sgml": "pair", "parquet": "row", "xlsx": "row", "tmx": "unit"}
UNITS["data_bin"] = "pair"
# The end of each refusal that rests on a guess.
IF_RIGHT = "If it is right as it is, give this source `trusted: true` (--trusted)."

FORMATS: dict[str, Format] = {
    ".tsv": "tsv",
    ".tab": "tsv",
    ".txt": "tsv",
    ".csv": "csv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".parquet": "parquet",
    ".tmx": "tmx",
    ".xlsx": "xlsx",
    ".xlsm": "xlsx",
    ".zip": "archive",
    ".tar": "archive",
    ".tgz": "archive",
    ".tbz2": "archive",
    ".txz": "archive",
    ".tzst": "archive",
}


def is_address(name: str) -> bool:
    return name.lower().startswith(("http://", "https://"))


def suffix_of(file: str) -> str:
    """The one before any that tells the compression."""
    file = file.lower()
    path = PurePosixPath(urlsplit(file).path if is_address(file) else file)
    return PurePosixPath(path.stem).suffix if path.suffix in OPENERS else path.suffix


def is_archive(file: str) -> bool:
    return FORMATS.get(suffix_of(file)) == "archive"


class Source(Settings):
    """One source of pairs."""

    files: tuple[str, ...]
    format: Format | None = None
    columns: dict[str, str | int] = Field(default_factory=dict)
    encoding: str = "utf-8"
    quotes: Quotes | None = None  # around a TSV's cells. Without it, a spreadsheet's go.
    trusted: bool = False  # its text is not judged. It reads the same, so this enters no id.

    @property
    def kind(self) -> Format:
        return self.format or (
            "text" if len(self.files) == 2 else FORMATS[suffix_of(self.files[0])]
        )

    def local_files(self) -> list[Path]:
        """Those that hold its text, but for any that are downloaded."""
        if self.format == "data_bin":
            return data_bin.content(Path(self.files[0]))
        return [Path(file) for file in self.files if not is_address(file)]

    @property
    def unit(self) -> str:
        return UNITS.get(self.kind, "line")

    @property
    def suffixes(self) -> list[str]:
        return [suffix_of(file).removeprefix(".") for file in self.files]

    @model_validator(mode="before")
    @classmethod
    def _from_one_file(cls, given: Any) -> Any:
        return {"files": given} if isinstance(given, str) else given

    @field_validator("files", mode="before")
    @classmethod
    def _listed(cls, files: Any) -> Any:
        return [files] if isinstance(files, str) else files

    @field_validator("encoding")
    @classmethod
    def _text_encoding(cls, encoding: str) -> str:
        try:
            "".encode(encoding)  # unlike codecs.lookup alone, it refuses base64 and the like
        except (LookupError, ValueError):
            raise ValueError(
                f"{encoding!r} is not a text encoding: use one such as utf-8, utf-16 or cp1252"
            ) from None
        return encoding

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if len(self.files) == 1 and not self.format and suffix_of(self.files[0]) not in FORMATS:
            raise ValueError(
                f"the name {self.files[0]!r} does not tell its format: set `format` to tsv, csv, "
                "jsonl, parquet, tmx, xlsx or archive, or write two aligned text files as "
                "{files: [a, b]}"
            )
        if len(self.files) not in (1, 2) or (len(self.files) == 2) != (self.kind in ALIGNED):
            raise ValueError("`files` takes one table or TMX file, or two aligned text files")
        tables = [file for file in self.files if suffix_of(file) in FORMATS.keys() - {".txt"}]
        tables = [file for file in tables if not is_archive(file)]
        if self.kind == "text" and tables and not self.format:
            raise ValueError(
                f"two files are aligned text, but {tables[0]!r} looks like a table: "
                "give each table as a source of its own, or set `format` to text"
            )
        if self.quotes and self.kind not in ("tsv", "archive"):
            raise ValueError("only a TSV file takes `quotes`: remove it")
        if self.columns and self.kind in ALIGNED:
            raise ValueError("aligned text files have no `columns`: remove it")
        numbers = [column for column in self.columns.values() if isinstance(column, int)]
        if numbers and self.kind in ("jsonl", "tmx"):
            raise ValueError(f"`columns` takes names for {self.kind}, not numbers")
        if any(number < 1 for number in numbers):
            raise ValueError("`columns` counts from 1")
        if len(set(self.columns.values())) < len(self.columns):
            raise ValueError("`columns` needs a different column for each language")
        return self
