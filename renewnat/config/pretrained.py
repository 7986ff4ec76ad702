"""A teacher that was trained elsewhere."""

import re
from pathlib import Path
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from renewnat.config.base import Settings, is_unset
from renewnat.config.corpus import Language
from renewnat.config.data_bin import dictionary
from renewnat.config.ids import file_hash, identify
from renewnat.config.runs import Direction, Run
from renewnat.config.source import is_address
from renewnat.errors import RenewNATError

HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")
MODEL_FILE = re.compile(
    r".*\.(bin|ckpt|gguf|gz|h5|json|model|npz|onnx|pt|pth|safetensors|spm|tar|tgz|zip)",
    re.IGNORECASE,
)
OTHER_TEACHERS = (
    "A teacher is a Hub name, a folder in the format of transformers or CTranslate2, one of our "
    "own Transformer model folders, or fairseq's .pt file. With any other, translate the sources "
    "yourself and give the result under `distilled`."
)


class Pretrained(Settings):
    model: Annotated[str, Field(min_length=1)]  # a folder, fairseq's .pt file, or a Hub name
    revision: str = "main"  # of a Hub model: a branch, a tag or a commit
    codes: dict[Language, str] = Field(default_factory=dict)  # its own names for the languages
    dictionaries: Path | None = Field(default=None, exclude_if=is_unset)  # a checkpoint's folder

    @property
    def is_checkpoint(self) -> bool:
        """Whether it is fairseq's. It then shares the corpus's subwords."""
        return self.model.endswith(".pt") and not is_address(self.model)

    @property
    def folder(self) -> Path | None:
        path = Path(self.model).expanduser()
        return path if path.is_dir() else None

    @property
    def is_model_folder(self) -> bool:
        """Whether it is one of our own."""
        return self.folder is not None and (self.folder / "vocabulary.txt").is_file()

    def identity(self, key: str, languages: tuple[str, str]) -> list[str]:
        """A folder or a file counts by its content, so that it may move."""
        if self.is_checkpoint:
            assert self.dictionaries
            found = [file_hash(Path(self.model), f"{key}.model")]
            for language in languages:
                found.append(
                    file_hash(dictionary(self.dictionaries, language), f"{key}.dictionaries")
                )
            return found
        key += ".model"
        if self.folder:
            files = sorted(file for file in self.folder.glob("[!.]*") if file.is_file())
            files = [file for file in files if file.suffix != ".md"]
            return [file_hash(file, key) for file in files]
        self._check_hub_name(key)
        return [self.model, self.revision]

    def _check_hub_name(self, key: str) -> None:
        """A path must not go to the Hub, where anyone may own that name."""
        if is_address(self.model):  # not shown, as it may hold a password
            raise RenewNATError(
                f"{key} is an address. Give a Hub name such as google-t5/t5-small, or download "
                "the model and give its folder."
            )
        path = Path(self.model).expanduser()
        if path.is_file() or MODEL_FILE.fullmatch(self.model):
            raise RenewNATError(f"{key}: {self.model} names a file. {OTHER_TEACHERS}")
        if path.is_symlink() or not HUB_NAME.fullmatch(self.model):
            raise RenewNATError(
                f"{key}: {self.model} is neither a folder nor a Hub name. "
                f"Check the path, which counts from {Path.cwd()}."
            )
        if "/" in self.model and path.parent.is_dir() and "revision" not in self.model_fields_set:
            raise RenewNATError(
                f"{key}: the folder {path.parent} has no {path.name}. Check the path. "
                "If a model on the Hub is meant, set revision: main."
            )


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


def has_own_subwords(run: AnyRun) -> bool:
    """Whether it is a pretrained teacher that goes from raw text to raw text."""
    return isinstance(run, PretrainedRun) and not run.pretrained.is_checkpoint
