"""Choosing on the validation set: the draft's search, alpha or delta, and NPD's ranking."""

from collections.abc import Callable
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Literal

import torch

from renewnat.config.decoding import Decoding, Option
from renewnat.config.models import Device
from renewnat.config.runs import Run
from renewnat.files import write_json
from renewnat.model.devices import choose_device, for_inference
from renewnat.model.renewnat import RenewNAT
from renewnat.model.torch_engine import TorchEngine
from renewnat.model.weights import trained_model
from renewnat.runtime.engine import Context, Ids, Mask, Needed, Prediction
from renewnat.runtime.translator import Translator
from renewnat.runtime.trigrams import Trigrams
from renewnat.stages.evaluate.metrics import bleu_with
from renewnat.text.segmenter import Segmenter


class Remembering(TorchEngine):
    """Every value that is tried starts from the same drafts, and many renew alike."""

    def __init__(self, model: RenewNAT) -> None:
        super().__init__(model)
        self.known: dict[object, Any] = {}

    def encode(self, source: Ids, words: Ids | None) -> tuple[Context, Ids]:
        return self._once((source.shape, source.tobytes()), super().encode, source, words)

    def draft(self, context: Context, valid: Mask, needed: Needed, count: int = 1) -> Prediction:
        key = id(context), valid.tobytes(), count
        return self._once(key, super().draft, context, valid, needed, count)

    def renew(self, context: Context, sources: Ids, tokens: Ids, wanted: Mask) -> Prediction:
        key = id(context), sources.tobytes(), tokens.tobytes(), wanted.tobytes()
        return self._once(key, super().renew, context, sources, tokens, wanted)

    def _once(self, key: object, step: Callable[..., Any], *inputs: Any) -> Any:
        if key not in self.known:
            self.known[key] = step(*inputs)
        return self.known[key]


def best_value(sweep: dict[float, float]) -> float:
    """Of values with equal BLEU, the lowest."""
    return max(sorted(sweep), key=sweep.__getitem__)


def tune(
    run: Run,
    search: dict[str, list[Option]],
    masks: dict[str, list[float]],
    mask_by: Literal["alpha", "delta"],
    length_beam: int,
    length_weights: list[float],
    weights: Path,
    subwords: Path,
    text: Path,
    device: Device,
    threads: int,
    output: Path,
    trigrams: Path | None = None,
) -> None:
    """`search` and `masks` have the values to try, for each option and for each rule."""
    torch.set_num_threads(threads)
    segmenter, model = (
        Segmenter(subwords, run.direction.text),
        trained_model(run, weights, subwords),
    )
    engine = Remembering(for_inference(model, choose_device(device)))
    sources, references = run.direction.read(text, "valid")
    comparable = [segmenter.target.comparable(line) for line in references]
    bleu = bleu_with(run.direction.text.bleu_tokenizer, references=[comparable])
    language_model = Trigrams(trigrams.read_bytes()) if trigrams else None
    scores: dict[str, float] = {}  # a model that cannot mask decodes alike at every value

    def score(decoding: Decoding) -> float:
        if (key := repr(decoding)) not in scores:
            translator = Translator(engine, segmenter, decoding, trigrams=language_model)
            scores[key] = bleu.corpus_score(translator.translate(sources), None).score
        return scores[key]

    drafting = run.decoding().but(renew_all=False)
    candidates = resolve_name(model.architecture.method.search).candidates(search)
    searches = [{"options": each, "bleu": score(drafting.but(search=each))} for each in candidates]
    best = max(searches, key=lambda each: each["bleu"])["options"]

    def masking(rule: str, value: float) -> Decoding:
        return run.decoding(**{rule: value}).but(search=best)

    sweeps = {rule: {v: score(masking(rule, v)) for v in values} for rule, values in masks.items()}
    tuned = masking(mask_by, best_value(sweeps[mask_by]))
    valid_sacrebleu = score(tuned)
    if length_weights:
        npd = tuned.but(length_beam=length_beam)
        sweeps["length_weight"] = {w: score(npd.but(length_weight=w)) for w in length_weights}
        tuned = tuned.but(length_weight=best_value(sweeps["length_weight"]))
    write_json(
        output,
        {
            "tuned": tuned.model_dump(),
            "valid_sacrebleu": valid_sacrebleu,
            "valid_sweeps": sweeps | {"search": searches},
            "parameters": sum(parameter.numel() for parameter in model.parameters()),
        },
    )
