"""`renewnat translate`."""

import os
import signal
import stat
import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import typer

from renewnat.errors import RenewNATError
from renewnat.runtime.garbage import collector_paused

STANDARD_STREAM = Path("-")


def _is_same_file(source: Path | int, target: Path | int) -> bool:
    """Each is a path or a file descriptor. A terminal may well be both."""
    try:
        read, written = (os.stat(each) for each in (source, target))  # noqa: PTH116
    except OSError:  # such as a target that is new
        return False
    return stat.S_ISREG(read.st_mode) and os.path.samestat(read, written)


def command(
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
    file = None if input == STANDARD_STREAM else input
    output = None if output == STANDARD_STREAM else output
    if _is_same_file(file or 0, output or 1):
        raise RenewNATError(
            f"The input and the output are the same file, so translating would destroy "
            f"{file or output or 'it'}. Write to another file."
        )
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
    scored = translations(translator, file, batch_size, explain, trusted)
    lines = (as_json(line) if with_confidence else line.translation for line in scored)
    if output:
        # As an exception, so that the unfinished file is removed.
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
        write_lines(output, lines)
    else:
        for line in lines:
            typer.echo(line.encode())
