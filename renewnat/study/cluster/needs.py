"""The cores, memory and time that each rule asks a cluster for, by model size.

These are generous guesses. A retry gets more, and a training that is cut off continues.
"""

import math
from typing import NamedTuple

from renewnat.config.runs import Run
from renewnat.config.workflow import Config
from renewnat.study.cluster.arithmetic import operations_a_token


class Needs(NamedTuple):
    """Each grows by its second number for every 100 million parameters."""

    cores: tuple[int, int]
    megabytes: tuple[int, int]
    minutes: tuple[int, int]
    gpu: bool = False


PREPARING = Needs((2, 4), (2000, 6000), (15, 120))  # the teacher's size stands for the corpus's
CONVERTING = Needs((1, 0), (2000, 5000), (10, 10))
DECODING = Needs((2, 4), (3000, 6000), (15, 120), gpu=True)

NEEDS = {
    **dict.fromkeys(["clean", "apply_bpe"], PREPARING),
    **dict.fromkeys(
        [
            "sample",
            "learn_bpe",
            "binarize",
            "shortlist",
            "learn_trigrams",
            "clean_monolingual",
            "import_distilled",
        ],
        PREPARING._replace(cores=(1, 0)),
    ),
    **dict.fromkeys(["average", "convert"], CONVERTING),
    **dict.fromkeys(["approve_teacher", "distill_shard", "tune"], DECODING),
    **dict.fromkeys(["decode_nat", "decode_transformer"], DECODING),
    "score_model": DECODING._replace(gpu=False),
    "time": Needs((2, 0), (3000, 10000), (20, 400), gpu=True),
    "comet": Needs((4, 0), (12000, 0), (60, 0), gpu=True),
    "train": Needs((2, 1), (3000, 6000), (10, 0), gpu=True),  # for each GPU, and see below
}

FLOPS = {"gpu": 2e13, "core": 2e10}  # a second
MARGIN = 1.5  # of a request over the guess
SECONDS_A_STEP = 0.2  # of Python, however small the model


def grown(need: tuple[int, int], parameters: int) -> int:
    return need[0] + round(need[1] * parameters / 1e8)


def useful_gpus(run: Run, config: Config) -> int:
    """A training takes no more than it needs to hold its batch without accumulating."""
    holding = math.ceil(run.training.batch_tokens / config.tokens_per_device)
    return min(holding, config.gpus.per_job, config.gpus.total or holding)


def guessed_seconds(run: Run, vocabulary_size: int, gpus: int, cores: int = 1) -> float:
    """Of one update."""
    speed = gpus * FLOPS["gpu"] if gpus else cores * FLOPS["core"]
    operations = run.training.batch_tokens * operations_a_token(run, vocabulary_size, gpus > 0)
    return SECONDS_A_STEP + operations / speed


def training_minutes(run: Run, vocabulary_size: int, gpus: int, cores: int) -> int:
    seconds = run.training.updates * guessed_seconds(run, vocabulary_size, gpus, cores)
    return math.ceil(MARGIN * seconds / 60)
