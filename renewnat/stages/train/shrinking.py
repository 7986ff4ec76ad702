"""A student's starting weights, cut out of its teacher's (weight selection: Xu et al., 2024)."""

from operator import ge

import torch
from torch import Tensor, nn

from renewnat.model.renewnat import RenewNAT
from renewnat.model.weights import EMBEDDING
from renewnat.text.vocabulary import PAD

Weights = dict[str, Tensor]

TEACHERS_EMBEDDING = "encoder.embed_tokens.weight"
# fairseq stores its one table under three names.
EMBEDDINGS = (
    EMBEDDING,
    TEACHERS_EMBEDDING,
    "decoder.embed_tokens.weight",
    "decoder.output_projection.weight",
)
FIRST_POSITION = PAD + 1  # as fairseq counts them

# Our name for each part of a layer, and fairseq's for what it is joined from.
ENCODER_LAYER = {
    "self_attention.query": ["self_attn.q_proj"],
    "self_attention.key_value": ["self_attn.k_proj", "self_attn.v_proj"],
    "self_attention.output": ["self_attn.out_proj"],
    "around_self_attention.norm": ["self_attn_layer_norm"],
    "feed_forward.0": ["fc1"],
    "feed_forward.2": ["fc2"],
    "around_feed_forward.norm": ["final_layer_norm"],
}
DECODER_LAYER = ENCODER_LAYER | {
    "source_attention.query": ["encoder_attn.q_proj"],
    "source_attention.key_value": ["encoder_attn.k_proj", "encoder_attn.v_proj"],
    "source_attention.output": ["encoder_attn.out_proj"],
    "around_source_attention.norm": ["encoder_attn_layer_norm"],
}


def is_transformer(weights: Weights) -> bool:
    return TEACHERS_EMBEDDING in weights


def shrunk(teacher: Weights, student: nn.Module) -> Weights:
    """What the student has a place for: the teacher's first layers, at the student's width."""
    if isinstance(student, RenewNAT):
        teacher = _as_renewnat(teacher, student)
    weights = {}
    for name, own in student.state_dict().items():
        if name not in teacher or not _holds(teacher[name], own.shape):
            continue
        weights[name] = _selected(teacher[name], own.shape)
        if name in EMBEDDINGS:  # each model multiplies them by the root of its own width
            weights[name] *= (teacher[name].size(1) / own.size(1)) ** 0.5
    return weights


def _holds(weight: Tensor, shape: torch.Size) -> bool:
    """A plug-in may have another kind of layer under a usual name."""
    return weight.ndim == len(shape) and all(map(ge, weight.shape, shape))


def _selected(weight: Tensor, shape: torch.Size) -> Tensor:
    """Evenly spread rows and columns, so that all layers keep the same dimensions."""
    for axis, size in enumerate(shape):
        weight = weight.index_select(axis, torch.arange(size) * weight.size(axis) // size)
    return weight


def _as_renewnat(teacher: Weights, student: RenewNAT) -> Weights:
    """Under the student's names, and still at the teacher's width."""
    parts = {"encoder_norm": ["encoder.layer_norm"], "decoder_norm": ["decoder.layer_norm"]}
    for depth in range(len(student.encoder)):
        parts |= _layer(ENCODER_LAYER, f"encoder.{depth}", f"encoder.layers.{depth}")
    # Counted through both stacks, so that RenewNAT inherits no more layers than its base model.
    decoder = [f"draft_layers.{depth}" for depth in range(len(student.draft_layers))]
    decoder += [f"renew_layers.{depth}" for depth in range(len(student.renew_layers))]
    for depth, name in enumerate(decoder):
        parts |= _layer(DECODER_LAYER, name, f"decoder.layers.{depth}")

    weights = {EMBEDDING: teacher[TEACHERS_EMBEDDING]}
    for ours, theirs in parts.items():
        for kind in ("weight", "bias"):
            if f"{theirs[0]}.{kind}" in teacher:
                weights[f"{ours}.{kind}"] = torch.cat([teacher[f"{p}.{kind}"] for p in theirs])

    architecture, width = student.architecture, weights[EMBEDDING].size(1)
    source = torch.arange(architecture.max_length + 1) - 1  # [LENGTH] comes before the first word
    upsampling = architecture.max_draft_length / architecture.max_length
    target = torch.arange(architecture.max_draft_length) / upsampling
    weights["source_positions.weight"] = _sinusoids(source, width) / student.form.position_scale
    weights["target_positions.weight"] = _sinusoids(target, width) / student.form.position_scale
    return weights


def _layer(parts: dict[str, list[str]], ours: str, theirs: str) -> dict[str, list[str]]:
    return {f"{ours}.{name}": [f"{theirs}.{p}" for p in joined] for name, joined in parts.items()}


def _sinusoids(positions: Tensor, width: int) -> Tensor:
    """fairseq's, which has all sines before all cosines."""
    angles = (FIRST_POSITION + positions[:, None]) * 10_000 ** -torch.linspace(0, 1, width // 2)
    return torch.cat([angles.sin(), angles.cos(), torch.zeros(len(positions), width % 2)], dim=1)
