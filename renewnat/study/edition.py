"""An edition: one config's results folder, as it stands in work/.

It has the saved config, the tables and figures, and a link to every other result. A link leads
nowhere until its result is made. results/<study>/ is a copy of one edition.
"""

import os
from collections.abc import Collection
from copy import copy
from pathlib import Path

from pydantic_core import to_jsonable_python

from renewnat.config.ids import identify
from renewnat.config.loading import saved
from renewnat.config.manifest import batches_figure
from renewnat.errors import RenewNATError
from renewnat.files import write_json, write_lines
from renewnat.stages.evaluate.records import FOLDER_SCORES
from renewnat.study import layout
from renewnat.study.folders import record_of
from renewnat.study.publishing import INSIDE, is_published
from renewnat.study.results import ResultFiles


class Edition:
    def __init__(self, results: ResultFiles) -> None:
        self.results, self.study = results, results.study
        tables = self.study.config.tables.items()
        self._on_validation = [f"table-{name}" for name, table in tables if table.split == "valid"]
        self.sources = self._sources()  # this gives every result its path
        manifest = self.study.manifest()
        content = to_jsonable_python([manifest, sorted(self.sources.values())])
        self.id = identify(self.study.config.study, content)
        self.manifest = manifest.but(edition=self.id)
        self.files = layout.StudyFiles(self.id, layout.EDITIONS)

    def _sources(self) -> dict[Path, Path]:
        """Each result in work/, by its path in a results folder."""
        study, results, sources = self.study, self.results, {}
        tested, validated = study.tested(), study.validated()
        for name in (*tested, *study.externals):
            sources[INSIDE.scores("runs", name)] = results.scores(name).path
        for name in tested:
            sources[INSIDE.translations(name)] = results.translations(name).path
            if study.named[name].id in study.runs:
                sources[INSIDE.model(name)] = results.model(name).path
                sources[INSIDE.scores("models", name)] = results.deployed(name).path
        for name in validated:
            sources[INSIDE.scores("valid", name)] = results.valid(name).path
        for name in (*tested, *validated):
            corpus = study.named[name].direction.corpus_id
            sources[INSIDE.scores("corpora", corpus)] = results.corpus(corpus).path
            if study.named[name].role == "nat":
                sources[INSIDE.tuning(name)] = results.tuning(name).path
        for name in study.sweeps:
            sources[INSIDE.scores("choices", name)] = results.choice(name).path
        for name in study.swept():
            sources[INSIDE.scores("sweeps", name)] = results.sweeps(name).path
        for name in study.under_noise():
            sources[INSIDE.scores("noise", name)] = results.noise(name).path
        for name in study.timings:
            sources[INSIDE.scores("timing", name)] = results.timing(name).path
        for table in study.tables if study.comet else ():
            sources[INSIDE.scores("comet", table)] = results.comet(table).path
        return sources

    def decided(self, winners: Collection[str]) -> "Edition":
        """The same folder, with only the results that are needed once these candidates have won."""
        edition = copy(self)
        edition.study = self.study.decided(winners)
        edition.results = ResultFiles(edition.study, self.results)
        edition.sources = edition._sources()
        return edition

    def create(self) -> None:
        for name, source in self._links().items():
            link = self.files.folder / name
            if not link.is_symlink():
                link.parent.mkdir(parents=True, exist_ok=True)
                link.symlink_to(os.path.relpath(source, link.parent))
        if not (self.files.config.exists() and self.files.manifest.exists()):
            write_lines(self.files.config, saved(self.manifest.config).splitlines())
            write_json(self.files.manifest, self.manifest.model_dump(mode="json"))

    def _links(self) -> dict[Path, Path]:
        """Two jobs share a run's folder of translations, so its parts are linked one by one."""
        links = dict(self.sources)
        for name in self.study.validated():
            links[INSIDE.scores("valid", name)] /= FOLDER_SCORES
        for name in self.study.tested():
            run, folder = self.study.named[name], INSIDE.translations(name)
            translations = links.pop(folder)
            systems = [f"{system}.txt" for system in self.study.systems_of(run)]
            for part in (*systems, "pieces", "tests", "examples.json"):
                links[folder / part] = translations / part
        for run in self.study.runs.values():
            if INSIDE.model(run.name) not in links:
                continue
            deployed = self.results.deployed(run.name).path
            links[INSIDE.scores("models", run.name)] = deployed / FOLDER_SCORES
            for system in self.study.deployed_systems_of(run):
                links[INSIDE.translations(run.name) / f"{system}.txt"] = deployed / f"{system}.txt"
        return links

    @property
    def shown(self) -> list[str]:
        """The names of its tables and figures."""
        return [*self.study.artifacts, *self.study.speed_figures]

    def scores_for(self, artifact: str) -> list[Path]:
        """All that a table or a figure is made from."""
        study, results = self.study, self.results
        table = {"speed": "table1", **study.speed_figures}.get(artifact, artifact)
        if table not in study.artifacts:
            raise RenewNATError(f"{table} is left out: give artifacts.{table} its directions.")
        runs = study.runs_of(table)
        scores = results.valid if table in self._on_validation else results.scores
        found = [*map(scores, study.scored_for(table))]
        found += map(results.corpus, sorted({study.named[run].direction.corpus_id for run in runs}))
        found += map(results.timing, study.timings_of(table))
        if table == "figure2":
            found += map(results.sweeps, study.swept())
        if study.has_noise(table):
            found += map(results.noise, runs)
        if study.comet and table in study.tables:
            found.append(results.comet(table))
        for sweep in self.sweeps_for(table):
            found += [results.valid(row.runs[0]) for row in study.sweeps[sweep]]
            found.append(results.choice(sweep))
        return [result.path for result in found]

    def files_of(self, target: str) -> list[Path]:
        """What the job of a table, a figure, `report` or `best` writes."""
        if target == "best":
            return [self.files.model("best")]
        if target == "report":
            files = [self.files.page, self.files.summary, *self.files.account_tables]
            for table in self.study.artifacts:
                files += self.files.appendix(table) if table.startswith("table") else []
            return files
        files = self.files.files_of(target)
        if self.study.has_noise(target):
            files += self.files.noise(target)
        if target in self.study.tables and self.sweeps_for(target):
            files += self.files.candidates(target)
        if target in self.study.speed_figures and self.study.config.timing.batch_sizes:
            files += self.files.files_of(batches_figure(target))
        return files

    def all_scores(self) -> list[Path]:
        """Of every run, on each set that it is scored on."""
        tested = [self.results.scores(name).path for name in self.study.tested()]
        return tested + [self.results.valid(name).path for name in self.study.validated()]

    def needed_for(self, target: str) -> list[Path]:
        """Every result that a target depends on, so that a deleted one is made again.

        A target is a table, a figure, `report`, `best`, `all`, or a run's name for its scores.
        """
        study, results = self.study, self.results
        if target == "all":
            files = self.needed_for("report") + list(self.sources.values())
            return files + (self.needed_for("best") if study.one_pass_runs() else [])
        if target == "report":
            runs = [*study.tested(), *study.validated()]
            files = [*self.files_of("report"), self.files.account, *self.all_scores()]
            for artifact in self.shown:
                files += self.needed_for(artifact)
        elif target == "best":
            runs = study.one_pass_runs()
            files = self.files_of("best") + results.choices(study.sweeps)
        elif target in study.named:
            runs, files = [target], [results.scores(target).path]
        else:
            files = self.scores_for(target) + self.files_of(target)
            runs = study.runs_of(study.speed_figures.get(target, target))
        trainings = study.lineage(study.named[name] for name in runs)
        return files + [layout.RunFiles(run.id).trained for run in trainings]

    def sweeps_for(self, target: str) -> list[str]:
        """Those that must be decided before it is known what a target needs."""
        study = self.study.undecided
        if target in study.named:
            return study.sweeps_of(target)
        if target in ("all", "report", "best"):
            return list(study.sweeps)
        table = study.speed_figures.get(target, target)
        return study.sweeps_behind(study.artifacts.get(table, ()))

    def path_targets(self) -> dict[Path, list[Path]]:
        """The paths that can be asked for in a results folder, with the files that each needs.

        The first of those files, if it needs any, is its source.
        """
        found = {name: [source] for name, source in self.sources.items()}
        targets = [*self.shown, "report"]
        if self.study.one_pass_runs():
            targets.append("best")
        for target in targets:
            needed = self.needed_for(target)
            for file in self.files_of(target):
                found[file.relative_to(self.files.folder)] = [file, *needed]
        found[INSIDE.account] = [self.files.account]
        found[INSIDE.config] = found[INSIDE.manifest] = []  # the start writes them
        return found

    def needs_publishing(self) -> bool:
        """Whether this folder's results/<study>/ is anything but a copy of all that is made."""
        copy = layout.StudyFiles(self.study.config.study)
        if not (is_published(copy, self.files) and record_of(self.id).exists()):
            return True
        for path, files in self.path_targets().items():
            if files and (copy.folder / path).exists() and not files[0].exists():
                return True
        return False
