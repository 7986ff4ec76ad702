"""Choosing the device for torch, and naming it."""

import platform
import re
from pathlib import Path
from typing import TypeVar

import torch

from renewnat.config.models import Device
from renewnat.errors import NO_GPU, RenewNATError

Model = TypeVar("Model", bound=torch.nn.Module)


def choose_device(device: Device) -> torch.device:
    if device == "cuda" and not torch.cuda.is_available():
        raise RenewNATError(NO_GPU)
    return torch.device("cuda" if device != "cpu" and torch.cuda.is_available() else "cpu")


def avoid_cudnn_attention() -> None:
    """torch prefers it on H100. It plans anew for each shape, and sentences have many."""
    torch.backends.cuda.enable_cudnn_sdp(False)


def for_inference(model: Model, device: torch.device) -> Model:
    """Half precision on a GPU, where attention is then fused too."""
    if device.type == "cuda":
        avoid_cudnn_attention()
    return model.to(device, torch.float16 if device.type == "cuda" else torch.float32)


def describe_hardware(device: torch.device, threads: int) -> str:
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text() if cpuinfo.exists() else "")
    return f"{model[1] if model else platform.machine()} CPU, threads: {threads}"
