"""A run's weights, which carry the hash of the vocabulary that they were trained with."""

from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from renewnat.config.runs import Run
from renewnat.errors import RenewNATError
from renewnat.model.renewnat import RenewNAT
from renewnat.model.torch_engine import load_model
from renewnat.text.segmenter import check_weights
from renewnat.text.vocabulary import FIRST_WORD, VOCABULARY_FILE, Vocabulary

EMBEDDING = "embedding.weight"


def load_weights(file: Path, subwords: Path) -> dict[str, Tensor]:
    check_weights(file, subwords)
    return load_file(file)


def trained_model(run: Run, weights: Path, subwords: Path) -> RenewNAT:
    architecture = run.architecture(len(Vocabulary.load(subwords)))
    return load_model(architecture, load_weights(weights, subwords))


def parent_weights(file: Path, subwords: Path) -> dict[str, Tensor]:
    """A model's embeddings follow their symbols to another vocabulary. New ones get the mean."""
    if not (file.parent / VOCABULARY_FILE).exists():  # a run of the same study
        return load_weights(file, subwords)
    weights = load_weights(file, file.parent)
    known = dict(zip(Vocabulary.load(file.parent).symbols, weights[EMBEDDING], strict=True))
    mean = weights[EMBEDDING][FIRST_WORD:].mean(0)
    rows = [known.get(symbol, mean) for symbol in Vocabulary.load(subwords).symbols]
    return weights | {EMBEDDING: torch.stack(rows)}


def inherit(model: nn.Module, parent: dict[str, Tensor]) -> None:
    """Every weight of the parent's needs its place. Those that it lacks start as usual."""
    own = model.state_dict()
    for name, weight in parent.items():
        is_by_length = "_positions" in name or name == "length.weight"
        if name not in own or (own[name].shape != weight.shape and not is_by_length):
            raise RenewNATError(f"This model has no place for its parent's {name}.")
        if weight.ndim:  # with another max_length, the first rows carry over
            rows = min(len(weight), len(own[name]))
            own[name][:rows] = weight[:rows]
