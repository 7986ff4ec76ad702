# From a trained teacher to the distilled training text.


def shard_files(wildcards):
    count = study.preset(run_of(wildcards).direction).teacher.shards
    folder = f"work/datasets/{wildcards.dataset}/shards"
    return [f"{folder}/{shard}-of-{count}.tsv" for shard in range(1, count + 1)]


rule convert:
    input:
        weights="work/runs/{id}/average.safetensors",
        data=binarized,
    output:
        directory("work/runs/{id}/ctranslate2"),
    log:
        "work/logs/convert/{id}.log",
    params:
        run=run_json,
    shell:
        "{FAIRSEQ_JOB} fairseq_plugin.transformer.convert --log {log:q} --run {params.run:q}"
        " --data {input.data:q} --weights {input.weights:q} --output {output:q}"


rule approve_teacher:
    input:
        teacher="work/runs/{id}/ctranslate2",
        subwords=corpus_folder("subwords"),
        text=corpus_folder("text"),
    output:
        "work/runs/{id}/approved.json",
    log:
        "work/logs/approve_teacher/{id}.log",
    threads: 8
    params:
        direction=direction_json,
        beam=settings.distillation.beam,
        min_bleu=lambda w: study.preset(run_of(w).direction).teacher.min_bleu,
    shell:
        "{JOB} training.distillation.approve_teacher --log {log:q} --direction {params.direction:q}"
        " --teacher {input.teacher:q} --subwords {input.subwords:q} --text {input.text:q}"
        " --beam {params.beam} --min-bleu {params.min_bleu} --threads {threads} --output {output:q}"


rule distill_shard:
    input:
        teacher=run_file("ctranslate2"),
        approval=lambda w: approval(study.datasets[w.dataset]),
        subwords=corpus_folder("subwords"),
        pieces=corpus_folder("pieces"),
    output:
        "work/datasets/{dataset}/shards/{shard}-of-{shards}.tsv",
    log:
        "work/logs/distill_shard/{dataset}.{shard}-of-{shards}.log",
    threads: lambda w: max(1, workflow.cores // int(w.shards))
    params:
        direction=direction_json,
        beam=settings.distillation.beam,
    shell:
        "{JOB} training.distillation.translate_shard --log {log:q} --direction {params.direction:q}"
        " --teacher {input.teacher:q} --subwords {input.subwords:q} --pieces {input.pieces:q}"
        " --beam {params.beam} --shard {wildcards.shard} --shards {wildcards.shards}"
        " --threads {threads} --output {output:q}"


rule distill:
    input:
        shards=shard_files,
        pieces=corpus_folder("pieces"),
    output:
        directory("work/datasets/{dataset}/pieces"),
    log:
        "work/logs/distill/{dataset}.log",
    wildcard_constraints:
        dataset=one_of(id for id, dataset in study.datasets.items() if dataset.teacher),
    params:
        direction=direction_json,
    shell:
        "{JOB} training.distillation.merge_shards --log {log:q} --direction {params.direction:q}"
        " --pieces {input.pieces:q} --shards {input.shards:q} --output {output:q}"
