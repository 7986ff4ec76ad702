# The targets table1..table5, figure2, figure3 and report. Each needs only its own runs.


def scores_of(artifact):
    if artifact not in study.artifacts:
        raise WorkflowError(f"{artifact} is left out: give artifacts.{artifact} its directions.")
    files = [*rules.describe.output, *expand(rules.score.output, run=study.runs_of(artifact))]
    if artifact == "table1":
        files += expand(rules.time.output, direction=settings.directions_of("table1"))
    if artifact in WITH_COMET and settings.comet:
        files += expand(rules.comet.output, artifact=artifact)
    return files


def files_of(artifact):
    if artifact.startswith("figure"):
        stem = f"{RESULTS}/figures/{artifact}"
        return [report(f"{stem}.png", category="Figures"), f"{stem}.pdf", f"{stem}.csv"]
    stem = f"{RESULTS}/tables/{artifact}"
    published = [f"{stem}-published.{suffix}" for suffix in ("md", "tex", "csv")]
    return [report(f"{stem}.csv", category="Tables"), f"{stem}.md", f"{stem}.tex", *published]


for artifact, _ in settings.artifacts:

    rule:
        name:
            artifact
        input:
            lambda w, artifact=artifact: scores_of(artifact),
        output:
            files_of(artifact),
        log:
            f"{LOGS}/{artifact}.log",
        params:
            artifact=artifact,
        shell:
            "{JOB} report.build.write --log {log:q} --study {RESULTS:q} --artifact {params.artifact}"


rule report:
    input:
        [files_of(artifact) for artifact in study.artifacts],
        expand(rules.score.output, run=study.named),
        expand(rules.describe_corpus.output, corpus=study.corpora),
    output:
        report(f"{RESULTS}/report.html", category="Report"),
    log:
        f"{LOGS}/report.log",
    shell:
        "{JOB} report.build.write --log {log:q} --study {RESULTS:q} --artifact report"
