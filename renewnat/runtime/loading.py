"""How a model folder is opened: on which engine, and with which of its files."""

import warnings
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name
from typing import Literal

from renewnat.config.decoding import Decoding
from renewnat.errors import RenewNATError
from renewnat.runtime.machine import Machine
from renewnat.runtime.model_folder import (
    SHORTLIST_FILE,
    TRIGRAMS_FILE,
    FolderConfig,
    ModelConfig,
)
from renewnat.runtime.shortlist import Shortlist
from renewnat.runtime.trigrams import Trigrams
from renewnat.text.segmenter import Segmenter

EngineName = Literal["native", "torch"]
GPU_DRIVERS = "/dev/nvidiactl", "/dev/kfd", "/dev/dxg"  # NVIDIA's, AMD's, and Windows's for Linux


class Loading(Machine):
    model: Path
    engine: EngineName | None
    shortlist: bool | None
    plugins: tuple[Path, ...] = ()

    def machine(self) -> Machine:
        return Machine(device=self.device, threads=self.threads, workers=self.workers)

    def engine_for(self, config: ModelConfig) -> EngineName:
        """Unless one is named: native on a CPU, and torch on a GPU or where native cannot run."""
        if self.engine == "torch" or (not self.engine and self._is_on_gpu()):
            if not find_spec("torch"):
                raise RenewNATError(
                    "The torch engine needs torch. Install it, or use the native engine on the CPU."
                )
            return "torch"
        if not (hindrance := self._hindrance(config)):
            return "native"
        if not find_spec("torch"):
            raise RenewNATError(
                f"The native engine {hindrance} The torch engine needs `pip install torch`."
            )
        if self.engine == "native":
            raise RenewNATError(f"The native engine {hindrance}")
        return "torch"

    def _is_on_gpu(self) -> bool:
        return self.device == "cuda" or (self.device == "auto" and _has_gpu())

    def _hindrance(self, config: ModelConfig) -> str | None:
        """What keeps the native engine from running this model."""
        method = config.architecture.method
        if self.device == "cuda":
            return "runs on the CPU. For a GPU, use the torch engine."
        if not method.native_network:
            return f"cannot run {method.model}, a network in PyTorch. Use the torch engine."
        return native_is_missing()

    def segmenter(self, config: FolderConfig) -> Segmenter:
        segmenter = Segmenter(self.model, config.text)
        if len(segmenter.vocabulary) != config.architecture.vocabulary_size:
            raise RenewNATError(f"{self.model}: vocabulary_size is not that of its vocabulary.")
        if lost := segmenter.target.lost():
            warnings.warn(f"This model writes no {lost}: it was trained without.", stacklevel=4)
        return segmenter

    def decoding_of(self, config: FolderConfig, engine: str) -> Decoding:
        if config.decoding.ranker == "teacher":
            raise RenewNATError(f"{self.model} holds no teacher: set decoding.ranker to model.")
        if config.decoding.length == "oracle":
            raise RenewNATError(f"{self.model} has no references: remove its decoding.length.")
        listed = self._takes_shortlist(config, engine)
        splits = config.decoding.given().get("split_sentences", True)
        return config.decoding.but(engine=engine, shortlist=listed, split_sentences=splits)

    def _takes_shortlist(self, config: FolderConfig, engine: str) -> bool:
        if self.shortlist is not None:
            return self.shortlist
        # torch has one list for a whole batch, so a line would depend on its neighbours.
        return config.decoding.shortlist and engine != "torch"

    def shortlist_of(self, config: ModelConfig, engine: str) -> Shortlist | None:
        if not self._takes_shortlist(config, engine):
            return None
        return Shortlist.load(config.read(self.model, SHORTLIST_FILE))

    def trigrams_of(self, config: ModelConfig) -> Trigrams | None:
        if TRIGRAMS_FILE in config.sha256:
            return Trigrams(config.read(self.model, TRIGRAMS_FILE))
        if config.architecture.reads_trigrams(config.decoding):
            raise RenewNATError(
                f"{self.model} holds no trigrams: set trigram_weight to 0, and lower any "
                "penalty that was chosen with them."
            )
        return None


def native_is_missing() -> str | None:
    """Why, if it is."""
    try:
        import_module("renewnat._native")
    except ModuleNotFoundError:
        return (
            "was not built: RenewNAT was installed without a C++17 compiler or Python's headers. "
            "Install it again with them."
        )
    except ImportError as error:
        return f"does not load ({error}). Install RenewNAT again here."
    return None


def _has_gpu() -> bool:
    """torch takes seconds to import, so it is asked only where a driver shows."""
    if not (any(Path(driver).exists() for driver in GPU_DRIVERS) and find_spec("torch")):
        return False
    return resolve_name("torch:cuda.is_available")()
