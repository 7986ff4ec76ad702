# The inputs and params of rules/train.smk.


def parent_weights(wildcards):
    return study.parent_weights.get(run_of(wildcards).parent)


def before_training(wildcards):
    """A run's id holds all that makes it. So once it is finished, no file can start it again."""
    run = run_of(wildcards)
    if files_of(run).trained.exists():
        return []
    files = [binarized(run)]
    for teacher in (dataset_of(wildcards).teacher, *study.pretrained.values()):
        files += approval(teacher)
    if run.parent:
        files.append(parent_weights(wildcards))
    return files
