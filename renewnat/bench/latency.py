"""A study's speeds, from raw text to raw text: Table 1's speed-ups and the speed figure."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from time import perf_counter

import torch

from renewnat.config.decoding import Decoding, Sweeps
from renewnat.config.models import Device
from renewnat.config.workflow import Timing
from renewnat.evaluation.metrics import bleu_with
from renewnat.evaluation.records import provenance, write_record
from renewnat.evaluation.systems import System, Trained, open_system
from renewnat.fairseq_plugin.transformer import BeamSearch
from renewnat.model.devices import choose_device, describe_hardware
from renewnat.runtime.lines import search_lines
from renewnat.text.segmenter import Segmenter

TURN = 10  # batches


def take_turns(
    systems: Sequence[tuple[System, Segmenter]], lines: Sequence[str], batch: int, warmup: int
) -> Iterator[tuple[float, list[str]]]:
    """Each system's milliseconds a sentence, and its output. A slow spell hits them all alike.

    A GPU has finished when the clock stops, as its results are text by then.
    """
    seconds, outputs = [0.0] * len(systems), [list[str]() for _ in systems]
    for system, _ in systems:
        system(lines[: warmup * batch], batch_size=batch)
    for first in range(0, len(lines), TURN * batch):
        for index, (system, segmenter) in enumerate(systems):
            start = perf_counter()
            found = system(lines[first : first + TURN * batch], batch_size=batch)
            outputs[index] += map(segmenter.decode, found)
            seconds[index] += perf_counter() - start
    return zip((1000 * total / len(lines) for total in seconds), outputs, strict=True)


def _open(trained: Trained, decoding: Decoding, device: Device, threads: int) -> System:
    run, segmenter = trained.run, trained.segmenter()
    if run.role == "nat" or decoding.engine != "torch":
        return open_system(trained, decoding, device, threads)
    assert trained.data and trained.weights
    eager = BeamSearch.load(
        run, trained.data, trained.weights, decoding.beam, choose_device(device)
    )
    return partial(
        search_lines, search=eager, segmenter=segmenter, max_length=run.direction.max_length
    )


def time_systems(
    runs: list[Trained],
    text: Path,
    timing: Timing,
    sweeps: Sweeps,
    device: Device,
    threads: int,
    output: Path,
) -> None:
    """The runs are of one direction."""
    place, threads = choose_device(device), min(timing.threads, threads)
    torch.set_num_threads(threads)
    direction, words = runs[0].run.direction, runs[0].segmenter().target
    timed = [
        (trained, name, decoding)
        for trained in runs
        for name, decoding in trained.systems.items()
        if place.type == "cpu" or decoding.engine != "onnx"  # all run on one device
    ]
    systems = [(_open(each, how, device, threads), each.segmenter()) for each, _, how in timed]

    sources, references = direction.read(text, "test")
    count = min(timing.sentences, len(sources))
    chosen = [index * len(sources) // count for index in range(count)]
    lines = [sources[index] for index in chosen]
    comparable = [words.comparable(references[index]) for index in chosen]
    bleu = bleu_with(direction.text.bleu_tokenizer, references=[comparable])

    def measured(batch: int) -> list[dict[str, object]]:
        results = take_turns(systems, lines, batch, timing.warmup)
        return [
            {"run": trained.run.name, "system": name, "decoding": decoding.model_dump()}
            | {"mean_ms": ms, "bleu": bleu.corpus_score(outputs, None).score}
            for (trained, name, decoding), (ms, outputs) in zip(timed, results, strict=True)
        ]

    write_record(
        output,
        {
            "direction": direction.name,
            "run_ids": {each.run.name: each.run.id for each in runs},
            "decoding": sweeps.model_dump(mode="json"),
            "timing": timing.model_dump(mode="json"),
            "hardware": describe_hardware(place, threads),
            "sentences": count,
            "latencies": measured(1),
            "batched": measured(timing.batch),
            "provenance": provenance(),
        },
    )
