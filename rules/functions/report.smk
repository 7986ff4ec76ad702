# The inputs and params of rules/report.smk.


def has_noise(artifact):
    return any(artifact == f"table-{name}" and each.noise for name, each in settings.tables.items())


def scores_of(artifact):
    shown = RESULTS.files_of(artifact)[0]
    artifact = {"speed": "table1", **study.speed_figures}.get(artifact, artifact)
    if artifact not in study.artifacts:
        raise WorkflowError(f"{artifact} is left out: give artifacts.{artifact} its directions.")
    files = [RESULTS.config, RESULTS.manifest]
    files += [RESULTS.scores("runs", name) for name in study.scored_for(artifact)]
    if artifact == "figure2":
        files += [RESULTS.scores("sweeps", run) for run in study.swept()]
    if has_noise(artifact):
        files += [RESULTS.scores("noise", run) for run in study.runs_of(artifact)]
    corpora = {study.named[run].direction.corpus_id for run in study.runs_of(artifact)}
    files += expand(rules.describe_corpus.output, corpus=sorted(corpora))
    files += expand(rules.time.output, name=study.timings_of(artifact))
    if artifact in WITH_COMET and settings.comet:
        files += expand(rules.comet.output, artifact=artifact)
    if workflow.is_main_process and shown.exists():  # `renewnat report` marks cells as missing
        files += after_making([file for file in files if not Path(file).exists()])
    return files


def rehearsed():
    runs = study.runs.values() if settings.rehearsal else ()
    return {run.name: layout.rehearsed(run.shape) for run in runs}


def outputs_of(artifact):
    shown, *others = RESULTS.files_of(artifact)
    if has_noise(artifact):
        others += RESULTS.noise(artifact)
    category = "Tables" if artifact.startswith("table") else "Figures"
    return [report(str(shown), category=category), *others]
