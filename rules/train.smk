# Training and averaging, the same for every run.

TRAIN_JOB = " ".join([*map("=".join, KEEP_MEMORY.items()), FAIRSEQ_JOB])


rule train:
    input:
        data=binarized,
        approval=lambda w: approval(study.datasets[run_of(w).dataset_id]),
    output:
        "work/runs/{id}/trained.json",
    log:
        "work/logs/train/{id}.log",
    threads: cores("train")
    resources:
        **needs("train"),
    params:
        run=run_json,
    shell:
        "{TRAIN_JOB} fairseq_plugin.train.train --log {log:q} --gpus {resources.gpu}"
        " --run {params.run:q} --data {input.data:q}"
        " --checkpoints work/runs/{wildcards.id}/checkpoints --device {site.device}"
        " --tokens-per-device {settings.tokens_per_device} --processes {resources.gpu}"
        " --save-minutes {site.save_minutes} --threads {threads} --output {output:q}"


rule average:
    input:
        "work/runs/{id}/trained.json",
    output:
        "work/runs/{id}/average.safetensors",
    log:
        "work/logs/average/{id}.log",
    threads: cores("average")
    resources:
        **needs("average"),
    params:
        best=lambda w: run_of(w).training.average_best,
    shell:
        "{JOB} training.checkpoints.average --log {log:q}"
        " --checkpoints work/runs/{wildcards.id}/checkpoints --count {params.best}"
        " --output {output:q}"
