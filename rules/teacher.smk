# From a teacher, or from the user's files, to distilled text.


include: "functions/teacher.smk"


rule convert:
    input:
        weights=RUN.average,
        data=lambda w: binarized(run_of(w)),
    output:
        directory(RUN.ctranslate2),
    log:
        layout.log("convert", "{id}"),
    wildcard_constraints:
        id=one_of(study.runs),
    threads: cores("convert")
    resources:
        **needs("convert"),
    params:
        Arguments(run=run_of),
    shell:
        job("stages.train.in_fairseq.transformer.convert", FAIRSEQ, folder=True)


rule fetch_teacher:
    output:
        directory(RUN.ctranslate2),
    log:
        layout.log("fetch_teacher", "{id}"),
    wildcard_constraints:
        id=ids_of(study.by_id, lambda run: origin(run) == "hub"),
    localrule: True
    params:
        Arguments(run=run_of),
    shell:
        job("stages.distill.fetching.fetch", TEACHER, local=True, folder=True)


rule copy_teacher:
    output:
        directory(RUN.ctranslate2),
    log:
        layout.log("copy_teacher", "{id}"),
    wildcard_constraints:
        id=ids_of(study.by_id, lambda run: origin(run) == "model folder"),
    localrule: True
    params:
        Arguments(run=run_of),
    shell:
        job("stages.distill.model_folder.copy", local=True, folder=True)


rule convert_checkpoint:
    input:
        subwords=subwords,
    output:
        directory(RUN.ctranslate2),
    log:
        layout.log("convert_checkpoint", "{id}"),
    wildcard_constraints:
        id=ids_of(study.by_id, lambda run: origin(run) == "checkpoint"),
    threads: cores("convert")
    resources:
        **needs("convert"),
    params:
        Arguments(run=run_of),
    shell:
        job("stages.train.in_fairseq.given_teacher.convert", FAIRSEQ, folder=True)


rule tune_transformer:
    input:
        unpack(lambda w: teachers_subwords(run_of(w))),
        converted=RUN.ctranslate2,
        text=lambda w: cleaned(run_of(w).direction),
    output:
        RUN.length_penalty("{beam}", settings.decoding.length_penalties),
    log:
        layout.log("tune_transformer", "{id}.beam{beam}"),
    threads: cores("tune")
    resources:
        **needs("tune"),
    params:
        Arguments(
            direction=lambda w: run_of(w).direction,
            beam=lambda w: w.beam,
            penalties=settings.decoding.length_penalties,
        ),
    shell:
        job("stages.distill.length_penalty.tune", CUBLAS, TEACHER)


rule approve_teacher:
    input:
        unpack(lambda w: results.length_penalty(run_of(w), settings.distillation.beam)),
        unpack(lambda w: teachers_subwords(run_of(w))),
        teacher=RUN.ctranslate2,
        text=lambda w: cleaned(run_of(w).direction),
    output:
        RUN.approval,
    log:
        layout.log("approve_teacher", "{id}.{hash}"),
    threads: cores("approve_teacher")
    resources:
        **needs("approve_teacher"),
    params:
        Arguments(lambda w: results.approval(run_of(w))),
    shell:
        job("stages.distill.shards.approve_teacher", CUBLAS, TEACHER)


rule distill_shard:
    input:
        until_made(
            DATASET.shard("{shard}", "{shards}"), lambda w: approval(distillation(w).teacher)
        ),
        unpack(originals),
        unpack(
            lambda w: results.length_penalty(distillation(w).teacher, settings.distillation.beam)
        ),
        teacher=lambda w: files_of(distillation(w).teacher).ctranslate2,
    output:
        DATASET.shard("{shard}", "{shards}"),
    log:
        layout.log("distill_shard", "{dataset}.{shard}-of-{shards}"),
    threads: cores("distill_shard")
    resources:
        **needs("distill_shard"),
    params:
        Arguments(
            direction=lambda w: distillation(w).direction,
            beam=settings.distillation.beam,
            shard=lambda w: w.shard,
            shards=lambda w: w.shards,
        ),
    shell:
        job("stages.distill.shards.translate_shard", CUBLAS, TEACHER)


rule distill:
    input:
        until_made(DATASET.text, lambda w: [test_sources(w)]),
        unpack(originals),
        shards=shard_files,
    output:
        directory(DATASET.text),
    log:
        layout.log("distill", "{dataset}"),
    wildcard_constraints:
        dataset=ids_of(study.texts.distillations, lambda each: each.teacher),
    localrule: True
    params:
        Arguments(
            text=test_sources,
            direction=lambda w: distillation(w).direction,
            max_failed=settings.distillation.max_failed,
        ),
    shell:
        job("stages.distill.shards.merge_shards", local=True, folder=True)


rule import_distilled:
    input:
        until_made(DATASET.text, lambda w: [test_sources(w)]),
    output:
        directory(DATASET.text),
    log:
        layout.log("import_distilled", "{dataset}"),
    wildcard_constraints:
        dataset=ids_of(study.texts.distillations, lambda each: each.given),
    threads: cores("import_distilled")
    resources:
        **needs("import_distilled"),
    params:
        Arguments(
            text=test_sources,
            direction=lambda w: distillation(w).direction,
            given=lambda w: distillation(w).given,
            drop_overlap=lambda w: settings.corpora[
                distillation(w).direction.corpus
            ].drops_overlap,
            max_failed=settings.distillation.max_failed,
        ),
    shell:
        job("stages.distill.given.import_distilled", folder=True)
