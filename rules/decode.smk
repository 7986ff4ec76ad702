# From averaged weights to model folders and translations of the test set.


include: "functions/decode.smk"


rule shortlist:
    input:
        pieces=lambda w: dataset_of(w).pieces,
        subwords=subwords,
    output:
        DATASET.shortlist,
    log:
        layout.log("shortlist", "{dataset}"),
    threads: cores("shortlist")
    resources:
        **needs("shortlist"),
    params:
        Arguments(text=lambda w: dataset_of(w).direction.text),
    shell:
        job("stages.package.shortlist.learn")


rule learn_trigrams:
    input:
        pieces=lambda w: dataset_of(w).pieces,
        subwords=subwords,
    output:
        DATASET.trigrams,
    log:
        layout.log("learn_trigrams", "{dataset}"),
    threads: cores("learn_trigrams")
    resources:
        **needs("learn_trigrams"),
    params:
        Arguments(text=lambda w: dataset_of(w).direction.text),
    shell:
        job("stages.package.trigrams.learn")


rule tune:
    input:
        unpack(lambda w: results.trigrams(run_of(w))),
        weights=RUN.average,
        subwords=subwords,
        text=lambda w: cleaned(run_of(w).direction),
    output:
        RUN.tuning,
    log:
        layout.log("tune", "{id}.{hash}"),
    threads: cores("tune")
    resources:
        **needs("tune"),
    params:
        Arguments(of_its_run(results.tuning)),
    shell:
        job("stages.evaluate.tuning.tune")


for name, roles in {"decode_nat": ["nat"], "decode_transformer": ["teacher", "baseline"]}.items():

    rule:
        name:
            name
        input:
            model_files(translations_of),
            lambda w: more_tests(run_of(w).direction),
            text=lambda w: tested(run_of(w).direction),
            valid_text=lambda w: cleaned(run_of(w).direction),
        output:
            directory(RUN.translations),
        log:
            layout.log("decode", "{id}.{hash}"),
        wildcard_constraints:
            id=with_role(*roles),
        threads: cores(name)
        resources:
            **needs(name),
        params:
            Arguments(of_its_run(translations_of)),
        shell:
            job("stages.evaluate.systems.translate_test_set", CUBLAS, TEACHER, folder=True)


rule score_model:
    input:
        model_files(results.deployed),
        text=lambda w: tested(run_of(w).direction),
        valid_text=lambda w: cleaned(run_of(w).direction),
    output:
        directory(RUN.deployed),
    log:
        layout.log("score_model", "{id}.{hash}"),
    threads: cores("score_model")
    resources:
        **needs("score_model"),
    params:
        Arguments(of_its_run(results.deployed)),
    shell:
        job("stages.evaluate.deployed.score_model", folder=True)


rule package:
    input:
        model_files(results.model),
        unpack(card_scores),
        shortlist=lambda w: layout.DatasetFiles(run_of(w).dataset_id).shortlist,
    output:
        directory(RUN.model),
    log:
        layout.log("package", "{id}.{hash}"),
    localrule: True
    params:
        Arguments(of_its_run(results.model)),
    shell:
        job("stages.package.packaging.package_with_card", local=True, folder=True)


rule choose_best:
    input:
        models=lambda w: [results.model(run).path for run in one_pass_runs()],
        tunings=lambda w: [results.tuning(run).path for run in one_pass_runs()],
    output:
        directory(edition.files.model("best")),
    log:
        layout.log("choose_best", edition.id),
    localrule: True
    params:
        Arguments(),
    shell:
        job("stages.package.packaging.choose_best", local=True, folder=True)
