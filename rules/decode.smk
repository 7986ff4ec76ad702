# From averaged weights to MODEL folders and translations of the test set.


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
        untrained,
        unpack(trigrams),
        weights=lambda w: files_of(run_of(w)).average,
        subwords=subwords,
        text=lambda w: cleaned(run_of(w).direction),
    output:
        RESULTS.tuning("{run}"),
    log:
        RESULTS.log("tune", "{run}"),
    threads: cores("tune")
    resources:
        **needs("tune"),
    params:
        Tracked(
            run=run_of,
            search=lambda w: SWEEPS.searches.get(run_of(w).base_model, {}),
            masks=MASKS,
            mask_by=SWEEPS.mask_by,
            length_beam=SWEEPS.length_beam,
            length_weights=lambda w: study.length_weights(run_of(w)),
            also=REVISIONS["decoding"],
        ),
    shell:
        job("stages.evaluate.tuning.tune")


rule package:
    input:
        unpack(trigrams),
        weights=lambda w: files_of(run_of(w)).average,
        shortlist=lambda w: layout.DatasetFiles(run_of(w).dataset_id).shortlist,
        subwords=subwords,
        tuning=RESULTS.tuning("{run}"),
    output:
        directory(RESULTS.model("{run}")),
    log:
        RESULTS.log("package", "{run}"),
    wildcard_constraints:
        run=names_of("nat"),
    localrule: True
    params:
        Tracked(run=run_of, also=trigrams),
    shell:
        job("stages.package.packaging.package", local=True)


rule package_transformer:
    input:
        untrained,
        unpack(lambda w: length_penalty(run_of(w), SWEEPS.beam)),
        converted=lambda w: files_of(run_of(w)).ctranslate2,
        shortlist=lambda w: layout.DatasetFiles(run_of(w).dataset_id).shortlist,
        subwords=subwords,
    output:
        directory(RESULTS.model("{run}")),
    log:
        RESULTS.log("package", "{run}"),
    wildcard_constraints:
        run=names_of("teacher", "baseline"),
    localrule: True
    params:
        Tracked(run=run_of, beam=SWEEPS.beam, also=SWEEPS.length_penalties),
    shell:
        job("stages.package.packaging.package_transformer", local=True)


rule score_model:
    input:
        lambda w: [*model_files(run_of(w), deployed(w)["systems"]).values()],
        RESULTS.model("{run}"),
        unpack(noise_scores),
        text=lambda w: tested(run_of(w).direction),
        scores=RESULTS.scores("runs", "{run}"),
        translations=RESULTS.translations("{run}"),
    output:
        RESULTS.scores("models", "{run}"),
    log:
        RESULTS.log("score_model", "{run}"),
    threads: cores("score_model")
    resources:
        **needs("score_model"),
    params:
        Tracked(trained=deployed, credit=credit, also=noise_scores),
    shell:
        job("stages.evaluate.deployed.score_model")


rule best:
    input:
        [RESULTS.scores("models", run) for run in study.one_pass_runs()],  # they write the cards
        RESULTS.manifest,
        models=[*map(RESULTS.model, study.one_pass_runs())],
        tunings=[*map(RESULTS.tuning, study.one_pass_runs())],
    output:
        directory(RESULTS.model("best")),
    log:
        RESULTS.log("best"),
    localrule: True
    params:
        Tracked(also=study.one_pass_runs()),
    shell:
        job("stages.package.packaging.choose_best", local=True)


for name, roles in {"decode_nat": ["nat"], "decode_transformer": ["teacher", "baseline"]}.items():

    rule:
        name:
            name
        input:
            untrained,
            lambda w: [*model_files(run_of(w), systems_of(w)).values()],
            lambda w: [*more_tests(w).values()],
            text=lambda w: tested(run_of(w).direction),
        output:
            directory(RESULTS.translations("{run}")),
        log:
            RESULTS.log("decode", "{run}"),
        wildcard_constraints:
            run=names_of(*roles),
        threads: cores(name)
        resources:
            **needs(name),
        params:
            Tracked(
                trained=lambda w: trained(run_of(w), systems_of(w)),
                more_tests=more_tests,
                examples=lambda w: settings.examples * run_of(w).renews,
                also=REVISIONS["decoding"],
            ),
        shell:
            job("stages.evaluate.systems.translate_test_set", CUBLAS, TEACHER)
