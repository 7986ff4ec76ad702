"""Where a corpus comes from, and how it is cut into subwords."""

import re
from collections.abc import Iterable
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from renewnat.config import data_bin
from renewnat.config.base import (
    Distinct,
    Name,
    Positive,
    Seed,
    Settings,
    Share,
    Size,
    choices,
    is_unset,
)
from renewnat.config.models import MaxLength
from renewnat.config.source import Source, is_address
from renewnat.config.tokenizers import Tokenizer, tokenizer_for
from renewnat.errors import RenewNATError

SPLITS = ("train", "valid", "test")


def _language(code: object) -> object:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", str(code)):
        raise ValueError(f"{code!r} is no language code: write one like de or pt_BR")
    return code


Language = Annotated[str, BeforeValidator(_language)]
Checksum = Annotated[str, Field(pattern=r"^[0-9a-fA-F]{64}$")]
Encoding = Annotated[str, AfterValidator(Source._text_encoding)]
_ONE_OR_MORE = BeforeValidator(lambda one: [one] if isinstance(one, str | dict) else one)
Sources = Annotated[tuple[Source, ...], _ONE_OR_MORE]


class Download(Settings):
    url: Annotated[str, Field(pattern=r"^https?://[^/]+/.*[^/]$")]
    sha256: Checksum | None

    @property
    def identity(self) -> str:
        """A file with a known checksum stays the same when its address changes."""
        return self.sha256.lower() if self.sha256 else self.url

    @property
    def parts(self) -> tuple[str, ...]:
        """Its host, its folders and its name."""
        address = urlsplit(self.url)
        return address.netloc, *PurePosixPath(address.path).parts[1:]

    @property
    def file_name(self) -> str:
        return PurePosixPath(urlsplit(self.url).path).name


def addressed(sources: Iterable[Source]) -> list[Download]:
    names = (name for source in sources for name in source.files)
    return [Download(url=name, sha256=None) for name in names if is_address(name)]


class Monolingual(Settings):
    """Sentences without a translation, one a line."""

    file: str  # a path or an address
    sha256: Checksum | None = None
    encoding: Encoding = "utf-8"
    trusted: bool = False  # as a source's

    @model_validator(mode="before")
    @classmethod
    def _from_its_name(cls, given: object) -> object:
        return {"file": given} if isinstance(given, str) else given

    @property
    def download(self) -> Download | None:
        return Download(url=self.file, sha256=self.sha256) if is_address(self.file) else None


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
    train_pairs: Size | None = Field(default=None, exclude_if=is_unset)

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
    second_clause: Share = 0.25  # of the sentences
    detail: Annotated[Share, Field(ge=0.25)] = (
        1  # scales the chances of an adjective, a time and a place
    )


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
    size: Size | Literal["auto"]

    @model_validator(mode="after")
    def _can_be_sized(self) -> Self:
        if self.size == "auto" and self.kind != "sentencepiece":
            raise ValueError("size: auto is for sentencepiece: give the number of merges")
        return self


class Segmented(Settings):
    """What a corpus that comes in BPE was made with."""

    codes: Path | None = None
    dictionary: Path | None = None  # fairseq's, of both languages


class Text(Settings):
    """How raw text becomes a model's input, and its output raw text."""

    source: Language
    target: Language
    subwords: SubwordKind
    moses: Moses | None = None
    tokenizer: Tokenizer | None = None
    # A corpus's lines are tokens, or subwords, already. A model's input never is, and its file
    # lacks these keys.
    tokenized: bool = Field(default=False, exclude_if=is_unset)
    segmented: bool = Field(default=False, exclude_if=is_unset)

    def check_protecting(self) -> None:
        """Other text processing cannot spell every span."""
        if self.moses or self.subwords != "sentencepiece":
            raise RenewNATError(
                "protect, stand_in_share and noise need sentencepiece and no moses."
            )

    def raw(self) -> Self:
        """As a model takes it."""
        return self.but(tokenized=False, segmented=False)

    @property
    def comes_in_tokens(self) -> bool:
        return self.tokenized or self.segmented

    @property
    def languages(self) -> tuple[str, str]:
        return self.source, self.target

    @property
    def bleu_tokenizer(self) -> Tokenizer:
        return self.tokenizer or tokenizer_for(self.target)


class Split(Settings):
    seed: Seed
    valid: Annotated[Size, Field(le=100_000)]
    test: Annotated[Size, Field(le=100_000)]
    by: Language | None


