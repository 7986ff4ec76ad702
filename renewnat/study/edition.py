"""An edition: one config's results folder, as it stands in work/.

It has the saved config, the tables and figures, and a link to every other result. A link leads
nowhere until its result is made. results/<study>/ is a copy of one edition.
"""

import os
from functools import cached_property
from pathlib import Path

from pydantic_core import to_jsonable_python

from renewnat.config.ids import identify
from renewnat.config.loading import saved
from renewnat.errors import RenewNATError
from renewnat.files import write_json, write_lines
from renewnat.stages.evaluate.records import DEPLOYED_SCORES
from renewnat.study import layout
from renewnat.study.artifacts import WITH_COMET
from renewnat.study.folders import record_of
from renewnat.study.publishing import INSIDE, is_published
from renewnat.study.results import ResultFiles
from renewnat.study.systems import deployed_systems


class Edition:
    def __init__(self, results: ResultFiles) -> None:
        self.results, self.study = results, results.study
        self.sources = self._sources()
        manifest = self.study.manifest()
        content = to_jsonable_python([manifest, sorted(self.sources.values())])
        self.id = identify(self.study.config.study, content)
        self.manifest = manifest.but(edition=self.id)
        self.files = layout.StudyFiles(self.id, layout.EDITIONS)

    def _sources(self) -> dict[Path, Path]:
        """Each result in work/, by its path in a results folder."""
        study, results, sources = self.study, self.results, {}
        for name in (*study.named, *study.externals):
            sources[INSIDE.scores("runs", name)] = results.scores(name).path
        for name, run in study.named.items():
            sources[INSIDE.translations(name)] = results.translations(name).path
            corpus = run.direction.corpus_id
            sources[INSIDE.scores("corpora", corpus)] = results.corpus(corpus).path
        for run in study.runs.values():
            sources[INSIDE.model(run.name)] = results.model(run.name).path
            sources[INSIDE.scores("models", run.name)] = results.deployed(run.name).path
            if run.role == "nat":
                sources[INSIDE.tuning(run.name)] = results.tuning(run.name).path
        for name in study.swept():
            sources[INSIDE.scores("sweeps", name)] = results.sweeps(name).path
        for name in study.under_noise():
            sources[INSIDE.scores("noise", name)] = results.noise(name).path
        for name in study.timings:
            sources[INSIDE.scores("timing", name)] = results.timing(name).path
        for table in study.artifacts:
            if study.comet and table in WITH_COMET:
                sources[INSIDE.scores("comet", table)] = results.comet(table).path
        return sources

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
        for name, run in self.study.named.items():
            folder = INSIDE.translations(name)
            translations = links.pop(folder)
            systems = [f"{system}.txt" for system in self.study.systems_of(run)]
            for part in (*systems, "pieces", "tests", "examples.json"):
                links[folder / part] = translations / part
        for run in self.study.runs.values():
            deployed = self.results.deployed(run.name).path
            links[INSIDE.scores("models", run.name)] = deployed / DEPLOYED_SCORES
            for system in deployed_systems(self.study.grid, run):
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
        found = [results.scores(name) for name in study.scored_for(table)]
        found += map(results.corpus, sorted({study.named[run].direction.corpus_id for run in runs}))
        found += map(results.timing, study.timings_of(table))
        if table == "figure2":
            found += map(results.sweeps, study.swept())
        if self._has_noise(table):
            found += map(results.noise, runs)
        if study.comet and table in WITH_COMET:
            found.append(results.comet(table))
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
        noise = self.files.noise(target) if self._has_noise(target) else []
        return [*self.files.files_of(target), *noise]

    def _has_noise(self, artifact: str) -> bool:
        tables = self.study.config.tables.items()
        return any(artifact == f"table-{name}" and table.noise for name, table in tables)

    def needed_for(self, target: str) -> list[Path]:
        """Every result that a target depends on, so that a deleted one is made again.

        A target is a table, a figure, `report`, `best`, `all`, or a run's name for its scores.
        """
        study, results = self.study, self.results
        if target == "all":
            files = self.needed_for("report") + list(self.sources.values())
            return files + (self.needed_for("best") if study.one_pass_runs() else [])
        if target == "report":
            runs, files = list(study.named), [*self.files_of("report"), self.files.account]
            files += [results.scores(name).path for name in runs]
            for artifact in self.shown:
                files += self.needed_for(artifact)
        elif target == "best":
            runs, files = study.one_pass_runs(), self.files_of("best")
        elif target in study.named:
            runs, files = [target], [results.scores(target).path]
        else:
            files = self.scores_for(target) + self.files_of(target)
            runs = study.runs_of(study.speed_figures.get(target, target))
        trainings = study.lineage(study.named[name] for name in runs)
        return files + [layout.RunFiles(run.id).trained for run in trainings]

    @cached_property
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
        for path, files in self.path_targets.items():
            if files and (copy.folder / path).exists() and not files[0].exists():
                return True
        return False
