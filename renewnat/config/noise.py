"""The noise in a student's training text."""

from typing import Annotated

from pydantic import Field

from renewnat.config.base import Settings, Share, Size, is_unset


class Noise(Settings):
    """Each kind's chance to strike a line. Capitals, quotes and dashes need none: see `tidy`."""

    copies: Annotated[Size, Field(le=100)] = 1  # of each line, each with noise of its own
    names: Share = 0
    plain_letters: Share = 0
    typo: Share = 0
    no_last_stop: Share = 0
    lower_case: Share = 0
    title_case: Share = 0
    short_lines: Share = Field(default=0, exclude_if=is_unset)  # added, as a share of the lines
