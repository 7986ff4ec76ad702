"""Writing a study's tables, figures and page, from its scores/ alone."""

from pathlib import Path

from renewnat.files import write_lines
from renewnat.stages.report import appendix, costs
from renewnat.stages.report.noise_table import noise_table
from renewnat.stages.report.paper import published_table
from renewnat.stages.report.render import write_csv
from renewnat.stages.report.results import Results
from renewnat.stages.report.summary import summary
from renewnat.stages.report.tables import TABLES, measured_table, other_metrics


def _write_appendix(results: Results, study: Path, table: str) -> None:
    from renewnat.stages.report.figures import learning_curves

    folder, name = study / "appendix", results.config["study"]
    appendix.settings(results, table).write(folder / f"{table}-settings", name)
    learning_curves(results, table).write_for_print(folder / f"{table}-curves")
    if examples := appendix.examples(results, table):
        examples.write(folder / f"{table}-examples", name)


def _write(results: Results, study: Path, artifact: str) -> None:
    # matplotlib is slow to import, and tables do without it.
    if artifact.startswith("table"):
        folder, name = study / "tables", results.config["study"]
        measured_table(results.of(artifact), artifact).write(folder / artifact, name)
        if candidates := appendix.candidates(results, artifact):
            candidates.write(study / f"appendix/{artifact}-candidates", name)
        if noisy := noise_table(results, artifact):
            noisy.write(folder / f"noise-{artifact.removeprefix('table-')}", name)
        if artifact == "table1":
            other_metrics(results).write(folder / "table1-metrics", name)
        if artifact in TABLES:
            published_table(artifact).write(folder / f"{artifact}-published", name)
    elif artifact == "report":
        from renewnat.stages.report.page import page
        from renewnat.stages.report.reproduction import reproduction

        for table in results.tables:
            _write_appendix(results.of(table), study, table)
        for kind, made in (("runs", costs.runs(results)), ("jobs", costs.jobs(results))):
            made.write(study / f"appendix/account-{kind}", results.config["study"])
        write_lines(study / "report.html", [page(results)])
        if found := reproduction(results):
            write_csv(study / "tables/reproduction.csv", found.data())
    else:
        from renewnat.stages.report.page import plots

        for name, plot in plots(results, artifact).items():
            plot.write(study / "figures" / name)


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
