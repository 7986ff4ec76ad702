"""The `renewnat` command. Each command imports what it needs when it runs."""

import json
import sys
import warnings
from pathlib import Path
from typing import Annotated, Literal

import typer

from renewnat.errors import RenewNATError

app = typer.Typer(
    help="Translate with RenewNAT models, score translations, and plan and report studies.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)


@app.command()
def translate(
    model: Annotated[Path, typer.Argument(help="A MODEL folder: results/<study>/models/<run>.")],
    input: Annotated[Path | None, typer.Option(help="UTF-8 text. Default: stdin.")] = None,
    output: Annotated[Path | None, typer.Option(help="Default: stdout.")] = None,
    engine: Annotated[
        Literal["torch", "onnx"], typer.Option(help="onnx runs int8 weights on the CPU.")
    ] = "torch",
    length_beam: Annotated[int, typer.Option(help="Lengths to try (NPD). The paper: 5.")] = 1,
    batch_size: Annotated[int, typer.Option(help="Sentences translated at once.")] = 32,
    device: Annotated[
        Literal["auto", "cpu", "cuda"], typer.Option(help="auto takes a GPU if there is one.")
    ] = "auto",
) -> None:
    """Translate raw text: one line out for each line in."""
    from renewnat.decoding.translator import BATCHES_AHEAD, Translator
    from renewnat.files import decode_lines, read_lines, write_lines

    translator = Translator.load(model, engine, device=device)
    lines = read_lines(input) if input else decode_lines(sys.stdin.buffer, "Standard input")
    typed = not input and sys.stdin.isatty()
    read_ahead = 1 if typed else batch_size * BATCHES_AHEAD
    translations = translator.stream(lines, length_beam, batch_size, read_ahead)
    if output:
        write_lines(output, translations)
    else:
        for translation in translations:
            typer.echo(translation.encode())


@app.command()
def score(
    hyp: Annotated[Path, typer.Option(help="Detokenized translations, one a line.")],
    ref: Annotated[Path, typer.Option(help="Their references.")],
    src: Annotated[Path | None, typer.Option(help="Their sources: checked for length.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Print sacreBLEU, chrF and the share of repeated words."""
    from renewnat.evaluation.metrics import score_files

    scores = score_files(hyp, ref, src)
    if as_json:
        print(json.dumps(scores))
    else:
        print(f"sacreBLEU   {scores['bleu']:6.2f}  {scores['signature']}")
        print(f"chrF        {scores['chrf']:6.2f}  {scores['chrf_signature']}")
        print(f"repetition  {scores['repetition']:6.2f}% of words")


@app.command()
def plan(
    configfile: Annotated[
        list[Path] | None, typer.Option(help="An overlay. May be repeated.")
    ] = None,
    config: Annotated[list[str] | None, typer.Option(help="KEY=VALUE. May be repeated.")] = None,
) -> None:
    """Print the runs of a config, their cost, and what is trained already in ./work."""
    from renewnat.config.loading import load_config
    from renewnat.study import plan as planning
    from renewnat.study.study import Study

    print(planning.plan(Study(load_config(configfile or [], config or [])), Path("work")))


@app.command()
def report(folder: Annotated[Path, typer.Argument(help="A study: results/<study>.")]) -> None:
    """Rebuild a study's tables, figures and page from its scores/."""
    from renewnat.report.build import write_all

    for run in write_all(folder):
        warnings.warn(f"{run} has no scores. Its cells are marked as missing.", stacklevel=1)
    print(folder / "report.html")


def main() -> None:
    warnings.formatwarning = lambda message, *_, **__: f"Warning: {message}\n"
    try:
        app()
    except (RenewNATError, OSError) as error:
        sys.exit(f"Error: {error}")
