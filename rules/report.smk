# The targets table1..table5, figure2, figure3, speed, table-<name>, speed-<name> and report.
# Each needs only its own runs.


include: "functions/report.smk"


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
            job("stages.report.build.write", local=True)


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
        job("stages.report.build.write", local=True)
