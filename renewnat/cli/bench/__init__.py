"""`renewnat bench`."""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer

from renewnat.errors import RenewNATError


def command(
    model: Annotated[Path | None, typer.Argument(help="A model folder to time.")] = None,
    against: Annotated[
        Path | None, typer.Option(help="The model folder to compare it with.")
    ] = None,
    input: Annotated[
        Path | None, typer.Option(help="The sentences that both models translate.")
    ] = None,
    beam: Annotated[int, typer.Option(help="The beam size, for a Transformer.")] = 1,
    engine: Annotated[
        Literal["native", "torch"] | None,
        typer.Option(help="The engine, for a one-pass model. Default: as in translate."),
    ] = None,
    system: Annotated[
        list[str] | None, typer.Option(help="With random weights, time only this. May be repeated.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON list.")] = False,
    threads: Annotated[int, typer.Option(min=1, help="The cores that each system may use.")] = 2,
    rounds: Annotated[int, typer.Option(min=1, help="How many times each system is timed.")] = 5,
    training: Annotated[
        bool, typer.Option("--training", help="Time training in place of translating.")
    ] = False,
    size: Annotated[
        Literal["paper", "small"],
        typer.Option(help="The size of the random models: WMT14's, or Multi30k's."),
    ] = "paper",
    device: Annotated[
        Literal["cpu", "cuda"], typer.Option(help="On a GPU, RenewNAT runs on the torch engine.")
    ] = "cpu",
) -> None:
    """Compare the speed of two model folders, or of models with random weights."""
    if not (model or against or input or engine):
        from renewnat.cli.bench.run import SIZES, as_table, bench

        rows = bench(threads, rounds, training, *SIZES[size], device, system or ())
    elif (
        model
        and against
        and input
        and not (training or system)
        and (size, device) == ("paper", "cpu")
    ):
        from renewnat.cli.bench.against import as_table, race

        rows = list(race(model, against, input, threads, rounds, beam, engine))
    else:
        raise RenewNATError(
            "A model folder needs --against and --input, and is timed only on a CPU."
        )
    print(json.dumps(rows) if as_json else as_table(rows))
