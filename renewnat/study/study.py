"""A config's artifacts and runs, as the workflow and the reports ask about them."""

from collections.abc import Callable, Collection, Iterable, Iterator
from copy import copy
from functools import partial
from pathlib import Path
from pkgutil import resolve_name

from renewnat.config import sweeps
from renewnat.config.decoding import Decoding
from renewnat.config.external import External
from renewnat.config.manifest import (
    BaseModelFacts,
    Manifest,
    Row,
    Split,
    speed_figures,
    timing_name,
)
from renewnat.config.methods import BASE_MODELS
from renewnat.config.pretrained import AnyRun, PretrainedRun
from renewnat.config.runs import Direction, Run
from renewnat.config.workflow import Config
from renewnat.errors import RenewNATError
from renewnat.stages.evaluate.records import SCORES_FORMAT_VERSION
from renewnat.study import layout
from renewnat.study.artifacts import ARTIFACTS, own_table
from renewnat.study.grid import Grid
from renewnat.study.systems import deployed_systems, transformer_systems, usual_systems

PRETRAINED_SIZE = 10**8  # a guess at its parameters, from which a cluster's requests follow
AUTOMATIC_SIZE = 16_000  # the same for a vocabulary whose size follows its corpus

Systems = dict[str, dict[str, Decoding]]  # by the run's name, and then by their own


