"""`renewnat retrain`."""

import typer


def command(context: typer.Context) -> None:
    """Train rows again, and put their old runs aside until `clean`.

    ROW is a name as `tables` takes it, a label, or a run's name. The options are those of `run`.
    """
    from renewnat.study.launch.main import retrain

    raise typer.Exit(retrain(context.args))
