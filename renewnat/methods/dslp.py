"""DSLP (Huang et al., 2022): every draft layer predicts, and the next one reads that prediction."""

import torch
from torch import Tensor, nn

from renewnat.config.models import Architecture
from renewnat.model.renewnat import RenewNAT


class Dslp(RenewNAT):
    def __init__(self, architecture: Architecture) -> None:
        super().__init__(architecture)
        width = self.network.width
        joins = [nn.Linear(2 * width, width) for _ in self.draft_layers[1:]]
        for join in joins:  # starts by passing the state on: a random map would scramble it
            nn.init.eye_(join.weight)
            nn.init.zeros_(join.bias)
        self.joins = nn.ModuleList(joins)

    def between_layers(self, depth: int, states: Tensor) -> tuple[Tensor, list[Tensor]]:
        predicting = self.decoder_norm(states)
        prediction = self.embed(self.likeliest(predicting))
        return self.joins[depth](torch.cat([states, prediction], dim=-1)), [predicting]
