"""`renewnat run`."""

import typer


def command(context: typer.Context) -> None:
    """Run a study in the current folder. Without options, run the whole demo.

    \b
    TARGET                 table1, table-NAME, report, or a path under results/
    --configfile FILE...   overlays, such as configs/own-student.yaml
    --config KEY=VALUE...  single settings, such as "seeds=\\[1, 2]"
    --cores N              default: all
    --profile FOLDER       profiles/slurm submits the jobs to a cluster
    --dry-run              list the jobs, and run none
    --full-output          print all that Snakemake says

    Any other option goes to Snakemake: see `snakemake --help`.
    """
    from renewnat.study.launch.main import run

    raise typer.Exit(run(context.args))
