"""report.html: one file that needs no network."""

from base64 import b64encode
from collections.abc import Iterator
from typing import Any

import yaml
from jinja2 import Environment, PackageLoader, StrictUndefined

from renewnat.evaluation.significance import LEVEL
from renewnat.report import paper
from renewnat.report.claims import SAME_SPEED, claims
from renewnat.report.figures import FIGURES, Plot, learning_curves
from renewnat.report.results import Results, direction_label
from renewnat.report.tables import TABLES, measured_table


def _tables(results: Results) -> Iterator[dict[str, Any]]:
    for name in filter(results.artifacts.__contains__, TABLES):
        measured, published = measured_table(results, name), paper.published_table(name)
        yield {
            "name": name,
            "measured": measured,
            "published": published,
            "comparison": paper.comparison(results, measured, published),
            "curves": learning_curves(results, name),
        }


def _examples(results: Results) -> dict[str, list[Any]]:
    """Of each main RenewNAT model's first seed."""
    rows = [row for name in ("table1", "table4") for row in results.artifacts.get(name, ())]
    return {
        f"{row.label}, {direction_label(row.direction, results.generated(row.direction))}": examples
        for row in rows
        if row.system == "torch" and (examples := results.runs.get(row.runs[0], {}).get("examples"))
    }


def _software(results: Results) -> list[str]:
    records = [run["provenance"] for run in results.runs.values()]
    return sorted(
        {
            ", ".join(f"{name} {version}" for name, version in record["versions"].items())
            + f", commit {record['commit'] or 'unknown'}"
            for record in records
        }
    )


def _image(plot: Plot) -> str:
    return f"data:image/png;base64,{b64encode(plot.png()).decode()}"


def page(results: Results) -> str:
    loader = PackageLoader("renewnat.report", "templates")
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    environment.filters["image"] = _image
    return environment.get_template("report.html").render(
        study=results.config["study"],
        paper=paper.TITLE,
        generated=any(direction.generated for direction in results.manifest.directions.values()),
        missing=results.missing,
        claims=claims(results),
        level=LEVEL,
        same_speed=SAME_SPEED,
        tables=list(_tables(results)),
        figures=[
            (name, plot(results), paper.FIGURES[name])
            for name, plot in FIGURES.items()
            if name in results.artifacts
        ],
        examples=_examples(results),
        teachers={
            name: run for name, run in results.runs.items() if run["run"]["role"] == "teacher"
        },
        software=_software(results),
        hardware=sorted({run["checkpoints"]["hardware"] for run in results.runs.values()}),
        timings=results.timings,
        corpora=results.corpora,
        config=yaml.safe_dump(results.config, sort_keys=False, default_flow_style=None),
    )