class Study:
    def __init__(self, config: Config, put_aside: Collection[str] = ()) -> None:
        self.config, self.grid = config, Grid(config, put_aside)
        self.texts, self.runs, self.externals = self.grid.texts, self.grid.runs, self.grid.externals
        own = {f"table-{name}": partial(own_table, name=name) for name in config.tables}
        makers: dict[str, Callable[..., Iterator[Row]]] = {**ARTIFACTS, **own}
        self.artifacts = {
            name: [
                row for each in directions for row in rows(self.grid, self.texts.direction(each))
            ]
            for name, rows in makers.items()
            if (directions := config.directions_of(name))
        }
        trainings = {run.name: run for run in self.runs.values()}
        for run in self.runs.values():
            if (namesake := trainings[run.name]) is not run:
                variant = run.variant or namesake.variant
                raise RenewNATError(
                    f"variants.{variant}: rename it. {run.name} is another run's name."
                )
        self.named: dict[str, AnyRun] = {run.name: run for run in self.grid.pretrained.values()}
        self.named |= trainings
        self.by_id = {run.id: run for run in self.named.values()}
        self.speed_figures = speed_figures(config.tables, self.artifacts)
        self.tables = [name for name in self.artifacts if name.startswith("table")]
        self.comet = config.comet if self.tables else None
        self.sweeps = self.grid.sweeps
        self.undecided = self  # what must not depend on the sweeps' winners is read from this
        self._validated = set(self.validated())
        self._tested_when = self._conditions_of_testing()

    def decided(self, winners: Collection[str]) -> "Study":
        """With only the rows that count once these candidates have won their sweeps."""
        study = copy(self)
        study.artifacts = {}
        for name, rows in self.artifacts.items():
            study.artifacts[name] = [row for row in rows if sweeps.counts(row, winners)]
        study.sweeps = {name: sweeps.competing(rows, winners) for name, rows in self.sweeps.items()}
        return study

    def rows_on(self, split: Split) -> list[Row]:
        """The candidates of the sweeps are among the validation set's."""
        groups = *self.artifacts.values(), *self.sweeps.values()
        return [row for rows in groups for row in rows if row.split == split]

    def tested(self) -> list[str]:
        """The runs that meet the test set."""
        return self._tested_for(self.rows_on("test"))

    def validated(self) -> list[str]:
        """The runs of the rows on the validation set."""
        return list(dict.fromkeys(run for row in self.rows_on("valid") for run in row.runs))

    def _tested_for(self, rows: Iterable[Row]) -> list[str]:
        """Their runs, and those of their teachers and parents that are no rows on validation."""
        own = {run for row in rows if not row.is_external for run in row.runs}
        ids = self._ids_with_earlier_runs(self.named[name] for name in own)
        earlier = {self.by_id[id_].name for id_ in ids} - self._validated
        return [name for name in self.named if name in own or name in earlier]

    def sweeps_behind(self, rows: Iterable[Row]) -> list[str]:
        """Those on whose winners these rows depend, the earliest first."""
        found = {sweeps.sweep_of(candidate) for row in rows for candidate in row.when}
        return [name for name in self.sweeps if name in found]

    def sweeps_of(self, run: str) -> list[str]:
        """Those that decide whether a run translates the test set, or in which ways."""
        if not self.sweeps:
            return []
        whens = self._tested_when.get(run, ())
        found = {sweeps.sweep_of(candidate) for when in whens for candidate in when}
        for artifact, rows in self.undecided.artifacts.items():
            for row in rows:
                is_special = row.is_variant or self.has_noise(artifact)
                if row.split == "test" and run in row.runs and is_special:
                    found.update(map(sweeps.sweep_of, row.when))
        return [name for name in self.sweeps if name in found]

    def has_noise(self, artifact: str) -> bool:
        return any(
            artifact == f"table-{name}" and t.noise for name, t in self.config.tables.items()
        )

    @property
    def timings(self) -> dict[str, tuple[str, Systems]]:
        """Each with its table."""
        found = {}
        for table in self.speed_figures.values():
            for name, systems in self.timings_of(table).items():
                found[name] = table, systems
        return found

    @property
    def needs_transformers(self) -> bool:
        """The library, for a pretrained teacher from elsewhere."""
        given = (run.pretrained for run in self.grid.pretrained.values())
        return not all(each.is_model_folder or each.is_checkpoint for each in given)

    def scored_for(self, artifact: str) -> list[str]:
        """The names of its score files: runs, and other systems' translations."""
        names = (run for row in self.artifacts.get(artifact, ()) for run in row.runs)
        return list(dict.fromkeys(names))

    def runs_of(self, artifact: str) -> list[str]:
        return [name for name in self.scored_for(artifact) if name in self.named]

    def earlier_runs(self, run: AnyRun) -> list[AnyRun]:
        """Its teacher and its parent, as far as it has them."""
        if not isinstance(run, Run):
            return []
        earlier = self.texts.datasets[run.dataset_id].teacher, self.runs.get(run.parent or "")
        return [each for each in earlier if each]

    def lineage(self, runs: Iterable[AnyRun]) -> list[Run]:
        """The trainings that these depend on, with their own. `plan` and `run` both go by this."""
        found = self._ids_with_earlier_runs(runs)
        return [run for id_, run in self.runs.items() if id_ in found]

    def _ids_with_earlier_runs(self, runs: Iterable[AnyRun]) -> set[str]:
        waiting, found = list(runs), set[str]()
        while waiting:
            run = waiting.pop()
            found.add(run.id)
            waiting += self.earlier_runs(run)
        return found

    def direction_of(self, corpus_id: str) -> Direction:
        """Any of that corpus's."""
        directions = (run.direction for run in self.named.values())
        return next(each for each in directions if each.corpus_id == corpus_id)

    def subwords_of(self, direction: Direction) -> Path:
        """Its corpus's own. Without pairs there are none, and the students' stand in."""
        if self.texts.corpora[direction.corpus_id].has_pairs:
            return layout.CorpusFiles(direction.whole_corpus).subwords
        return next(
            each.subwords for each in self.texts.datasets.values() if each.direction == direction
        )

    def swept(self) -> Systems:
        """Figure 2's systems whose curves do not come from a run's tuning."""
        found: Systems = {}
        for row in self.artifacts.get("figure2", ()):
            if not row.base_model or row.decoding.given():
                for run in row.runs:
                    found.setdefault(run, {})[row.system] = row.decoding
        return found

    def under_noise(self) -> Systems:
        """Those of the tables that ask for it."""
        found: Systems = {}
        for name, table in self.config.tables.items():
            for row in self.artifacts[f"table-{name}"] if table.noise else ():
                for run in () if row.is_external else row.runs:
                    found.setdefault(run, {})[row.system] = row.decoding
        return found

    def one_pass_runs(self) -> list[str]:
        """Of the first direction."""
        tested = (self.named[name] for name in self.tested())
        runs = (run for run in tested if run.direction.name == self.config.directions[0])
        return [run.name for run in runs if run.base_model and BASE_MODELS[run.base_model].drafts]

    def systems_of(self, run: AnyRun) -> dict[str, Decoding]:
        """All that translate the test set."""
        rows = (row for row in self.rows_on("test") if run.name in row.runs)
        usual = {} if self._sweeps_the_decoding_of(run) else usual_systems(self.grid, run)
        return usual | {row.system: row.decoding for row in rows}

    def deployed_systems_of(self, run: Run) -> dict[str, Decoding]:
        return {} if self._sweeps_the_decoding_of(run) else deployed_systems(self.grid, run)

    def _sweeps_the_decoding_of(self, run: AnyRun) -> bool:
        """Then only its rows translate the test set: any other way may be a candidate that lost."""
        for name, candidates in self.undecided.sweeps.items():
            if self.config.variants[candidates[0].key or ""].sweeps_decoding:
                for row in (*self.undecided.rows_on("test"), *candidates):
                    if run.name in row.runs and name in map(sweeps.sweep_of, row.when):
                        return True
        return False

    def valid_systems_of(self, run: AnyRun) -> dict[str, Decoding]:
        """They include those of rows that lose, so that no sweep waits for its own result."""
        rows = self.undecided.rows_on("valid")
        return {row.system: row.decoding for row in rows if run.name in row.runs}

    def needs_trigrams(self, run: Run) -> bool:
        """Whether a search that is tried for it, or that a row asks of it, reads them."""
        built = run.architecture(vocabulary_size=1)
        given = self.config.decoding.searches.get(built.base_model, {})
        tried = (Decoding(search=s) for s in resolve_name(built.method.search).candidates(given))
        asked = self.undecided.systems_of(run) | self.valid_systems_of(run)
        return any(map(built.reads_trigrams, (*tried, *asked.values())))

    def length_weights(self, run: AnyRun | External) -> tuple[float, ...]:
        """Those of which the validation set chooses one for NPD's ranking."""
        tried = self.grid.preset(run.direction).nat.npd_length_weights
        return tried if isinstance(run, Run) and run.has_npd and any(tried) else ()

    def timings_of(self, table: str) -> dict[str, Systems]:
        """By `timing_name`. Speed does not depend on the seed, so the first stands for all."""
        timings: dict[str, Systems] = {}
        for row in self.artifacts[table] if table in self.speed_figures.values() else ():
            if not row.can_be_timed:
                continue
            systems = (
                self._on_every_engine(row) if table == "table1" else {row.system: row.decoding}
            )
            timing = timings.setdefault(timing_name(table, row.direction), {})
            timing.setdefault(row.runs[0], {}).update(systems)
        return timings

    def is_timed_on_cpu(self, table: str) -> bool:
        """Even beside a GPU, if a row runs nowhere else: its speed-up needs one processor."""
        return any(row.decoding.needs_cpu for row in self.undecided.artifacts[table])

    def _on_every_engine(self, row: Row) -> dict[str, Decoding]:
        """That needs no model folder."""
        run = self.named[row.runs[0]]
        if isinstance(run, PretrainedRun):
            return {row.system: row.decoding}
        if not row.base_model:
            return transformer_systems(self.config.decoding)
        timed = {}
        for name, decoding in usual_systems(self.grid, run).items():
            if decoding.passes:
                timed[name] = decoding
                if BASE_MODELS[row.base_model].native_network:
                    timed[name.replace("torch", "native")] = decoding.but(engine="native")
        return timed

    def parameters(self, run: AnyRun) -> int:
        if isinstance(run, PretrainedRun):
            return PRETRAINED_SIZE
        return run.network.parameters(self.vocabulary_size(run))

    def vocabulary_size(self, run: Run) -> int:
        """Before it is learnt, and so roughly."""
        size = self.texts.corpora[run.direction.corpus_id].subwords.size
        return AUTOMATIC_SIZE if size == "auto" else size

    def ids(self) -> list[str]:
        """Of all its downloads, texts and runs."""
        texts = self.texts
        found = {*texts.downloads, *texts.corpora, *texts.samples, *texts.monolingual}
        found |= {*texts.more_tests, *texts.vocabularies, *texts.distillations, *texts.datasets}
        return sorted(found | self.by_id.keys())

    def manifest(self) -> Manifest:
        directions = {run.direction.name: run.direction for run in self.named.values()}
        scored = self.named | self.externals
        base_models = sorted({run.base_model for run in self.runs.values() if run.base_model})
        return Manifest(
            format_version=SCORES_FORMAT_VERSION,
            config=self.config.model_dump(mode="json"),
            artifacts={name: tuple(rows) for name, rows in self.artifacts.items()},
            directions=directions,
            run_ids={name: run.id for name, run in scored.items()},
            one_pass_runs=tuple(self.one_pass_runs()),
            base_models={name: BaseModelFacts.of(name) for name in base_models},
            more_tests={name: self.texts.more_tests_of(each) for name, each in directions.items()},
            sweeps={name: tuple(rows) for name, rows in self.sweeps.items()},
            tested_when=self._tested_when,
        )

    def _conditions_of_testing(self) -> dict[str, tuple[tuple[str, ...], ...]]:
        conditions: dict[str, dict[tuple[str, ...], None]] = {name: {} for name in self.named}
        for row in self.rows_on("test"):
            for name in self._tested_for([row]):
                conditions[name][row.when] = None
        return {name: tuple(whens) for name, whens in conditions.items() if () not in whens}
