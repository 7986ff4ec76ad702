"""fairseq's generator for its own NAT models, which the benchmark times."""

from argparse import Namespace
from functools import partial
from types import SimpleNamespace
from typing import Any

import torch
from fairseq import iterative_refinement_generator


def one_pass_generator(task: Any, model: Any, device: torch.device) -> Any:
    # It numbers the sentences on the host, and torch refuses to index those with a GPU's mask.
    functions = vars(torch) | {"arange": partial(torch.arange, device=device)}
    iterative_refinement_generator.torch = SimpleNamespace(**functions)
    return task.build_generator([model], Namespace(iter_decode_max_iter=0))
