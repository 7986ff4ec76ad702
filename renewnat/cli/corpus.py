"""`renewnat corpus`."""

from typing import Annotated, Literal

import typer


def command(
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
        typer.Option(
            help="Whether quotes around a TSV's cells are text or wrapping. Default: detected."
        ),
    ] = None,
    form: Annotated[
        Literal["raw", "tokenized", "segmented"],
        typer.Option(help="For a corpus that comes in Moses tokens, or in BPE."),
    ] = "raw",
    trusted: Annotated[
        bool, typer.Option("--trusted", help="Read it even if it looks wrong.")
    ] = False,
) -> None:
    """Print the pairs as the workflow reads them, as TSV. Count dropped and doubtful ones."""
    from renewnat.stages.data.preview import preview

    preview(files, (source, target), format, column or [], encoding, quotes, trusted, form)
