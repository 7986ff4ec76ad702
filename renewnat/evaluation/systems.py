"""A system is a run with one way of decoding. Here each translates the test set."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from renewnat.config.models import Device
from renewnat.decoding.autoregressive import Autoregressive
from renewnat.decoding.translator import EngineName, Translator
from renewnat.files import write_lines
from renewnat.study import Direction

System = Callable[[Sequence[str]], list[str]]


def nat_systems(
    model: Path,
    engines: Sequence[EngineName],
    length_beam: int,
    teacher: Path | None,
    device: Device,
    threads: int,
) -> dict[str, System]:
    """Each engine without and with NPD, which the teacher ranks if there is one."""
    systems: dict[str, System] = {}
    for engine in engines:
        place = device if engine == "torch" else "cpu"
        translator = Translator.load(model, engine, device=place, threads=threads)
        if teacher:
            max_length = translator.engine.max_length
            translator.ranker = Autoregressive(teacher, model, max_length, threads).rank
        systems[engine] = translator.translate
        systems[f"{engine}-npd"] = partial(translator.translate, length_beam=length_beam)
    return systems


def decode_nat(
    direction: Direction,
    model: Path,
    text: Path,
    length_beam: int,
    teacher: list[Path],
    device: Device,
    threads: int,
    output: Path,
) -> None:
    ranker = next(iter(teacher), None)
    systems = nat_systems(model, ["torch", "onnx"], length_beam, ranker, device, threads)
    sources, _ = direction.read(text, "test")
    for name, system in systems.items():
        write_lines(output / f"{name}.txt", system(sources))


def decode_transformer(
    direction: Direction,
    model: Path,
    subwords: Path,
    text: Path,
    beam: int,
    threads: int,
    output: Path,
) -> None:
    transformer = Autoregressive(model, subwords, direction.max_length, threads)
    sources, _ = direction.read(text, "test")
    write_lines(output / "beam.txt", transformer.translate(sources, beam))
