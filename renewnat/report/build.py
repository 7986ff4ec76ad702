"""Writing a study's tables, figures and page, from its scores/ alone."""

from pathlib import Path

from renewnat.files import write_lines
from renewnat.layout import StudyFiles
from renewnat.report import account, appendix
from renewnat.report.paper import published_table
from renewnat.report.render import write_csv
from renewnat.report.results import Results
from renewnat.report.robustness import noise_table
from renewnat.report.summary import summary
from renewnat.report.tables import TABLES, measured_table, other_metrics


def _write_appendix(results: Results, study: Path, table: str) -> None:
    from renewnat.report.figures import learning_curves

    folder, name = study / "appendix", results.config["study"]
    appendix.settings(results, table).write(folder / f"{table}-settings", name)
    learning_curves(results, table).write_for_print(folder / f"{table}-curves")
    if examples := appendix.examples(results, table):
        examples.write(folder / f"{table}-examples", name)


def _write(results: Results, study: Path, artifact: str) -> None:
    # matplotlib is slow to import, and tables do without it.
    if artifact.startswith("table"):
        folder, name = study / "tables", results.config["study"]
        measured_table(results, artifact).write(folder / artifact, name)
        if noisy := noise_table(results, artifact):
            noisy.write(folder / f"noise-{artifact.removeprefix('table-')}", name)
        if artifact == "table1":
            other_metrics(results).write(folder / "table1-metrics", name)
        if artifact in TABLES:
            published_table(artifact).write(folder / f"{artifact}-published", name)
    elif artifact == "report":
        from renewnat.report.page import page
        from renewnat.report.reproduction import reproduction

        for table in results.tables:
            _write_appendix(results, study, table)
        for kind, made in (("runs", account.runs(results)), ("jobs", account.jobs(results))):
            made.write(study / f"appendix/account-{kind}", results.config["study"])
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
