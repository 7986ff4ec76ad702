"""The files of tests/fixtures/published/, under our names and ids."""

import re

import torch
from helpers import AUTHORS, ROOT, nat_run
from safetensors import safe_open
from torch.nn import functional

from renewnat.config.models import Architecture, NatNetwork
from renewnat.model.torch_engine import load_model
from renewnat.text.vocabulary import MASK, PAD

FILES = sorted(ROOT.glob("tests/fixtures/published/*.safetensors"))
THEIR_MASK = 3
LENGTH_WEIGHTS = {"vanilla": 0.05, "glat": 0.05, "glat_dslp": 0.1}
RENAMED = {
    r"^(embedding|\w+_positions)$": r"\1.weight",
    r"^length_classifier$": "length.weight",
    r"^copy_query$": "copy.query.weight",
    r"^join\.(\d+)$": r"joins.\1.weight",
    r"^(draft|renew)\.": r"\1_layers.",
    r"\.(\w+)_norm\.": r".around_\1.norm.",
    r"\.inner\.": ".0.",
    r"\.outer\.": ".2.",
}


class Published:
    def __init__(self, file):
        with safe_open(file, "pt") as stored:
            self.metadata = stored.metadata()
            self.tensors = {name: stored.get_tensor(name) for name in stored.keys()}  # noqa: SIM118
        self.base_model, self.alpha = self.metadata["model"], float(self.metadata["alpha"])
        self.order = torch.arange(len(self["weights.embedding"]))
        self.order[[THEIR_MASK, MASK]] = self.order[[MASK, THEIR_MASK]]
        self.model = self._model()
        self.training = nat_run(self.base_model).training.but(
            label_smoothing=float(self.metadata["label_smoothing"]),
            glancing=[float(self.metadata["glancing_ratio"])] * 2,
            length_weight=LENGTH_WEIGHTS[self.base_model],
        )

    def __getitem__(self, name):
        return self.tensors[name]

    def ids(self, name):
        return self.order[self[name]]

    def logits(self, name):
        return self[name][..., self.order]

    def words(self, name):
        """Each row without its start, its end and its padding."""
        return [row[row != PAD][1:-1].tolist() for row in self.ids(name)]

    def _layers(self, stack):
        return len({name.split(".")[2] for name in self.tensors if f"weights.{stack}." in name})

    def _model(self):
        classes, width = self["weights.length_classifier"].shape
        network = NatNetwork(
            **AUTHORS,
            encoder_layers=self._layers("encoder"),
            decoder_layers=self._layers("draft") + self._layers("renew"),
            renew_layers=self._layers("renew"),
            width=width,
            feed_forward=len(self["weights.encoder.0.feed_forward.inner.bias"]),
            heads=int(self.metadata["heads"]),
            dropout=0,
            copy_temperature=0.3,
            max_length_offset=classes // 2,
        )
        # We have a class for each length from 0 on, and a position for each of the longest's.
        positions = len(self["weights.target_positions"])
        if self.base_model != "glat_dslp":
            positions = classes - 1
        architecture = Architecture(
            network=network,
            base_model=self.base_model,
            vocabulary_size=len(self.order),
            max_length=positions - 2,
        )
        return load_model(architecture, self._weights(positions))

    def _weights(self, positions):
        weights = {}
        for name, tensor in self.tensors.items():
            if name.startswith("weights."):
                name = name.removeprefix("weights.")
                for theirs, ours in RENAMED.items():
                    name = re.sub(theirs, ours, name)
                weights[name] = tensor
        for name in list(weights):
            if ".key." in name:
                both = [weights.pop(name), weights.pop(name.replace(".key.", ".value."))]
                weights[name.replace(".key.", ".key_value.")] = torch.cat(both)
            if name.endswith("_positions.weight"):
                table = weights[name]
                weights[name] = functional.pad(table, (0, 0, 0, positions - len(table)))
        return weights | {"embedding.weight": weights["embedding.weight"][self.order]}
