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
    params:
        run=run_json,
    shell:
        "{JOB} decoding.export.export --log {log:q} --run {params.run:q}"
        " --weights {input.weights:q} --subwords {input.subwords:q} --output {output:q}"


rule tune:
    input:
        weights=run_file("average.safetensors"),
        subwords=corpus_folder("subwords"),
        text=corpus_folder("text"),
    output:
        f"work/studies/{settings.study}/{{run}}.tuning.json",
    log:
        f"{LOGS}/tune/{{run}}.log",
    params:
        run=run_json,
        decoding=DECODING.model_dump_json(),
        revision=REVISIONS["decoding"],
    shell:
        "{JOB} evaluation.tuning.tune --log {log:q} --run {params.run:q}"
        " --decoding {params.decoding:q} --weights {input.weights:q} --subwords {input.subwords:q}"
        " --text {input.text:q} --device {settings.device} --threads {threads} --output {output:q}"


rule package:
    input:
        weights=run_file("average.safetensors"),
        graphs=run_file("onnx"),
        subwords=corpus_folder("subwords"),
        tuning=rules.tune.output[0],
    output:
        directory(f"{RESULTS}/models/{{run}}"),
    log:
        f"{LOGS}/package/{{run}}.log",
    params:
        run=run_json,
    shell:
        "{JOB} decoding.packaging.package --log {log:q} --run {params.run:q} --weights {input.weights:q}"
        " --graphs {input.graphs:q} --subwords {input.subwords:q} --tuning {input.tuning:q}"
        " --output {output:q}"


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
    params:
        direction=direction_json,
        length_beam=DECODING.length_beam,
        examples=settings.examples,
    shell:
        "{JOB} evaluation.systems.decode_nat --log {log:q} --direction {params.direction:q}"
        " --model {input.model:q} --teacher {input.teacher:q} --text {input.text:q}"
        " --length-beam {params.length_beam} --examples {params.examples}"
        " --device {settings.device} --threads {threads} --output {output:q}"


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
    params:
        direction=direction_json,
        beam=DECODING.beam,
        revision=REVISIONS["decoding"],
    shell:
        "{JOB} evaluation.systems.decode_transformer --log {log:q} --direction {params.direction:q}"
        " --model {input.model:q} --subwords {input.subwords:q} --text {input.text:q}"
        " --beam {params.beam} --threads {threads} --output {output:q}"
