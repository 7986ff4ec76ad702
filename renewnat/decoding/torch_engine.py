"""The `torch` engine: a live model in eager PyTorch, on the CPU or a GPU."""

from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file

from renewnat.config.models import Architecture, Device
from renewnat.decoding.engine import Encoded, Engine, Ids, Mask, Probabilities
from renewnat.devices import choose_device
from renewnat.errors import RenewNATError
from renewnat.model import steps
from renewnat.model.renewnat import RenewNAT
from renewnat.text.model_folder import WEIGHTS_FILE, ModelConfig


class TorchEngine:
    def __init__(self, model: RenewNAT) -> None:
        self.model = model
        self.max_length = model.max_length
        self.device = model.embedding.weight.device

    @torch.inference_mode()
    def encode(self, source: Ids) -> tuple[Encoded, Ids]:
        ids = torch.as_tensor(source, device=self.device)
        memory, offsets = steps.encode(self.model, ids)
        return Encoded(ids, memory), offsets.cpu().numpy()

    @torch.inference_mode()
    def draft(self, encoded: Encoded, valid: Mask) -> tuple[Ids, Probabilities]:
        mask = torch.as_tensor(valid, device=self.device)
        ids, confidence = steps.draft(self.model, *encoded, mask)
        return ids.cpu().numpy(), confidence.cpu().numpy()

    @torch.inference_mode()
    def fill(self, encoded: Encoded, tokens: Ids, wanted: Mask) -> tuple[Ids, Probabilities]:
        inputs = [torch.as_tensor(array, device=self.device) for array in (tokens, wanted)]
        ids, confidence = steps.fill(self.model, *encoded, *inputs)
        return ids.cpu().numpy(), confidence.cpu().numpy()


def load_model(architecture: Architecture, weights: Path) -> RenewNAT:
    model = RenewNAT(architecture)
    try:
        model.load_state_dict(load_file(weights))
    except (OSError, RuntimeError, SafetensorError) as error:
        raise RenewNATError(f"{weights} is missing, damaged, or another model's.") from error
    return model.eval()


def open_engine(folder: Path, config: ModelConfig, device: Device, threads: int | None) -> Engine:
    if threads:
        torch.set_num_threads(threads)
    weights = folder / WEIGHTS_FILE
    model = load_model(config.architecture, weights)
    with safe_open(weights, "pt") as file:
        config.check_weights(weights, file.metadata())
    return TorchEngine(model.to(choose_device(device)))
