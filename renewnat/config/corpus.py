"""Where a corpus comes from, and how it is cut into subwords."""

from pathlib import PurePosixPath
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, model_validator

from renewnat.config.base import Distinct, Name, Seed, Settings, Size

SPLITS = ("train", "valid", "test")

Language = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_]*$")]


class Download(Settings):
    url: Annotated[str, Field(pattern=r"^https?://[^/]+/.*[^/]$")]
    sha256: Annotated[str, Field(pattern=r"^[0-9a-fA-F]{64}$")]

    @property
    def file_name(self) -> str:
        return PurePosixPath(urlsplit(self.url).path).name


class Files(Settings):
    """For each split, one file a language."""

    train: dict[Language, Download]
    valid: dict[Language, Download]
    test: dict[Language, Download]


class Generator(Settings):
    seed: Seed
    train: Annotated[Size, Field(le=1_000_000)]
    valid: Annotated[Size, Field(le=100_000)]
    test: Annotated[Size, Field(le=100_000)]


class Subwords(Settings):
    kind: Literal["sentencepiece"]
    size: Size


class Corpus(Settings):
    languages: Annotated[tuple[Language, Language], Distinct]
    files: Files | None = None
    generator: Generator | None = None
    subwords: Subwords
    max_length: Annotated[Size, Field(ge=8, le=1000)]  # fairseq's Transformer has 1,024 positions
    preset: Name

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if (self.files is None) == (self.generator is None):
            raise ValueError("give either files or generator, and set the other to null")
        if self.generator and set(self.languages) != {"de", "en"}:
            raise ValueError("the generator writes German and English: set languages to [de, en]")
        for split, files in self.files or ():
            if set(files) != set(self.languages):
                raise ValueError(f"files.{split} needs one file each for {list(self.languages)}")
        return self
