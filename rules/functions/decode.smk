# The inputs and params of rules/decode.smk.

SWEEPS = settings.decoding
MASKS = {"alpha": SWEEPS.alphas, "delta": SWEEPS.deltas}


def model_files(run, systems, timed=False):
    """The files that these ways of decoding need, by their names in `Trained`."""
    files = {"subwords": study.datasets[run.dataset_id].subwords}
    if run.role == "nat":
        files |= {"weights": files_of(run).average, "tuning": RESULTS.tuning(run.name)}
        files |= trigrams_of(run)
    else:
        files["converted"] = files_of(run).ctranslate2
        files |= length_penalty(run, SWEEPS.beam)
    if timed and run.role != "nat" and not is_pretrained(run):
        files |= {"weights": files_of(run).average, "data": binarized(run)}
    if any(decoding.shortlist for decoding in systems.values()):
        files["model"] = RESULTS.model(run.name)
    if any(decoding.ranker == "teacher" for decoding in systems.values()):
        files["teacher"] = files_of(ranking_teacher(study, run)).ctranslate2
    return files


def trained(run, systems, timed=False):
    return {"run": run, "systems": systems} | model_files(run, systems, timed)


def systems_of(wildcards):
    return study.systems_of(run_of(wildcards))


def trigrams_of(run):
    file = layout.DatasetFiles(run.dataset_id).trigrams
    return {"trigrams": file} if study.needs_trigrams(run) else {}


def trigrams(wildcards):
    return trigrams_of(run_of(wildcards))


def deployed(wildcards):
    run = run_of(wildcards)
    return trained(run, deployed_systems(study, run)) | {"model": RESULTS.model(run.name)}


def noise_scores(wildcards):
    """For a card: the run's own, and its teacher's."""
    teacher, scored = dataset_of(wildcards).teacher, study.under_noise()
    if wildcards.run not in scored:
        return {}
    files = {"noise": RESULTS.scores("noise", wildcards.run)}
    if teacher and teacher.name in scored:
        files["teachers_noise"] = RESULTS.scores("noise", teacher.name)
    return files


def credit(wildcards):
    run = run_of(wildcards)
    given = settings.credits.get(run.direction.corpus)
    teacher = run.distilled and settings.pretrained.get(run.direction.name)
    return with_teacher(given, teacher) if teacher else given
