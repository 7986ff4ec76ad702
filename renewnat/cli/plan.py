"""`renewnat plan`."""

import typer


def command(context: typer.Context) -> None:
    """Print a config's runs, their cost, and which are already trained.

    Takes targets, --configfile, --config, --cores and --profile, as `run` does.
    """
    from renewnat.study.launch.main import plan

    print(plan(context.args))
