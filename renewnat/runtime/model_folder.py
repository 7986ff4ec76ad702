"""The MODEL folder: all that a trained model needs to translate, and no pickle."""

from pathlib import Path
from typing import Self

from pydantic import model_validator

from renewnat.config.base import Settings
from renewnat.config.corpus import Text
from renewnat.config.models import Architecture, Masking
from renewnat.errors import RenewNATError
from renewnat.files import read_versioned, sha256, write_json
from renewnat.text.segmenter import vocabulary_hash

FORMAT_VERSION = 1
CONFIG_FILE = "config.json"
WEIGHTS_FILE = "model.safetensors"
EMBEDDING_FILE = "embedding.onnx.data"
SHORTLIST_FILE = "shortlist.safetensors"


def graph_files(architecture: Architecture) -> dict[str, str]:
    renewing = ["fill"] if architecture.network.renew_layers else []
    return {
        name: f"{name}.onnx" for name in ("encode", "draft", *renewing, "predict", "predict_among")
    }


class ModelConfig(Settings):
    format_version: int
    run: str
    text: Text
    vocabulary_hash: str
    architecture: Architecture
    masking: Masking
    blank_penalty: float
    sha256: dict[str, str]  # of the weights, the graphs and the shortlist

    @model_validator(mode="after")
    def _can_renew(self) -> Self:
        if self.masking != Masking() and not self.architecture.network.renew_layers:
            raise ValueError(
                "masking: this model has no layers that renew; set alpha and delta to 0"
            )
        return self

    def save(self, folder: Path) -> None:
        write_json(folder / CONFIG_FILE, self.model_dump(mode="json"))

    @classmethod
    def load(cls, folder: Path) -> Self:
        file = folder / CONFIG_FILE
        if not file.is_file():
            raise RenewNATError(f"{folder} is not a MODEL folder: it has no {CONFIG_FILE}.")
        try:
            config = cls.checked(read_versioned(file, FORMAT_VERSION), file)
        except RenewNATError as error:
            raise RenewNATError(" ".join(str(error).split("\n  "))) from None
        if vocabulary_hash(folder) != config.vocabulary_hash:
            raise RenewNATError(
                f"The vocabulary in {folder} is not the one that the model was trained with: "
                f"its files do not match the vocabulary_hash in {CONFIG_FILE}."
            )
        return config

    def verify(self, folder: Path, *names: str) -> None:
        for file in (folder / name for name in names):
            if not file.is_file() or sha256(file) != self.sha256.get(file.name):
                raise RenewNATError(f"{file} is missing, damaged, or another model's.")
