"""Its options. They are apart from the loss, so that reading a config needs no torch."""

from renewnat.config.base import Rate, Settings


class OaxeOptions(Settings):
    margin: Rate = 0.15  # a matched token that is less probable than this takes no loss
