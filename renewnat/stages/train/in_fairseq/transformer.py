"""fairseq's stock Transformer: the teacher and the autoregressive baseline."""

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import Any, Self

import torch
from ctranslate2.converters import FairseqConverter
from fairseq import tasks
from fairseq.dataclass.configs import GenerationConfig
from fairseq.modules import FairseqDropout
from fairseq.modules.transformer_layer import TransformerEncoderLayerBase
from torch.nn.utils.rnn import pad_sequence

from renewnat.config.runs import Run
from renewnat.errors import NotFiniteError
from renewnat.model.devices import for_inference
from renewnat.model.layers import dropout
from renewnat.model.weights import load_weights
from renewnat.stages.evaluate.metrics import bleu_with
from renewnat.stages.train.in_fairseq import flags
from renewnat.stages.train.in_fairseq.sampling import SamplingConfig, SamplingTask
from renewnat.text.vocabulary import EOS, PAD

REHEARSED_LENGTH = 30  # an untrained model would never end its sentence

# torch's own is slow on a CPU.
FairseqDropout.forward = lambda self, states: dropout(states, self.p * self.training)

# fairseq keeps a copy of each encoder layer's weights, for a fast path that no longer works.
SPARES = [
    f"{part}_{kind}"
    for part in ("in_proj", "out_proj", "fc1", "fc2")
    for kind in ("weight", "bias")
]
_build_layer = TransformerEncoderLayerBase.__init__


def is_spare(name: str) -> bool:
    return name.startswith("encoder.layers.") and name.rpartition(".")[2] in SPARES


def _build_without_spares(layer: Any, *arguments: Any, **options: Any) -> None:
    _build_layer(layer, *arguments, **options)
    layer.can_use_fastpath = False
    for name in SPARES:
        delattr(layer, name)


def _load_without_spares(layer: Any, weights: dict[str, Any], prefix: str, *more: Any) -> None:
    for name in SPARES:  # weights of earlier releases have them
        weights.pop(prefix + name, None)
    torch.nn.Module._load_from_state_dict(layer, weights, prefix, *more)


TransformerEncoderLayerBase.__init__ = _build_without_spares
TransformerEncoderLayerBase._load_from_state_dict = _load_without_spares


def _clear_unset_buffer(positions: Any, *_: Any) -> None:
    """fairseq fills it with whatever is in memory, even NaN, when it builds or loads a model."""
    positions._float_tensor.zero_()


@dataclass
class BleuConfig(SamplingConfig):
    bleu_tokenizer: str = "13a"


@tasks.register_task("translation_with_bleu", dataclass=BleuConfig)
class TranslationWithBleu(SamplingTask):
    """fairseq's validation BLEU knows only 13a, which finds no words in unspaced scripts."""

    def build_model(self, *arguments: Any, **options: Any) -> Any:
        model = super().build_model(*arguments, **options)
        for stack in (model.encoder, model.decoder):
            _clear_unset_buffer(stack.embed_positions)
            stack.embed_positions.register_load_state_dict_post_hook(_clear_unset_buffer)
        if self.cfg.bleu_tokenizer != "13a":
            self.tokenizer = SimpleNamespace(decode=bleu_with(self.cfg.bleu_tokenizer).tokenizer)
        return model

    def valid_step(self, sample: dict[str, Any], model: Any, criterion: Any) -> Any:
        """The loss comes first. On a NaN, the search would only fail an assertion."""

        def finite_loss(*arguments: Any) -> Any:
            loss, size, log = criterion(*arguments)
            if not loss.isfinite():
                raise NotFiniteError
            return loss, size, log

        return super().valid_step(sample, model, finite_loss)


def convert(run: Run, data: Path, weights: Path, output: Path) -> None:
    """Write averaged weights as a CTranslate2 model."""
    to_ctranslate2(
        flags.parse(data, flags.transformer_flags(run)), load_weights(weights, data), output
    )


def to_ctranslate2(arguments: Namespace, weights: dict[str, torch.Tensor], output: Path) -> None:
    with TemporaryDirectory(dir=output.parent) as scratch:
        checkpoint = str(Path(scratch) / "checkpoint.pt")
        # CTranslate2 4.6.2 has fairseq read the file, which expects a training's history.
        history: dict[str, Any] = {
            "optimizer_history": [{"lr_scheduler_state": {}}],
            "extra_state": {},
        }
        torch.save({"args": arguments, "model": weights, **history}, checkpoint)
        with torch.serialization.safe_globals([Namespace]):
            FairseqConverter(checkpoint, arguments.data).convert(str(output), force=True)


class BeamSearch:
    """fairseq's own generator: the 1.0x of the speed-ups."""

    def __init__(self, task: Any, model: Any, device: torch.device, **search: Any) -> None:
        model.make_generation_fast_(
            beamable_mm_beam_size=search["beam"]
        )  # as fairseq-generate does
        models = [for_inference(model, device)]
        self._generator = task.build_generator(models, GenerationConfig(**search))
        self._device = device

    @classmethod
    def load(cls, run: Run, data: Path, weights: Path, beam: int, device: torch.device) -> Self:
        task, model = build(flags.parse(data, flags.transformer_flags(run)))
        model.load_state_dict(load_weights(weights, data))
        longest = REHEARSED_LENGTH if run.direction.rehearsed else run.direction.max_length
        return cls(task, model, device, beam=beam, max_len_b=longest)

    def __call__(self, sources: Sequence[list[int]]) -> list[list[int]]:
        batch = {"net_input": network_input(sources, self._device)}
        return [found[0]["tokens"].tolist() for found in self._generator.generate(None, batch)]


def build(arguments: Namespace) -> tuple[Any, Any]:
    task = tasks.setup_task(arguments)
    return task, task.build_model(arguments)


def network_input(sources: Sequence[list[int]], device: torch.device) -> dict[str, torch.Tensor]:
    rows = [torch.tensor([*source, EOS]) for source in sources]
    tokens = pad_sequence(rows, batch_first=True, padding_value=PAD, padding_side="left").to(device)
    return {"src_tokens": tokens, "src_lengths": (tokens != PAD).sum(1)}
