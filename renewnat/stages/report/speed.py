"""The speed figures: BLEU against speed, and speed against the batch size."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, NullFormatter, NullLocator

from renewnat.config.decoding import Decoding
from renewnat.config.manifest import Row
from renewnat.stages.report.figures import Plot
from renewnat.stages.report.results import Results, direction_label

DECODERS = {  # a label and a marker
    "beam": ("fairseq, beam search", "s"),
    "greedy": ("fairseq, greedy", "v"),
    "ct2-beam": ("CTranslate2, beam search", "D"),
    "ct2-greedy": ("CTranslate2, greedy", "^"),
    "torch": ("torch", "o"),
    "onnx": ("onnx int8", "*"),
    "native": ("native int8", "P"),
    "torch-npd": ("torch, NPD", "x"),
    "onnx-npd": ("onnx int8, NPD", "+"),
    "native-npd": ("native int8, NPD", "1"),
}
AT_THEIR_BEST = (
    "On a CPU, all but torch and fairseq run in int8, each with the threads and workers that were "
    "quickest for it on the validation set."
)
UNTUNED = (  # of timings that record no threads
    "On a CPU, CTranslate2 runs in int8, with all these threads on one translation and no "
    "shortlist. That is not its best: with one thread it can be several times as fast."
)
COLUMNS = ["model", "direction", "generated_corpus", "decoder", "batch"]
COLUMNS += ["sentences_per_second", "sacrebleu", "sentences", "hardware"]


def _decoder(row: Row, entry: dict[str, Any]) -> str:
    decoding = Decoding(**entry["decoding"])
    if row.base_model:
        return f"{decoding.engine}-npd" if decoding.length_beam > 1 else decoding.engine
    search = "beam" if decoding.beam > 1 else "greedy"
    return search if decoding.engine == "torch" else f"ct2-{search}"


def _points(results: Results, table: str, kind: str) -> pd.DataFrame:
    """Of one part of the timings. In Table 1, a run's first row stands for all its decodings."""

    def key(run: str, system: str) -> object:
        return run if table == "table1" else (run, system)

    rows = {key(row.runs[0], row.system): row for row in results.artifacts[table][::-1]}
    usual_batch, points = 1 if kind == "latencies" else results.config["timing"].get("batch"), []
    for direction in sorted({row.direction for row in rows.values()}):
        timing = results.timing(table, direction)
        for each in (each for each in timing.get(kind, ()) if "bleu" in each):
            if row := rows.get(key(each["run"], each["system"])):
                what = row.label, direction, results.generated(direction), _decoder(row, each)
                measured = each.get("batch", usual_batch), 1000 / each["mean_ms"], each["bleu"]
                points.append([*what, *measured, timing["sentences"], timing["hardware"]])
    return pd.DataFrame(points, columns=COLUMNS)


def _colours(rows: Iterable[Row]) -> dict[str, Any]:
    """By label. A base model has the light shade of a hue, and its RenewNAT the dark one."""
    palette = colormaps["tab20"]  # ten hues, each dark and then light
    colours: dict[str, Any] = {}
    hues: dict[tuple[str | None, int], int] = {}
    seen: Counter[tuple[str | None, bool]] = Counter()
    for row in rows:
        if row.label in colours:
            continue
        renews = bool(row.layers and row.layers[1])
        # A second plain or renewing row of one base model starts another pair.
        hue = hues.setdefault((row.base_model, seen[row.base_model, renews]), len(hues))
        seen[row.base_model, renews] += 1
        is_light = bool(row.base_model) and not renews
        colours[row.label] = palette(2 * (hue % 10) + is_light)
    return colours


def _panel(axes: Axes, points: pd.DataFrame, colours: dict[str, Any]) -> None:
    for point in points.to_dict("records"):
        marker, place = (
            DECODERS[point["decoder"]][1],
            (point["sentences_per_second"], point["sacrebleu"]),
        )
        size = 11 if marker == "*" else 6
        axes.plot(*place, marker, color=colours[point["model"]], markersize=size)
    axes.set_xscale("log")
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter("{x:,g}")
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)


