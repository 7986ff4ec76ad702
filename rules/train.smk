# Training and averaging, the same for every run.

# glibc would hand each batch's logits back to the kernel, and page them in again for the next.
KEEP_MEMORY = f"MALLOC_MMAP_THRESHOLD_={2**30} MALLOC_TRIM_THRESHOLD_={2**31}"


rule train:
    input:
        data=binarized,
        approval=lambda w: approval(study.datasets[run_of(w).dataset_id]),
    output:
        "work/runs/{id}/trained.json",
    log:
        "work/logs/train/{id}.log",
    threads: lambda w: study.threads(run_of(w), workflow.cores)
    resources:
        gpu=1,  # counts only under a limit, such as --resources gpu=1
    params:
        run=run_json,
    shell:
        "{KEEP_MEMORY} {FAIRSEQ_JOB} fairseq_plugin.train.train --log {log:q}"
        " --run {params.run:q} --data {input.data:q} --checkpoints work/runs/{wildcards.id}/checkpoints"
        " --device {settings.device} --tokens-per-device {settings.tokens_per_device}"
        " --threads {threads} --output {output:q}"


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
