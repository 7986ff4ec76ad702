"""The corpora, vocabularies and training sets that a study asks for, each once."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from renewnat.config.corpus import Corpus, Distilled, Download, Subwords
from renewnat.config.ids import content_of, download_id, file_hash, identify
from renewnat.config.pretrained import AnyRun
from renewnat.config.runs import Direction, Sample
from renewnat.config.source import Source
from renewnat.config.workflow import Config
from renewnat.errors import RenewNATError
from renewnat.stages.data.vocabularies import given_hash
from renewnat.study import layout
from renewnat.study.earlier import Earlier


@dataclass(frozen=True)
class OwnVocabulary:
    """A student's, in place of its corpus's: learnt from text, or given."""

    id: str
    direction: Direction
    origin: Subwords | Path
    text: Path  # that it is learnt from


@dataclass(frozen=True)
class MoreTest:
    corpus: str
    name: str
    sources: tuple[Source, ...]


@dataclass(frozen=True)
class Distillation:
    """Source lines, each with a target from a teacher or from the user's files."""

    id: str
    direction: Direction
    teacher: AnyRun | None = None
    given: Distilled | None = None
    monolingual: str | None = None  # the id of its lines, if they are not the corpus's sources


@dataclass(frozen=True)
class Dataset:
    """What a run trains on. Without distilled parts, that is the corpus's own pairs."""

    id: str
    direction: Direction
    parts: tuple[Distillation, ...] = ()
    vocabulary: OwnVocabulary | None = None

    @property
    def teacher(self) -> AnyRun | None:
        return self.parts[0].teacher if self.parts else None

    @property
    def subwords(self) -> Path:
        own = self.vocabulary
        if own:
            return layout.vocabulary(own.id)
        return layout.CorpusFiles(self.direction.whole_corpus).subwords

    @property
    def pieces(self) -> Path:
        return (
            layout.DatasetFiles(self.id).pieces
            if self.parts or self.vocabulary
            else self._corpus.pieces
        )

    @property
    def valid_pieces(self) -> Path:
        return self.pieces if self.vocabulary else self._corpus.pieces

    @property
    def _corpus(self) -> layout.CorpusFiles:
        return layout.CorpusFiles(self.direction.corpus_id)


