"""Where a corpus comes from, and how it is cut into subwords."""

from pathlib import Path, PurePosixPath
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, model_validator

from renewnat.config.base import Distinct, Name, Positive, Seed, Settings, Size, choices

SPLITS = ("train", "valid", "test")

Language = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_]*$")]


class Download(Settings):
    url: Annotated[str, Field(pattern=r"^https?://[^/]+/.*[^/]$")]
    sha256: Annotated[str, Field(pattern=r"^[0-9a-fA-F]{64}$")] | None

    @property
    def identity(self) -> str:
        """A file with a known checksum stays the same when its address changes."""
        return self.sha256.lower() if self.sha256 else self.url

    @property
    def file_name(self) -> str:
        return PurePosixPath(urlsplit(self.url).path).name


class Files(Settings):
    """For each split, one file a language."""

    train: dict[Language, Download]
    valid: dict[Language, Download]
    test: dict[Language, Download]


class Member(Settings):
    """Aligned files inside one archive."""

    archive: Name
    names: dict[Language, str]
    format: Literal["text", "sgml", "ted", "ted_xml"]
    lines: Size | None


class Members(Settings):
    train: Annotated[tuple[Member, ...], Field(min_length=1)]
    valid: tuple[Member, ...]
    test: Annotated[tuple[Member, ...], Field(min_length=1)]
    valid_every: Annotated[Size, Field(ge=2)] | None = None

    @model_validator(mode="after")
    def _has_one_validation_set(self) -> Self:
        if bool(self.valid) == bool(self.valid_every):
            raise ValueError("give either valid or valid_every")
        return self


class Generator(Settings):
    seed: Seed
    train: Annotated[Size, Field(le=1_000_000)]
    valid: Annotated[Size, Field(le=100_000)]
    test: Annotated[Size, Field(le=100_000)]


class Moses(Settings):
    normalize_punctuation: bool
    strip_diacritics: bool
    split_hyphens: bool
    case: Literal["keep", "lower", "truecase"]
    max_words: Size
    max_ratio: Annotated[Positive, Field(ge=1)] | None


SubwordKind = Literal["sentencepiece", "subword-nmt"]


class Subwords(Settings):
    kind: SubwordKind
    size: Size


class Text(Settings):
    """How raw text becomes a model's input, and its output raw text."""

    source: Language
    target: Language
    subwords: SubwordKind
    moses: Moses | None = None


class Corpus(Settings):
    languages: Annotated[tuple[Language, Language], Distinct]
    files: Files | None = None
    generator: Generator | None = None
    archives: dict[Name, Download] = Field(default_factory=dict)
    members: Members | None = None
    moses: Moses | None = None
    subwords: Subwords
    max_length: Annotated[Size, Field(ge=8, le=1000)]  # fairseq's Transformer has 1,024 positions
    preset: Name

    def parts(self, split: str) -> tuple[Member, ...]:
        return getattr(self.members, split, ())

    def downloads(self) -> list[Download]:
        """In the order in which the corpus is read."""
        if self.files:
            return [files[language] for _, files in self.files for language in self.languages]
        return [self.archives[part.archive] for split in SPLITS for part in self.parts(split)]

    def text(self, source: str, target: str) -> Text:
        return Text(source=source, target=target, subwords=self.subwords.kind, moses=self.moses)

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        languages = set(self.languages)
        if sum(origin is not None for origin in (self.files, self.members, self.generator)) != 1:
            raise ValueError("give one of members, files or generator, and set the others to null")
        if self.generator and languages != {"de", "en"}:
            raise ValueError("the generator writes German and English: set languages to [de, en]")
        if (self.subwords.kind == "subword-nmt") != (self.moses is not None):
            raise ValueError(
                "subword-nmt needs moses settings, and sentencepiece needs moses: null"
            )
        for split, files in self.files or ():
            if set(files) != languages:
                raise ValueError(f"files.{split} needs one file each for {list(self.languages)}")
        for part in (part for split in SPLITS for part in self.parts(split)):
            if set(part.names) != languages:
                raise ValueError(f"each member needs one name each for {list(self.languages)}")
            if part.archive not in self.archives:
                fix = choices(part.archive, self.archives)
                raise ValueError(f"members: unknown archive {part.archive!r}: {fix}")
        return self


class Distilled(Settings):
    """Training pairs that the user has distilled already."""

    source: Path
    target: Path
    tokenized: bool

    @property
    def files(self) -> list[Path]:
        return [self.source.expanduser(), self.target.expanduser()]
