"""A study's speeds, from raw text to raw text: Table 1's speed-ups and the speed figure."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product
from pathlib import Path
from time import perf_counter

import torch

from renewnat.config.models import Decoding, Device
from renewnat.config.runs import Run
from renewnat.config.workflow import Timing
from renewnat.distill.autoregressive import Autoregressive
from renewnat.evaluation.metrics import bleu_with
from renewnat.evaluation.scores import provenance
from renewnat.evaluation.systems import System, nat_systems
from renewnat.fairseq_plugin.transformer import BeamSearch
from renewnat.files import write_json
from renewnat.model.devices import choose_device, describe_hardware
from renewnat.runtime.lines import Search, search_lines
from renewnat.runtime.translator import EngineName
from renewnat.study.study import SCORES_FORMAT_VERSION
from renewnat.text.segmenter import Segmenter

TURN = 10  # batches


def take_turns(
    systems: Sequence[System], lines: Sequence[str], segmenter: Segmenter, batch: int, warmup: int
) -> Iterator[tuple[float, list[str]]]:
    """Each system's milliseconds a sentence, and its output. A slow spell hits them all alike.

    A GPU has finished when the clock stops, as its results are text by then.
    """
    seconds, outputs = [0.0] * len(systems), [list[str]() for _ in systems]
    for system in systems:
        system(lines[: warmup * batch], batch_size=batch)
    for first in range(0, len(lines), TURN * batch):
        for index, system in enumerate(systems):
            start = perf_counter()
            found = system(lines[first : first + TURN * batch], batch_size=batch)
            outputs[index] += map(segmenter.decode, found)
            seconds[index] += perf_counter() - start
    return zip((1000 * total / len(lines) for total in seconds), outputs, strict=True)


def time_direction(
    runs: list[Run],
    transformers: list[Path],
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
    """`transformers` are the work folders of the runs that are not NAT."""
    place, threads = choose_device(device), min(timing.threads, cores)
    torch.set_num_threads(threads)
    direction, on_cpu = runs[0].direction, place.type == "cpu"
    segmenter, max_length = Segmenter(data, direction.text), direction.max_length

    systems: dict[tuple[str, str], System] = {}
    for run, folder in zip((run for run in runs if run.role != "nat"), transformers, strict=True):
        eager = BeamSearch.load(run, data, folder / "average.safetensors", decoding.beam, place)
        ct2 = Autoregressive(
            folder / "ctranslate2", segmenter, max_length, threads, place.type, on_cpu
        )
        searches: dict[str, Search] = {
            "beam": eager,
            "ct2-beam": partial(ct2.search, beam=decoding.beam),
            "ct2-greedy": partial(ct2.search, beam=1),
        }
        for name, search in searches.items():
            systems[run.name, name] = partial(
                search_lines, search=search, segmenter=segmenter, max_length=max_length
            )
    # All systems run on one device, and the onnx engine has no GPU.
    engines: list[EngineName] = ["torch", "onnx"] if on_cpu else ["torch"]
    for model, engine in product(models, engines):
        _, found = nat_systems(model, engine, decoding.length_beam, teacher, device, threads)
        systems |= {(model.name, name): found[name] for name in found if "shortlist" not in name}

    sources, references = direction.read(text, "test")
    count = min(timing.sentences, len(sources))
    chosen = [index * len(sources) // count for index in range(count)]
    lines = [sources[index] for index in chosen]
    comparable = [segmenter.target.comparable(references[index]) for index in chosen]
    bleu = bleu_with(direction.text.bleu_tokenizer, references=[comparable])

    def measured(batch: int) -> list[dict[str, object]]:
        results = take_turns([*systems.values()], lines, segmenter, batch, timing.warmup)
        return [
            {"run": run, "system": name, "mean_ms": ms, "bleu": bleu.corpus_score(out, None).score}
            for (run, name), (ms, out) in zip(systems, results, strict=True)
        ]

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
            "latencies": measured(1),
            "batched": measured(timing.batch),
            "provenance": provenance(),
        },
    )
