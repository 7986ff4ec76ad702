# The inputs of rules/targets.smk.

RESULTS = layout.StudyFiles(settings.study)
PATHS = {str(path): files for path, files in edition.path_targets.items()}
FOLDERS = [path for path in PATHS if path.startswith(("models/", "translations/"))]


def needed_for(target):
    if target in PATHS:
        return PATHS[target]
    try:
        return list(dict.fromkeys(edition.needed_for(target)))
    except RenewNATError as error:
        raise WorkflowError(str(error)) from None


def published(target):
    """A target's files, and their copies. Each score or table is copied as soon as it is made.

    Another config's results stay until the whole target is made.
    """
    files = needed_for(target)
    steps = [target]
    if not has_other_results(RESULTS, edition.files):
        made = {name: results.scores(name).path for name in study.named}
        made |= {artifact: edition.files_of(artifact)[0] for artifact in edition.shown}
        steps += [step for step, file in made.items() if file in files and not file.exists()]
    return [*files, *map(edition.files.published, steps)]
