"""Sweeping alpha and delta on the validation set, and choosing from the sweep."""

from functools import cache
from pathlib import Path

import torch
from sacrebleu import BLEU

from renewnat.config.models import Decoding, Device, Masking
from renewnat.decoding.torch_engine import TorchEngine, load_model
from renewnat.decoding.translator import Translator
from renewnat.devices import choose_device
from renewnat.files import write_json
from renewnat.study.runs import Run
from renewnat.text.segmenter import Segmenter


def best_value(sweep: dict[float, float]) -> float:
    """Of values with equal BLEU, the one that renews least."""
    return max(sorted(sweep), key=sweep.__getitem__)


def tune(
    run: Run,
    decoding: Decoding,
    weights: Path,
    subwords: Path,
    text: Path,
    device: Device,
    threads: int,
    output: Path,
) -> None:
    torch.set_num_threads(threads)
    segmenter = Segmenter(subwords, run.direction.text)
    model = load_model(run.architecture(len(segmenter.vocabulary)), weights)
    engine = TorchEngine(model.to(choose_device(device)))
    sources, references = run.direction.read(text, "valid")
    bleu = BLEU(references=[[segmenter.target.comparable(line) for line in references]])

    @cache  # a model that cannot mask decodes alike at every value
    def score(masking: Masking) -> float:
        return bleu.corpus_score(
            Translator(engine, segmenter, masking).translate(sources), None
        ).score

    sweeps = {
        rule: {value: score(run.masking(**{rule: value})) for value in values}
        for rule, values in (("alpha", decoding.alphas), ("delta", decoding.deltas))
    }
    masking = run.masking(**{decoding.mask_by: best_value(sweeps[decoding.mask_by])})
    write_json(
        output,
        {
            "masking": masking.model_dump(),
            "valid_sacrebleu": score(masking),
            "valid_sweeps": sweeps,
            "parameters": sum(parameter.numel() for parameter in model.parameters()),
        },
    )
