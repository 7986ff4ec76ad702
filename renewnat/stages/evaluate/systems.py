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
from renewnat.config.pretrained import AnyRun, has_own_subwords
from renewnat.config.runs import Run
from renewnat.files import read_json, write_aligned, write_json, write_lines
from renewnat.runtime.explain import explained
from renewnat.runtime.machine import Machine
from renewnat.runtime.rule import rewritten
from renewnat.runtime.search import Sentence
from renewnat.runtime.shortlist import Shortlist
from renewnat.runtime.transformer import CONVERTED_FILES, SHORTLIST_FILE, TransformerTranslator
from renewnat.runtime.translator import NATIVE, Translator
from renewnat.runtime.trigrams import Trigrams
from renewnat.stages.distill.autoregressive import Autoregressive
from renewnat.stages.distill.model_folder import open_pretrained
from renewnat.stages.distill.pretrained import PretrainedTeacher
from renewnat.stages.evaluate.oracle import at_reference_lengths
from renewnat.text.segmenter import Segmenter, check_weights

# From sources to translations, each with its subwords. Only an oracle reads the references.
System = Callable[[list[str], list[str]], list[tuple[str, str]]]


class Trained(Settings):
    """A run's files, and its ways of decoding by name."""

    run: AnyRun
    systems: dict[str, Decoding]
    code: tuple[str, ...] = ()  # the hashes of their plug-ins' decoding rules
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
        return lambda sources, _: [
            (line, " ".join(segmenter.split(line, segmenter.target))) for line in translate(sources)
        ]

    def written(sentences: list[Sentence]) -> list[tuple[str, str]]:
        all_pieces = map(segmenter.vocabulary.pieces, sentences)
        return [(segmenter.join(pieces), " ".join(pieces)) for pieces in all_pieces]

    if has_own_subwords(run):
        teacher = trained.as_teacher(threads, device)
        return from_text(partial(teacher.translate, beam=decoding.beam))
    if run.role != "nat" and decoding.engine == "torch":
        assert trained.converted  # CTranslate2 stands in for torch: unquantized, it gives the same
        longest, rule = run.direction.max_length, decoding.made_rule()
        model = Autoregressive(trained.converted, segmenter, longest, threads, device)
        model.length_penalty = trained.tuned().length_penalty
        return lambda sources, _: written(rewritten(rule, model.ids(sources, decoding.beam)))
    translator = open_translator(trained, decoding, device, threads)
    size = 1 if decoding.shortlist else 32  # each sentence gets only its own: the hardest case
    if decoding.length == "oracle":
        return lambda sources, gold: written(at_reference_lengths(translator, sources, gold, size))
    if translator.decoding.takes_lines_as_they_are:
        return lambda sources, _: written(translator.lines(size).ids(sources))
    return from_text(partial(translator.translate, batch_size=size))


def write_translations(folder: Path, system: str, translations: list[tuple[str, str]]) -> None:
    """Detokenized, and also as the model wrote them, which is what tokenized BLEU reads."""
    write_aligned([folder / f"{system}.txt", folder / f"pieces/{system}.txt"], translations)


def translate_test_set(
    trained: Trained,
    text: Path,
    valid_text: Path,
    more_tests: dict[str, Path],
    examples: int,
    device: Device,
    threads: int,
    output: Path,
) -> None:
    """And the validation set, so that each test score has one beside it to choose by."""
    direction = trained.run.direction
    sources, references = direction.read(text, "test")
    others = {output / "valid": direction.read(valid_text, "valid")}
    for test, folder in more_tests.items():
        others[output / "tests" / test] = direction.read(folder, "test")
    for name, decoding in trained.systems.items():
        system = open_system(trained, decoding, device, threads)
        write_translations(output, name, system(sources, references))
        for folder, pairs in others.items():
            write_lines(folder / f"{name}.txt", (line for line, _ in system(*pairs)))
    found: Iterator[Any] = iter(())
    if trained.run.renews and Decoding() in trained.systems.values():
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
