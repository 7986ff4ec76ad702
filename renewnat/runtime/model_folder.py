"""The model folder: all that a trained model needs to translate, and no pickle."""

import hashlib
from pathlib import Path
from typing import Any, Self

from pydantic import Field
from safetensors import SafetensorError, safe_open

from renewnat.config.base import Settings, is_unset
from renewnat.config.corpus import Text
from renewnat.config.decoding import Decoding
from renewnat.config.ids import identify
from renewnat.config.models import Architecture, TransformerArchitecture
from renewnat.config.old_formats import upgraded_model
from renewnat.config.plugins import Origin, base_model_origin
from renewnat.errors import RenewNATError
from renewnat.files import read_versioned, write_json
from renewnat.text.segmenter import vocabulary_hash

FORMAT_VERSION = 3
CONFIG_FILE = "config.json"
WEIGHTS_FILE = "model.safetensors"
SHORTLIST_FILE = "shortlist.safetensors"
CTRANSLATE2_FOLDER = "ctranslate2"  # a Transformer has it in place of those two
TRIGRAMS_FILE = "trigrams.safetensors"  # only where a search may read them
CARD_FILE = "README.md"


def seal(text: Text, architecture: Settings) -> str:
    """Of the settings that no edit can change without spoiling the weights."""
    return identify("model", text, architecture)


class FolderConfig(Settings):
    format_version: int
    run: str
    text: Text
    vocabulary_hash: str
    architecture: Any
    seal: str | None = None  # version 1 has none
    decoding: Decoding  # the default, as the validation set tuned it
    sha256: dict[str, str]  # of the weights, the shortlist and the trigrams
    plugin: Origin | None = Field(default=None, exclude_if=is_unset)  # of its base model

    @property
    def parameters(self) -> int:
        return self.architecture.network.parameters(self.architecture.vocabulary_size)

    def save(self, folder: Path) -> None:
        write_json(folder / CONFIG_FILE, self.model_dump(mode="json"))

    @classmethod
    def load(cls, folder: Path) -> Self:
        file = folder / CONFIG_FILE
        if not file.is_file():
            raise RenewNATError(f"{folder} is not a model folder: it has no {CONFIG_FILE}.")
        stored = upgraded_model(read_versioned(file, FORMAT_VERSION))
        _check_plugin(folder, stored)
        config = cls.checked(stored, file, one_line=True)
        if vocabulary_hash(folder) != config.vocabulary_hash:
            raise RenewNATError(
                f"The vocabulary in {folder} is not the one that the model was trained with: "
                f"its files do not match the vocabulary_hash in {CONFIG_FILE}."
            )
        if not config._is_intact(folder):
            raise RenewNATError(f"{file}: text or architecture was edited. Only decoding may be.")
        config.architecture.check(config.decoding)
        if config.decoding.protect:
            config.text.check_protecting()
        return config

    def _is_intact(self, folder: Path) -> bool:
        return self.seal == seal(self.text, self.architecture)

    def read(self, folder: Path, name: str) -> bytes:
        """Engines use these very bytes, so what was checked is what runs."""
        file = folder / name
        if not file.is_file():
            raise RenewNATError(f"{file} is missing. Put it back, from the original model folder.")
        content = file.read_bytes()
        if hashlib.sha256(content).hexdigest() != self.sha256.get(name):
            raise RenewNATError(f"{file} is damaged, or another model's.")
        return content


class ModelConfig(FolderConfig):
    architecture: Architecture

    def _is_intact(self, folder: Path) -> bool:
        if self.format_version > 1:
            return super()._is_intact(folder)
        return _fits(self.architecture, folder / WEIGHTS_FILE)


class TransformerConfig(FolderConfig):
    architecture: TransformerArchitecture


def _check_plugin(folder: Path, stored: dict[str, Any]) -> None:
    """Only the user can say which code to run."""
    if not (stored.get("plugin") and isinstance(stored.get("architecture"), dict)):
        return
    needed = Origin.checked(stored["plugin"], folder / CONFIG_FILE, one_line=True)
    name, files = str(stored["architecture"].get("base_model")), " and ".join(needed.files)
    loaded = base_model_origin(name)
    if not loaded:
        options = " ".join(f"--plugin {file}" for file in needed.files)
        raise RenewNATError(
            f"{folder} needs the plug-in {files}, for its base model {name}. Give {options}, or "
            "name it under `plugins`."
        )
    if loaded.code != needed.code:
        raise RenewNATError(
            f"The code of {name} in {files} has changed since {folder} was trained. Give the file "
            "as it was then: the study's work/plugins/ has a copy of each version."
        )


def holds_transformer(folder: Path) -> bool:
    return (folder / CTRANSLATE2_FOLDER).is_dir()


def _fits(architecture: Architecture, weights: Path) -> bool:
    """Without a seal, the shapes of the weights tell of most edits."""
    network, longest = architecture.network, architecture.max_length
    try:
        with safe_open(weights, "numpy") as stored:
            shapes = {name: stored.get_slice(name).get_shape() for name in stored.keys()}  # noqa: SIM118
    except (SafetensorError, FileNotFoundError):
        return True  # `read` will say what is wrong with it
    fits = shapes.get("source_positions.weight") == [longest + 1, network.width]
    fits &= shapes.get("target_positions.weight") == [architecture.max_draft_length, network.width]
    layers = sum(name.endswith("feed_forward.0.bias") for name in shapes)
    fits &= layers == network.encoder_layers + network.decoder_layers
    fits &= shapes.get("encoder.0.feed_forward.0.bias") == [network.feed_forward]
    return fits and shapes.get("length.bias") in (None, [2 * network.max_length_offset + 1])
