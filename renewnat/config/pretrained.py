"""A teacher that was trained elsewhere."""

import re
from pathlib import Path
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from renewnat.config.base import Settings
from renewnat.config.corpus import Language
from renewnat.config.ids import file_hash, identify
from renewnat.config.runs import Direction, Run
from renewnat.errors import RenewNATError

HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")


class Pretrained(Settings):
    model: Annotated[str, Field(min_length=1)]  # a folder, or else a Hub name
    revision: str = "main"  # of a Hub model: a branch, a tag or a commit
    codes: dict[Language, str] = Field(default_factory=dict)  # its own names for the languages

    @property
    def folder(self) -> Path | None:
        path = Path(self.model).expanduser()
        return path if path.is_dir() else None

    def identity(self, key: str) -> list[str]:
        """A folder counts by its content, so that it may move."""
        if self.folder:
            files = sorted(file for file in self.folder.glob("[!.]*") if file.is_file())
            files = [file for file in files if file.suffix != ".md"]
            return [file_hash(file, key) for file in files]
        if not HUB_NAME.fullmatch(self.model):
            raise RenewNATError(f"{key}: {self.model} is neither a folder nor a Hub name.")
        return [self.model, self.revision]


class PretrainedRun(Settings):
    """It takes the place of the teacher's run, and needs no training."""

    direction: Direction
    pretrained: Pretrained
    identity: tuple[str, ...]
    dataset_id: str = ""  # what it distils: its scores are on the students' tokens
    role: Literal["teacher"] = "teacher"

    base_model: ClassVar[None] = None
    distilled: ClassVar[bool] = False
    renews: ClassVar[bool] = False

    @property
    def name(self) -> str:
        return f"{self.direction.name}.teacher"

    @property
    def id(self) -> str:
        return identify(self.name, self.direction.corpus_id, self.identity, self.pretrained.codes)


AnyRun = Run | PretrainedRun
