"""A system is a run with one way of decoding. Here each translates the test set."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import Any

from renewnat.config.base import Settings
from renewnat.config.decoding import Decoding
from renewnat.config.models import Device
from renewnat.config.pretrained import AnyRun, PretrainedRun
from renewnat.distill.autoregressive import Autoregressive
from renewnat.distill.pretrained import PretrainedTeacher
from renewnat.files import write_aligned, write_json, write_lines
from renewnat.runtime.explain import explained
from renewnat.runtime.model_folder import CTRANSLATE2_FOLDER
from renewnat.runtime.translator import Translator
from renewnat.text.segmenter import Segmenter

System = Callable[[list[str]], list[tuple[str, str]]]  # to translations, and their subwords


class Trained(Settings):
    """A run's files, and its ways of decoding by name."""

    run: AnyRun
    systems: dict[str, Decoding]
    model: Path  # its MODEL folder, or a pretrained teacher's own
    subwords: Path
    teacher: Path | None = None  # ranks NPD's candidates
    weights: Path | None = None  # these two, to time a Transformer in fairseq
    data: Path | None = None

    def segmenter(self) -> Segmenter:
        return Segmenter(self.subwords, self.run.direction.text)


_load = lru_cache(2)(Translator.load)  # the systems of a run share their engines


def open_translator(
    trained: Trained, decoding: Decoding, device: Device, threads: int, workers: int = 1
) -> Translator:
    device = "cpu" if decoding.engine in ("onnx", "native") else device
    engine = decoding.engine if trained.run.role == "nat" else None
    machine = {"device": device, "threads": threads, "workers": workers}
    loaded = _load(trained.model, engine, shortlist=True, **machine)
    translator = replace(loaded, decoding=decoding.over(loaded.decoding.but(shortlist=False)))
    if trained.run.direction.text.comes_in_tokens:
        translator = replace(translator, segmenter=trained.segmenter())
    if decoding.ranker == "model":
        return translator
    assert trained.teacher
    max_length = trained.run.direction.max_length
    teacher = Autoregressive(trained.teacher, loaded.segmenter, max_length, threads, device)
    return replace(translator, teacher=teacher.rank)


def open_system(trained: Trained, decoding: Decoding, device: Device, threads: int) -> System:
    run, segmenter = trained.run, trained.segmenter()
    if isinstance(run, PretrainedRun):
        teacher = PretrainedTeacher(trained.model, run.direction.text, threads, device)
        return lambda lines: [
            (line, " ".join(segmenter.split(line, segmenter.target)))
            for line in teacher.translate(lines, decoding.beam)
        ]
    if run.role == "nat" or decoding.engine != "torch":
        # With a shortlist each sentence gets only its own, which is the hardest case.
        size = 1 if decoding.shortlist else 32
        ids = partial(open_translator(trained, decoding, device, threads).ids, batch_size=size)
    else:  # CTranslate2 stands in for eager torch: unquantized, it gives the same
        folder = trained.model / CTRANSLATE2_FOLDER
        model = Autoregressive(folder, segmenter, run.direction.max_length, threads, device)
        ids = partial(model.ids, beam=decoding.beam)
    return lambda lines: [
        (segmenter.join(pieces), " ".join(pieces))
        for pieces in map(segmenter.vocabulary.pieces, ids(lines))
    ]


def translate_test_set(
    trained: Trained,
    text: Path,
    more_tests: dict[str, Path],
    examples: int,
    device: Device,
    threads: int,
    output: Path,
) -> None:
    """Detokenized, and also as the model wrote it, which is what tokenized BLEU reads."""
    sources, references = trained.run.direction.read(text, "test")
    for name, decoding in trained.systems.items():
        system = open_system(trained, decoding, device, threads)
        write_aligned([output / f"{name}.txt", output / f"pieces/{name}.txt"], system(sources))
        for test, folder in more_tests.items():
            lines = system(trained.run.direction.read(folder, "test")[0])
            write_lines(output / f"tests/{test}/{name}.txt", (line for line, _ in lines))
    found: Iterator[Any] = iter(())
    if trained.run.renews:
        found = _examples(
            open_translator(trained, Decoding(), device, threads), sources, references
        )
    write_json(output / "examples.json", list(islice(found, examples)))


def _examples(translator: Translator, sources: list[str], references: list[str]) -> Iterator[Any]:
    """The test sentences, in order, in which renewal changes something."""
    for source, reference in (
        zip(sources, references, strict=True) if translator.decoding.renews else ()
    ):
        ((_, tokens),) = explained(translator, [source], batch_size=1)
        if any(token["final"] != token["draft"] for token in tokens):
            yield {"source": source, "reference": reference, "tokens": tokens}
