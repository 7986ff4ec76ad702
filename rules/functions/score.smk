# The inputs and params of rules/score.smk.

TIMINGS, TIMED_ON_CPU = {}, {}
for table in study.speed_figures.values():
    for name, systems in study.timings_of(table).items():
        TIMINGS[name] = systems
        TIMED_ON_CPU[name] = study.is_timed_on_cpu(table)


def facts(wildcards):
    run = run_of(wildcards)
    if run.role != "nat":
        tuning = [*length_penalty(run, SWEEPS.beam).values()]
        return [files_of(run).approved, *tuning] if run.role == "teacher" else tuning
    extra = [] if BASE_MODELS[run.base_model].predicts_length else [files_of(run).unalignable]
    return [RESULTS.tuning(run.name), *extra]


def training(wildcards):
    run = run_of(wildcards)
    if is_pretrained(run):
        return {}
    return {"trained": files_of(run).trained, "pieces": dataset_of(wildcards).pieces}


def counted(wildcards):
    """The last stage of a corpus, which has all its counts."""
    corpus = layout.CorpusFiles(wildcards.corpus)
    return corpus.pieces if corpus_of(wildcards).has_pairs else corpus.text


def timed(wildcards):
    return [(study.named[run], systems) for run, systems in TIMINGS[wildcards.name].items()]


def time_again(wildcards):
    file = RESULTS.scores("timing", wildcards.name)
    return again_if(workflow.is_main_process and was_disturbed(file))


def comet_outputs(wildcards):
    rows = study.artifacts[wildcards.artifact]
    runs = ((study.named[name], row.system) for row in rows for name in row.runs)
    return [
        dict(
            run=run,
            system=system,
            translations=RESULTS.translations(run.name),
            text=tested(run.direction),
        )
        for run, system in runs
    ]


def direction_of(wildcards):
    """Any of a corpus's."""
    directions = (run.direction for run in study.named.values())
    return next(each for each in directions if each.corpus_id == wildcards.corpus)
