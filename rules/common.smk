# How jobs start, and the way from a job's wildcards to its run and that run's files.


def job_in(overlay):
    folder = overlay_folder(ROOT / f"envs/{overlay}.txt", Path("work/envs"))
    return f"PYTHONPATH={shlex.quote(str(folder))} {JOB}"


# Written into commands, not params: another interpreter or overlay must rerun nothing.
JOB = f"{shlex.quote(sys.executable)} -m renewnat.job"
FAIRSEQ_JOB, COMET_JOB = job_in("fairseq"), job_in("comet")
RESULTS, LOGS = f"results/{settings.study}", f"work/logs/studies/{settings.study}"


wildcard_constraints:
    **dict.fromkeys(["artifact", "corpus", "dataset", "direction", "file", "id", "run"], "[^/]+"),


def run_of(wildcards):
    """Work goes by a run's id, and results by its name. A dataset stands for its teacher."""
    if "id" in wildcards.keys():
        return study.runs[wildcards.id]
    if "run" in wildcards.keys():
        return study.named[wildcards.run]
    if "dataset" in wildcards.keys():
        return study.datasets[wildcards.dataset].teacher
    return study.timed(wildcards.direction, "baseline")[0]


def untracked(settings_of):
    """Settings as JSON, for a job whose paths hold their hash.

    Snakemake does not rerun a job for a param that takes `output`. Nor should it here: all that
    matters is in the hash.
    """
    return lambda wildcards, output: settings_of(wildcards).model_dump_json()


run_json = untracked(run_of)
direction_json = untracked(lambda w: run_of(w).direction)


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
    """A model trained on raw text has no teacher, and ranks its candidates itself."""
    teacher = study.datasets[run_of(wildcards).dataset_id].teacher
    ranks = teacher and settings.decoding.ranker == "teacher"
    return [f"work/runs/{teacher.id}/ctranslate2"] if ranks else []


def one_of(names):
    """A wildcard constraint. Without names it matches nothing."""
    return "|".join(map(re.escape, names)) or "(?!)"


def names_of(*roles):
    return one_of(run.name for run in study.runs.values() if run.role in roles)
