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
from renewnat.config.runs import Run
from renewnat.distill.autoregressive import Autoregressive
from renewnat.files import write_aligned, write_json
from renewnat.runtime.explain import explained
from renewnat.runtime.model_folder import CTRANSLATE2_FOLDER
from renewnat.runtime.search import Sentence
from renewnat.runtime.translator import Translator
from renewnat.text.segmenter import Segmenter

System = Callable[..., list[Sentence]]  # of lines, and optionally of a batch_size


class Trained(Settings):
    """A run's files, and its ways of decoding by name."""

    run: Run
    systems: dict[str, Decoding]
    model: Path  # its MODEL folder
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
    device = "cpu" if decoding.engine == "onnx" else device
    engine = decoding.engine if trained.run.role == "nat" else None
    machine = {"device": device, "threads": threads, "workers": workers}
    loaded = _load(trained.model, engine, shortlist=True, **machine)
    translator = replace(loaded, decoding=decoding.over(loaded.decoding.but(shortlist=False)))
    if decoding.ranker == "model":
        return translator
    assert trained.teacher
    max_length = trained.run.direction.max_length
    teacher = Autoregressive(trained.teacher, loaded.segmenter, max_length, threads, device)
    return replace(translator, teacher=teacher.rank)


def open_system(trained: Trained, decoding: Decoding, device: Device, threads: int) -> System:
    """CTranslate2 stands in for a Transformer's eager torch: unquantized, it gives the same."""
    if trained.run.role == "nat" or decoding.engine != "torch":
        return open_translator(trained, decoding, device, threads).ids
    folder, max_length = trained.model / CTRANSLATE2_FOLDER, trained.run.direction.max_length
    model = Autoregressive(folder, trained.segmenter(), max_length, threads, device)
    return partial(model.ids, beam=decoding.beam)


def translate_test_set(
    trained: Trained, text: Path, examples: int, device: Device, threads: int, output: Path
) -> None:
    """Detokenized, and also as the model wrote it, which is what tokenized BLEU reads."""
    (sources, references), segmenter = trained.run.direction.read(text, "test"), trained.segmenter()
    for name, decoding in trained.systems.items():
        # With a shortlist each sentence gets only its own, which is the hardest case.
        system, size = (
            open_system(trained, decoding, device, threads),
            1 if decoding.shortlist else 32,
        )
        outputs = map(segmenter.vocabulary.pieces, system(sources, batch_size=size))
        files = [output / f"{name}.txt", output / f"pieces/{name}.txt"]
        write_aligned(files, ((segmenter.join(pieces), " ".join(pieces)) for pieces in outputs))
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
