# The targets table1..table5, figure2, figure3, speed, table-<name>, speed-<name> and report.
# Each needs only its own runs.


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


def outputs_of(artifact):
    shown, *others = RESULTS.files_of(artifact)
    if has_noise(artifact):
        others += RESULTS.noise(artifact)
    category = "Tables" if artifact.startswith("table") else "Figures"
    return [report(str(shown), category=category), *others]


for artifact in {**dict(settings.artifacts), "speed": 0, **study.artifacts, **study.speed_figures}:

    rule:
        name:
            artifact
        input:
            lambda w, artifact=artifact: scores_of(artifact),
        output:
            outputs_of(artifact),
        log:
            RESULTS.log(artifact),
        localrule: True
        params:
            Arguments(study=RESULTS.folder, artifact=artifact),
        shell:
            job("report.build.write", local=True)


def rehearsed():
    runs = study.runs.values() if settings.rehearsal else ()
    return {run.name: layout.rehearsed(run.shape) for run in runs}


rule account:
    input:
        [outputs_of(artifact) for artifact in (*study.artifacts, *study.speed_figures)],
        [RESULTS.scores("runs", name) for name in study.named],
    output:
        RESULTS.account,
    log:
        RESULTS.log("account"),
    localrule: True
    params:
        Tracked(
            study=settings.study,
            names=study.ids_and_names(),
            rehearsed=rehearsed(),
            rests_on=study.rests_on(study.named),
        ),
    shell:
        job("study.account.record_account", local=True)


rule report:
    input:
        RESULTS.account,
        [outputs_of(artifact) for artifact in (*study.artifacts, *study.speed_figures)],
        [RESULTS.scores("runs", name) for name in study.named],
    output:
        report(RESULTS.page, category="Report"),
        RESULTS.summary,
        RESULTS.account_tables,
        [RESULTS.appendix(table) for table in study.artifacts if table.startswith("table")],
    log:
        RESULTS.log("report"),
    localrule: True
    params:
        Arguments(study=RESULTS.folder, artifact="report"),
    shell:
        job("report.build.write", local=True)
