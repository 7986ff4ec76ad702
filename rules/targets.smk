# What people ask for: a target's name, or a path under results/<study>/.
# Either makes only its own files in work/, and then copies the edition to results/<study>/.


include: "functions/targets.smk"


workflow.register_resource("results_folder", 1)  # one job at a time writes there


for target in dict.fromkeys([*dict(settings.artifacts), "speed", *edition.shown, "report", "best"]):

    rule:
        name:
            target
        input:
            lambda w, target=target: before_the_choices(target),
            lambda w, target=target: published(target),


rule publish:
    input:
        lambda w: before_the_choices(w.target),
        lambda w: needed_for(w.target),
    output:
        mark=edition.files.published("{target}"),
    log:
        layout.log("publish", edition.id, "{target}"),
    localrule: True
    resources:
        results_folder=1,
    params:
        Arguments(study=settings.study, edition=edition.id),
    shell:
        call("study.publishing.publish")


# Snakemake deletes these two rules' outputs before they run. So `publish` goes first, and keeps what
# must be kept.
rule publish_file:
    input:
        lambda w: needed_for(w.path),
        edition.files.published("{path}"),
    output:
        RESULTS.folder / "{path}",
    log:
        layout.log("publish", edition.id, "{path}.again"),
    wildcard_constraints:
        path=one_of(PATHS.keys() - FOLDERS),
    localrule: True
    resources:
        results_folder=1,
    params:
        Arguments(study=settings.study, edition=edition.id),
    shell:
        call("study.publishing.publish")


rule publish_folder:
    input:
        lambda w: needed_for(w.path),
        edition.files.published("{path}"),
    output:
        directory(RESULTS.folder / "{path}"),
    log:
        layout.log("publish", edition.id, "{path}.again"),
    wildcard_constraints:
        path=one_of(FOLDERS),
    localrule: True
    resources:
        results_folder=1,
    params:
        Arguments(study=settings.study, edition=edition.id),
    shell:
        call("study.publishing.publish")


if workflow.is_main_process and edition.needs_publishing():
    force(workflow, [rules.publish, rules.publish_file, rules.publish_folder])
