"""Figures 2 and 3, and the learning curves."""

from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from renewnat.evaluation.significance import bleu
from renewnat.report.results import Results, direction_label
from renewnat.study.artifacts import Row

rcParams["text.parse_math"] = False  # users' labels are text

SWEEPS = {"alpha": "Confidence threshold alpha", "delta": "Fixed masking ratio delta"}


@dataclass
class Plot:
    caption: str
    figure: Figure
    data: pd.DataFrame

    def png(self) -> bytes:
        content = BytesIO()
        self.figure.savefig(content, format="png", dpi=130)
        return content.getvalue()

    def write(self, stem: Path) -> None:
        stem.parent.mkdir(parents=True, exist_ok=True)
        stem.with_suffix(".png").write_bytes(self.png())
        self.figure.savefig(stem.with_suffix(".pdf"), metadata={"CreationDate": None})
        self.data.to_csv(stem.with_suffix(".csv"), index=False)


def _panels(
    results: Results, artifact: str, figure: Figure, columns: int, ylabel: str
) -> Iterator[tuple[list[Row], list[Axes]]]:
    """For each direction, its scored rows and a row of axes, which is finished after its turn."""
    directions = list(dict.fromkeys(row.direction for row in results.artifacts[artifact]))
    figure.set_size_inches(9 if columns > 1 else 7, 3.6 * len(directions))
    grid = figure.subplots(len(directions), columns, squeeze=False, sharey="row")
    for direction, panels in zip(directions, grid, strict=True):
        rows = [row for row in results.artifacts[artifact] if row.direction == direction]
        yield [row for row in rows if results.complete(row)], list(panels)
        missing = sum(not results.complete(row) for row in rows)
        title = direction_label(direction, results.generated(direction))
        title += f" ({missing} of {len(rows)} rows missing)" if missing else ""
        panels[0].set_title(title, loc="left", fontsize=10)
        panels[0].set_ylabel(ylabel)
        if panels[-1].get_legend_handles_labels()[0]:
            panels[-1].legend(fontsize=8, frameon=False)
        for axes in panels:
            axes.spines[["top", "right"]].set_visible(False)


def _labels(results: Results, row: Row) -> list[object]:
    return [row.label, row.direction, results.generated(row.direction)]


LABELS = ["model", "direction", "generated_corpus"]


def figure2(results: Results) -> Plot:
    figure, records = Figure(layout="constrained"), []
    for rows, panels in _panels(results, "figure2", figure, 2, "Validation sacreBLEU"):
        for axes, (rule, name) in zip(panels, SWEEPS.items(), strict=True):
            axes.set_xlabel(name)
            for row in rows:
                seeds = pd.DataFrame(results.runs[run]["valid_sweeps"][rule] for run in row.runs)
                sweep = seeds.mean().rename(float).sort_index()
                (line,) = axes.plot(sweep, marker=".", label=row.label)
                axes.plot(sweep.nlargest(1), "*", color=line.get_color(), markersize=12)
                records += [[*_labels(results, row), rule, *point] for point in sweep.items()]
    data = pd.DataFrame(records, columns=[*LABELS, "rule", "value", "valid_sacrebleu"])
    return Plot("Figure 2: how many tokens to renew. A star marks the best value.", figure, data)


def length_bins(results: Results, row: Row) -> dict[str, NDArray[np.bool_]]:
    """The test sentences in each bin of source length. By default the bins are its quintiles."""
    lengths = results.source_lengths(row)
    edges = results.config["ablations"]["length_edges"]
    edges = edges or np.quantile(lengths, [0.2, 0.4, 0.6, 0.8], method="higher").tolist()
    return {
        f"{low}-{high - 1}" if high < np.inf else f"{low}+": (low <= lengths) & (lengths < high)
        for low, high in pairwise(sorted({0, *edges, np.inf}))
    }


def figure3(results: Results) -> Plot:
    figure, records = Figure(layout="constrained"), []
    for rows, (axes,) in _panels(results, "figure3", figure, 1, "Test BLEU"):
        axes.set_xlabel("Source length in subwords")
        axes.margins(y=0.25)
        for index, row in enumerate(rows):
            bins, statistics = length_bins(results, row), results.statistics(row)
            counts = [int(inside.sum()) for inside in bins.values()]
            scores = [bleu(statistics[:, s].sum(1)) if s.any() else np.nan for s in bins.values()]
            places = np.arange(len(bins))
            bars = axes.bar(
                places + 0.4 * (index - (len(rows) - 1) / 2), scores, 0.4, label=row.label
            )
            axes.bar_label(bars, fmt="%.1f", fontsize=8)
            axes.set_xticks(
                places, [f"{name}\nn = {n}" for name, n in zip(bins, counts, strict=True)]
            )
            records += [
                [*_labels(results, row), *b] for b in zip(bins, counts, scores, strict=True)
            ]
    data = pd.DataFrame(records, columns=[*LABELS, "source_length", "sentences", "tokenized_bleu"])
    data["source_length"] = data["source_length"].str.replace("-", " to ")  # not a date in Excel
    return Plot("Figure 3: BLEU by source length.", figure, data)


def learning_curves(results: Results, table: str) -> Plot:
    figure = Figure(layout="constrained")
    for rows, (axes,) in _panels(results, table, figure, 1, "Validation BLEU"):
        axes.set_xlabel("Updates")
        for row in rows:
            first = next(first for first in rows if first.runs == row.runs)
            if row is first and results.runs[row.runs[0]]["checkpoints"]:
                seeds = pd.DataFrame(results.runs[run]["checkpoints"]["bleu"] for run in row.runs)
                axes.plot(seeds.mean().rename(int), marker=".", label=row.label)
    caption = "Learning curves of these runs, before their decoding is tuned."
    return Plot(caption, figure, pd.DataFrame())
