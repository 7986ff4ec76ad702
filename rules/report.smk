# The tables, figures and page of this config's edition.


include: "functions/report.smk"


for artifact in edition.shown:

    rule:
        name:
            f"write_{artifact}"
        input:
            lambda w, name=artifact: decided(edition.sweeps_for(name)).scores_for(name),
        output:
            outputs_of(artifact),
        log:
            layout.log(artifact, edition.id),
        localrule: True
        params:
            Arguments(study=edition.files.folder, artifact=artifact),
        shell:
            job("stages.report.build.write", local=True)


rule account:
    input:
        [edition.files_of(artifact) for artifact in edition.shown],
        lambda w: decided(study.sweeps).all_scores(),
    output:
        edition.files.account,
    log:
        layout.log("account", edition.id),
    localrule: True
    params:
        Arguments(ids=study.ids(), results=lambda w: accounted_results(), rehearsed=rehearsed()),
    shell:
        job("study.account.record_account", local=True)


rule write_report:
    input:
        edition.files.account,
        [edition.files_of(artifact) for artifact in edition.shown],
        lambda w: decided(study.sweeps).all_scores(),
    output:
        report(edition.files.page, category="Report"),
        edition.files_of("report")[1:],
    log:
        layout.log("report", edition.id),
    localrule: True
    params:
        Arguments(study=edition.files.folder, artifact="report"),
    shell:
        job("stages.report.build.write", local=True)
