"""A table's rows under each kind of noise."""

import pandas as pd

from renewnat.stages.data.noise import LABELS, METHOD
from renewnat.stages.report.render import Table
from renewnat.stages.report.results import Results, direction_label


def noise_table(results: Results, artifact: str) -> Table | None:
    """If the table asks for it. A row for each kind, and a column for each system."""
    name = artifact.removeprefix("table-")
    if not results.config["tables"].get(name, {}).get("noise"):
        return None
    rows = [row for row in results.artifacts[artifact] if not row.is_external]
    has_directions = len({row.direction for row in rows}) > 1
    columns, records = {}, []
    for row in rows:
        seeds = pd.DataFrame(results.under_noise(row))
        means = {str(kind): score for kind, score in seeds.mean().items()}
        suffix = f", {direction_label(row.direction)}" if has_directions else ""
        columns[row.label + suffix] = means
        records.append({"model": row.label, "direction": row.direction} | means)

    lines = []
    for kind, label in LABELS.items():
        if kind == "clean" or any(kind in means for means in columns.values()):
            cells = {heading: _cell(means, kind) for heading, means in columns.items()}
            lines.append({"The source": label} | cells)
    caption = f"Table {name}, under noise: the test set as people might type it."
    return Table(caption, pd.DataFrame(lines), [METHOD], pd.DataFrame(records))


def _cell(means: dict[str, float], kind: str) -> str:
    if kind not in means:
        return "-" if means else "missing"
    return f"{means[kind]:.1f}"
