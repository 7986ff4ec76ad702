"""`renewnat retrain`: putting a row's runs aside, so that the config names new ones.

Nothing is moved or deleted. A run that is put aside gets a mark, and its next attempt has another
id. So has all that rests on it, such as a teacher's text and students.
"""

from collections.abc import Iterator

from renewnat.config.base import choices
from renewnat.config.runs import Run
from renewnat.errors import RenewNATError
from renewnat.files import write_lines
from renewnat.study import layout
from renewnat.study.folders import studies_that_name
from renewnat.study.grid import Grid
from renewnat.study.rows import named_rows
from renewnat.study.study import Study

# The ids of the runs to put aside. They are marked only when the workflow has started.
REQUESTED: set[str] = set()


def is_a_row(study: Study, word: str) -> bool:
    labels = (row.label for rows in study.artifacts.values() for row in rows)
    return word in (*study.config.models(), *study.config.variants, *study.named, *labels)


def runs_of(study: Study, row: str) -> list[Run]:
    """By a row's name in the config, its label in a table, or the name of one run."""
    config, rows = study.config, [each for rows in study.artifacts.values() for each in rows]
    names: list[str] = []
    variant = config.variants.get(row)
    if variant and variant.like and variant.changes_decoding and not variant.changes_training:
        raise RenewNATError(
            f"{row} only decodes {variant.like} in another way, so it has nothing to train. To "
            "translate again, use `renewnat run --forcerun decode_nat decode_transformer validate`."
        )
    if row in (*config.models(), *config.variants):
        grid = Grid(config)
        for direction in dict.fromkeys(run.direction.name for run in study.runs.values()):
            for each in named_rows(grid, grid.texts.direction(direction), row):
                names += each.runs
    elif row in study.named:
        names = [row]
    else:
        names = [name for each in rows if each.label == row for name in each.runs]
        if not names:
            known = [*config.variants, *config.models()]
            raise RenewNATError(f"No row is named {row!r}: {choices(row, known)}")

    runs = [run for run in study.runs.values() if run.name in names]
    if not runs:
        labels = dict.fromkeys(repr(each.key or each.label) for each in rows)
        raise RenewNATError(
            f"The study {config.study} trains nothing for {row}. Its rows are: {', '.join(labels)}."
        )
    return runs


def resting_on(study: Study, runs: list[Run]) -> list[Run]:
    """Their students and children, and those of these."""
    ids, found = {run.id for run in runs}, []
    for run in study.runs.values():  # a run comes after all that it rests on
        if any(earlier.id in ids for earlier in study.earlier_runs(run)):
            ids.add(run.id)
            found.append(run)
    return found


def request(study: Study, runs: list[Run]) -> Iterator[str]:
    """Yields what will happen."""
    started = [run for run in runs if layout.RunFiles(run.id).folder.exists()]
    REQUESTED.update(run.id for run in started)
    for run in started:
        yield f"{run.id} is put aside when the workflow starts, and stays until `renewnat clean`."
    for run in resting_on(study, started):
        yield f"{run.name} depends on that, and trains again too."
    own = layout.StudyFiles(study.config.study).folder.resolve()
    for other in studies_that_name(REQUESTED):
        if other != own:
            yield f"{other} keeps its results, and takes the new runs when it is next started."


def put_aside() -> None:
    for id_ in sorted(REQUESTED):
        write_lines(layout.RunFiles(id_).put_aside, [id_])


def targets(study: Study, runs: list[Run]) -> list[str]:
    """The runs' scores, and all that needs no other run. The rest may be days of training."""
    files = layout.StudyFiles(study.config.study)
    if study.sweeps or study.validated():  # a run's test scores must not be asked for by name
        return ["all"] if files.page.exists() else _artifacts_for(study, runs)
    scored = {name for name in study.named if files.scores("runs", name).exists()}
    scored |= {run.name for run in runs}
    if scored == study.named.keys():
        return ["all"]
    found = [str(files.scores("runs", run.name)) for run in runs]
    for artifact in study.artifacts:
        if scored >= set(study.runs_of(artifact)):
            found.append(artifact)
    return found


def _artifacts_for(study: Study, runs: list[Run]) -> list[str]:
    found = []
    for artifact in study.artifacts:
        needed = study.lineage(study.named[name] for name in study.runs_of(artifact))
        if any(run in needed for run in runs):
            found.append(artifact)
    return found
