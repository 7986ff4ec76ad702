# Quality and speed. All that a report shows lies in results/<study>/scores/.

TRANSFORMERS = "teacher", "baseline"


def facts(wildcards):
    run = run_of(wildcards)
    return {
        "teacher": [f"work/runs/{run.id}/approved.json"],
        "baseline": [],
        "nat": expand(rules.tune.output, run=run.name),
    }[run.role] + [f"work/runs/{run.id}/unalignable.json"] * run.blanks


def timed(pattern, *roles):
    return lambda w: [pattern.format(run=run) for run in study.timed(w.direction, *roles)]


rule describe:
    output:
        config=f"{RESULTS}/config.yaml",
        manifest=f"{RESULTS}/scores/study.json",
    log:
        f"{LOGS}/describe.log",
    priority: 1  # first, so that a study with failed runs can still be reported
    localrule: True
    params:
        config=settings.model_dump_json(),
        runs=list(study.runs),
    shell:
        "{JOB} study.study.describe --log {log:q} --config {params.config:q}"
        " --config-file {output.config:q} --manifest {output.manifest:q}"


rule describe_corpus:
    input:
        pieces="work/corpora/{corpus}/pieces",
        downloads=lambda w: [
            f"work/checksums/{download_id(file)}.json" for file in corpus_of(w).downloads()
        ],
    output:
        f"{RESULTS}/scores/corpora/{{corpus}}.json",
    log:
        f"{LOGS}/describe_corpus/{{corpus}}.log",
    localrule: True
    shell:
        "{JOB} evaluation.scores.record_corpus --log {log:q} --corpus-id {wildcards.corpus:q}"
        " --pieces {input.pieces:q} --downloads {input.downloads:q} --output {output:q}"


rule count_unalignable:
    input:
        pieces=lambda w: training_text(study.datasets[run_of(w).dataset_id]),
    output:
        "work/runs/{id}/unalignable.json",
    log:
        "work/logs/count_unalignable/{id}.log",
    localrule: True
    params:
        run=run_json,
    shell:
        "{JOB} evaluation.scores.count_unalignable --log {log:q} --run {params.run:q}"
        " --pieces {input.pieces:q} --output {output:q}"


rule score:
    input:
        translations=f"{RESULTS}/translations/{{run}}",
        subwords=corpus_folder("subwords"),
        text=corpus_folder("text"),
        trained=run_file("trained.json"),
        facts=facts,
    output:
        f"{RESULTS}/scores/runs/{{run}}.json",
    log:
        f"{LOGS}/score/{{run}}.log",
    localrule: True
    params:
        run=run_json,
        decoding=settings.decoding.model_dump_json(),
        revision=REVISIONS["scoring"],
    shell:
        "{JOB} evaluation.scores.score_run --log {log:q} --run {params.run:q}"
        " --decoding {params.decoding:q} --translations {input.translations:q}"
        " --text {input.text:q} --subwords {input.subwords:q} --trained {input.trained:q}"
        " --facts {input.facts:q} --output {output:q}"


rule time:
    input:
        weights=timed("work/runs/{run.id}/average.safetensors", *TRANSFORMERS),
        converted=timed("work/runs/{run.id}/ctranslate2", *TRANSFORMERS),
        models=timed(RESULTS + "/models/{run.name}", "nat"),
        teacher=ranking_teacher,
        data=binarized,
        text=corpus_folder("text"),
    output:
        f"{RESULTS}/scores/timing/{{direction}}.json",
    log:
        f"{LOGS}/time/{{direction}}.log",
    threads: cores("time")
    resources:
        **needs("time"),
    params:
        runs=lambda w: [
            run.model_dump_json() for run in study.timed(w.direction, *TRANSFORMERS, "nat")
        ],
        transformers=timed("work/runs/{run.id}", *TRANSFORMERS),
        timing=settings.timing.model_dump_json(),
        decoding=settings.decoding.model_dump_json(),
        device=settings.device,  # another device is timed again
    shell:
        "{CUBLAS} {FAIRSEQ_JOB} bench.latency.time_direction --log {log:q} --gpus {resources.gpu}"
        " --runs {params.runs:q} --transformers {params.transformers:q} --models {input.models:q}"
        " --teacher {input.teacher:q} --data {input.data:q} --text {input.text:q}"
        " --timing {params.timing:q} --decoding {params.decoding:q} --device {site.device}"
        " --cores {threads} --output {output:q}"


rule comet:
    input:
        translations=lambda w: expand(rules.decode_nat.output, run=study.runs_of(w.artifact)),
        manifest=ancient(rules.describe.output.manifest),
    output:
        f"{RESULTS}/scores/comet/{{artifact}}.json",
    log:
        f"{LOGS}/comet/{{artifact}}.log",
    threads: cores("comet")
    resources:
        **needs("comet"),
    params:
        model=settings.comet,
        decoding=settings.decoding.model_dump_json(),
        revision=REVISIONS["scoring"],
    shell:
        "{COMET_JOB} evaluation.comet.score_systems --log {log:q} --gpus {resources.gpu}"
        " --model={params.model:q} --artifact {wildcards.artifact} --results {RESULTS:q}"
        " --work work --device {site.device} --threads {threads} --output {output:q}"
