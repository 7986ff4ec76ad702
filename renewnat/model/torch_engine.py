"""The `torch` engine: a live model in eager PyTorch, on the CPU or a GPU."""

from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load

from renewnat.config.models import Architecture
from renewnat.errors import NotFiniteError, RenewNATError
from renewnat.model.devices import choose_device, for_inference
from renewnat.model.renewnat import Encoded, RenewNAT, build
from renewnat.runtime.engine import Context, Engine, Ids, Mask, Needed, Prediction, Probabilities
from renewnat.runtime.forking import after_fork
from renewnat.runtime.machine import Machine
from renewnat.runtime.model_folder import WEIGHTS_FILE, ModelConfig
from renewnat.text.vocabulary import PAD


class TorchEngine:
    """Each step makes one trip to the device, and one back."""

    def __init__(self, model: RenewNAT) -> None:
        self.model = model
        self.architecture = model.architecture
        self.device = model.embedding.weight.device

    @torch.inference_mode()
    def encode(self, source: Ids, words: Ids | None) -> tuple[Context, Ids]:
        ids, *shortlist = self._upload(source, *([] if words is None else [words]))
        is_padded = PAD in source
        encoded = self.model.encode(ids, is_padded)
        about_length = [self.model.draft_lengths(encoded)]
        if self.architecture.method.predicts_length:
            assert encoded.length_logits is not None
            about_length.append(encoded.length_logits)
        lengths, *logits = _download(*about_length)
        context = Context(
            source=ids,
            memory=encoded.memory,
            words=shortlist[0] if shortlist else None,
            length_logits=logits[0] if logits else None,
            is_padded=is_padded,
        )
        return context, lengths.astype(np.int64)

    @torch.inference_mode()
    def draft(self, context: Context, valid: Mask, needed: Needed, count: int = 1) -> Prediction:
        """Skipping positions would take a GPU one more trip."""
        model, is_padded = self.model, context.is_padded or not valid.all()
        encoded = Encoded(context.source, context.memory, is_padded=is_padded)
        marks, places = self._upload(valid, np.flatnonzero(valid))
        marks = marks > 0
        states = model.draft(encoded, model.draft_input(encoded.source, marks), marks)[-1]
        extras = [_at(places, each) for each in model.draft_outputs(states, marks)]
        return _prediction(*model.predict(_at(places, states), context.words, count), *extras)

    @torch.inference_mode()
    def renew(self, context: Context, sources: Ids, tokens: Ids, wanted: Mask) -> Prediction:
        rows, inputs, places = self._upload(sources, tokens, np.flatnonzero(wanted))
        source, memory = _rows(rows, context.source), _rows(rows, context.memory)
        encoded = Encoded(source, memory, is_padded=context.is_padded or PAD in tokens)
        states = self.model.renew(encoded, inputs)
        return _prediction(*self.model.predict(_at(places, states), context.words))

    def _upload(self, *arrays: Ids | Mask) -> list[torch.Tensor]:
        joined = torch.from_numpy(np.concatenate(arrays, axis=None, dtype=np.int64))
        parts = joined.to(self.device, non_blocking=True).split([array.size for array in arrays])
        return [part.view(array.shape) for part, array in zip(parts, arrays, strict=True)]


def _rows(rows: torch.Tensor, values: torch.Tensor) -> torch.Tensor:
    """`rows` rise, so as many as there are must be all."""
    return values if len(rows) == len(values) else values.index_select(0, rows)


def _at(places: torch.Tensor, values: torch.Tensor) -> torch.Tensor:
    """`places` numbers the positions through the whole batch."""
    return _rows(places, values.flatten(0, 1))


def _download(*tensors: torch.Tensor) -> list[Probabilities]:
    """As one tensor. Beside fp32 values, ids become fp32, which holds them exactly."""
    widened = [each.float() if each.is_floating_point() else each for each in tensors]
    joined = torch.cat([each.flatten() for each in widened]).numpy(force=True)
    if np.isnan(joined).any():  # any overflow ends as that, in a LayerNorm or the softmax
        raise NotFiniteError
    parts = np.split(joined, np.cumsum([tensor.numel() for tensor in tensors[:-1]]))
    return [part.reshape(tensor.shape) for part, tensor in zip(parts, tensors, strict=True)]


def _prediction(*tensors: torch.Tensor) -> Prediction:
    tokens, confidence, *extras = _download(*tensors)
    return Prediction(tokens.astype(np.int64), confidence, tuple(extras))


def load_model(architecture: Architecture, weights: dict[str, torch.Tensor]) -> RenewNAT:
    model = build(architecture)
    try:
        model.load_state_dict(weights)
    except RuntimeError as error:
        raise RenewNATError("The weights are another model's.") from error
    return model.eval()


def open_engine(folder: Path, config: ModelConfig, machine: Machine) -> Engine:
    model = load_model(config.architecture, load(config.read(folder, WEIGHTS_FILE)))
    return on_machine(model, machine)


def on_machine(model: RenewNAT, machine: Machine) -> Engine:
    if machine.threads or machine.has_workers:  # else the process keeps torch's own choice
        parameters = model.network.parameters(model.architecture.vocabulary_size)
        torch.set_num_threads(machine.threads_for(parameters))
    after_fork(lambda: torch.set_num_threads(1))  # OpenMP would wait for the parent's threads
    return TorchEngine(for_inference(model, choose_device(machine.device)))
