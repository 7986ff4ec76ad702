# The targets table1..table5, figure2, figure3, speed, table-<name> and report. Each needs only its own runs.


def scores_of(artifact):
    artifact = "table1" if artifact == "speed" else artifact
    if artifact not in study.artifacts:
        raise WorkflowError(f"{artifact} is left out: give artifacts.{artifact} its directions.")
    files = [*rules.describe.output, *expand(rules.score.output, run=study.runs_of(artifact))]
    if artifact == "table1":
        files += expand(rules.time.output, direction=settings.directions_of("table1"))
    if artifact in WITH_COMET and settings.comet:
        files += expand(rules.comet.output, artifact=artifact)
    return files


def files_of(artifact):
    if not artifact.startswith("table"):
        stem = f"{RESULTS}/figures/{artifact}"
        return [report(f"{stem}.png", category="Figures"), f"{stem}.pdf", f"{stem}.csv"]
    stem = f"{RESULTS}/tables/{artifact}"
    suffixes = () if artifact.startswith("table-") else ("md", "tex", "csv")
    published = [f"{stem}-published.{suffix}" for suffix in suffixes]
    return [report(f"{stem}.csv", category="Tables"), f"{stem}.md", f"{stem}.tex", *published]


for artifact in {**dict(settings.artifacts), "speed": None, **study.artifacts}:

    rule:
        name:
            artifact
        input:
            lambda w, artifact=artifact: scores_of(artifact),
        output:
            files_of(artifact),
        log:
            f"{LOGS}/{artifact}.log",
        localrule: True
        params:
            artifact=artifact,
        shell:
            "{JOB} report.build.write --log {log:q} --study {RESULTS:q} --artifact {params.artifact}"


rule report:
    input:
        [files_of(artifact) for artifact in study.artifacts],
        files_of("speed") if "table1" in study.artifacts else [],
        expand(rules.score.output, run=study.named),
        expand(rules.describe_corpus.output, corpus=study.corpora),
    output:
        report(f"{RESULTS}/report.html", category="Report"),
    log:
        f"{LOGS}/report.log",
    localrule: True
    shell:
        "{JOB} report.build.write --log {log:q} --study {RESULTS:q} --artifact report"
