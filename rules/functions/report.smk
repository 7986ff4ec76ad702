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
    final = decided(study.sweeps)
    files = [file for artifact in final.shown for file in final.needed_for(artifact)]
    files += final.all_scores()
    for name in final.study.tested():
        files += [results.translations(name).path, *results.facts(study.named[name])]
    return sorted(set(files))
