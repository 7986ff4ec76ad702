"""A study's scores/ folder: the only thing that reports read."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from renewnat.errors import RenewNATError
from renewnat.evaluation.significance import Difference, Metric, Statistics, bleu, paired_bootstrap
from renewnat.files import read_versioned
from renewnat.study.artifacts import BASELINE, TEACHER, Row
from renewnat.study.study import SCORES_FORMAT_VERSION, Manifest

Json = dict[str, Any]


def _read(file: Path) -> Json:
    return read_versioned(file, SCORES_FORMAT_VERSION)


class Results:
    """Files that an older config left behind count as missing."""

    def __init__(self, study: Path) -> None:
        folder = study / "scores"
        if not (folder / "study.json").is_file():
            raise RenewNATError(f"{study} is not a study's results: it has no scores/study.json.")
        self.manifest = Manifest.checked(_read(folder / "study.json"), folder / "study.json")
        self.config, self.artifacts = self.manifest.config, self.manifest.artifacts

        def files(kind: str, *settings: str) -> list[tuple[str, Json]]:
            """Those that were made with the config's present settings."""
            found = [(file.stem, _read(file)) for file in sorted(folder.glob(f"{kind}/*.json"))]
            return [(n, c) for n, c in found if all(c[key] == self.config[key] for key in settings)]

        ids = self.manifest.run_ids
        corpus_ids = {direction.corpus_id for direction in self.manifest.directions.values()}
        self.runs = {
            name: run for name, run in files("runs", "decoding") if run["id"] == ids.get(name)
        }
        self.corpora = {name: c for name, c in files("corpora") if c["id"] in corpus_ids}
        self._comet = dict(files("comet", "comet", "decoding"))
        self.timings = {
            name: timing
            for name, timing in files("timing", "timing", "decoding")
            if timing["run_ids"].items() <= ids.items()
        }
        self.difference = cache(self._difference)

    @property
    def missing(self) -> list[str]:
        return [run for run in self.manifest.run_ids if run not in self.runs]

    @property
    def shown(self) -> list[str]:
        """The speed figure comes with Table 1."""
        return [*self.artifacts, *["speed"] * ("table1" in self.artifacts)]

    @property
    def reference(self) -> str:
        """The row that speed-ups are measured against."""
        return BASELINE if self.config.get("train_baseline", True) else TEACHER

    def row(self, artifact: str, direction: str, label: str | None) -> Row | None:
        rows = self.artifacts.get(artifact, ())
        return next((r for r in rows if (r.direction, r.label) == (direction, label)), None)

    def complete(self, row: Row) -> bool:
        """A mean over fewer seeds than were asked for is not shown."""
        return all(run in self.runs for run in row.runs)

    def generated(self, direction: str) -> bool:
        return self.manifest.directions[direction].generated

    def maskings(self, row: Row) -> list[Json]:
        """What the validation set chose for each seed, if the row is meant to renew."""
        runs = [self.runs[run] for run in row.runs] if self.complete(row) else []
        renewing = [run for run in runs if run["run"]["network"].get("renew_layers")]
        return [run["masking"] for run in renewing] if row.system != "torch-draft" else []

    def renews_nothing(self, row: Row) -> bool:
        return any(not any(masking.values()) for masking in self.maskings(row))

    def values(self, row: Row, metric: str) -> list[float]:
        """One for each seed."""
        if not self.complete(row):
            return []
        return [self.runs[run]["systems"][row.system][metric] for run in row.runs]

    def comet(self, artifact: str, row: Row) -> list[float]:
        scores = self._comet.get(artifact, {}).get("scores", {})
        found = [scores.get(self.manifest.run_ids[run], {}).get(row.system) for run in row.runs]
        return found if self.complete(row) and None not in found else []

    def statistics(self, row: Row) -> Statistics:
        seeds = [self.runs[run]["systems"][row.system]["sentences"] for run in row.runs]
        return np.array([[sentence.split() for sentence in seed] for seed in seeds], dtype=np.int64)

    def source_lengths(self, row: Row) -> Statistics:
        return np.array(self.runs[row.runs[0]]["source_lengths"].split(), dtype=np.int64)

    def milliseconds(self, direction: str, run: str, system: str) -> float:
        latencies = self.timings.get(direction, {}).get("latencies", ()) if run in self.runs else ()
        found = (
            each["mean_ms"] for each in latencies if (each["run"], each["system"]) == (run, system)
        )
        return next(found, np.nan)

    def speedup(self, direction: str, run: str, system: str) -> float:
        baseline = self.row("table1", direction, self.reference)
        reference = self.milliseconds(direction, baseline.runs[0], "beam") if baseline else np.nan
        return reference / self.milliseconds(direction, run, system)

    def _difference(self, row: Row, base: Row | None, metric: Metric = bleu) -> Difference | None:
        if not (base and self.complete(row) and self.complete(base)):
            return None
        return paired_bootstrap(self.statistics(row), self.statistics(base), metric)


def direction_label(direction: str, generated: bool = False) -> str:
    corpus, languages = direction.split(".")
    corpus += " (generated)" if generated and corpus != "generated" else ""
    return f"{corpus} {languages.upper().replace('-', '→')}"
