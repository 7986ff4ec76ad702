# From averaged weights to MODEL folders and translations of the test set.

DECODING = settings.decoding


rule export:
    input:
        weights="work/runs/{id}/average.safetensors",
        subwords=corpus_folder("subwords"),
    output:
        directory("work/runs/{id}/onnx"),
    log:
        "work/logs/export/{id}.log",
    threads: cores("export")
    resources:
        **needs("export"),
    params:
        run=run_json,
        revision=REVISIONS["decoding"],
    shell:
        "{JOB} export.graphs.export --log {log:q} --run {params.run:q}"
        " --weights {input.weights:q} --subwords {input.subwords:q} --folder {output:q}"


rule shortlist:
    input:
        pieces=lambda w: dataset_files(w)["train"],
        subwords=lambda w: dataset_files(w)["subwords"],
    output:
        "work/datasets/{dataset}/shortlist.safetensors",
    log:
        "work/logs/shortlist/{dataset}.log",
    threads: cores("shortlist")
    resources:
        **needs("shortlist"),
    params:
        text=untracked(lambda w: study.datasets[w.dataset].direction.text),
    shell:
        "{JOB} runtime.shortlist.learn --log {log:q} --text {params.text:q} --pieces {input.pieces:q}"
        " --subwords {input.subwords:q} --output {output:q}"


rule tune:
    input:
        weights=run_file("average.safetensors"),
        subwords=corpus_folder("subwords"),
        text=corpus_folder("text"),
    output:
        f"work/studies/{settings.study}/{{run}}.tuning.json",
    log:
        f"{LOGS}/tune/{{run}}.log",
    threads: cores("tune")
    resources:
        **needs("tune"),
    params:
        run=run_json,
        decoding=DECODING.model_dump_json(),
        revision=REVISIONS["decoding"],
    shell:
        "{JOB} evaluation.tuning.tune --log {log:q} --gpus {resources.gpu} --run {params.run:q}"
        " --decoding {params.decoding:q} --weights {input.weights:q} --subwords {input.subwords:q}"
        " --text {input.text:q} --device {site.device} --threads {threads} --output {output:q}"


rule package:
    input:
        weights=run_file("average.safetensors"),
        graphs=run_file("onnx"),
        shortlist=lambda w: f"work/datasets/{run_of(w).dataset_id}/shortlist.safetensors",
        subwords=corpus_folder("subwords"),
        tuning=rules.tune.output[0],
    output:
        directory(f"{RESULTS}/models/{{run}}"),
    log:
        f"{LOGS}/package/{{run}}.log",
    localrule: True
    params:
        run=run_json,
    shell:
        "{JOB} export.packaging.package --log {log:q} --run {params.run:q}"
        " --weights {input.weights:q} --graphs {input.graphs:q} --subwords {input.subwords:q}"
        " --tuning {input.tuning:q} --shortlist {input.shortlist:q} --folder {output:q}"


rule decode_nat:
    input:
        model=rules.package.output[0],
        teacher=ranking_teacher,
        text=corpus_folder("text"),
    output:
        directory(f"{RESULTS}/translations/{{run}}"),
    log:
        f"{LOGS}/decode/{{run}}.log",
    wildcard_constraints:
        run=names_of("nat"),
    threads: cores("decode_nat")
    resources:
        **needs("decode_nat"),
    params:
        direction=direction_json,
        length_beam=DECODING.length_beam,
        examples=settings.examples,
    shell:
        "{CUBLAS} {JOB} evaluation.systems.decode_nat --log {log:q} --gpus {resources.gpu}"
        " --direction {params.direction:q} --model {input.model:q} --teacher {input.teacher:q}"
        " --text {input.text:q} --length-beam {params.length_beam} --examples {params.examples}"
        " --device {site.device} --threads {threads} --folder {output:q}"


rule decode_transformer:
    input:
        model=run_file("ctranslate2"),
        subwords=corpus_folder("subwords"),
        text=corpus_folder("text"),
    output:
        directory(f"{RESULTS}/translations/{{run}}"),
    log:
        f"{LOGS}/decode/{{run}}.log",
    wildcard_constraints:
        run=names_of("teacher", "baseline"),
    threads: cores("decode_transformer")
    resources:
        **needs("decode_transformer"),
    params:
        direction=direction_json,
        beam=DECODING.beam,
        revision=REVISIONS["decoding"],
    shell:
        "{CUBLAS} {JOB} evaluation.systems.decode_transformer --log {log:q} --gpus {resources.gpu}"
        " --direction {params.direction:q} --model {input.model:q} --subwords {input.subwords:q}"
        " --text {input.text:q} --beam {params.beam} --device {site.device} --threads {threads}"
        " --folder {output:q}"
