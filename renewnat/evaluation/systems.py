"""A system is a run with one way of decoding. Here each translates the test set."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from renewnat.config.models import Device, Masking
from renewnat.decoding.algorithm import Sentence
from renewnat.decoding.autoregressive import Autoregressive
from renewnat.decoding.explain import explain
from renewnat.decoding.translator import EngineName, Translator
from renewnat.files import write_aligned, write_json
from renewnat.study.runs import Direction
from renewnat.text.segmenter import Segmenter

System = Callable[[Sequence[str]], list[Sentence]]


def nat_systems(
    translator: Translator, name: EngineName, length_beam: int, teacher: list[Path], threads: int
) -> dict[str, System]:
    """Without and with NPD, which the teacher ranks if there is one."""
    for model in teacher:
        max_length = translator.engine.max_length
        translator.ranker = Autoregressive(model, translator.segmenter, max_length, threads).rank
    return {name: translator.ids, f"{name}-npd": partial(translator.ids, length_beam=length_beam)}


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
    exact = Translator.load(model, "torch", device=device, threads=threads)
    int8 = Translator.load(model, "onnx", threads=threads)
    systems = nat_systems(exact, "torch", length_beam, teacher, threads)
    systems |= nat_systems(int8, "onnx", length_beam, teacher, threads)
    systems["torch-draft"] = Translator(exact.engine, exact.segmenter, Masking()).ids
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
    threads: int,
    output: Path,
) -> None:
    segmenter = Segmenter(subwords, direction.text)
    transformer = Autoregressive(model, segmenter, direction.max_length, threads)
    sources, _ = direction.read(text, "test")
    _write({"beam": partial(transformer.ids, beam=beam)}, sources, segmenter, output)
