"""Training and averaging, the same for every run."""


def run_of(wildcards):
    """Work folders go by a run's id, and results by its name."""
    return study.runs[wildcards.id] if "id" in wildcards.keys() else study.named[wildcards.run]


def run_json(wildcards):
    return run_of(wildcards).model_dump_json()


def corpus_folder(name):
    return lambda w: f"work/corpora/{run_of(w).direction.corpus_id}/{name}"


def binarized(run):
    return f"work/datasets/{run.dataset_id}/binarized"


def approval(teacher):
    # Ancient, so that a changed floor checks the teacher again and retrains nothing.
    return [ancient(f"work/runs/{teacher.id}/approved.json")] if teacher else []


rule train:
    input:
        data=lambda w: binarized(run_of(w)),
        approval=lambda w: approval(study.datasets[run_of(w).dataset_id].teacher),
    output:
        "work/runs/{id}/trained.json",
    log:
        "work/logs/train/{id}.log",
    threads: lambda w: study.threads(run_of(w), workflow.cores)
    params:
        run=run_json,
    shell:
        "{FAIRSEQ_JOB} fairseq_plugin.train.train --log {log:q} --run {params.run:q}"
        " --data {input.data:q} --checkpoints work/runs/{wildcards.id}/checkpoints"
        " --device {settings.device} --threads {threads} --output {output:q}"


rule average:
    input:
        trained="work/runs/{id}/trained.json",
        subwords=corpus_folder("subwords"),
    output:
        "work/runs/{id}/average.safetensors",
    log:
        "work/logs/average/{id}.log",
    params:
        best=lambda w: run_of(w).training.average_best,
    shell:
        "{JOB} training.checkpoints.average --log {log:q}"
        " --checkpoints work/runs/{wildcards.id}/checkpoints --count {params.best}"
        " --subwords {input.subwords:q} --output {output:q}"
