"""Latency at batch size 1, from raw text to raw text: the source of Table 1's speed-ups."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import product
from pathlib import Path
from time import perf_counter

import torch

from renewnat.config.models import Decoding, Device
from renewnat.config.workflow import Timing
from renewnat.decoding.lines import search_lines
from renewnat.decoding.translator import EngineName, Translator
from renewnat.devices import choose_device, describe_hardware
from renewnat.evaluation.scores import provenance
from renewnat.evaluation.systems import System, nat_systems
from renewnat.fairseq_plugin.transformer import BeamSearch
from renewnat.files import write_json
from renewnat.study.runs import Run
from renewnat.study.study import SCORES_FORMAT_VERSION
from renewnat.text.segmenter import Segmenter

Timed = Callable[[str], object]

TURN = 10  # sentences


def mean_milliseconds(
    systems: Sequence[Timed], lines: Sequence[str], warmup: int, device: torch.device
) -> list[float]:
    """The systems take turns, so that a slow spell of the machine hits them all."""

    def clock() -> float:
        if device.type == "cuda":
            torch.cuda.synchronize(device)
        return perf_counter()

    def seconds(system: Timed, sentences: Sequence[str]) -> float:
        start = clock()
        for sentence in sentences:
            system(sentence)
        return clock() - start

    for system in systems:
        seconds(system, lines[:warmup])
    totals = [0.0] * len(systems)
    for start in range(0, len(lines), TURN):
        for index, system in enumerate(systems):
            totals[index] += seconds(system, lines[start : start + TURN])
    return [1000 * total / len(lines) for total in totals]


def time_direction(
    runs: list[Run],
    transformer_weights: list[Path],
    models: list[Path],
    teacher: list[Path],
    data: Path,
    text: Path,
    timing: Timing,
    decoding: Decoding,
    device: Device,
    cores: int,
    output: Path,
) -> None:
    place, threads = choose_device(device), min(timing.threads, cores)
    torch.set_num_threads(threads)
    direction = runs[0].direction
    segmenter = Segmenter(data, direction.text)

    systems: dict[tuple[str, str], System] = {}
    for run, weights in zip(
        (run for run in runs if run.role != "nat"), transformer_weights, strict=True
    ):
        search = BeamSearch(run, data, weights, decoding.beam, place)
        systems[run.name, "beam"] = partial(
            search_lines, search=search, segmenter=segmenter, max_length=direction.max_length
        )
    # All systems run on one device, and the onnx engine has no GPU.
    engines: list[EngineName] = ["torch", "onnx"] if place.type == "cpu" else ["torch"]
    for model, engine in product(models, engines):
        translator = Translator.load(model, engine, device=device, threads=threads)
        found = nat_systems(translator, engine, decoding.length_beam, teacher, threads)
        systems |= {(model.name, name): system for name, system in found.items()}

    def to_text(system: System) -> Timed:
        return lambda line: segmenter.decode(system([line])[0])

    sources, _ = direction.read(text, "test")
    count = min(timing.sentences, len(sources))
    lines = [sources[index * len(sources) // count] for index in range(count)]
    latencies = mean_milliseconds([*map(to_text, systems.values())], lines, timing.warmup, place)
    write_json(
        output,
        {
            "format_version": SCORES_FORMAT_VERSION,
            "direction": direction.name,
            "run_ids": {run.name: run.id for run in runs},
            "decoding": decoding.model_dump(mode="json"),
            "timing": timing.model_dump(mode="json"),
            "hardware": describe_hardware(place, threads),
            "sentences": count,
            "latencies": [
                {"run": run, "system": name, "mean_ms": latency}
                for (run, name), latency in zip(systems, latencies, strict=True)
            ],
            "provenance": provenance(),
        },
    )
