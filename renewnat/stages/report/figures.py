"""Figures 2 and 3, and the learning curves."""

from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from numpy.typing import NDArray

from renewnat.config.manifest import Row
from renewnat.files import replacing
from renewnat.stages.evaluate.significance import Estimate, bleu, paired_bootstrap
from renewnat.stages.report.render import write_csv
from renewnat.stages.report.results import Results, direction_label

rcParams["text.parse_math"] = False  # users' labels are text
rcParams["pdf.fonttype"] = 42  # TrueType: publishers refuse the default, Type 3

MIN_SENTENCES = 30  # with fewer, the bootstrap finds differences that are not there
DIAGNOSTICS = {
    "length_accuracy": "Right length, % of sentences",
    "repetition": "Repeated subwords, %",
}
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
        with replacing(stem.with_suffix(".png")) as partial:
            partial.write_bytes(self.png())
        self.write_for_print(stem)

    def write_for_print(self, stem: Path) -> None:
        with replacing(stem.with_suffix(".pdf")) as partial:
            self.figure.savefig(partial, format="pdf", metadata={"CreationDate": None})
        write_csv(stem.with_suffix(".csv"), self.data)


def _plot_seeds(axes: Axes, seeds: pd.DataFrame, label: str) -> Line2D:
    """The mean of the columns, in a band from the lowest to the highest."""
    (line,) = axes.plot(seeds.mean(axis=1), marker=".", label=label)
    if seeds.shape[1] > 1:
        lowest, highest = seeds.min(axis=1), seeds.max(axis=1)
        axes.fill_between(seeds.index, lowest, highest, color=line.get_color(), alpha=0.2, lw=0)
    return line


def _on_seeds(results: Results, artifact: str) -> str:
    if all(len(row.runs) == 1 for row in results.artifacts[artifact]):
        return ""
    return " A line is the mean over the seeds, and its band reaches from the worst to the best."


def _on_text(results: Results, artifact: str) -> str:
    return ", on raw text" if results.ablates_on_raw_text(artifact) else ""


def _panels(
    results: Results, artifact: str, figure: Figure, ylabels: list[str]
) -> Iterator[tuple[list[Row], list[Axes]]]:
    """For each direction, its scored rows and a row of axes, which is finished after its turn."""
    directions = list(dict.fromkeys(row.direction for row in results.artifacts[artifact]))
    figure.set_size_inches((7, 9, 13)[len(ylabels) - 1], 3.6 * len(directions))
    shared: Literal["row", "none"] = "row" if len(set(ylabels)) == 1 else "none"
    grid = figure.subplots(len(directions), len(ylabels), squeeze=False, sharey=shared)
    for direction, panels in zip(directions, grid, strict=True):
        rows = [row for row in results.artifacts[artifact] if row.direction == direction]
        has_data = results.valid_sweeps if artifact == "figure2" else results.complete
        yield [row for row in rows if has_data(row)], list(panels)
        missing = sum(not has_data(row) for row in rows)
        title = direction_label(direction, results.generated(direction))
        title += f" ({missing} of {len(rows)} rows missing)" if missing else ""
        panels[0].set_title(title, loc="left", fontsize=10)
        if panels[0].get_legend_handles_labels()[0]:
            panels[0].legend(fontsize=8, frameon=False)
        for axes, ylabel in zip(panels, ylabels, strict=True):
            axes.set_ylabel(ylabel)
            axes.spines[["top", "right"]].set_visible(False)


def _labels(results: Results, row: Row) -> list[object]:
    return [row.label, row.direction, results.generated(row.direction)]


LABELS = ["model", "direction", "generated_corpus"]


def figure2(results: Results) -> Plot:
    figure, records = Figure(layout="constrained"), []
    for rows, panels in _panels(results, "figure2", figure, ["Validation sacreBLEU"] * 2):
        for axes, (rule, name) in zip(panels, SWEEPS.items(), strict=True):
            axes.set_xlabel(name)
            for row in rows:
                sweeps = dict(enumerate(each[rule] for each in results.valid_sweeps(row)))
                seeds = pd.DataFrame(sweeps).rename(index=float).sort_index()
                colour = _plot_seeds(axes, seeds, row.label).get_color()
                if row.layers and row.layers[1]:  # the others have a flat line
                    axes.plot(seeds.mean(axis=1).nlargest(1), "*", color=colour, markersize=12)
                for value, scores in seeds.iterrows():
                    found = scores.mean(), scores.min(), scores.max()
                    records.append([*_labels(results, row), rule, value, *found])
    columns = [*LABELS, "rule", "value", "valid_sacrebleu", "worst_seed", "best_seed"]
    caption = (
        f"Figure 2: how many tokens to renew{_on_text(results, 'figure2')}. "
        f"A star marks the best value.{_on_seeds(results, 'figure2')}"
    )
    return Plot(caption, figure, pd.DataFrame(records, columns=columns))


def length_bins(results: Results, row: Row) -> dict[str, NDArray[np.bool_]]:
    """The test sentences in each bin of source length. By default the bins are its quintiles."""
    # A row may have a vocabulary of its own. All share the bins of the first that has scores.
    rows = (each for each in results.artifacts["figure3"] if each.direction == row.direction)
    lengths = results.source_lengths(next(filter(results.complete, rows)))
    edges = results.config["ablations"]["length_edges"]
    edges = edges or np.quantile(lengths, [0.2, 0.4, 0.6, 0.8], method="higher").tolist()
    return {
        f"{low}-{high - 1}" if high < np.inf else f"{low}+": (low <= lengths) & (lengths < high)
        for low, high in pairwise(sorted({0, *edges, np.inf}))
    }


