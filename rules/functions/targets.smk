# The inputs of rules/targets.smk.

RESULTS = layout.StudyFiles(settings.study)
PATHS = {str(path): files for path, files in edition.path_targets().items()}
FOLDERS = [path for path in PATHS if path.startswith(("models/", "translations/"))]


def sweeps_for(target):
    if target not in PATHS:
        return edition.sweeps_for(target)
    run = Path(target).name.removesuffix(".json")
    if run in study.named:
        return edition.sweeps_for(run)
    return [sweep for sweep in study.sweeps if results.choice(sweep).path in PATHS[target]]


def needed_in(some_edition, target):
    """None for a path that only the loser of a sweep would have."""
    if target in PATHS:
        return (
            some_edition.path_targets().get(Path(target)) if sweeps_for(target) else PATHS[target]
        )
    try:
        return list(dict.fromkeys(some_edition.needed_for(target)))
    except RenewNATError as error:
        raise WorkflowError(str(error)) from None


def needed_for(target):
    files = needed_in(decided(sweeps_for(target)), target)
    if files is None:
        raise WorkflowError(f"{target} is not made: its run lost a sweep on the validation set.")
    return files


def before_the_choices(target):
    """What can run side by side while Snakemake waits to learn the winners of the sweeps."""
    sweeps = sweeps_for(target)
    if not sweeps:
        return []
    return results.choices(sweeps) + (needed_in(decided([]), target) or [])


def published(target):
    """A target's files, and their copies. Each score or table is copied as soon as it is made.

    Another config's results stay until the whole target is made.
    """
    files = needed_for(target)
    steps = [target]
    if not has_other_results(RESULTS, edition.files):
        made = {name: results.scores(name).path for name in study.tested()}
        made |= {artifact: edition.files_of(artifact)[0] for artifact in edition.shown}
        steps += [step for step, file in made.items() if file in files and not file.exists()]
    return [*files, *map(edition.files.published, steps)]
