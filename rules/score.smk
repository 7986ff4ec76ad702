# Quality and speed: all that a report shows.


include: "functions/score.smk"


rule describe_corpus:
    input:
        pieces=counted,
        cleaned=CORPUS.text,
        tested=lambda w: tested(study.direction_of(w.corpus)),
        more_tests=lambda w: more_tests(study.direction_of(w.corpus)),
        downloads=lambda w: [
            layout.DownloadFiles(study.texts.download_id(file)).record
            for file in corpus_of(w).downloads()
        ],
    output:
        layout.shared_scores("corpora", "{corpus}"),
    log:
        layout.log("describe_corpus", "{corpus}.{hash}"),
    localrule: True
    params:
        Arguments(lambda w: results.corpus(w.corpus)),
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
        translations=lambda w: translations_of(name_of(w)).path,
        subwords=subwords,
        text=lambda w: tested(run_of(w).direction),
        valid_text=lambda w: cleaned(run_of(w).direction),
        facts=lambda w: results.facts(run_of(w)),
    output:
        RUN.scores,
    log:
        layout.log("score", "{id}.{hash}"),
    localrule: True
    params:
        Arguments(of_its_run(scores_of)),
    shell:
        job("stages.evaluate.scores.score_run", local=True)


rule validate:
    input:
        model_files(results.valid),
        unpack(training),
        text=lambda w: cleaned(run_of(w).direction),
        facts=lambda w: results.facts(run_of(w)),
    output:
        directory(RUN.valid),
    log:
        layout.log("validate", "{id}.{hash}"),
    threads: cores("decode_transformer")
    resources:
        **needs("decode_transformer"),
    params:
        Arguments(of_its_run(results.valid)),
    shell:
        job("stages.evaluate.on_validation.validate", CUBLAS, TEACHER, folder=True)


checkpoint choose:
    input:
        lambda w: [*choice_of(w).settings["scores"].values()],
    output:
        layout.shared_scores("choices", "{name}"),
    log:
        layout.log("choose", "{name}.{hash}"),
    localrule: True
    params:
        Arguments(choice_of),
    shell:
        job("stages.evaluate.on_validation.choose", local=True)


rule score_external:
    input:
        subwords=lambda w: study.subwords_of(study.externals[w.name].direction),
        text=lambda w: tested(study.externals[w.name].direction),
    output:
        layout.shared_scores("external", "{name}"),
    log:
        layout.log("score", "{name}.{hash}"),
    localrule: True
    params:
        Arguments(lambda w: results.scores(w.name)),
    shell:
        job("stages.evaluate.external.score_external", local=True)


rule sweep:
    input:
        model_files(figure2_sweeps_of),
        text=lambda w: cleaned(run_of(w).direction),
    output:
        RUN.sweeps,
    log:
        layout.log("sweep", "{id}.{hash}"),
    threads: cores("decode_transformer")
    resources:
        **needs("decode_transformer"),
    params:
        Arguments(of_its_run(figure2_sweeps_of)),
    shell:
        job("stages.evaluate.sweeps.sweep", CUBLAS, TEACHER)


rule score_noise:
    input:
        model_files(noise_of),
        text=lambda w: tested(run_of(w).direction),
    output:
        RUN.noise,
    log:
        layout.log("score_noise", "{id}.{hash}"),
    threads: cores("decode_transformer")
    resources:
        **needs("decode_transformer"),
    params:
        Arguments(of_its_run(noise_of)),
    shell:
        job("stages.evaluate.under_noise.score_noise", CUBLAS, TEACHER)


rule time:
    input:
        lambda w: [file for trained in timing_of(w).settings["runs"] for file in files_in(trained)],
        text=lambda w: tested(timed_direction(w)),
    output:
        layout.shared_scores("timing", "{name}"),
    log:
        layout.log("time", "{name}.{hash}"),
    threads: cores("time")
    resources:
        **needs("time", on_cpu=lambda w: results.timing(w.name).settings["on_cpu"]),
    params:
        Arguments(timing_of),
    shell:
        job(
            "stages.evaluate.timing.time_systems",
            CUBLAS,
            python_path("fairseq", *TEACHER_PACKAGES),
        )


force(workflow, files=results.disturbed_timings())


rule comet:
    input:
        comet_files,
    output:
        layout.shared_scores("comet", "{name}"),
    log:
        layout.log("comet", "{name}.{hash}"),
    threads: cores("comet")
    resources:
        **needs("comet"),
    params:
        Arguments(comet_of, record=lambda w: layout.comet_record(settings.comet)),
    shell:
        job("stages.evaluate.comet.score_systems", "HF_HUB_OFFLINE=1", python_path("comet"))
