"""A system is a run with one way of decoding. Here each translates the test set."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from renewnat.config.base import Settings
from renewnat.config.decoding import Decoding
from renewnat.config.models import Device
from renewnat.config.pretrained import AnyRun, PretrainedRun
from renewnat.config.runs import Run
from renewnat.files import read_json, write_aligned, write_json, write_lines
from renewnat.runtime.explain import explained
from renewnat.runtime.machine import Machine
from renewnat.runtime.search import Sentence
from renewnat.runtime.shortlist import Shortlist
from renewnat.runtime.transformer import CONVERTED_FILES, SHORTLIST_FILE, TransformerTranslator
from renewnat.runtime.translator import NATIVE, Translator
from renewnat.runtime.trigrams import Trigrams
from renewnat.stages.distill.autoregressive import Autoregressive
from renewnat.stages.distill.model_folder import open_pretrained
from renewnat.stages.distill.pretrained import PretrainedTeacher
from renewnat.text.segmenter import Segmenter, check_weights

System = Callable[[list[str]], list[tuple[str, str]]]  # to translations, and their subwords


class Trained(Settings):
    """A run's files, and its ways of decoding by name."""

    run: AnyRun
    systems: dict[str, Decoding]
    subwords: Path
    weights: Path | None = None
    tuning: Path | None = None
    trigrams: Path | None = None
    converted: Path | None = None  # a Transformer, for CTranslate2
    teacher: Path | None = None  # ranks NPD's candidates
    data: Path | None = None  # to time a Transformer in fairseq
    shortlist: Path | None = None

    def segmenter(self) -> Segmenter:
        return Segmenter(self.subwords, self.run.direction.text)

    @cached_property
    def in_torch(self) -> Any:
        """The run's systems share it."""
        from renewnat.model.weights import trained_model  # the other engines need no torch

        assert isinstance(self.run, Run) and self.weights
        return trained_model(self.run, self.weights, self.subwords)

    def as_teacher(self, threads: int, device: Device, workers: int = 1) -> PretrainedTeacher:
        assert self.converted
        teacher = open_pretrained(self.converted, self.run.direction.text, threads, device, workers)
        if self.tuning:
            teacher.length_penalty = self.tuned().length_penalty
        return teacher

    def tuned(self) -> Decoding:
        taught = self.run.taught if isinstance(self.run, Run) else Decoding()
        return taught.but(**read_json(self.tuning)["tuned"]) if self.tuning else taught


def _from_its_weights(trained: Trained, engine: str, machine: Machine) -> Translator:
    run, segmenter, decoding = trained.run, trained.segmenter(), trained.tuned()
    assert isinstance(run, Run)
    size = len(segmenter.vocabulary)
    shortlist = Shortlist.load(trained.shortlist.read_bytes()) if trained.shortlist else None
    if trained.converted:
        files = {name: (trained.converted / name).read_bytes() for name in CONVERTED_FILES}
        if shortlist:
            lines = shortlist.for_ctranslate2(segmenter.vocabulary.symbols)
            files[SHORTLIST_FILE] = "".join(f"{line}\n" for line in lines).encode()
        return TransformerTranslator.of(run.transformer(size), files, segmenter, decoding, machine)

    assert trained.weights
    trigrams = Trigrams(trained.trigrams.read_bytes()) if trained.trigrams else None
    if engine == "native":
        check_weights(trained.weights, trained.subwords)
        parts = run.architecture(size), trained.weights.read_bytes(), segmenter, decoding
        return resolve_name(NATIVE).of(*parts, machine, trigrams, shortlist)
    live = resolve_name("renewnat.model.torch_engine:on_machine")(trained.in_torch, machine)
    return Translator(live, segmenter, decoding, shortlist, trigrams=trigrams)


def open_translator(
    trained: Trained, decoding: Decoding, device: Device, threads: int, workers: int = 1
) -> Translator:
    device = "cpu" if decoding.needs_cpu else device
    machine = Machine(device=device, threads=threads, workers=workers)
    opened = _from_its_weights(trained, decoding.engine, machine)
    stored = opened.decoding.but(shortlist=False, split_sentences=False)
    translator = replace(opened, decoding=decoding.over(stored), segmenter=trained.segmenter())
    if decoding.ranker == "model":
        return translator
    assert trained.teacher
    max_length = trained.run.direction.max_length
    teacher = Autoregressive(trained.teacher, opened.segmenter, max_length, threads, device)
    return replace(translator, teacher=teacher.rank)


def open_system(trained: Trained, decoding: Decoding, device: Device, threads: int) -> System:
    run, segmenter = trained.run, trained.segmenter()

    def from_text(translate: Callable[[list[str]], list[str]]) -> System:
        return lambda lines: [
            (line, " ".join(segmenter.split(line, segmenter.target))) for line in translate(lines)
        ]

    def from_ids(search: Callable[[list[str]], list[Sentence]]) -> System:
        return lambda lines: [
            (segmenter.join(pieces), " ".join(pieces))
            for pieces in map(segmenter.vocabulary.pieces, search(lines))
        ]

    if isinstance(run, PretrainedRun):
        teacher = trained.as_teacher(threads, device)
        return from_text(partial(teacher.translate, beam=decoding.beam))
    if run.role != "nat" and decoding.engine == "torch":
        assert trained.converted  # CTranslate2 stands in for torch: unquantized, it gives the same
        longest = run.direction.max_length
        model = Autoregressive(trained.converted, segmenter, longest, threads, device)
        model.length_penalty = trained.tuned().length_penalty
        return from_ids(partial(model.ids, beam=decoding.beam))
    translator = open_translator(trained, decoding, device, threads)
    size = 1 if decoding.shortlist else 32  # each sentence gets only its own: the hardest case
    if translator.decoding.takes_lines_as_they_are:
        return from_ids(translator.lines(size).ids)
    return from_text(partial(translator.translate, batch_size=size))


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
