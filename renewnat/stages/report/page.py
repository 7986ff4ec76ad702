"""report.html: one file that needs no network."""

import re
from base64 import b64encode
from collections.abc import Iterator
from typing import Any

import yaml
from jinja2 import Environment, PackageLoader, StrictUndefined

from renewnat.config.manifest import batches_figure
from renewnat.stages.evaluate.significance import LEVEL
from renewnat.stages.report import appendix, costs, paper
from renewnat.stages.report.claims import SAME_SPEED, claims
from renewnat.stages.report.figures import Plot, figure2, figure3, learning_curves
from renewnat.stages.report.noise_table import noise_table
from renewnat.stages.report.notes import REHEARSAL
from renewnat.stages.report.reproduction import Check, reproduction
from renewnat.stages.report.results import Results, direction_label
from renewnat.stages.report.speed import batches, speed
from renewnat.stages.report.tables import TABLES, gains, measured_table, other_metrics

FIGURES = {"figure2": figure2, "figure3": figure3}


def plots(results: Results, name: str) -> dict[str, Plot]:
    """What a figure's target makes, by the files' names."""
    if name in FIGURES:
        made = {name: FIGURES[name](results)}
    else:
        table = results.speed_figures[name]
        made = {name: speed(results, table)}
        if results.config["timing"].get("batch_sizes"):
            made[batches_figure(name)] = batches(results, table)
    for plot in made.values() if results.is_rehearsal else ():
        plot.figure.suptitle(REHEARSAL, fontsize=10)
    return made


def _heading(artifact: str) -> str:
    return re.sub(r"^(table|figure|(?:speed|batches)(?=-))-?", r"\1 ", artifact).capitalize()


def _tables(study: Results) -> Iterator[dict[str, Any]]:
    for name in study.tables:
        results = study.of(name)
        measured = measured_table(results, name)
        published = paper.published_table(name) if name in TABLES else None
        yield {
            "name": name,
            "measured": measured,
            "published": published,
            "comparison": published and paper.comparison(results, name, measured),
            "others": other_metrics(results) if name == "table1" else noise_table(results, name),
            "gains": gains(results, name),
            "candidates": appendix.candidates(results, name),
            "settings": appendix.settings(results, name),
            "examples": appendix.examples(results, name),
            "curves": learning_curves(results, name),
        }


def _examples(results: Results) -> dict[str, list[Any]]:
    """Of the first seed of each RenewNAT model, but for the ablations'."""
    tables = [name for name in results.tables if name not in ("table2", "table3", "table5")]
    rows = [row for name in tables for row in results.artifacts[name]]
    return {
        f"{row.label}, {direction_label(row.direction, results.generated(row.direction))}": examples
        for row in rows
        if not row.decoding.given()
        and (examples := results.runs.get(row.runs[0], {}).get("examples"))
    }


def _software(results: Results) -> list[str]:
    lines = set()
    for run in (results.valid | results.runs).values():
        lines.add(f"Scored with: {_versions(run['provenance'])}")
        if run["checkpoints"]:
            for software in run["checkpoints"].get("software", [None]):
                lines.add(f"Trained with: {_versions(software)}")
    return sorted(lines, reverse=True)


def _versions(software: dict[str, Any] | None) -> str:
    if not software:
        return "a version that was not recorded"
    versions = ", ".join(f"{name} {version}" for name, version in software["versions"].items())
    return f"{versions}, commit {software['commit'] or 'unknown'}"


def _image(figure: Plot) -> str:
    return f"data:image/png;base64,{b64encode(figure.png()).decode()}"


def page(results: Results) -> str:
    loader = PackageLoader("renewnat.stages.report", "templates")
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    environment.filters["image"] = _image
    environment.filters["heading"] = _heading
    environment.tests["check"] = lambda cell: isinstance(cell, Check)
    checkpoints = (run["checkpoints"] for run in (results.valid | results.runs).values())
    return environment.get_template("report.html").render(
        study=results.config["study"],
        paper=paper.TITLE,
        generated=any(direction.generated for direction in results.manifest.directions.values()),
        rehearsal=REHEARSAL if results.is_rehearsal else None,
        account=[costs.runs(results), costs.jobs(results)],
        missing=results.missing,
        reproduction=reproduction(results),
        claims=claims(results),
        level=LEVEL,
        same_speed=SAME_SPEED,
        tables=list(_tables(results)),
        figures=[
            (name, plot, paper.FIGURES.get(name))
            for target in results.shown
            if target not in results.tables
            for name, plot in plots(results, target).items()
        ],
        examples=_examples(results),
        quotes_text=any(run.get("quoted", {}).get("sources") for run in results.runs.values()),
        teachers={
            name: run for name, run in results.runs.items() if run["run"]["role"] == "teacher"
        },
        software=_software(results),
        hardware=sorted({each["hardware"] for each in filter(None, checkpoints)}),
        timings=results.timings,
        corpora=results.corpora,
        config=yaml.safe_dump(results.config, sort_keys=False, default_flow_style=None),
    )
