"""The `torch` engine: a live model in eager PyTorch, on the CPU or a GPU."""

from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load

from renewnat.config.models import Architecture, Device
from renewnat.errors import RenewNATError
from renewnat.model import steps
from renewnat.model.devices import choose_device, for_inference
from renewnat.model.renewnat import RenewNAT, build
from renewnat.runtime.engine import Context, Engine, Ids, Mask, Prediction
from renewnat.runtime.model_folder import WEIGHTS_FILE, ModelConfig


class TorchEngine:
    """Each step waits for the device once, when the algorithm needs its result."""

    def __init__(self, model: RenewNAT) -> None:
        self.model = model
        self.architecture = model.architecture
        self.device = model.embedding.weight.device

    @torch.inference_mode()
    def encode(self, source: Ids, words: Ids | None) -> tuple[Context, Ids]:
        ids, shortlist = self._tensor(source), None if words is None else self._tensor(words)
        memory, lengths = steps.encode(self.model, ids)
        return Context(ids, memory, shortlist), lengths.numpy(force=True)

    @torch.inference_mode()
    def draft(self, context: Context, valid: Mask) -> Prediction:
        inputs = self._tensor(valid), self._tensor(np.flatnonzero(valid))
        states, *extras = steps.draft(self.model, context.source, context.memory, *inputs)
        return _prediction(*self.model.predict(states, context.words), *extras)

    @torch.inference_mode()
    def renew(self, context: Context, tokens: Ids, wanted: Mask) -> Prediction:
        inputs = self._tensor(tokens), self._tensor(np.flatnonzero(wanted))
        states = steps.renew(self.model, context.source, context.memory, *inputs)
        return _prediction(*self.model.predict(states, context.words))

    def _tensor(self, array: Ids | Mask) -> torch.Tensor:
        return torch.from_numpy(array).to(self.device, non_blocking=True)


def _prediction(*tensors: torch.Tensor) -> Prediction:
    tokens, confidence, *extras = (tensor.numpy(force=True) for tensor in tensors)
    return Prediction(tokens, confidence, tuple(extras))


def load_model(architecture: Architecture, weights: dict[str, torch.Tensor]) -> RenewNAT:
    model = build(architecture)
    try:
        model.load_state_dict(weights)
    except RuntimeError as error:
        raise RenewNATError("The weights are another model's.") from error
    return model.eval()


def open_engine(folder: Path, config: ModelConfig, device: Device, threads: int | None) -> Engine:
    if threads:
        torch.set_num_threads(threads)
    model = load_model(config.architecture, load(config.read(folder, WEIGHTS_FILE)))
    return TorchEngine(for_inference(model, choose_device(device)))
