# Quality and speed. All that a report shows lies in results/<study>/scores/.


include: "functions/score.smk"


rule describe:
    output:
        config_file=RESULTS.config,
        manifest_file=RESULTS.manifest,
    log:
        RESULTS.log("describe"),
    priority: 1  # first, so that a study with failed runs can still be reported
    localrule: True
    params:
        Tracked(manifest=study.manifest()),
    shell:
        job("study.results_folder.describe", local=True)


rule describe_corpus:
    input:
        pieces=counted,
        cleaned=CORPUS.text,
        tested=lambda w: tested(direction_of(w)),
        more_tests=lambda w: [*more_tests_of(direction_of(w)).values()],
        downloads=lambda w: [
            layout.DownloadFiles(study.download_id(file)).record
            for file in corpus_of(w).downloads()
        ],
    output:
        RESULTS.scores("corpora", "{corpus}"),
    log:
        RESULTS.log("describe_corpus", "{corpus}"),
    localrule: True
    params:
        Tracked(direction=direction_of, also=lambda w: more_tests_of(direction_of(w))),
    shell:
        job("stages.evaluate.scores.record_corpus", local=True)


rule count_unalignable:
    input:
        pieces=lambda w: dataset_of(w).pieces,
    output:
        RUN.unalignable,
    log:
        layout.log("count_unalignable", "{id}"),
    localrule: True
    params:
        Arguments(run=run_of),
    shell:
        job("stages.evaluate.scores.count_unalignable", local=True)


rule score:
    input:
        unpack(training),
        translations=RESULTS.translations("{run}"),
        subwords=subwords,
        text=lambda w: tested(run_of(w).direction),
        facts=facts,
    output:
        RESULTS.scores("runs", "{run}"),
    log:
        RESULTS.log("score", "{run}"),
    wildcard_constraints:
        run=one_of(study.named),
    localrule: True
    params:
        Tracked(
            run=run_of,
            rests_on=lambda w: study.rests_on([w.run])[w.run],
            sweeps=SWEEPS,
            systems=systems_of,
            more_tests=more_tests,
            teacher=lambda w: dataset_of(w).teacher and dataset_of(w).teacher.id,
            examples=settings.examples,
        ),
    shell:
        job("stages.evaluate.scores.score_run", local=True)


rule score_external:
    input:
        subwords=lambda w: study.subwords_of(study.externals[w.run].direction),
        text=lambda w: tested(study.externals[w.run].direction),
    output:
        RESULTS.scores("runs", "{run}"),
    log:
        RESULTS.log("score", "{run}"),
    wildcard_constraints:
        run=one_of(study.externals),
    localrule: True
    params:
        Tracked(
            system=lambda w: study.externals[w.run],
            rests_on=lambda w: study.rests_on([w.run])[w.run],
            examples=settings.examples,
        ),
    shell:
        job("stages.evaluate.external.score_external", local=True)


rule sweep:
    input:
        lambda w: [*model_files(run_of(w), study.swept()[w.run]).values()],
        text=lambda w: cleaned(run_of(w).direction),
    output:
        RESULTS.scores("sweeps", "{run}"),
    log:
        RESULTS.log("sweep", "{run}"),
    threads: cores("decode_transformer")
    resources:
        **needs("decode_transformer"),
    params:
        Tracked(
            trained=lambda w: trained(run_of(w), study.swept()[w.run]),
            masks=MASKS,
            rests_on=lambda w: study.rests_on([w.run]),
        ),
    shell:
        job("stages.evaluate.sweeps.sweep", CUBLAS, TEACHER)


rule score_noise:
    input:
        lambda w: [*model_files(run_of(w), study.under_noise()[w.run]).values()],
        text=lambda w: tested(run_of(w).direction),
    output:
        RESULTS.scores("noise", "{run}"),
    log:
        RESULTS.log("score_noise", "{run}"),
    threads: cores("decode_transformer")
    resources:
        **needs("decode_transformer"),
    params:
        Tracked(
            trained=lambda w: trained(run_of(w), study.under_noise()[w.run]),
            rests_on=lambda w: study.rests_on([w.run]),
        ),
    shell:
        job("stages.evaluate.under_noise.score_noise", CUBLAS, TEACHER)


rule time:
    input:
        lambda w: [file for each in timed(w) for file in model_files(*each, timed=True).values()],
        time_again,
        text=lambda w: tested(timed(w)[0][0].direction),
    output:
        RESULTS.scores("timing", "{name}"),
    log:
        RESULTS.log("time", "{name}"),
    threads: cores("time")
    resources:
        **needs("time", on_cpu=lambda w: TIMED_ON_CPU[w.name]),
    params:
        Tracked(
            runs=lambda w: [trained(*each, timed=True) for each in timed(w)],
            rests_on=lambda w: study.rests_on(TIMINGS[w.name]),
            timing=settings.timing,
            on_cpu=lambda w: TIMED_ON_CPU[w.name],
            sweeps=SWEEPS,
            also=settings.device,
        ),
    shell:
        job(
            "stages.evaluate.timing.time_systems",
            CUBLAS,
            python_path("fairseq", *TEACHER_PACKAGES),
        )


rule comet:
    input:
        lambda w: [each["translations"] for each in comet_outputs(w)],
    output:
        RESULTS.scores("comet", "{artifact}"),
    log:
        RESULTS.log("comet", "{artifact}"),
    threads: cores("comet")
    resources:
        **needs("comet"),
    params:
        Tracked(
            model=settings.comet,
            record=lambda w: layout.comet_record(settings.comet),
            outputs=comet_outputs,
            rests_on=lambda w: study.rests_on(study.runs_of(w.artifact)),
            sweeps=SWEEPS,
        ),
    shell:
        job("stages.evaluate.comet.score_systems", "HF_HUB_OFFLINE=1", python_path("comet"))
