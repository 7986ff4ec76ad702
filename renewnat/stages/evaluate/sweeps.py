"""Figure 2's curves for the rows that tuning has not swept: those with a decoding of their own."""

from pathlib import Path

from renewnat.config.decoding import Decoding, DecodingSettings
from renewnat.config.models import Device
from renewnat.config.runs import Run
from renewnat.stages.evaluate.metrics import bleu_with
from renewnat.stages.evaluate.records import write_record
from renewnat.stages.evaluate.systems import Trained, open_system


def sweep(
    trained: Trained,
    masks: dict[str, list[float]],
    sweeps: DecodingSettings,
    text: Path,
    device: Device,
    threads: int,
    output: Path,
) -> None:
    """`masks` has the values to try for each rule. What renews nothing gets a flat line."""
    run = trained.run
    sources, references = run.direction.read(text, "valid")
    comparable = [*map(trained.segmenter().target.comparable, references)]
    bleu = bleu_with(run.direction.text.bleu_tokenizer, references=[comparable])
    known: dict[str, float] = {}

    def score(decoding: Decoding, rule: str, value: float) -> float:
        if isinstance(run, Run) and run.renews and decoding.passes:
            allowed = run.decoding(**{rule: value})
            decoding = decoding.but(alpha=allowed.alpha, delta=allowed.delta)
        if (key := repr(decoding)) not in known:
            translations = open_system(trained, decoding, device, threads)(sources, references)
            known[key] = bleu.corpus_score([line for line, _ in translations], None).score
        return known[key]

    systems = {}
    for name, decoding in trained.systems.items():
        curves = {}
        for rule, values in masks.items():
            curves[rule] = {value: score(decoding, rule, value) for value in values}
        systems[name] = {"decoding": decoding.model_dump(), "valid_sweeps": curves}
    record = {"id": run.id, "decoding": sweeps.model_dump(mode="json"), "systems": systems}
    write_record(output, record)