class Texts:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.downloads: dict[str, Download] = {}  # all of them by id
        self.corpora: dict[str, Corpus] = {}
        self.monolingual: dict[str, Direction] = {}
        self.samples: dict[str, Sample] = {}  # of corpora, and of monolingual text
        self.more_tests: dict[str, MoreTest] = {}
        self.vocabularies: dict[str, OwnVocabulary] = {}
        self.distillations: dict[str, Distillation] = {}
        self.datasets: dict[str, Dataset] = {}
        self.file_hash = cache(file_hash)
        self.earlier = Earlier(config, self.file_hash)
        self._corpus_ids = cache(self.earlier.corpus_ids)

    def download_id(self, file: Download) -> str:
        return download_id(file, self.earlier.identify)

    def direction(self, direction: str) -> Direction:
        name, languages = direction.split(".")
        corpus, (id_, test_id) = self.config.corpus(name), self._corpus_ids(name)
        self.corpora |= dict.fromkeys((id_, test_id), corpus)
        self.downloads |= {self.download_id(file): file for file in corpus.all_downloads()}
        for test, sources in corpus.more_tests.items():
            key = f"corpora.{name}.more_tests.{test}"
            content = [content_of(source, key, self.file_hash) for source in sources]
            more_id = self.earlier.identify(f"{name}.{test}", corpus.languages, content)
            self.more_tests[more_id] = MoreTest(name, test, sources)
        whole = Direction(
            corpus=name,
            corpus_id=id_,
            retested_as=test_id if test_id != id_ else None,
            text=corpus.text(*languages.split("-")),
            max_length=corpus.max_length,
            generated=corpus.generator is not None,
        )
        if not self.config.sample:
            return whole
        id_ = self._sample(name, whole.corpus_id)
        self.corpora[id_] = corpus
        return whole.but(corpus_id=id_, retested_as=test_id, sample=self.samples[id_])

    def _sample(self, name: str, whole: str) -> str:
        rehearsal, size = self.config.rehearsal, self.config.sample
        assert size
        rehearsed, held_out = (
            rehearsal.sentences if rehearsal else None,
            self.config.sample_held_out,
        )
        sample = Sample(of=whole, size=size, rehearsed=rehearsed, held_out=held_out)
        id_ = identify(f"{name}.sample", sample)
        if rehearsal:  # it measures the machine, so another one makes it run again
            machine = self.config.model_dump(include={"device", "tokens_per_device", "bfloat16"})
            gpus = self.config.gpus.per_job, self.config.cluster.gpu_type
            id_ = identify(f"{name}.sample", sample, machine, gpus)
        self.samples[id_] = sample
        return id_

    def more_tests_of(self, direction: Direction) -> dict[str, str]:
        """Their ids, by name."""
        tests = self.more_tests.items()
        return {test.name: id_ for id_, test in tests if test.corpus == direction.corpus}

    def vocabulary(self, direction: Direction, origin: Subwords | Path) -> OwnVocabulary | None:
        corpus = self.config.corpora[direction.corpus]
        if origin == corpus.subwords:
            return None
        if corpus.segmented and not isinstance(origin, Path):
            raise RenewNATError("a segmented corpus keeps its subwords.")
        if isinstance(origin, Path):
            id_ = identify("given", given_hash(origin := origin.expanduser(), direction.text))
        elif origin.kind == corpus.subwords.kind:
            id_ = identify(direction.corpus, direction.whole_corpus, origin)
        else:
            raise RenewNATError(f"make the vocabulary's kind the corpus's, {corpus.subwords.kind}.")
        text = layout.CorpusFiles(direction.whole_corpus).text
        return self.vocabularies.setdefault(id_, OwnVocabulary(id_, direction, origin, text))

    def _learnt_from(self, distilled: Distillation, own: OwnVocabulary | None) -> OwnVocabulary:
        """For a corpus without pairs, whose only text in the target language is its teacher's."""
        direction = distilled.direction
        if own and isinstance(own.origin, Path):
            return own
        origin = own.origin if own else self.config.corpora[direction.corpus].subwords
        id_ = identify(direction.corpus, distilled.id, origin)
        text = layout.DatasetFiles(distilled.id).text
        return self.vocabularies.setdefault(id_, OwnVocabulary(id_, direction, origin, text))

    def distilled_by(self, teacher: AnyRun) -> tuple[Distillation, ...]:
        """The corpus's sources, and any monolingual text in their language."""
        direction, beam = teacher.direction, self.config.distillation.beam
        name = f"{direction.name}.distilled"
        sweeps = self.config.decoding
        penalties = sorted(sweeps.length_penalties) if sweeps.tunes_transformers else []
        pairs = Distillation(identify(name, teacher.id, beam, *penalties), direction, teacher)
        corpus = self.config.corpora[direction.corpus]
        of_pairs = (pairs,) if corpus.has_pairs else ()
        if not (files := corpus.monolingual.get(direction.text.source)):
            return of_pairs
        key = f"corpora.{direction.corpus}.monolingual"
        origin = [
            (f.download.identity if f.download else self.file_hash(Path(f.file), key), f.encoding)
            for f in files
        ]
        corpora = direction.whole_corpus, direction.test_corpus  # their held-out sets leave it
        text = f"{direction.corpus}.{direction.text.source}"
        lines = self.earlier.identify(text, *corpora, origin)
        self.monolingual[lines] = direction
        if direction.sample:
            lines = self._sample(text, lines)
        alone = identify(f"{direction.name}.monolingual", pairs.id, lines)
        return *of_pairs, Distillation(alone, direction, teacher, monolingual=lines)

    def given(self, direction: Direction) -> tuple[Distillation, ...]:
        if not (given := self.config.distilled.get(direction.name)):
            return ()
        if direction.text.source in self.config.corpora[direction.corpus].monolingual:
            raise RenewNATError("distilled: monolingual text needs a teacher. Leave one out.")
        content = [*map(self.file_hash, given.files), given.tokenized]
        name = f"{direction.name}.distilled"

        def id_without(held_out: str | None) -> str:
            """`held_out` is the corpus whose validation and test sentences leave the text."""
            return identify(name, direction.corpus_id, *content, *filter(None, [held_out]))

        id_ = id_without(None)
        if self.config.corpora[direction.corpus].drops_overlap:
            id_ = self.earlier.distilled_id(direction, given, id_without)
        return (Distillation(id_, direction, given=given),)

    def has_raw_text(self, name: str) -> bool:
        """Where only distilled pairs were shared, they stand under both `train` and `distilled`."""
        corpus = self.config.corpora[name]
        if corpus.raw_text is not None:
            return corpus.raw_text
        distilled = set[str]()
        for direction, given in self.config.distilled.items():
            if direction.startswith(f"{name}."):
                distilled.update(map(self.file_hash, given.target_files(direction.split("-")[-1])))
        files = (file for source in corpus.train for file in source.local_files())
        return not any(self.file_hash(file, f"corpora.{name}") in distilled for file in files)

    def dataset(
        self, direction: Direction, parts: tuple[Distillation, ...], own: OwnVocabulary | None
    ) -> Dataset:
        if not self.config.corpora[direction.corpus].has_pairs:
            if not parts:
                raise RenewNATError(
                    f"corpora.{direction.corpus} has no train pairs. So {direction.name} needs "
                    f"monolingual text in {direction.text.source} and a teacher under "
                    "`pretrained`, and nothing can train on raw text."
                )
            own = self._learnt_from(parts[0], own)
        if not parts and not self.has_raw_text(direction.corpus):
            raise RenewNATError(
                f"corpora.{direction.corpus} has only distilled pairs, so nothing can train on raw "
                f"text for {direction.name}. Set artifacts.table5 to null, and leave out teachers "
                "and rows with `raw: true`. If its train files are raw, set its raw_text to true."
            )
        id_ = parts[0].id if parts else identify(f"{direction.name}.raw", direction.corpus_id)
        if len(parts) > 1:
            share = self.config.distillation.monolingual_share
            id_ = identify(f"{direction.name}.mixed", [part.id for part in parts], share)
        for added in (self.config.stand_in_share(direction.corpus), self.config.distillation.noise):
            if parts and added:
                direction.text.check_protecting()
                id_ = identify(id_.rpartition("-")[0], id_, added)
        if own:
            id_ = identify(id_.rpartition("-")[0], id_, own.id)
        self.distillations |= {part.id: part for part in parts}
        return self.datasets.setdefault(id_, Dataset(id_, direction, parts, own))
