# The inputs and params of rules/train.smk.

WITH_UPDATES = ids_of(study.runs, lambda run: run.training.updates)


def parent_weights(wildcards):
    return study.grid.parent_weights.get(run_of(wildcards).parent)


def before_training(wildcards):
    run = run_of(wildcards)
    files = [binarized(run)]
    for teacher in (dataset_of(wildcards).teacher, *study.grid.pretrained.values()):
        files += approval(teacher)
    if run.parent:
        files.append(parent_weights(wildcards))
    return files
