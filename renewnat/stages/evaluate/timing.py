"""A study's speeds, from raw text to raw text: Table 1's speed-ups and the speed figure."""

import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import torch

from renewnat.config.decoding import Decoding, DecodingSettings
from renewnat.config.models import Device
from renewnat.config.pretrained import PretrainedRun, has_own_subwords
from renewnat.config.workflow import Timing
from renewnat.model.devices import choose_device, describe_hardware
from renewnat.runtime.lines import Lines, Unscored, blocks, unscored
from renewnat.runtime.loading import native_is_missing
from renewnat.runtime.rule import rewritten
from renewnat.stages.evaluate.metrics import bleu_with
from renewnat.stages.evaluate.quiet import DisturbedError, Quiet
from renewnat.stages.evaluate.race import Entrant, Layout, Timed, fastest, layouts, take_turns
from renewnat.stages.evaluate.records import provenance, write_record
from renewnat.stages.evaluate.systems import Trained, open_translator
from renewnat.stages.train.in_fairseq import given_teacher
from renewnat.stages.train.in_fairseq.transformer import BeamSearch
from renewnat.text.sampling import spread

TURN = 10  # batches


def _entrant(trained: Trained, decoding: Decoding, device: Device, layout: Layout) -> Entrant:
    run, segmenter = trained.run, trained.segmenter()
    if has_own_subwords(run):
        teacher = trained.as_teacher(layout.threads, device, layout.workers)
        return Entrant(lambda lines: teacher.translate(lines, decoding.beam, layout.batch), layout)
    if run.role == "nat" or decoding.engine != "torch":
        translator = open_translator(trained, decoding, device, layout.threads, layout.workers)
        return Entrant.of(translator, layout)
    eager: Unscored
    place, longest = choose_device(device), run.direction.max_length
    if isinstance(run, PretrainedRun):
        assert trained.converted
        eager = given_teacher.search(trained.converted, segmenter, decoding.beam, longest, place)
    else:
        assert trained.data and trained.weights
        eager = BeamSearch.load(run, trained.data, trained.weights, decoding.beam, place)
    around = Lines(unscored(eager), segmenter, longest, layout.batch)
    rule = decoding.made_rule()
    return Entrant(
        lambda lines: [*map(segmenter.decode, rewritten(rule, around.ids(lines)))], layout
    )


def _runs_on(place: torch.device, decoding: Decoding) -> bool:
    if decoding.engine == "native" and native_is_missing():
        return False
    return place.type == "cpu" or not decoding.needs_cpu


def time_systems(
    runs: list[Trained],
    text: Path,
    timing: Timing,
    sweeps: DecodingSettings,
    on_cpu: bool,
    device: Device,
    threads: int,
    output: Path,
) -> None:
    """The runs are of one direction."""
    if on_cpu:
        device = "cpu"
    place, threads = choose_device(device), min(timing.threads, threads)
    torch.set_num_threads(threads)
    direction, words = runs[0].run.direction, runs[0].segmenter().target
    timed = [
        (trained, name, decoding)
        for trained in runs
        for name, decoding in trained.systems.items()
        if _runs_on(place, decoding)
    ]

    sources, references = direction.read(text, "test")
    lines = spread(sources, timing.sentences)
    count = len(lines)
    comparable = [words.comparable(line) for line in spread(references, count)]
    bleu = bleu_with(direction.text.bleu_tokenizer, references=[comparable])
    valid = direction.read(text, "valid")[0][:count]

    quiet = Quiet(threads, timing.idle_only)

    def at_its_best(trained: Trained, decoding: Decoding, batches: Sequence[int]) -> Entrant:
        opened = partial(_entrant, trained, decoding, device)
        # torch's threads are the process's.
        if decoding.engine == "torch" or place.type != "cpu" or direction.rehearsed:
            entrant = opened(Layout(threads, batch=batches[0]))
            entrant(valid[: timing.warmup * batches[0]])
            return entrant
        lines = valid[: 2 * TURN * max(batches)]
        return quiet.during(lambda: fastest(map(opened, layouts(threads, batches)), lines))

    def measured(*batches: int) -> list[dict[str, object]]:
        entrants = [at_its_best(trained, decoding, batches) for trained, _, decoding in timed]
        results = [Timed([], []) for _ in entrants]
        for _, turn in blocks(lines, TURN * max(batches)):
            found = quiet.during(partial(take_turns, entrants, [turn]))
            for result, more in zip(results, found, strict=True):
                result.seconds.extend(more.seconds)
                result.outputs.extend(more.outputs)
        return [
            {"run": trained.run.name, "system": name, "decoding": decoding.model_dump()}
            | {key: getattr(entrant.layout, key) for key in ("threads", "workers", "batch")}
            | {"mean_ms": 1000 * sum(seconds) / count}
            | {"bleu": bleu.corpus_score(outputs, None).score}
            for (trained, name, decoding), entrant, (seconds, outputs) in zip(
                timed, entrants, results, strict=True
            )
        ]

    figures: dict[str, object]
    try:
        quiet.wait()
        figures = {
            "latencies": measured(1),
            "batched": measured(timing.batch, *timing.other_batches),
        }
        if sizes := [size for size in sorted(set(timing.batch_sizes)) if size <= count]:
            figures["by_batch"] = [entry for size in sizes for entry in measured(size)]
    except DisturbedError as error:
        figures = {"disturbed": str(error)}
        print(f"{direction.name} is not timed: {error}.", file=sys.__stderr__)
    write_record(
        output,
        {
            "direction": direction.name,
            "run_ids": {each.run.name: each.run.id for each in runs},
            "decoding": sweeps.model_dump(mode="json"),
            "timing": timing.model_dump(mode="json"),
            "hardware": describe_hardware(place, threads),
            "sentences": count,
            **figures,
            "provenance": provenance(),
        },
    )
