"""`renewnat score`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from renewnat.errors import RenewNATError


def command(
    hyp: Annotated[Path, typer.Option(help="Detokenized translations, one a line.")],
    ref: Annotated[list[Path], typer.Option(help="Their references. May be repeated.")],
    src: Annotated[Path | None, typer.Option(help="Their sources, which COMET needs.")] = None,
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
        Path | None, typer.Option(help="Add tokenized BLEU, with this model folder's tokenizer.")
    ] = None,
    comet: Annotated[
        str | None, typer.Option(help="Add COMET, with this model: a Hub name or a .ckpt file.")
    ] = None,
) -> None:
    """Print sacreBLEU, chrF and the share of repeated words."""
    from renewnat.stages.evaluate.score_files import score_files

    if comet and (not src or len(ref) > 1):
        raise RenewNATError(
            "COMET needs the sources and one reference. Give --src, and --ref once."
        )
    scores = score_files(hyp, ref, src, baseline, target, trusted, tokenized, like)
    if comet and src:
        from renewnat.study.cluster import comet as in_its_environment

        found = in_its_environment.score_files(comet, src, [*filter(None, (hyp, baseline))], ref[0])
        scores |= dict(zip(("comet", "baseline_comet"), found, strict=False))
    if as_json:
        print(json.dumps(scores))
    else:
        if "tokenized_bleu" in scores:
            print(f"BLEU        {scores['tokenized_bleu']:6.2f}  on tokens, as in the tables")
        print(f"sacreBLEU   {scores['bleu']:6.2f}  {scores['signature']}")
        print(f"chrF        {scores['chrf']:6.2f}  {scores['chrf_signature']}")
        if comet:
            print(f"COMET       {scores['comet']:6.4f}  {comet}")
        print(f"repetition  {scores['repetition']:6.2f}% of words")
        if baseline:
            print(f"baseline    {scores['baseline_bleu']:6.2f}  p = {scores['p_value']:.3f}")
        if baseline and comet:
            print(f"its COMET   {scores['baseline_comet']:6.4f}")
