"""What a rehearsed training measures: the time of an update, and the memory of a batch."""

import math
import os
from statistics import median

import psutil
import torch

from renewnat.stages.train.memory import peak_bytes
from renewnat.stages.train.rehearsed import Memory

BYTES_A_WEIGHT = 12  # that the first update adds: its gradient, and Adam's two moments


class Meter:
    def __init__(self, device: torch.device, parameters: int) -> None:
        self.device = device
        self.paces: list[float] = []  # each update's seconds for a token
        self.largest_part = 0
        self.before = psutil.Process().memory_info().rss + BYTES_A_WEIGHT * parameters
        self.peak = 0

    def add(self, seconds: float, parts: list[int]) -> None:
        """`parts` are the tokens of each batch that this process has added up for an update."""
        if sum(parts):
            self.paces.append(seconds / sum(parts))
            self.largest_part = max(self.largest_part, *parts)
        on_gpu = self.device.type == "cuda"
        if on_gpu:
            self.peak = torch.cuda.max_memory_reserved(self.device)
        else:
            self.peak = peak_bytes(os.getpid())

    def seconds_for(self, tokens: int) -> float:
        """The first update also warms the libraries up."""
        return tokens * median(self.paces[1:] or self.paces)

    def memory(self, threads: int) -> Memory:
        if self.device.type == "cuda":
            fixed = torch.cuda.memory_allocated(self.device)
            total = torch.cuda.get_device_properties(self.device).total_memory
        else:
            side_by_side = math.ceil(len(psutil.Process().cpu_affinity()) / threads)
            fixed, total = self.before, psutil.virtual_memory().total // side_by_side
        return Memory(tokens=self.largest_part, fixed=fixed, peak=self.peak, total=total)
