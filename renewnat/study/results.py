"""What is computed from trained runs: tunings, translations, scores, timings and model folders.

The path of each holds a hash of its job's settings, of the paths that the job reads, and of the
revision of its code. So a changed setting names another file, and the old file stays.
"""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from pydantic_core import to_jsonable_python

from renewnat.config.decoding import Decoding
from renewnat.config.external import External
from renewnat.config.ids import REVISIONS, digest
from renewnat.config.manifest import Row
from renewnat.config.methods import BASE_MODELS, DecodingRule
from renewnat.config.plugins import origin_of
from renewnat.config.pretrained import AnyRun, PretrainedRun
from renewnat.config.runs import Direction, Run
from renewnat.files import read_json
from renewnat.stages.package.card import with_teacher
from renewnat.study import layout
from renewnat.study.study import Study
from renewnat.study.systems import ranking_teacher

DECODING = REVISIONS["decoding"]
SCORING = DECODING, REVISIONS["scoring"]


class Result(NamedTuple):
    path: Path
    settings: dict[str, Any]  # the arguments of its job, besides the files that its rule names


class ResultFiles:
    """Runs go by their names here."""

    def __init__(self, study: Study, undecided: "ResultFiles | None" = None) -> None:
        """Once sweeps are decided, a job has fewer rows. Its path stays that of `undecided`."""
        self.study, self.config = study, study.config
        self.masks = {"alpha": self.config.decoding.alphas, "delta": self.config.decoding.deltas}
        self.tuning = cache(self._tuning)  # most other results depend on these
        self.valid, self.choice = cache(self._valid), cache(self._choice)
        self._paths: dict[Path, Path] = undecided._paths if undecided else {}

    def _result(self, pattern: Path, settings: dict[str, Any], *depends_on: Any) -> Result:
        """`depends_on` has what else determines it. A run in `settings` stands for its weights."""
        if pattern not in self._paths:
            hash_ = digest(to_jsonable_python([settings, depends_on]))
            self._paths[pattern] = Path(str(pattern).replace(layout.HASH, hash_))
        return Result(self._paths[pattern], settings)

    def approval(self, teacher: AnyRun) -> Result:
        beam = self.config.distillation.beam
        settings = {
            "direction": teacher.direction,
            "beam": beam,
            "floor": self.study.grid.floor(teacher.direction),
            "preset": self.config.corpora[teacher.direction.corpus].preset,
        }
        pattern = layout.RunFiles(teacher.id).approval
        return self._result(pattern, settings, self.length_penalty(teacher, beam))

    def _tuning(self, name: str) -> Result:
        run, decoding = self._run(name), self.config.decoding
        settings = {
            "run": run,
            "search": decoding.searches.get(run.base_model or "", {}),
            "masks": self.masks,
            "mask_by": decoding.mask_by,
            "length_beam": decoding.length_beam,
            "length_weights": self.study.length_weights(run),
        }
        return self._result(self._files(name).tuning, settings, self.trigrams(run), DECODING)

    def translations(self, name: str) -> Result:
        run = self.study.named[name]
        settings = {
            "trained": self.trained(run, self.study.systems_of(run)),
            "more_tests": self.more_tests(run.direction),
            "examples": self.config.examples_of(run.direction.corpus) if run.renews else 0,
        }
        choices = self.choices(self.study.sweeps_of(name))
        return self._result(self._files(name).translations, settings, choices, DECODING)

    def _valid(self, name: str) -> Result:
        """Its translations and scores on the validation set."""
        run = self.study.named[name]
        settings = {
            "trained": self.trained(run, self.study.valid_systems_of(run)),
            "sweeps": self.config.decoding,
            "examples": self.config.examples_of(run.direction.corpus),
        }
        return self._result(self._files(name).valid, settings, self.facts(run), SCORING)

    def _choice(self, sweep: str) -> Result:
        """Its winner."""
        candidates = self.study.sweeps[sweep]
        scores = {row.runs[0]: self.valid(row.runs[0]).path for row in candidates}
        earlier = self.choices(self.study.sweeps_behind(candidates)[:-1])
        settings = {"candidates": candidates, "scores": scores}
        return self._result(layout.shared_scores("choices", sweep), settings, earlier)

    def choices(self, sweeps: Iterable[str]) -> list[Path]:
        return [self.choice(sweep).path for sweep in sweeps]

    def choices_for(self, artifact: str) -> list[Path]:
        return self.choices(self.study.sweeps_behind(self.study.artifacts[artifact]))

    def scores(self, name: str) -> Result:
        if name in self.study.externals:
            return self._external_scores(self.study.externals[name])
        run = self.study.named[name]
        teacher = self.study.texts.datasets[run.dataset_id].teacher
        settings = {
            "run": run,
            "sweeps": self.config.decoding,
            "systems": self.study.systems_of(run),
            "more_tests": self.more_tests(run.direction),
            "teacher": teacher and teacher.id,
            "examples": self.config.examples_of(run.direction.corpus),
        }
        inputs = self.translations(name).path, self.facts(run)
        return self._result(self._files(name).scores, settings, inputs, SCORING)

    def _external_scores(self, system: External) -> Result:
        settings = {
            "system": system,
            "sweeps": self.config.decoding,
            "examples": self.config.examples_of(system.direction.corpus),
        }
        pattern = layout.shared_scores("external", system.name)
        return self._result(pattern, settings, self.study.subwords_of(system.direction), SCORING)

    def sweeps(self, name: str) -> Result:
        trained = self.trained(self.study.named[name], self.study.swept()[name])
        settings = {"trained": trained, "masks": self.masks, "sweeps": self.config.decoding}
        return self._result(
            self._files(name).sweeps, settings, self.choices_for("figure2"), SCORING
        )

    def noise(self, name: str) -> Result:
        trained = self.trained(self.study.named[name], self.study.under_noise()[name])
        settings = {"trained": trained, "sweeps": self.config.decoding}
        choices = self.choices(self.study.sweeps_of(name))
        return self._result(self._files(name).noise, settings, choices, SCORING)

    def deployed(self, name: str) -> Result:
        """The scores of its model folder's ways of decoding."""
        run = self._run(name)
        settings = {"trained": self.trained(run, self.study.deployed_systems_of(run))}
        choices = self.choices(self.study.sweeps_of(name))
        return self._result(self._files(name).deployed, settings, choices, SCORING)

    def model(self, name: str) -> Result:
        run = self._run(name)
        credit = self.config.credits.get(run.direction.corpus)
        teacher = self.study.texts.datasets[run.dataset_id].teacher
        if isinstance(teacher, PretrainedRun):
            credit = with_teacher(credit, teacher.pretrained)
        settings: dict[str, Any] = {
            "trained": self.trained(run, {}),
            "beam": self.config.decoding.beam,
        }
        corpus = run.direction.corpus
        codes = self.config.corpora[corpus].codes
        content = codes and self.study.texts.file_hash(codes, f"corpora.{corpus}.codes")
        settings |= {"credit": credit, "codes": codes}
        return self._result(self._files(name).model, settings, content, self.card_scores(run))

    def timing(self, name: str) -> Result:
        table, systems = self.study.timings[name]
        runs = [self.trained(self.study.named[run], systems[run], timed=True) for run in systems]
        settings = {
            "runs": runs,
            "timing": self.config.timing,
            "on_cpu": self.study.is_timed_on_cpu(table),
            "sweeps": self.config.decoding,
        }
        # No hash holds the machine, and another study may well run on another one.
        where = self.config.study, self.config.device
        pattern = layout.shared_scores("timing", name)
        return self._result(pattern, settings, where, self.choices_for(table), SCORING)

    def disturbed_timings(self) -> list[Path]:
        """Their jobs found the machine busy, and measured nothing."""
        files = (self.timing(name).path for name in self.study.timings)
        return [file for file in files if file.exists() and "disturbed" in read_json(file)]

    def comet(self, table: str) -> Result:
        outputs = []
        for row in self.study.artifacts[table]:
            for name in row.runs:
                outputs.append({"system": row.system, "split": row.split} | self._output(name, row))
        settings = {"model": self.config.comet, "outputs": outputs, "sweeps": self.config.decoding}
        pattern = layout.shared_scores("comet", table)
        return self._result(pattern, settings, self.choices_for(table), SCORING)

    def _output(self, name: str, row: Row) -> dict[str, Any]:
        """Where COMET finds a run's translations, and the text that they are of."""
        run = self.study.externals[name] if row.is_external else self.study.named[name]
        corpus = run.direction.test_corpus if row.split == "test" else run.direction.corpus_id
        found = {"run": run, "text": layout.CorpusFiles(corpus).text}
        if row.is_external:
            return found
        result = self.translations(name) if row.split == "test" else self.valid(name)
        return found | {"translations": result.path}

    def corpus(self, id_: str) -> Result:
        """Its counts and checksums."""
        direction = self.study.direction_of(id_)
        pattern = layout.shared_scores("corpora", id_)
        return self._result(pattern, {"direction": direction}, self.more_tests(direction), SCORING)

    def trained(
        self, run: AnyRun, systems: dict[str, Decoding], timed: bool = False
    ) -> dict[str, Any]:
        """What a job reads as `Trained`."""
        origins = (origin_of(DecodingRule, decoding.rule) for decoding in systems.values())
        code = [origin.code for origin in origins if origin]
        return {"run": run, "systems": systems, "code": code} | self.model_files(
            run, systems, timed
        )

    def model_files(
        self, run: AnyRun, systems: dict[str, Decoding], timed: bool = False
    ) -> dict[str, Path]:
        """The files that these ways of decoding need, by their names in `Trained`."""
        own, dataset = layout.RunFiles(run.id), layout.DatasetFiles(run.dataset_id)
        files = {"subwords": self.study.texts.datasets[run.dataset_id].subwords}
        if isinstance(run, Run) and run.role == "nat":
            files |= {"weights": own.average, "tuning": self.tuning(run.name).path}
            files |= self.trigrams(run)
            if any(decoding.ranker == "teacher" for decoding in systems.values()):
                teacher = ranking_teacher(self.study.grid, run)
                assert teacher
                files["teacher"] = layout.RunFiles(teacher.id).ctranslate2
        else:
            files["converted"] = own.ctranslate2
            files |= self.length_penalty(run, self.config.decoding.beam)
            if timed and not isinstance(run, PretrainedRun):
                files |= {"weights": own.average, "data": dataset.binarized}
        if any(decoding.shortlist for decoding in systems.values()):
            files["shortlist"] = dataset.shortlist
        return files

    def facts(self, run: AnyRun) -> list[Path]:
        """The JSON files that a run's scores include."""
        if isinstance(run, Run) and run.base_model:
            files = [self.tuning(run.name).path]
            if not BASE_MODELS[run.base_model].predicts_length:
                files.append(layout.RunFiles(run.id).unalignable)
            return files
        files = [self.approval(run).path] if run.role == "teacher" else []
        return [*files, *self.length_penalty(run, self.config.decoding.beam).values()]

    def parents(self, run: AnyRun) -> list[Path]:
        """The records of the trainings that it fine-tunes."""
        parent = self.study.runs.get(getattr(run, "parent", None) or "")
        if not parent or parent.role == "teacher":
            return []
        return [*self.parents(parent), layout.RunFiles(parent.id).trained]

    def card_scores(self, run: Run) -> dict[str, Path]:
        files = {"scores": self.scores(run.name).path, "deployed": self.deployed(run.name).path}
        teacher = self.study.texts.datasets[run.dataset_id].teacher
        under_noise = self.study.under_noise()
        if run.name in under_noise:
            files["noise"] = self.noise(run.name).path
            if teacher and teacher.name in under_noise:
                files["teachers_noise"] = self.noise(teacher.name).path
        return files

    def length_penalty(self, run: AnyRun, beam: int) -> dict[str, Path]:
        """A Transformer's tuning, if the study asks for any."""
        if not self.config.decoding.tunes_transformers:
            return {}
        tried = self.config.decoding.length_penalties
        return {"tuning": layout.RunFiles(run.id).length_penalty(beam, tried)}

    def trigrams(self, run: Run) -> dict[str, Path]:
        if not self.study.needs_trigrams(run):
            return {}
        return {"trigrams": layout.DatasetFiles(run.dataset_id).trigrams}

    def more_tests(self, direction: Direction) -> dict[str, Path]:
        """Their cleaned text, by name."""
        ids = self.study.texts.more_tests_of(direction)
        return {name: layout.test_set(id_) for name, id_ in ids.items()}

    def _run(self, name: str) -> Run:
        return self.study.runs[self.study.named[name].id]

    def _files(self, name: str) -> layout.RunFiles:
        return layout.RunFiles(self.study.named[name].id)
