# The inputs and params of rules/report.smk.


def outputs_of(artifact):
    shown, *others = edition.files_of(artifact)
    category = "Tables" if artifact.startswith("table") else "Figures"
    return [report(str(shown), category=category), *others]


def rehearsed():
    runs = study.runs.values() if settings.rehearsal else ()
    return {run.name: layout.rehearsed(run.shape) for run in runs}


def accounted_results():
    """Those that the report is made from."""
    files = [file for artifact in edition.shown for file in edition.needed_for(artifact)]
    for name, run in study.named.items():
        files += [results.scores(name).path, results.translations(name).path, *results.facts(run)]
    return sorted(set(files))
