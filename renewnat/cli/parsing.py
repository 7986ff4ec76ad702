"""Two mends of typer's parser."""

from collections import Counter
from typing import Any

from typer.core import TyperCommand

from renewnat.errors import RenewNATError


class Command(TyperCommand):
    """The parser would keep only the last use of an option."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        *_, used = self.make_parser(ctx).parse_args(args=[*args])
        for option, count in Counter(used).items():
            if count > 1 and not (option.multiple or getattr(option, "is_flag", False)):
                raise RenewNATError(f"{option.opts[0]} is given {count} times. Give it once.")
        return super().parse_args(ctx, args)


class PassingOn(TyperCommand):
    """The parser would swallow a `--`, which ends a list of files for Snakemake."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        given = [*args]
        super().parse_args(ctx, args)
        ctx.args = given
        return given
