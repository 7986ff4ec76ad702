"""A study's scores/ folder: the only thing that reports read."""

from collections.abc import Callable
from copy import copy
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from renewnat.config import old_formats, sweeps
from renewnat.config.decoding import Decoding
from renewnat.config.manifest import (
    BASELINE,
    PRETRAINED,
    TEACHER,
    BaseModelFacts,
    Manifest,
    Row,
    Split,
    speed_figures,
    timing_name,
)
from renewnat.config.methods import STRATEGIES
from renewnat.config.runs import Direction
from renewnat.errors import RenewNATError
from renewnat.files import read_versioned
from renewnat.stages.evaluate.records import SCORES_FORMAT_VERSION
from renewnat.stages.evaluate.significance import (
    Estimate,
    Metric,
    Statistics,
    bleu,
    paired_bootstrap,
    score_estimate,
)

Json = dict[str, Any]


def _read(file: Path) -> Json:
    return old_formats.upgraded_scores(read_versioned(file, SCORES_FORMAT_VERSION))


def _decoded_as(entry: Json, decoding: Decoding) -> bool:
    """A variant may have changed its decoding since."""
    return entry["decoding"] == decoding.given()


def _entries(files: dict[str, Json], row: Row) -> list[Json]:
    found = [files.get(run, {}).get("systems", {}).get(row.system) for run in row.runs]
    return found if all(each and _decoded_as(each, row.decoding) for each in found) else []


