"""Writing a study's tables, figures and page, from its scores/ alone."""

from pathlib import Path

from renewnat.files import replacing, write_lines
from renewnat.report.paper import published_table
from renewnat.report.results import Results
from renewnat.report.summary import summary
from renewnat.report.tables import TABLES, measured_table


def _write(results: Results, study: Path, artifact: str) -> None:
    # matplotlib is slow to import, and tables do without it.
    if artifact.startswith("table"):
        measured_table(results, artifact).write(study / "tables" / artifact)
        if artifact in TABLES:
            published_table(artifact).write(study / "tables" / f"{artifact}-published")
    elif artifact == "report":
        from renewnat.report.page import page

        write_lines(study / "report.html", [page(results)])
    else:
        from renewnat.report.page import plot

        plot(results, artifact).write(study / "figures" / artifact)


def _write_summary(results: Results, study: Path) -> None:
    with replacing(study / "tables/summary.csv") as file:
        summary(results).to_csv(file, index=False)


def write(study: Path, artifact: str) -> None:
    """Every target brings summary.csv up to date with all that has been scored so far."""
    results = Results(study)
    _write(results, study, artifact)
    _write_summary(results, study)


def write_all(study: Path) -> list[str]:
    """Returns the runs that have no scores."""
    results = Results(study)
    for artifact in (*results.shown, "report"):
        _write(results, study, artifact)
    _write_summary(results, study)
    return results.missing
