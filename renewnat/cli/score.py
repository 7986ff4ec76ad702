"""`renewnat score`."""

import json
from pathlib import Path
from typing import Annotated

import typer


def command(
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
    from renewnat.stages.evaluate.score_files import score_files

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