class Corpus(Settings):
    languages: Annotated[tuple[Language, Language], Distinct]
    files: Files | None = None
    generator: Generator | None = None
    archives: dict[Name, Download] = Field(default_factory=dict)
    members: Members | None = None
    data_bin: Path | None = Field(default=None, exclude_if=is_unset)  # it fills in the next three
    train: Sources = ()
    valid: Sources = ()
    test: Sources = ()
    more_tests: dict[Name, Annotated[Sources, Field(min_length=1)]] = Field(default_factory=dict)
    monolingual: dict[Language, Annotated[tuple[Monolingual, ...], _ONE_OR_MORE]] = Field(
        default_factory=dict
    )
    split: Split | None = None
    drop_overlap: bool = False
    raw_text: bool | None = True
    max_dropped: Share = 1
    max_ratio: Annotated[Positive, Field(ge=1)] | None = None
    tokenizers: dict[Language, Tokenizer] = Field(default_factory=dict)
    moses: Moses | None = None
    tokenized: bool = False  # its files hold Moses tokens already
    subwords: Subwords
    segmented: Segmented | None = None
    # A data-bin's. Only model folders get them, so adding them later trains nothing again.
    codes: Path | None = Field(default=None, exclude_if=is_unset)
    max_length: MaxLength
    preset: Name

    @property
    def is_own(self) -> bool:
        return not (self.files or self.members or self.generator)

    @property
    def keeps_tokens(self) -> bool:
        """Without `moses` settings, tokenized files are detokenized as they are read."""
        return self.tokenized and bool(self.moses)

    @property
    def has_pairs(self) -> bool:
        """To train on. Without them, a pretrained teacher translates the monolingual text."""
        return bool(self.train) or not self.is_own

    @property
    def drops_overlap(self) -> bool:
        """Whether training pairs that share a sentence with a held-out one leave."""
        return self.drop_overlap and bool(self.train) and not self.segmented

    def mirror_name(self, file: Download) -> Path:
        """Its file name, with as many of its folders as tell it from the corpus's other files."""
        others = [each.parts for each in self.all_downloads() if each.identity != file.identity]
        for count in range(1, len(file.parts)):
            if all(parts[-count:] != file.parts[-count:] for parts in others):
                return Path(*file.parts[-count:])
        return Path(*file.parts)

    def parts(self, split: str) -> tuple[Member, ...]:
        return getattr(self.members, split, ())

    def sources(self) -> list[tuple[str, Source]]:
        return [(split, source) for split in SPLITS for source in getattr(self, split)]

    def downloads(self) -> list[Download]:
        """In the order in which the corpus is read."""
        if self.is_own:
            return addressed(source for _, source in self.sources())
        if self.files:
            return [files[language] for _, files in self.files for language in self.languages]
        return [self.archives[part.archive] for split in SPLITS for part in self.parts(split)]

    def all_downloads(self) -> list[Download]:
        alone = (each.download for files in self.monolingual.values() for each in files)
        tests = addressed(chain(*self.more_tests.values()))
        return [*self.downloads(), *filter(None, alone), *tests]

    def text(self, source: str, target: str) -> Text:
        return Text(
            source=source,
            target=target,
            subwords=self.subwords.kind,
            moses=self.moses,
            tokenizer=self.tokenizers.get(target),
            tokenized=self.keeps_tokens,
            segmented=bool(self.segmented),
        )

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        languages = set(self.languages)
        origins = sum(map(bool, (self.train, self.files, self.members, self.generator)))
        if not origins and self.monolingual:
            if not (self.valid and self.test):
                raise ValueError("without train, give valid and test: there is nothing to hold out")
        elif origins != 1:
            raise ValueError(
                "give one of train, members, files or generator, and set the others to null"
            )
        if (self.valid or self.test) and not self.is_own:
            raise ValueError("valid and test go with train: give your corpus a name of its own")
        if self.train and not self.split:
            raise ValueError("split cannot be null: to hold nothing out, give valid and test")
        named = {key for _, source in self.sources() for key in source.columns}
        named |= {*self.tokenizers, *self.monolingual}
        for language in sorted(named | {(self.split and self.split.by) or self.languages[0]}):
            if language not in languages:
                raise ValueError(
                    f"unknown language {language!r}: {choices(language, self.languages)}"
                )
        self.all_downloads()  # checks the addresses
        if self.generator and languages != {"de", "en"}:
            raise ValueError("the generator writes German and English: set languages to [de, en]")
        if (self.subwords.kind == "subword-nmt") != (self.moses is not None):
            raise ValueError(
                "subword-nmt needs moses settings, and sentencepiece needs moses: null"
            )
        if self.segmented and not (self.train and self.moses):
            raise ValueError("segmented goes with train, subword-nmt and the text's moses settings")
        if self.codes and (not self.segmented or self.segmented.codes):
            raise ValueError("codes go with data_bin, and without segmented.codes")
        if self.tokenized and self.segmented:
            raise ValueError("segmented text is tokenized anyway: leave out tokenized")
        if (self.segmented or self.keeps_tokens) and (self.monolingual or self.more_tests):
            raise ValueError(
                "a corpus in Moses tokens or in BPE takes no monolingual text and no more_tests"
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

    source: Path | None = None
    target: Path | None = None
    tokenized: bool | None = None
    data_bin: Path | None = Field(default=None, exclude_if=is_unset)

    @property
    def files(self) -> list[Path]:
        if self.data_bin:
            return data_bin.content(self.data_bin / "train")
        return [file.expanduser() for file in (self.source, self.target) if file]

    def target_files(self, language: str) -> list[Path]:
        if self.data_bin:
            return data_bin.id_files(self.data_bin / "train", language)
        return self.files[1:]

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        given = [value is not None for value in (self.source, self.target, self.tokenized)]
        if any(given) if self.data_bin else not all(given):
            raise ValueError("give source, target and tokenized, or else only data_bin")
        return self
