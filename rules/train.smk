# Training and averaging, the same for every run.


include: "functions/train.smk"


rule train:
    input:
        until_made(RUN.trained, before_training),
    output:
        RUN.trained,
    log:
        layout.log("train", "{id}"),
    wildcard_constraints:
        id=WITH_UPDATES,
    threads: cores("train")
    resources:
        **needs("train"),
    params:
        Arguments(
            run=run_of,
            data=lambda w: binarized(run_of(w)),
            parent=parent_weights,
            checkpoints=lambda w: layout.RunFiles(w.id).checkpoints,
            namesakes=lambda w: layout.namesakes(run_of(w).name),
            tokens_per_device=settings.tokens_per_device,
            bfloat16=settings.bfloat16,
            stop_collapsed=settings.stop_collapsed,
            rehearsed=lambda w: layout.rehearsed(run_of(w).shape) if settings.rehearsal else None,
            save_minutes=lambda w: site.save_minutes,
        ),
    shell:
        job("stages.train.in_fairseq.main.train", FAIRSEQ, *map("=".join, KEEP_MEMORY.items()))


rule average:
    input:
        RUN.trained,
    output:
        RUN.average,
    log:
        layout.log("average", "{id}"),
    wildcard_constraints:
        id=WITH_UPDATES,
    threads: cores("average")
    resources:
        **needs("average"),
    params:
        Arguments(
            checkpoints=lambda w: layout.RunFiles(w.id).checkpoints,
            count=lambda w: run_of(w).training.average_best,
        ),
    shell:
        job("stages.train.checkpoints.average")


rule take_parent:
    input:
        parent=parent_weights,
        subwords=subwords,
    output:
        RUN.trained,
        weights=RUN.average,
    log:
        layout.log("take_parent", "{id}"),
    wildcard_constraints:
        id=ids_of(study.runs, lambda run: not run.training.updates),
    localrule: True
    params:
        Arguments(run=run_of),
    shell:
        job("stages.train.untrained.take_parent", local=True)
