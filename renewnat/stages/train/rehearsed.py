"""A rehearsal's measures of one kind of training, as `plan` and the report read them."""

from renewnat.config.base import Settings

USABLE = 0.8  # of the memory: batches differ in shape, and validation needs some too


class Memory(Settings):
    """In bytes: a GPU's, or one training's share of the machine's."""

    tokens: int  # of the largest batch, padding included
    fixed: int  # the weights, their gradients and the optimizer
    peak: int
    total: int

    @property
    def tokens_that_fit(self) -> int:
        a_token = max(self.peak - self.fixed, 1) / self.tokens
        return max(0, int((USABLE * self.total - self.fixed) / a_token))


class Rehearsed(Settings):
    hardware: str
    gpus: int
    threads: int
    seconds_per_update: float
    memory: Memory
