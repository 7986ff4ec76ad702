"""From the arguments of `renewnat run` to Snakemake's."""

from collections import Counter
from pathlib import Path

from renewnat.config.shipped import WORKFLOW, shipped
from renewnat.errors import RenewNATError


def split_config(arguments: list[str]) -> tuple[list[str], list[Path], list[str]]:
    """The other arguments, the config files and the KEY=VALUE pairs.

    Both options take several values, and may be repeated: Snakemake would keep only the last use.
    """
    others, files, pairs = list[str](), list[str](), list[str]()
    lists = {"--configfile": files, "--configfiles": files, "--config": pairs, "-C": pairs}
    current = others
    for word in arguments:
        option, _, value = word.partition("=")
        if word == "--":  # it ends a list, as for Snakemake
            current = others
        elif option in lists:
            current = lists[option]
            if value:
                current.append(value)
        else:
            current = others if word.startswith("-") else current
            current.append(word)
    for option, count in Counter(word.partition("=")[0] for word in others).items():
        if count > 1 and option.startswith("--"):
            raise RenewNATError(
                f"{option} is given {count} times. Give it once, with all its values."
            )
    return others, [shipped(Path(file)) for file in files], pairs


def split_folder(arguments: list[str]) -> tuple[Path, list[str]]:
    """Snakemake's --directory, and the other arguments."""
    folder, others, words = Path(), [], iter(arguments)
    for word in words:
        option, _, value = word.partition("=")
        if option in ("--directory", "-d"):
            folder = Path(value or next(words, ""))
        else:
            others.append(word)
    return folder, others


def snakemake_arguments(arguments: list[str]) -> list[str]:
    others, files, pairs = split_config(arguments)
    command = [f"--snakefile={WORKFLOW / 'Snakefile'}"]
    if not any(word.startswith(("--profile", "--executor")) for word in others):
        command.append("--cores=all")  # a later --cores overrules it
    for word in others:
        option, equals, value = word.rpartition("=")
        command.append(f"{option}{equals}{shipped(Path(value))}" if "profiles/" in value else word)
    command += ["--configfile", *map(str, files)] if files else []
    return command + (["--config", *pairs] if pairs else [])