def _legend(figure: Figure, data: pd.DataFrame, colours: dict[str, Any]) -> None:
    keys = [
        Line2D([], [], color=colour, linewidth=6, label=name) for name, colour in colours.items()
    ]
    keys += [
        Line2D([], [], color="0.3", linestyle="", marker=DECODERS[name][1], label=DECODERS[name][0])
        for name in data["decoder"].unique()
    ]
    if keys:
        figure.legend(handles=keys, loc="outside right center", fontsize=8, frameon=False)


def _title(results: Results, direction: str, data: pd.DataFrame) -> str:
    title = direction_label(direction, results.generated(direction))
    return title if direction in set(data["direction"]) else f"{title} (not timed)"


def _method(results: Results, table: str, data: pd.DataFrame) -> str:
    setups = sorted({f"{n} test sentences, on {on}" for n, on in data[COLUMNS[-2:]].to_numpy()})
    timings = (results.timing(table, row.direction) for row in results.artifacts[table])
    entries = (entry for timing in timings for entry in timing.get("latencies", ()))
    peer = AT_THEIR_BEST if all("threads" in entry for entry in entries) else UNTUNED
    return f"from raw text to raw text: {'; '.join(setups) or 'not timed'}. {peer}"


def speed(results: Results, table: str) -> Plot:
    alone, batched = (_points(results, table, kind) for kind in ("latencies", "batched"))
    data = pd.concat([alone, batched]).sort_values("direction", kind="stable")
    directions = list(dict.fromkeys(row.direction for row in results.artifacts[table]))
    figure = Figure((11, 0.4 + 4 * len(directions)), layout="constrained")
    grid = figure.subplots(len(directions), 2, squeeze=False, sharey="row")
    colours = _colours(row for row in results.artifacts[table] if row.label in set(data["model"]))
    for direction, panels in zip(directions, grid, strict=True):
        panels[0].set_title(_title(results, direction, data), loc="left", fontsize=10)
        panels[0].set_ylabel("sacreBLEU of the timed output")
        for axes, points in zip(panels, (alone, batched), strict=True):
            points = points[points["direction"] == direction]
            if not points.empty:
                _panel(axes, points, colours)
                least, most = points["batch"].min(), points["batch"].max()
                sizes = f"{least} to {most}" if least < most else least
                axes.set_xlabel(f"Sentences a second, at batch size {sizes}")
    _legend(figure, data, colours)
    return Plot(f"Quality against speed, {_method(results, table, data)}", figure, data)


def batches(results: Results, table: str) -> Plot:
    data = _points(results, table, "by_batch")
    directions = list(dict.fromkeys(row.direction for row in results.artifacts[table]))
    figure = Figure((9, 0.4 + 4 * len(directions)), layout="constrained")
    colours = _colours(row for row in results.artifacts[table] if row.label in set(data["model"]))
    grid = figure.subplots(len(directions), squeeze=False)
    for direction, (axes,) in zip(directions, grid, strict=True):
        axes.set_title(_title(results, direction, data), loc="left", fontsize=10)
        points = data[data["direction"] == direction]
        for (model, decoder), line in points.groupby(["model", "decoder"], sort=False):
            style = {"marker": DECODERS[str(decoder)][1], "color": colours[str(model)]}
            axes.loglog(line["batch"], line["sentences_per_second"], **style)
        sizes = sorted(set(points["batch"]))
        axes.set_xticks(sizes, map(str, sizes))
        axes.xaxis.set_minor_locator(NullLocator())
        axes.set(xlabel="Batch size, in sentences", ylabel="Sentences a second")
        axes.grid(alpha=0.25)
        axes.spines[["top", "right"]].set_visible(False)
    _legend(figure, data, colours)
    return Plot(f"Speed against batch size, {_method(results, table, data)}", figure, data)
