"""A system is a run with one way of decoding. Here each translates the test set."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from renewnat.config.models import Device, Masking
from renewnat.config.runs import Direction
from renewnat.distill.autoregressive import Autoregressive
from renewnat.files import write_aligned, write_json
from renewnat.runtime.algorithm import Sentence
from renewnat.runtime.explain import explain
from renewnat.runtime.translator import EngineName, Translator
from renewnat.text.segmenter import Segmenter

System = Callable[..., list[Sentence]]  # of lines, and optionally of a batch_size


def nat_systems(
    model: Path,
    engine: EngineName,
    length_beam: int,
    teacher: list[Path],
    device: Device,
    threads: int,
) -> tuple[Translator, dict[str, System]]:
    """Plain, with NPD, which the teacher ranks if there is one, and on onnx with the shortlist."""
    device = device if engine == "torch" else "cpu"
    listed = Translator.load(model, engine, device=device, threads=threads, shortlist=True)
    translator, architecture = replace(listed, shortlist=None), listed.engine.architecture
    for folder in teacher:
        ranking = Autoregressive(
            folder, translator.segmenter, architecture.max_length, threads, device
        )
        translator.ranker = ranking.rank
    systems: dict[str, System] = {engine: translator.ids}
    if not architecture.blanks:
        systems[f"{engine}-npd"] = partial(translator.ids, length_beam=length_beam)
    if engine == "onnx":
        # Each sentence gets only its own list, which is the hardest case.
        systems["onnx-shortlist"] = partial(listed.ids, batch_size=1)
    return translator, systems


def _write(
    systems: dict[str, System], sources: list[str], segmenter: Segmenter, output: Path
) -> None:
    """Detokenized, and also as the model wrote it, which is what tokenized BLEU reads."""
    for name, system in systems.items():
        outputs = map(segmenter.vocabulary.pieces, system(sources))
        files = [output / f"{name}.txt", output / f"pieces/{name}.txt"]
        write_aligned(files, ((segmenter.join(pieces), " ".join(pieces)) for pieces in outputs))


def decode_nat(
    direction: Direction,
    model: Path,
    text: Path,
    length_beam: int,
    teacher: list[Path],
    examples: int,
    device: Device,
    threads: int,
    output: Path,
) -> None:
    exact, systems = nat_systems(model, "torch", length_beam, teacher, device, threads)
    systems |= nat_systems(model, "onnx", length_beam, teacher, device, threads)[1]
    if exact.engine.architecture.network.renew_layers:
        systems["torch-draft"] = replace(exact, masking=Masking()).ids
    sources, references = direction.read(text, "test")
    _write(systems, sources, exact.segmenter, output)

    write_json(
        output / "examples.json", list(islice(_examples(exact, sources, references), examples))
    )


def _examples(translator: Translator, sources: list[str], references: list[str]) -> Iterator[Any]:
    """The test sentences, in order, in which renewal changes something."""
    if translator.masking == Masking():
        return
    for source, reference in zip(sources, references, strict=True):
        tokens = explain(translator, source)
        if any(token["final"] != token["draft"] for token in tokens):
            yield {"source": source, "reference": reference, "tokens": tokens}


def decode_transformer(
    direction: Direction,
    model: Path,
    subwords: Path,
    text: Path,
    beam: int,
    device: Device,
    threads: int,
    output: Path,
) -> None:
    segmenter = Segmenter(subwords, direction.text)
    transformer = Autoregressive(model, segmenter, direction.max_length, threads, device)
    sources, _ = direction.read(text, "test")
    _write({"beam": partial(transformer.ids, beam=beam)}, sources, segmenter, output)