def gains_by_length(results: Results, row: Row) -> dict[str, Estimate]:
    """Over its base model, in the bins that are large enough to judge."""
    base = results.row("figure3", row.direction, row.base)
    if not (base and results.complete(base)):
        return {}
    ours, theirs = results.statistics(row), results.statistics(base)
    return {
        name: paired_bootstrap(ours[:, inside], theirs[:, inside])
        for name, inside in length_bins(results, row).items()
        if inside.sum() >= MIN_SENTENCES
    }


def figure3(results: Results) -> Plot:
    figure, records = Figure(layout="constrained"), []
    for rows, (left, right) in _panels(results, "figure3", figure, ["Test BLEU", "Gain"]):
        left.margins(y=0.25)
        right.axhline(0, color="0.3", linewidth=0.8)
        for index, row in enumerate(rows):
            bins, statistics = length_bins(results, row), results.statistics(row)
            gains, found = gains_by_length(results, row), []
            for name, inside in bins.items():
                score = bleu(statistics[:, inside].sum(1)).mean() if inside.any() else np.nan
                gain = gains.get(name)
                numbers = (gain.value, gain.low, gain.high) if gain else (np.nan,) * 3
                found.append([score, *numbers])
                text = name.replace("-", " to ")  # not a date in Excel
                records.append([*_labels(results, row), text, inside.sum(), *found[-1]])

            places, colour = np.arange(len(bins)), f"C{index}"
            scores, values, lows, highs = np.array(found).T
            width = 0.8 / max(2, len(rows))
            shifted = places + width * (index - (len(rows) - 1) / 2)
            bars = left.bar(shifted, scores, width, label=row.label, color=colour)
            left.bar_label(bars, fmt="%.1f", fontsize=7, rotation=90 if len(rows) > 2 else 0)
            if gains:
                right.plot(places, values, "o-", color=colour)
                right.vlines(places, lows, highs, color=colour)
                right.fill_between(places, lows, highs, color=colour, alpha=0.2, lw=0)
            ticks = [f"{name}\nn = {inside.sum()}" for name, inside in bins.items()]
            for axes in (left, right):
                axes.set_xticks(places, ticks, fontsize=8)
                axes.set_xlabel("Source length in subwords")
    columns = [*LABELS, "source_length", "sentences", "tokenized_bleu"]
    data = pd.DataFrame(records, columns=[*columns, "gain", "gain_low", "gain_high"])
    caption = (
        f"Figure 3: BLEU by source length{_on_text(results, 'figure3')}, and the gain over the "
        f"base model in the band of its 95% interval. A bin of under {MIN_SENTENCES} sentences "
        "gets no gain."
    )
    return Plot(caption, figure, data)


def _curve(checkpoints: dict[str, Any]) -> pd.DataFrame:
    """By update: the BLEU that ranked the checkpoints, that of any outputs, and the diagnostics."""
    outputs = pd.DataFrame.from_dict(checkpoints.get("outputs", {}), "index")
    curve = pd.DataFrame({"ranked": checkpoints["bleu"]}).join(outputs)
    return (
        curve.reindex(columns=["ranked", "draft", "renewed", *DIAGNOSTICS])
        .rename(index=int)
        .sort_index()
    )


def _plot_curves(
    panels: list[Axes], results: Results, row: Row, curves: list[pd.DataFrame]
) -> None:
    def seeds(column: str) -> pd.DataFrame:
        return pd.concat([curve[column] for curve in curves], axis=1)

    axes, *others = panels
    if row.layers and row.layers[1]:
        alpha = results.runs[row.runs[0]]["run"]["training"]["validation_alpha"]
        drafts = seeds("draft").dropna()  # older scores have only the renewed output's
        renewed = seeds("ranked") if drafts.empty else seeds("renewed").dropna()
        colour = _plot_seeds(axes, renewed, f"{row.label}, renewed at alpha {alpha:g}").get_color()
        if not drafts.empty:
            axes.plot(drafts.mean(axis=1), "--", color=colour, label=f"{row.label}, draft")
    else:
        colour = _plot_seeds(axes, seeds("ranked"), row.label).get_color()
    for axes, name in zip(others, DIAGNOSTICS, strict=False):
        axes.plot(seeds(name).mean(axis=1).dropna(), marker=".", color=colour)


def _has_diagnostics(results: Results, table: str) -> bool:
    for row in filter(results.complete, results.artifacts[table]):
        outputs = results.runs[row.runs[0]]["checkpoints"].get("outputs", {})
        if any("repetition" in scores for scores in outputs.values()):
            return True
    return False


def learning_curves(results: Results, table: str) -> Plot:
    figure, records = Figure(layout="constrained"), []
    ylabels = [
        "Validation BLEU",
        *(DIAGNOSTICS.values() if _has_diagnostics(results, table) else ()),
    ]
    for rows, panels in _panels(results, table, figure, ylabels):
        for axes in panels:
            axes.set_xlabel("Updates")
        for row in rows:
            first = next(first for first in rows if first.runs == row.runs)
            if row is first and results.runs[row.runs[0]]["checkpoints"].get("bleu"):
                curves = [_curve(results.runs[run]["checkpoints"]) for run in row.runs]
                _plot_curves(panels, results, row, curves)
                for seed, curve in zip(results.seeds(row), curves, strict=True):
                    for scores in curve.itertuples():
                        records.append([*_labels(results, row), seed, *scores])
    columns = [*LABELS, "seed", "update", "valid_bleu", "draft_bleu", "renewed_bleu", *DIAGNOSTICS]
    caption = "Learning curves of these runs, before their decoding is tuned."
    return Plot(caption + _on_seeds(results, table), figure, pd.DataFrame(records, columns=columns))
