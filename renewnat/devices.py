"""Choosing the device for torch."""

import torch

from renewnat.config.models import Device
from renewnat.errors import RenewNATError


def choose_device(device: Device) -> torch.device:
    if device == "cuda" and not torch.cuda.is_available():
        raise RenewNATError("The device is cuda, but torch finds no GPU. Use cpu or auto.")
    return torch.device("cuda" if device != "cpu" and torch.cuda.is_available() else "cpu")
