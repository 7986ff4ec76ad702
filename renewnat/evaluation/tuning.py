"""Choosing the blank penalty, and then alpha or delta, on the validation set."""

from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path

import torch

from renewnat.config.models import Decoding, Device, Masking
from renewnat.config.runs import Run
from renewnat.evaluation.metrics import bleu_with
from renewnat.files import write_json
from renewnat.model.devices import choose_device, for_inference
from renewnat.model.torch_engine import TorchEngine, load_model
from renewnat.runtime.algorithm import Hypothesis, Sentence, draft, encode, renew
from renewnat.runtime.engine import Encoded
from renewnat.runtime.lines import search_lines
from renewnat.text.segmenter import Segmenter


def best_value(sweep: dict[float, float]) -> float:
    """Of values with equal BLEU, the lowest."""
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
    engine = TorchEngine(for_inference(model, choose_device(device)))
    sources, references = run.direction.read(text, "valid")
    comparable = [segmenter.target.comparable(line) for line in references]
    bleu = bleu_with(run.direction.text.bleu_tokenizer, references=[comparable])

    @cache  # every masking starts from the same draft
    def drafted(batch: tuple[tuple[int, ...], ...], penalty: float) -> tuple[Encoded, Hypothesis]:
        encoded, lengths = encode(engine, [*map(list, batch)])
        return encoded, draft(engine, encoded, lengths, penalty)

    def search(batch: Sequence[Sentence], masking: Masking, penalty: float) -> list[Sentence]:
        return renew(engine, *drafted(tuple(map(tuple, batch)), penalty), masking).sentences()

    @cache  # a model that cannot mask decodes alike at every value
    def score(masking: Masking, penalty: float) -> float:
        system = partial(search, masking=masking, penalty=penalty)
        outputs = search_lines(sources, system, segmenter, run.direction.max_length)
        return bleu.corpus_score([*map(segmenter.decode, outputs)], None).score

    candidates = decoding.blank_penalties if engine.architecture.blanks else [0.0]
    penalties = {value: score(Masking(), value) for value in candidates}
    penalty = best_value(penalties)
    sweeps = {
        rule: {value: score(run.masking(**{rule: value}), penalty) for value in values}
        for rule, values in (("alpha", decoding.alphas), ("delta", decoding.deltas))
    }
    masking = run.masking(**{decoding.mask_by: best_value(sweeps[decoding.mask_by])})
    write_json(
        output,
        {
            "masking": masking.model_dump(),
            "blank_penalty": penalty,
            "valid_sacrebleu": score(masking, penalty),
            "valid_sweeps": sweeps | {"blank_penalty": penalties},
            "parameters": sum(parameter.numel() for parameter in model.parameters()),
        },
    )
