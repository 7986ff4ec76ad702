"""What the tasks of NAT models and of Transformers share: `training.sampled_softmax`."""

from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

from fairseq.tasks.translation import TranslationConfig, TranslationTask
from torch import Tensor, nn

from renewnat.model.sampled_softmax import Sample, SampledEmbedding


@dataclass
class SamplingConfig(TranslationConfig):
    sampled_softmax: int = 0


class Projection(nn.Module):
    def __init__(self, table: SampledEmbedding) -> None:
        super().__init__()
        self.table = table

    def forward(self, states: Tensor) -> Tensor:
        return self.table.logits(states)


def _replacements(model: Any, sample: Sample) -> list[tuple[nn.Module, str, nn.Module]]:
    """Each part that holds the vocabulary's table: its owner, its name, and its stand-in."""
    if hasattr(model, "network"):
        return [(model.network, "embedding", SampledEmbedding(model.network.embedding, sample))]
    table = SampledEmbedding(model.encoder.embed_tokens, sample)
    return [
        (model.encoder, "embed_tokens", table),
        (model.decoder, "embed_tokens", table),
        (model.decoder, "output_projection", Projection(table)),
    ]


class SamplingTask(TranslationTask):
    def train_step(self, sample: dict[str, Any], model: Any, *more: Any, **options: Any) -> Any:
        """fairseq calls a batch a sample."""
        if not self.cfg.sampled_softmax:
            return super().train_step(sample, model, *more, **options)
        inputs, target = dict(sample["net_input"]), sample["target"]
        size = len(self.target_dictionary)
        drawn = Sample.draw([inputs["src_tokens"], target], size, self.cfg.sampled_softmax)
        for key in ("src_tokens", "prev_output_tokens"):
            inputs[key] = drawn.renumbered(inputs[key])
        batch = sample | {"net_input": inputs, "target": drawn.renumbered(target)}
        with ExitStack() as restoring:
            for owner, name, part in _replacements(model, drawn):
                restoring.callback(setattr, owner, name, getattr(owner, name))
                setattr(owner, name, part)
            return super().train_step(batch, model, *more, **options)
