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
    model: Annotated[Path, typer.Argument(help="A model folder: results/<study>/models/<run>.")],
    input: Annotated[
        Path | None, typer.Option(help="A UTF-8 file. The default, -, is stdin.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option(help="The file to write. The default, -, is stdout.")
    ] = None,
    engine: Annotated[
        Literal["native", "torch"] | None,
        typer.Option(help="The default is native (int8) on a CPU, and torch on a GPU."),
    ] = None,
    alpha: Annotated[
        float | None,
        typer.Option(help="Renew tokens with a lower probability. Default: the model's own."),
    ] = None,
    passes: Annotated[
        int | None,
        typer.Option(help="Passes of renewal. 0 gives the draft. Default: the model's own."),
    ] = None,
    length_beam: Annotated[
        int | None, typer.Option(help="How many lengths to try (NPD). Default: the model's own.")
    ] = None,
    beam: Annotated[
        int | None,
        typer.Option(help="A Transformer's beam size. 1 is greedy. Default: the model's own."),
    ] = None,
    split_sentences: Annotated[
        bool | None, typer.Option(help="Translate a paragraph sentence by sentence. On by default.")
    ] = None,
    with_confidence: Annotated[
        bool, typer.Option("--json", help="Print JSON Lines, with translation and confidence.")
    ] = False,
    batch_size: Annotated[int, typer.Option(help="Sentences translated at once.")] = 32,
    device: Annotated[
        Literal["auto", "cpu", "cuda"], typer.Option(help="auto takes a GPU if there is one.")
    ] = "auto",
    threads: Annotated[
        int | None,
        typer.Option(help="Threads for each worker. The default suits the model's size."),
    ] = None,
    workers: Annotated[
        int | None,
        typer.Option(help="Batches to translate at once. By default, long input gets all cores."),
    ] = None,
    shortlist: Annotated[
        bool | None,
        typer.Option(help="Consider only the source's likely words. Default: the model's own."),
    ] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Show each draft and what was renewed, on stderr.")
    ] = False,
    trusted: Annotated[
        bool,
        typer.Option(
            "--trusted", help="Translate every line, even if the file looks like a document."
        ),
    ] = False,
    plugin: Annotated[
        list[Path] | None,
        typer.Option(help="The plug-in file that the model was trained with."),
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
