"""What torch, NCCL and CTranslate2 answer on a machine with GPUs."""

import os
import pickle
import threading
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import NamedTuple
from unittest.mock import patch

import ctranslate2
import torch
from torch import distributed

from renewnat.study import environments
from simulated_gpu.tensors import Cuda, gpu_of

GIGABYTE = 2**30
OLD_DRIVER = (
    "parallel_for failed: cudaErrorUnsupportedPtxVersion: the provided PTX was compiled with an "
    "unsupported toolchain."
)


class Card(NamedTuple):
    capability: tuple[int, int]
    driver: int

    @property
    def has_bfloat16(self):
        return self.capability >= (8, 0)

    @property
    def runs_ctranslate2(self):
        return self.capability != (9, 0) or self.driver >= 570


CARDS = {"T4": Card((7, 5), 580), "A100": Card((8, 0), 580), "H100": Card((9, 0), 550)}


def device_count():
    """As with real GPUs, a job sees those that it was granted."""
    names = os.environ.get("CUDA_VISIBLE_DEVICES", "0")
    return len(names.split(",")) if names else 0


def torch_answers(cuda, name):
    card = CARDS[name]
    major, minor = card.capability
    properties = SimpleNamespace(
        name=f"Simulated {name}", major=major, minor=minor, total_memory=16 * GIGABYTE
    )

    def always(answer):
        return lambda *_, **__: answer

    def set_device(device):
        cuda.current = cuda.number_of(device)
        if cuda.current >= device_count():
            raise RuntimeError("CUDA error: invalid device ordinal")

    def zeros(size, dtype):
        return torch.zeros(size, dtype=dtype, device="cuda")

    answers = {
        "is_available": lambda: device_count() > 0,
        "device_count": device_count,
        "current_device": lambda: cuda.current,
        "set_device": set_device,
        "get_device_properties": always(properties),
        "is_bf16_supported": always(card.has_bfloat16),
        "memory_allocated": always(GIGABYTE),
        "max_memory_allocated": always(2 * GIGABYTE),
        "max_memory_reserved": always(3 * GIGABYTE),
        "DoubleTensor": partial(zeros, dtype=torch.double),
        "ByteTensor": partial(zeros, dtype=torch.uint8),
    }
    # Random numbers come from the CPU's generator.
    idle = ["manual_seed", "manual_seed_all", "get_rng_state", "set_rng_state", "synchronize"]
    idle += ["empty_cache", "reset_peak_memory_stats", "memory_summary"]
    idle += ["is_current_stream_capturing"]
    return answers | {function: always(None) for function in idle}


def nccl_answers():
    """The processes are real, and meet over gloo."""
    join = distributed.init_process_group

    def init_process_group(backend, **options):
        assert backend == "nccl"
        join("gloo", **options)

    def on_the_own_gpu(collective):
        def checked(tensor, *arguments, **options):
            if gpu_of(tensor) != distributed.get_rank():
                raise RuntimeError(f"NCCL got a tensor on {tensor.device}")
            return collective(tensor, *arguments, **options)

        return checked

    return {
        "init_process_group": init_process_group,
        "all_reduce": on_the_own_gpu(distributed.all_reduce),
        "broadcast": on_the_own_gpu(distributed.broadcast),
    }


def spawn(function, arguments, count):
    """By forking, which keeps the simulation and spares the imports."""
    sent = pickle.loads(pickle.dumps(arguments))
    torch.multiprocessing.start_processes(function, sent, count, start_method="fork")


def ctranslate2_answers(card):
    """It computes on the CPU, in fp32 in place of any half precision."""
    on_the_cpu = ctranslate2.get_supported_compute_types("cpu")
    on_the_gpu = {"float32", "float16", "int8", "int8_float32", "int8_float16"}
    if card.has_bfloat16:
        on_the_gpu |= {"bfloat16", "int8_bfloat16"}

    def compute_types(device):
        return on_the_gpu if device == "cuda" else on_the_cpu

    class Translator(ctranslate2.Translator):
        device = compute_type = None  # in place of the properties, which would name the CPU's

        def __init__(self, model, device, compute_type, **options):
            if compute_type not in compute_types(device):
                raise ValueError(f"The device does not support {compute_type}")
            if device == "cuda" and not card.runs_ctranslate2:
                raise RuntimeError(OLD_DRIVER)
            self.device, self.compute_type = device, compute_type
            stand_in = "int8" if compute_type.startswith("int8") else "float32"
            super().__init__(model, "cpu", compute_type=stand_in, **options)

    return {
        "Translator": Translator,
        "get_cuda_device_count": device_count,
        "get_supported_compute_types": compute_types,
    }


@contextmanager
def without_cublas():
    """An empty folder stands in for its download of hundreds of megabytes."""
    real_folder = environments.environment_folder
    with TemporaryDirectory() as scratch:
        empty = Path(scratch, "cublas")
        empty.mkdir()

        def folder(pins, home):
            return empty if pins.stem == "cublas" else real_folder(pins, home)

        with (
            patch.object(environments, "environment_folder", folder),
            patch("renewnat.runtime.ctranslate.CUBLAS", "libm.so.6"),  # any library that loads
        ):
            yield


@contextmanager
def simulated(card="A100"):
    """Gives the `Cuda` that counts."""
    cuda = Cuda()
    start_autocast, run_thread = torch.autocast.__init__, threading.Thread.run

    def autocast_on_the_cpu(self, _device_type, *arguments, **options):
        start_autocast(self, "cpu", *arguments, **options)

    def run_thread_with_cuda(self):
        with cuda:  # a mode holds only in the thread that entered it
            run_thread(self)

    changes = [
        patch.multiple(torch.cuda, **torch_answers(cuda, card)),
        patch.multiple(distributed, **nccl_answers()),
        patch.multiple(ctranslate2, **ctranslate2_answers(CARDS[card])),
        without_cublas(),
        patch.object(torch.multiprocessing, "spawn", spawn),
        patch.object(torch.Tensor, "pin_memory", lambda tensor: tensor),
        patch.object(torch.autocast, "__init__", autocast_on_the_cpu),
        patch.object(threading.Thread, "run", run_thread_with_cuda),
    ]
    with ExitStack() as stack:
        for change in changes:
            stack.enter_context(change)
        with cuda:
            yield cuda
