"""DSLP (Huang et al., 2022): every draft layer predicts, and the next one reads that prediction."""

import torch
from torch import Tensor, nn

from renewnat.config.models import Architecture
from renewnat.model.renewnat import RenewNAT


class Dslp(RenewNAT):
    def __init__(self, architecture: Architecture) -> None:
        super().__init__(architecture)
        width = self.network.width
        self.joins = nn.ModuleList()
        for _ in self.draft_layers[1:]:
            join = nn.Linear(2 * width, width, bias=self.form.has_biases)
            self.form.initialize_join(self, join)
            self.joins.append(join)

    def between_layers(self, depth: int, states: Tensor) -> tuple[Tensor, list[Tensor]]:
        predicting = self.decoder_norm(states)
        prediction = self.embedding(self.likeliest(predicting)) * self.form.prediction_scale
        return self.joins[depth](torch.cat([states, prediction], dim=-1)), [predicting]
