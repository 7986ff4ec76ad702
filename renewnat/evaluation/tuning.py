"""Choosing alpha, or delta, on the validation set."""

from pathlib import Path
from typing import Literal

import torch
from sacrebleu import BLEU

from renewnat.config.models import Device, Masking
from renewnat.decoding.torch_engine import TorchEngine, load_model
from renewnat.decoding.translator import Translator
from renewnat.devices import choose_device
from renewnat.files import write_json
from renewnat.study import Run
from renewnat.text.segmenter import Segmenter


def best_value(sweep: dict[float, float]) -> float:
    """Of values with equal BLEU, the one that renews least."""
    return max(sorted(sweep), key=sweep.__getitem__)


def tune(
    run: Run,
    weights: Path,
    subwords: Path,
    text: Path,
    mask_by: Literal["alpha", "delta"],
    values: list[float],
    device: Device,
    threads: int,
    output: Path,
) -> None:
    torch.set_num_threads(threads)
    segmenter = Segmenter(subwords)
    model = load_model(run.architecture(len(segmenter.vocabulary)), weights)
    engine = TorchEngine(model.to(choose_device(device)))
    sources, references = run.direction.read(text, "valid")
    bleu = BLEU(references=[references])

    def score(value: float) -> float:
        translator = Translator(engine, segmenter, Masking(**{mask_by: value}))
        return bleu.corpus_score(translator.translate(sources), None).score

    sweep = {value: score(value) for value in (values if run.renews else [0.0])}
    best = best_value(sweep)
    write_json(
        output,
        {
            "masking": {mask_by: best},
            "valid_sacrebleu": sweep[best],
            "valid_sweep": {mask_by: sweep},
            "parameters": sum(parameter.numel() for parameter in model.parameters()),
        },
    )
