"""Translating raw text with a MODEL folder."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from importlib.util import find_spec
from numbers import Integral
from os import PathLike
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated, Any, Literal, Self

from pydantic import Field

from renewnat.config.base import Settings, Size
from renewnat.config.decoding import Decoding
from renewnat.config.models import Device
from renewnat.errors import RenewNATError
from renewnat.runtime.algorithm import Decoded, Ranker, decode
from renewnat.runtime.engine import Engine
from renewnat.runtime.lines import blocks, search_lines
from renewnat.runtime.model_folder import SHORTLIST_FILE, ModelConfig
from renewnat.runtime.search import Sentence
from renewnat.runtime.shortlist import Shortlist
from renewnat.text.segmenter import Segmenter

EngineName = Literal["torch", "onnx"]

# By name, so that neither engine imports the other's library.
ENGINES = {
    "torch": "renewnat.model.torch_engine:open_engine",
    "onnx": "renewnat.runtime.onnx_engine:open_engine",
}
BATCHES_AHEAD = 32  # a stream is sorted by length within this many batches


class Loading(Settings):
    model: Path
    engine: EngineName
    device: Device
    threads: Annotated[Size, Field(le=1024)] | None
    shortlist: bool


@dataclass(frozen=True)
class Translator:
    engine: Engine
    segmenter: Segmenter
    decoding: Decoding
    shortlist: Shortlist | None = None
    teacher: Ranker | None = None

    @classmethod
    def load(
        cls,
        model: str | PathLike[str],
        engine: EngineName | None = None,
        *,
        device: Device = "auto",
        threads: int | None = None,
        shortlist: bool = False,
    ) -> Self:
        """Open a MODEL folder. For the torch engine, `threads` holds for the whole process."""
        has_torch = find_spec("torch") is not None
        given = {"model": model, "device": device, "threads": threads, "shortlist": shortlist}
        given["engine"] = engine or ("torch" if has_torch else "onnx")
        how = Loading.checked(given, "An argument", one_line=True)
        if how.engine == "torch" and not has_torch:
            raise RenewNATError("The torch engine needs torch. Install it, or use the onnx engine.")
        config = ModelConfig.load(how.model)
        if config.decoding.ranker == "teacher":
            raise RenewNATError(f"{how.model} holds no teacher: set decoding.ranker to model.")
        segmenter = Segmenter(how.model, config.text)
        if len(segmenter.vocabulary) != config.architecture.vocabulary_size:
            raise RenewNATError(f"{how.model}: vocabulary_size is not that of its vocabulary.")
        if lost := segmenter.target.lost():
            warnings.warn(f"This model writes no {lost}: it was trained without.", stacklevel=2)
        listed = how.shortlist or config.decoding.shortlist
        return cls(
            resolve_name(ENGINES[how.engine])(how.model, config, how.device, how.threads),
            segmenter,
            config.decoding.but(engine=how.engine, shortlist=listed),
            Shortlist.load(config.read(how.model, SHORTLIST_FILE)) if listed else None,
        )

    def translate(
        self,
        lines: Iterable[str],
        *,
        length_beam: int | None = None,
        batch_size: int = 32,
        alpha: float | None = None,
        passes: int | None = None,
    ) -> list[str]:
        """One translation for each line, in order. What is None is as the MODEL stores it."""
        options: dict[str, Any] = {"length_beam": length_beam, "alpha": alpha, "passes": passes}
        return list(self.stream(lines, batch_size=batch_size, **options))

    def stream(
        self,
        lines: Iterable[str],
        *,
        length_beam: int | None = None,
        batch_size: int = 32,
        alpha: float | None = None,
        passes: int | None = None,
    ) -> Iterator[str]:
        """The same, in bounded memory."""
        if isinstance(lines, str | bytes) or not hasattr(lines, "__iter__"):
            raise RenewNATError(f"Give translate a list of sentences, not {lines!r:.40}.")
        chosen = self.using(length_beam=length_beam, alpha=alpha, passes=passes)
        return (
            self.segmenter.decode(ids)
            for number, block in blocks(lines, block_size(batch_size))
            for ids in chosen.ids(block, batch_size, number)
        )

    def using(self, **changes: Any) -> Self:
        given = {name: value for name, value in changes.items() if value is not None}
        decoding = Decoding.checked(given, "An option", one_line=True).over(self.decoding)
        self.engine.architecture.check(decoding)
        return replace(self, decoding=decoding)

    def ids(self, lines: Sequence[str], batch_size: int = 32, first: int = 1) -> list[Sentence]:
        """`first` is the number of the first line, for messages."""

        def search(sources: Sequence[Sentence]) -> list[Sentence]:
            return self.decode(sources).final.sentences()

        max_length = self.engine.architecture.max_length
        return search_lines(lines, search, self.segmenter, max_length, batch_size, first)

    def decode(self, sources: Sequence[Sentence]) -> Decoded:
        listed = self.decoding.shortlist and self.shortlist
        words = listed.words(sources) if listed else None
        return decode(self.engine, sources, self.decoding, words, self.teacher)


def block_size(batch_size: int) -> int:
    if not (isinstance(batch_size, Integral) and 1 <= batch_size <= 10**9):
        raise RenewNATError(f"The batch size must be a whole number from 1, not {batch_size!r}.")
    return batch_size * BATCHES_AHEAD
