# How jobs start, and the way from a job's wildcards to its run and that run's files.


def overlay(name):
    return shlex.quote(str(overlay_folder(ROOT / f"envs/{name}.txt", Path("work/envs"))))


# Written into commands, not params: another interpreter or overlay must rerun nothing.
JOB = f"{shlex.quote(sys.executable)} -m renewnat.job"
FAIRSEQ_JOB = f"PYTHONPATH={overlay('fairseq')} {JOB}"
COMET_JOB = f"HF_HUB_OFFLINE=1 PYTHONPATH={overlay('comet')} {JOB}"
CUBLAS = (
    f"LD_LIBRARY_PATH=${{LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}}{overlay('cublas')}/nvidia/cublas/lib"
)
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
    return study.timed(wildcards.direction, "baseline", "nat")[0]


def size_of(wildcards):
    """The run that sets a job's needs. For a job that serves several, the largest."""
    if {"id", "run"} & set(wildcards.keys()):
        return run_of(wildcards)
    served = [
        run
        for run in study.runs.values()
        if {run.dataset_id, run.direction.corpus_id, run.direction.name} & set(wildcards)
    ]
    return max(served or study.runs.values(), key=study.parameters)


def cores(rule):
    return lambda w: site.threads(rule, size_of(w))


def needs(rule):
    def resource(name):
        return lambda w, attempt: site.resources(rule, size_of(w), attempt).get(name)

    return {name: resource(name) for name in site.resource_names()}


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
