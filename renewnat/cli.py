"""The `renewnat` command. Each command imports what it needs when it runs."""

import json
import logging
import os
import signal
import sys
import warnings
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer.core import TyperCommand

from renewnat.errors import RenewNATError
from renewnat.importing import collector_paused

app = typer.Typer(
    help="Train RenewNAT models and translate with them.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
OWN_PARSING = {"allow_extra_args": True, "ignore_unknown_options": True}
STANDARD_STREAM = Path("-")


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


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"renewnat {version('renewnat')}")
        raise typer.Exit


@app.callback()
def options(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


@app.command(cls=Command)
def translate(
    model: Annotated[Path, typer.Argument(help="A MODEL folder: results/<study>/models/<run>.")],
    input: Annotated[Path | None, typer.Option(help="UTF-8 text. Default, or -: stdin.")] = None,
    output: Annotated[Path | None, typer.Option(help="Default, or -: stdout.")] = None,
    engine: Annotated[
        Literal["native", "torch"] | None,
        typer.Option(help="native is int8, on the CPU. Default: native; on a GPU, torch."),
    ] = None,
    alpha: Annotated[
        float | None, typer.Option(help="Renew tokens less sure than this. Default: the MODEL's.")
    ] = None,
    passes: Annotated[
        int | None, typer.Option(help="Of renewal; 0 gives the draft. Default: the MODEL's.")
    ] = None,
    length_beam: Annotated[
        int | None, typer.Option(help="Lengths to try (NPD). The paper: 5. Default: the MODEL's.")
    ] = None,
    beam: Annotated[
        int | None, typer.Option(help="Of a Transformer; 1 is greedy. Default: the MODEL's.")
    ] = None,
    split_sentences: Annotated[
        bool | None, typer.Option(help="A paragraph a sentence at a time. Default: split.")
    ] = None,
    with_confidence: Annotated[
        bool, typer.Option("--json", help="An object a line, with translation and confidence.")
    ] = False,
    batch_size: Annotated[int, typer.Option(help="Sentences translated at once.")] = 32,
    device: Annotated[
        Literal["auto", "cpu", "cuda"], typer.Option(help="auto takes a GPU if there is one.")
    ] = "auto",
    threads: Annotated[
        int | None, typer.Option(help="Of each worker. Default: by the model's size.")
    ] = None,
    workers: Annotated[
        int | None,
        typer.Option(
            help="Batches at once. Default: on native, every core for long input; else 1."
        ),
    ] = None,
    shortlist: Annotated[
        bool, typer.Option("--shortlist", help="Predict among the source's likely words only.")
    ] = False,
    explain: Annotated[
        bool, typer.Option("--explain", help="Show each draft and what was renewed, on stderr.")
    ] = False,
    trusted: Annotated[
        bool, typer.Option("--trusted", help="Read a sentence a line, even from a document.")
    ] = False,
    plugin: Annotated[
        list[Path] | None,
        typer.Option(help="The file with the MODEL's base model, if it is yours."),
    ] = None,
) -> None:
    """Translate raw text: one line out for each line in."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy's threads would only spin
    with collector_paused():
        from renewnat.files import write_lines
        from renewnat.runtime.console import as_json, translations
        from renewnat.runtime.translator import Translator

        translator = Translator.load(
            model,
            engine,
            device=device,
            threads=threads,
            shortlist=shortlist,
            workers=workers,
            plugins=plugin or (),
        )
    translator = translator.using(length_beam=length_beam, alpha=alpha, passes=passes, beam=beam)
    translator = translator.using(split_sentences=split_sentences)
    translator = replace(translator, is_scored=with_confidence)
    file = None if input == STANDARD_STREAM else input
    scored = translations(translator, file, batch_size, explain, trusted)
    lines = (as_json(line) if with_confidence else line.translation for line in scored)
    if output and output != STANDARD_STREAM:
        # As an exception, so that the unfinished file is removed.
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
        write_lines(output, lines)
    else:
        for line in lines:
            typer.echo(line.encode())


@app.command(cls=PassingOn, context_settings=OWN_PARSING, options_metavar="[TARGET...] [OPTIONS]")
def run(context: typer.Context) -> None:
    """Run a study in the current folder: by default the demo, and all of it.

    \b
    TARGET                 table1, table-NAME, report, or a path under results/
    --configfile FILE...   overlays, such as configs/own-student.yaml
    --config KEY=VALUE...  single settings, such as "seeds=\\[1, 2]"
    --cores N              default: all
    --profile FOLDER       profiles/slurm submits the jobs to a cluster
    --dry-run              list the jobs, and run none
    --full-output          print all that Snakemake says

    Any other option goes to Snakemake: see `snakemake --help`.
    """
    from renewnat.launch.main import run

    raise typer.Exit(run(context.args))


@app.command(cls=Command)
def corpus(
    files: Annotated[
        list[str],
        typer.Argument(help="A table, workbook, TMX or archive, or two aligned text files."),
    ],
    source: Annotated[str, typer.Option(help="The first language, such as de.")],
    target: Annotated[str, typer.Option(help="The second language.")],
    format: Annotated[str | None, typer.Option(help="Default: by the file's name.")] = None,
    column: Annotated[
        list[str] | None, typer.Option(help="LANGUAGE=NAME or LANGUAGE=NUMBER. May be repeated.")
    ] = None,
    encoding: Annotated[str, typer.Option(help="Such as utf-16 or cp1252.")] = "utf-8",
    quotes: Annotated[
        Literal["text", "wrapping"] | None,
        typer.Option(help="What quotes around a TSV's cells are. Default: as the file shows."),
    ] = None,
    form: Annotated[
        Literal["raw", "tokenized", "segmented"],
        typer.Option(help="For a corpus that comes in Moses tokens, or in BPE."),
    ] = "raw",
    trusted: Annotated[
        bool, typer.Option("--trusted", help="Read it even if it looks wrong.")
    ] = False,
) -> None:
    """Print the pairs as the workflow reads them, as TSV, and count the dropped ones on stderr."""
    from renewnat.data.preview import preview

    preview(files, (source, target), format, column or [], encoding, quotes, trusted, form)


@app.command(cls=Command)
def score(
    hyp: Annotated[Path, typer.Option(help="Detokenized translations, one a line.")],
    ref: Annotated[list[Path], typer.Option(help="Their references. May be repeated.")],
    src: Annotated[Path | None, typer.Option(help="Their sources: checked for length.")] = None,
    baseline: Annotated[
        Path | None, typer.Option(help="Other translations, for a paired test against them.")
    ] = None,
    target: Annotated[str, typer.Option(help="Their language, which sets the tokenizer.")] = "en",
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    trusted: Annotated[
        bool, typer.Option("--trusted", help="Score the lines even if they look wrong.")
    ] = False,
    tokenized: Annotated[
        bool, typer.Option("--tokenized-bleu", help="Add the tables' BLEU, on WMT14's tokens.")
    ] = False,
    like: Annotated[
        Path | None, typer.Option(help="A MODEL: add that BLEU, on the tokens of its corpus.")
    ] = None,
) -> None:
    """Print sacreBLEU, chrF and the share of repeated words."""
    from renewnat.evaluation.score_files import score_files

    scores = score_files(hyp, ref, src, baseline, target, trusted, tokenized, like)
    if as_json:
        print(json.dumps(scores))
    else:
        if "tokenized_bleu" in scores:
            print(f"BLEU        {scores['tokenized_bleu']:6.2f}  on tokens, as in the tables")
        print(f"sacreBLEU   {scores['bleu']:6.2f}  {scores['signature']}")
        print(f"chrF        {scores['chrf']:6.2f}  {scores['chrf_signature']}")
        print(f"repetition  {scores['repetition']:6.2f}% of words")
        if baseline:
            print(f"baseline    {scores['baseline_bleu']:6.2f}  p = {scores['p_value']:.3f}")


@app.command(cls=PassingOn, context_settings=OWN_PARSING)
def plan(context: typer.Context) -> None:
    """Print a config's runs, their cost, and what ./work has of them.

    Takes targets, --configfile, --config, --cores and --profile, as `run` does.
    """
    from renewnat.launch.main import plan

    print(plan(context.args))


@app.command(cls=PassingOn, context_settings=OWN_PARSING, options_metavar="ROW [OPTIONS]")
def retrain(context: typer.Context) -> None:
    """Train a row again, and put its old runs aside until `clean`.

    ROW is a name as `tables` takes it, a label, or a run's name. The options are those of `run`.
    """
    from renewnat.launch.main import retrain

    raise typer.Exit(retrain(context.args))


@app.command(cls=Command)
def finish(
    run: Annotated[str, typer.Argument(help="Its id, as `status` shows it, or its name.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what it would do.")] = False,
) -> None:
    """End an unfinished training for good, with the best checkpoints that it has."""
    from renewnat.commands import finish

    found = finish.unfinished_run(run)
    print(*finish.consequences(found), sep="\n", flush=True)
    if dry_run:
        return
    if finish.is_shared(found) and sys.stdin.isatty():
        typer.confirm("Finish it for all of them?", abort=True)
    print(finish.finish(found))


@app.command(cls=Command)
def check(
    files: Annotated[list[Path], typer.Argument(help="Plug-ins, as under `plugins`.")],
) -> None:
    """Try your base models and strategies on a tiny network, before any training."""
    from renewnat.commands.properties import check

    logging.disable(logging.WARNING)  # the quantizer's advice
    has_failed = False
    for method, name, fault in check(files):
        print(f"{method}: {name}: {f'FAILED: {fault}' if fault else 'ok'}", flush=True)
        has_failed |= bool(fault)
    raise typer.Exit(int(has_failed))


@app.command(cls=Command)
def clean(
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would go.")] = False,
) -> None:
    """Delete the finished runs in ./work that no study in ./results needs, and their text."""
    from renewnat.commands.clean import clean

    for line in clean(dry_run):
        print(line, flush=True)


@app.command(cls=Command)
def status() -> None:
    """Print how the trainings and distillations in ./work stand."""
    from renewnat.commands.status import status

    print(status())


@app.command(cls=Command)
def bench(
    model: Annotated[Path | None, typer.Argument(help="A MODEL folder to time.")] = None,
    against: Annotated[Path | None, typer.Option(help="Another, such as a Transformer's.")] = None,
    input: Annotated[Path | None, typer.Option(help="Sentences for the two.")] = None,
    beam: Annotated[int, typer.Option(help="Of a Transformer among the two.")] = 1,
    engine: Annotated[
        Literal["native", "torch"] | None,
        typer.Option(help="Of a one-pass model among the two. Default: as in translate."),
    ] = None,
    system: Annotated[
        list[str] | None, typer.Option(help="With random weights, time only this. May be repeated.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON list.")] = False,
    threads: Annotated[int, typer.Option(min=1, help="The cores that each system may use.")] = 2,
    rounds: Annotated[int, typer.Option(min=1, help="Turns that each system gets.")] = 5,
    training: Annotated[
        bool, typer.Option("--training", help="Time training in place of translating.")
    ] = False,
    size: Annotated[
        Literal["paper", "small"], typer.Option(help="Of the models: WMT14's, or Multi30k's.")
    ] = "paper",
    device: Annotated[
        Literal["cpu", "cuda"], typer.Option(help="On a GPU, only the torch engine is ours.")
    ] = "cpu",
) -> None:
    """Time MODEL against a peer, each at its best. Without one, time random weights."""
    if not (model or against or input or engine):
        from renewnat.bench.run import SIZES, as_table, bench

        rows = bench(threads, rounds, training, *SIZES[size], device, system or ())
    elif (
        model
        and against
        and input
        and not (training or system)
        and (size, device) == ("paper", "cpu")
    ):
        from renewnat.bench.against import as_table, race

        rows = list(race(model, against, input, threads, rounds, beam, engine))
    else:
        raise RenewNATError("MODEL needs --against and --input, and is timed translating on a CPU.")
    print(json.dumps(rows) if as_json else as_table(rows))


@app.command(cls=Command)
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
    except ModuleNotFoundError as error:
        sys.exit(
            f"Error: this command needs {error.name}. `pip install .` installs all of RenewNAT."
        )
