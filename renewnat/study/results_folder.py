"""Keeping results/<study>/ true to the config that last ran there."""

from pathlib import Path
from typing import Any

from renewnat.config.loading import saved
from renewnat.config.manifest import Manifest, speed_figures
from renewnat.errors import RenewNATError
from renewnat.files import read_json, write_json, write_lines
from renewnat.study import layout
from renewnat.study.folders import register

# No table or figure depends on these.
MACHINES = {"mirror", "tokens_per_device", "save_minutes", "check", "gpus", "cluster"}
MACHINES |= {"stop_collapsed"}


def describe(manifest: Manifest, config_file: Path, manifest_file: Path) -> None:
    write_lines(config_file, saved(manifest.config).splitlines())
    write_json(manifest_file, manifest.model_dump(mode="json"))


def _stored(files: layout.StudyFiles) -> dict[str, Any] | None:
    try:
        stored = read_json(files.manifest)
        return stored if stored.keys() >= {"artifacts", "config"} else None
    except (OSError, ValueError, AttributeError, RenewNATError):
        return None


def _without_machines(manifest: dict[str, Any]) -> dict[str, Any]:
    config = {key: value for key, value in manifest["config"].items() if key not in MACHINES}
    return manifest | {"config": config}


def take_over(files: layout.StudyFiles, manifest: Manifest) -> None:
    """Before any job, whatever the target: from now on, scores count only if they fit this config.

    What showed another config's scores goes. `renewnat report` makes it again from those that fit.
    """
    stored, new = _stored(files), manifest.model_dump(mode="json")
    if not stored or _without_machines(stored) != _without_machines(new):
        for file in _showing(files, stored) if stored else ():
            file.unlink(missing_ok=True)
        layout.stamp(files.config).unlink(missing_ok=True)
        layout.stamp(files.model("best")).unlink(missing_ok=True)
        describe(manifest, files.config, files.manifest)
    register(files)


def _showing(files: layout.StudyFiles, manifest: dict[str, Any]) -> list[Path]:
    found = [files.page, files.summary, files.reproduction, *files.account_tables]
    figures = speed_figures(manifest["config"]["tables"], manifest["artifacts"])
    for artifact in (*manifest["artifacts"], *figures):
        found += [*files.files_of(artifact), *files.appendix(artifact), *files.examples(artifact)]
        found += files.noise(artifact)
    return found


def was_disturbed(timing: Path) -> bool:
    return timing.exists() and "disturbed" in read_json(timing)


def main_table(files: layout.StudyFiles) -> Path | None:
    """Table 1, or else the first of the config's own, as far as they have been made."""
    artifacts = (_stored(files) or {}).get("artifacts", ())
    for name in artifacts:
        table = files.folder / f"tables/{name}.md"
        if (name == "table1" or name.startswith("table-")) and table.exists():
            return table
    return None
