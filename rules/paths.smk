# From a job's wildcards to its run, and to the files that belong to it.


def run_of(wildcards):
    """Work folders go by a run's id and results by its name. The rest stands for its teacher."""
    if "id" in wildcards.keys():
        return study.runs[wildcards.id]
    if "run" in wildcards.keys():
        return study.named[wildcards.run]
    if "dataset" in wildcards.keys():
        return study.datasets[wildcards.dataset].teacher
    return study.teachers[wildcards.direction]


def run_json(wildcards):
    return run_of(wildcards).model_dump_json()


def direction_json(wildcards):
    return run_of(wildcards).direction.model_dump_json()


def run_file(name):
    return lambda w: f"work/runs/{run_of(w).id}/{name}"


def corpus_folder(name):
    return lambda w: f"work/corpora/{run_of(w).direction.corpus_id}/{name}"


def binarized(wildcards):
    return f"work/datasets/{run_of(wildcards).dataset_id}/binarized"


def approval(dataset):
    # Ancient, so that a changed floor checks the teacher again and retrains nothing.
    return [ancient(f"work/runs/{dataset.teacher.id}/approved.json")] if dataset.teacher else []


def ranking_teacher(wildcards):
    teacher = study.teachers[run_of(wildcards).direction.name]
    return [f"work/runs/{teacher.id}/ctranslate2"] if settings.decoding.ranker == "teacher" else []


def names_of(*roles):
    """A wildcard constraint for the runs with these roles."""
    return "|".join(re.escape(run.name) for run in study.runs.values() if run.role in roles)