class Results:
    """People join the scores of several folders. Those of another config count as missing."""

    def __init__(self, study: Path) -> None:
        folder = study / "scores"
        if not (folder / "study.json").is_file():
            raise RenewNATError(f"{study} is not a study's results: it has no scores/study.json.")
        manifest = _read(folder / "study.json")
        known = {key: manifest[key] for key in manifest.keys() & Manifest.model_fields}
        self.manifest = Manifest.checked(known, folder / "study.json")
        self.config = self.manifest.config

        def current(pattern: str, fits: Callable[[str, Json], bool]) -> dict[str, Json]:
            found = {}
            for file in filter(Path.exists, sorted(folder.glob(pattern))):
                content = _read(file)
                if old_formats.is_left_over(content, manifest, file.stem):
                    continue
                if self._has_this_decoding(content) and fits(file.stem, content):
                    found[file.stem] = content
            return found

        self.valid = current("valid/*.json", self._is_of_this_run)
        self.winners = self._winners()
        self.artifacts = {
            name: self._decided(rows) for name, rows in self.manifest.artifacts.items()
        }
        self.tested = [name for name in self.manifest.run_ids if self._is_tested(name)]
        self.runs = current("runs/*.json", self._has_this_test_set)
        self.corpora = current("corpora/*.json", self._is_this_corpus)
        self.timings = current("timing/*.json", self._is_this_timing)
        self._sweeps = current("sweeps/*.json", self._is_of_this_run)
        self._noise = current("noise/*.json", self._is_of_this_run)
        self._comet = current("comet/*.json", lambda _, each: each["comet"] == self.config["comet"])
        self.account = current("account.json", lambda _, each: True).get("account", {})
        self.difference = cache(self._difference)

    def _winners(self) -> set[str]:
        """Of the sweeps whose candidates are all scored."""
        winners: set[str] = set()
        for rows in self.manifest.sweeps.values():
            candidates = sweeps.competing(rows, winners)
            scores = {row: self.valid_sacrebleu(row) for row in candidates}
            if candidates and not np.isnan([*scores.values()]).any():
                winners.add(sweeps.winner(candidates, scores.__getitem__))
        return winners

    def _decided(self, rows: tuple[Row, ...]) -> tuple[Row, ...]:
        """A row whose sweep has no winner yet gets a system that has no scores."""
        decided = []
        for _, group in groupby(rows, lambda row: (row.direction, row.label)):
            alternatives = list(group)
            counting = [row for row in alternatives if sweeps.counts(row, self.winners)]
            decided += counting or [alternatives[0].but(system="undecided")]
        return tuple(decided)

    def _is_tested(self, name: str) -> bool:
        conditions = self.manifest.tested_when.get(name, [()])
        return any(self.winners.issuperset(when) for when in conditions)

    def valid_sacrebleu(self, candidate: Row) -> float:
        entries = _entries(self.valid, candidate)
        return entries[0]["bleu"] if entries else np.nan

    def candidates(self, sweep: str) -> list[Row]:
        return sweeps.competing(self.manifest.sweeps[sweep], self.winners)

    def rows_on(self, split: Split) -> list[Row]:
        """The candidates of the sweeps are among the validation set's."""
        groups = *self.artifacts.values(), *map(self.candidates, self.manifest.sweeps)
        return [row for rows in groups for row in rows if row.split == split]

    def papers_table(self, artifact: str) -> str | None:
        """The one of the paper's tables whose rows a table has."""
        if artifact.startswith("table-"):
            return self.config["tables"][artifact.removeprefix("table-")].get("like")
        return artifact

    def is_on_validation(self, artifact: str) -> bool:
        return any(row.split == "valid" for row in self.artifacts.get(artifact, ()))

    def of(self, artifact: str) -> "Results":
        return self.on_validation() if self.is_on_validation(artifact) else self

    def on_validation(self) -> "Results":
        """A view whose `runs` are the scores on the validation set."""
        view = copy(self)
        view.runs, view.difference = self.valid, cache(view._difference)
        return view

    def _has_this_decoding(self, scores: Json) -> bool:
        return scores.get("decoding", self.config["decoding"]) == self.config["decoding"]

    def _is_of_this_run(self, name: str, scores: Json) -> bool:
        id_ = self.manifest.run_ids.get(name)
        return bool(id_) and scores.get("id", id_) == id_

    def _has_this_test_set(self, name: str, scores: Json) -> bool:
        if name not in self.tested or not self._is_of_this_run(name, scores):
            return False
        scored = Direction(**scores["run"]["direction"])
        return scored.test_corpus == self.manifest.directions[scored.name].test_corpus

    def _is_this_corpus(self, _: str, record: Json) -> bool:
        for direction in self.manifest.directions.values():
            if direction.corpus_id == record["id"]:
                return record.get("test_id", direction.test_corpus) == direction.test_corpus
        return False

    def _is_this_timing(self, _: str, timing: Json) -> bool:
        ids = self.manifest.run_ids
        same_runs = all(ids.get(run, id_) == id_ for run, id_ in timing["run_ids"].items())
        return same_runs and timing["timing"] == self.config["timing"]

    @property
    def missing(self) -> list[str]:
        missing = [run for run in self.tested if run not in self.runs]
        for row in self.rows_on("valid"):
            missing += [run for run in row.runs if run not in self.valid]
        return list(dict.fromkeys(missing))

    @property
    def is_rehearsal(self) -> bool:
        return bool(self.config.get("rehearsal"))

    @property
    def shown(self) -> list[str]:
        return [*self.artifacts, *self.speed_figures]

    @property
    def tables(self) -> list[str]:
        return [name for name in self.artifacts if name.startswith("table")]

    @property
    def speed_figures(self) -> dict[str, str]:
        return speed_figures(self.config["tables"], self.artifacts)

    def reference(self, direction: str) -> str:
        """The row that Table 1's speed-ups are measured against."""
        if self.config.get("train_baseline", True):
            return BASELINE
        return PRETRAINED if direction in self.config.get("pretrained", ()) else TEACHER

    @property
    def batch_sizes(self) -> str:
        """Those that a batched timing may have taken."""
        timing = self.config["timing"]
        sizes = sorted({timing["batch"], *timing.get("other_batches", ())})
        return f"{sizes[0]} to {sizes[-1]}" if sizes[1:] else str(sizes[0])

    def row(self, artifact: str, direction: str, label: str | None) -> Row | None:
        rows = self.artifacts.get(artifact, ())
        return next((r for r in rows if (r.direction, r.label) == (direction, label)), None)

    def complete(self, row: Row) -> bool:
        """A mean over fewer seeds than were asked for is not shown."""
        return bool(_entries(self.runs, row))

    def generated(self, direction: str) -> bool:
        return self.manifest.directions[direction].generated

    def decodings(self, row: Row) -> list[Decoding]:
        """With what the validation set chose for each seed, if the row is meant to renew."""
        renewing = row.layers and row.layers[1] and row.decoding.passes and self.complete(row)
        runs = row.runs if renewing else ()
        return [row.decoding.over(Decoding(**self.runs[run]["tuned"])) for run in runs]

    def seeds(self, row: Row) -> list[int | None]:
        """A pretrained teacher has none."""
        return [self.runs[run]["run"].get("seed") for run in row.runs if self.complete(row)]

    def budget(self, run: str) -> int | None:
        """In updates. A pretrained teacher has none."""
        return self.runs.get(run, {}).get("run", {}).get("training", {}).get("updates")

    def updates(self, run: str) -> int | None:
        """Those really taken."""
        return self.runs.get(run, {}).get("checkpoints", {}).get("updates", self.budget(run))

    def mean_updates(self, row: Row) -> int | None:
        taken = [updates for updates in map(self.updates, row.runs) if updates]
        return round(sum(taken) / len(taken)) if taken else None

    def parents_updates(self, row: Row) -> list[int] | None:
        """Of the runs that a row fine-tunes. None if it has a parent whose updates are unknown."""
        scores = self.runs.get(row.runs[0], {})
        if not scores.get("run", {}).get("parent") or self.starts_from_its_teacher(row):
            return []
        return scores.get("parents_updates") or None

    def seeds_that_renew_nothing(self, row: Row) -> list[Any]:
        if row.decoding.rule:  # it may choose what to renew
            return []
        each = zip(self.seeds(row), self.decodings(row), strict=False)
        return [seed for seed, decoding in each if not decoding.renews]

    def base_model(self, name: str) -> BaseModelFacts:
        return self.manifest.base_models.get(name) or BaseModelFacts.of(name)

    def has_the_papers_strategy(self, row: Row) -> bool:
        strategy = STRATEGIES.get(row.strategy or "target_tokens")
        return bool(strategy and strategy.in_paper)

    def in_paper(self, row: Row) -> bool:
        if row.is_own or not self.has_the_papers_strategy(row):
            return False
        return not row.base_model or self.base_model(row.base_model).in_paper

    def starts_from_its_teacher(self, row: Row) -> bool:
        parent = self.runs.get(row.runs[0], {}).get("run", {}).get("parent") or ""
        return parent.startswith(f"{row.direction}.teacher-")

    def ablates_on_raw_text(self, artifact: str) -> bool:
        """Whether the paper's runs for this were distilled, and the study's are not."""
        return self.config["ablations"].get("raw", False) and artifact not in ("table1", "table5")

    @property
    def repetition_is_on_tokens(self) -> bool:
        return all(run["repetition_on"] == "tokens" for run in self.runs.values())

    def references_lack(self, direction: str) -> str:
        for name, run in self.runs.items():
            if name.startswith(f"{direction}."):
                return run["references_lack"]
        return ""

    def overlaps(self, direction: str) -> dict[str, dict[str, int]]:
        """For each test set: its `pairs`, and by language those that are in the training text."""
        record = self.corpora.get(self.manifest.directions[direction].corpus_id, {})
        found = {}
        if "overlap" in record:
            found["the test set"] = record["overlap"] | {"pairs": record["pairs"]["test"]}
        for name, id_ in self.manifest.more_tests.get(direction, {}).items():
            if id_ in record.get("more_tests", {}):
                found[name] = record["more_tests"][id_]
        return found

    def one_pass_ranking(self, shown: set[str]) -> dict[str, float]:
        """The validation scores by which models/best is chosen, from the best down.

        Empty unless every one-pass run is among those shown: a table waits only for its own runs.
        """
        scores = {}
        for name in filter(self.tested.__contains__, self.manifest.one_pass_runs):
            if name not in shown or name not in self.runs:
                return {}
            scores[name] = self.runs[name]["valid_sacrebleu"]
        return dict(sorted(scores.items(), key=lambda each: -each[1]))

    def values(self, row: Row, metric: str) -> list[float]:
        """One for each seed."""
        if not self.complete(row):
            return []
        text = self.manifest.directions[row.direction].text
        if metric == "bleu_real_reference" and text.comes_in_tokens:  # it has no real ones
            return []
        return [self.runs[run]["systems"][row.system][metric] for run in row.runs]

    def more_tests(self, row: Row) -> dict[str, list[float]]:
        """Each seed's sacreBLEU, by the test set's name. It is known by its id in the scores."""
        if row.split == "valid":
            return {}
        runs = [self.runs[run].get("more_tests", {}) for run in row.runs if self.complete(row)]
        return {
            name: [run[id_][row.system]["bleu"] for run in runs if all(id_ in r for r in runs)]
            for name, id_ in self.manifest.more_tests.get(row.direction, {}).items()
        }

    def comet(self, artifact: str, row: Row) -> list[float]:
        scores = self._comet.get(artifact, {}).get("scores", {})
        found = [scores.get(self.manifest.run_ids[run], {}).get(row.system) for run in row.runs]
        return found if self.complete(row) and None not in found else []

    def valid_sweeps(self, row: Row) -> list[Json]:
        """For each seed, validation scores by rule and value. Empty while any is missing."""
        if not self.complete(row):
            return []
        if row.base_model and not row.decoding.given():
            return [self.runs[run]["valid_sweeps"] for run in row.runs]
        return [each["valid_sweeps"] for each in _entries(self._sweeps, row)]

    def under_noise(self, row: Row) -> list[dict[str, float]]:
        """For each seed, by kind. Empty while any is missing."""
        return [each["scores"] for each in _entries(self._noise, row)]

    def quoted(self, row: Row) -> list[str]:
        """Some of its first seed's translations."""
        if not self.complete(row):
            return []
        return self.runs[row.runs[0]]["systems"][row.system].get("quoted", [])

    def statistics(self, row: Row) -> Statistics:
        seeds = [self.runs[run]["systems"][row.system]["sentences"] for run in row.runs]
        return np.array([[sentence.split() for sentence in seed] for seed in seeds], dtype=np.int64)

    def source_lengths(self, row: Row) -> Statistics:
        return np.array(self.runs[row.runs[0]]["source_lengths"].split(), dtype=np.int64)

    def timing(self, table: str, direction: str) -> Json:
        return self.timings.get(timing_name(table, direction), {})

    def milliseconds(self, row: Row, table: str = "table1", kind: str = "latencies") -> float:
        """For a sentence, with the row's first seed: alone, or else `batched`."""
        entries = (
            self.timing(table, row.direction).get(kind, ()) if row.runs[0] in self.runs else ()
        )
        own = (e for e in entries if (e["run"], e["system"]) == (row.runs[0], row.system))
        return next((e["mean_ms"] for e in own if _decoded_as(e, row.decoding)), np.nan)

    def speedup(self, row: Row, table: str = "table1") -> float:
        """Over Table 1's Transformer, or over an own table's baseline."""
        label = self.reference(row.direction) if table == "table1" else row.base or row.label
        baseline = self.row(table, row.direction, label)
        return (
            self.milliseconds(baseline, table) / self.milliseconds(row, table)
            if baseline
            else np.nan
        )

    def score(self, row: Row) -> Estimate | None:
        return score_estimate(self.statistics(row)) if self.complete(row) else None

    def _difference(self, row: Row, base: Row | None, metric: Metric = bleu) -> Estimate | None:
        if not (base and self.complete(row) and self.complete(base)):
            return None
        return paired_bootstrap(self.statistics(row), self.statistics(base), metric)


def direction_label(direction: str, generated: bool = False) -> str:
    corpus, languages = direction.split(".")
    corpus += " (generated)" if generated and corpus != "generated" else ""
    return f"{corpus} {languages.upper().replace('-', '→')}"
