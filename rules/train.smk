# Training and averaging, the same for every run.


def parent_weights(wildcards):
    """Ancient, as a parent's id holds all that makes its weights."""
    parent = run_of(wildcards).parent
    return {"parent": ancient(study.parent_weights[parent])} if parent else {}


rule train:
    input:
        lambda w: approval(dataset_of(w).teacher, *study.pretrained.values()),
        unpack(parent_weights),
        data=lambda w: ancient(binarized(run_of(w))),  # its id holds all that makes the data
    output:
        RUN.trained,
    log:
        layout.log("train", "{id}"),
    threads: cores("train")
    resources:
        **needs("train"),
    params:
        Arguments(
            run=run_of,
            checkpoints=lambda w: layout.RunFiles(w.id).checkpoints,
            namesakes=lambda w: layout.namesakes(run_of(w).name),
            tokens_per_device=settings.tokens_per_device,
            bfloat16=settings.bfloat16,
            save_minutes=lambda w: site.save_minutes,
        ),
    shell:
        job("fairseq_plugin.train.train", FAIRSEQ, *map("=".join, KEEP_MEMORY.items()))


rule average:
    input:
        RUN.trained,
    output:
        RUN.average,
    log:
        layout.log("average", "{id}"),
    threads: cores("average")
    resources:
        **needs("average"),
    params:
        Arguments(
            checkpoints=lambda w: layout.RunFiles(w.id).checkpoints,
            count=lambda w: run_of(w).training.average_best,
        ),
    shell:
        job("training.checkpoints.average")
