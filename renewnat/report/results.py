"""A study's scores/ folder: the only thing that reports read."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from renewnat.config.decoding import Decoding
from renewnat.errors import RenewNATError
from renewnat.evaluation.records import SCORES_FORMAT_VERSION
from renewnat.evaluation.significance import Difference, Metric, Statistics, bleu, paired_bootstrap
from renewnat.files import read_versioned
from renewnat.report import version1
from renewnat.study.artifacts import Row
from renewnat.study.grid import BASELINE, PRETRAINED, TEACHER
from renewnat.study.study import Manifest, speed_figures, timing_name

Json = dict[str, Any]


def _read(file: Path) -> Json:
    content = read_versioned(file, SCORES_FORMAT_VERSION)
    return version1.upgraded(content) if content["format_version"] == 1 else content


def _decoded_as(entry: Json, decoding: Decoding) -> bool:
    """A variant may have changed its decoding since. Version 1 had none that could."""
    return entry.get("decoding", decoding.given()) == decoding.given()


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
        return [*self.artifacts, *self.speed_figures]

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
        found = [self.runs.get(run, {}).get("systems", {}).get(row.system) for run in row.runs]
        return all(each and _decoded_as(each, row.decoding) for each in found)

    def generated(self, direction: str) -> bool:
        return self.manifest.directions[direction].generated

    def decodings(self, row: Row) -> list[Decoding]:
        """With what the validation set chose for each seed, if the row is meant to renew."""
        renewing = row.layers and row.layers[1] and row.decoding.passes and self.complete(row)
        runs = row.runs if renewing else ()
        return [row.decoding.over(Decoding(**self.runs[run]["tuned"])) for run in runs]

    def renews_nothing(self, row: Row) -> bool:
        return not all(decoding.renews for decoding in self.decodings(row))

    def values(self, row: Row, metric: str) -> list[float]:
        """One for each seed."""
        if not self.complete(row):
            return []
        return [self.runs[run]["systems"][row.system][metric] for run in row.runs]

    def more_tests(self, row: Row) -> dict[str, list[float]]:
        """Each seed's sacreBLEU, by the test set's name. It is known by its id in the scores."""
        runs = [self.runs[run].get("more_tests", {}) for run in row.runs if self.complete(row)]
        return {
            name: [run[id_][row.system]["bleu"] for run in runs if all(id_ in r for r in runs)]
            for name, id_ in self.manifest.more_tests.get(row.direction, {}).items()
        }

    def comet(self, artifact: str, row: Row) -> list[float]:
        scores = self._comet.get(artifact, {}).get("scores", {})
        found = [scores.get(self.manifest.run_ids[run], {}).get(row.system) for run in row.runs]
        return found if self.complete(row) and None not in found else []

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

    def _difference(self, row: Row, base: Row | None, metric: Metric = bleu) -> Difference | None:
        if not (base and self.complete(row) and self.complete(base)):
            return None
        return paired_bootstrap(self.statistics(row), self.statistics(base), metric)


def direction_label(direction: str, generated: bool = False) -> str:
    corpus, languages = direction.split(".")
    corpus += " (generated)" if generated and corpus != "generated" else ""
    return f"{corpus} {languages.upper().replace('-', '→')}"
