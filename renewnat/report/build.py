"""Writing a study's tables, figures and page, from its scores/ alone."""

from pathlib import Path

from renewnat.files import write_lines
from renewnat.layout import StudyFiles
from renewnat.report.paper import published_table
from renewnat.report.render import write_csv
from renewnat.report.results import Results
from renewnat.report.summary import summary
from renewnat.report.tables import TABLES, measured_table, other_metrics


def _write(results: Results, study: Path, artifact: str) -> None:
    # matplotlib is slow to import, and tables do without it.
    if artifact.startswith("table"):
        measured_table(results, artifact).write(study / "tables" / artifact)
        if artifact == "table1":
            other_metrics(results).write(study / "tables/table1-metrics")
        if artifact in TABLES:
            published_table(artifact).write(study / "tables" / f"{artifact}-published")
    elif artifact == "report":
        from renewnat.report.page import page
        from renewnat.report.reproduction import reproduction

        write_lines(study / "report.html", [page(results)])
        if found := reproduction(results):
            write_csv(StudyFiles(study.name, study.parent).reproduction, found.data())
    else:
        from renewnat.report.page import plot

        plot(results, artifact).write(study / "figures" / artifact)


def write(study: Path, artifact: str) -> None:
    """Every target brings summary.csv up to date with all that has been scored so far."""
    results = Results(study)
    _write(results, study, artifact)
    write_csv(study / "tables/summary.csv", summary(results))


def write_all(study: Path) -> list[str]:
    """Returns the runs that have no scores."""
    results = Results(study)
    for artifact in (*results.shown, "report"):
        _write(results, study, artifact)
    write_csv(study / "tables/summary.csv", summary(results))
    return results.missing
