"""Mask-Predict's settings."""

from renewnat.config.decoding import Decoding
from renewnat.config.models import OwnSettings


class CmlmSettings(OwnSettings):
    unused = ("upsampling", "copy_temperature")
    decoding = Decoding(delta=1, passes=10, length_beam=5)  # as in the paper's Table 1
