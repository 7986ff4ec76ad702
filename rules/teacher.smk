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
    threads: cores("convert")
    resources:
        **needs("convert"),
    params:
        run=run_json,
    shell:
        "{FAIRSEQ_JOB} fairseq_plugin.transformer.convert --log {log:q} --run {params.run:q}"
        " --data {input.data:q} --weights {input.weights:q} --folder {output:q}"


rule approve_teacher:
    input:
        teacher="work/runs/{id}/ctranslate2",
        subwords=corpus_folder("subwords"),
        text=corpus_folder("text"),
    output:
        "work/runs/{id}/approved.json",
    log:
        "work/logs/approve_teacher/{id}.log",
    threads: cores("approve_teacher")
    resources:
        **needs("approve_teacher"),
    params:
        direction=direction_json,
        beam=settings.distillation.beam,
        min_bleu=lambda w: study.preset(run_of(w).direction).teacher.min_bleu,
    shell:
        "{CUBLAS} {JOB} distill.shards.approve_teacher --log {log:q} --gpus {resources.gpu}"
        " --direction {params.direction:q} --teacher {input.teacher:q}"
        " --subwords {input.subwords:q} --text {input.text:q} --beam {params.beam}"
        " --min-bleu {params.min_bleu} --device {site.device} --threads {threads}"
        " --output {output:q}"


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
    threads: cores("distill_shard")
    resources:
        **needs("distill_shard"),
    params:
        direction=direction_json,
        beam=settings.distillation.beam,
    shell:
        "{CUBLAS} {JOB} distill.shards.translate_shard --log {log:q} --gpus {resources.gpu}"
        " --direction {params.direction:q} --teacher {input.teacher:q}"
        " --subwords {input.subwords:q} --pieces {input.pieces:q} --beam {params.beam}"
        " --shard {wildcards.shard} --shards {wildcards.shards} --device {site.device}"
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
    localrule: True
    params:
        direction=direction_json,
    shell:
        "{JOB} distill.shards.merge_shards --log {log:q} --direction {params.direction:q}"
        " --pieces {input.pieces:q} --shards {input.shards:q} --folder {output:q}"
