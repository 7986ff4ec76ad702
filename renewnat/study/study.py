"""A config's artifacts and runs, as the workflow and the reports ask about them."""

from pathlib import Path
from typing import Any

import yaml

from renewnat.config.base import Settings
from renewnat.config.workflow import Config
from renewnat.files import write_json
from renewnat.study.artifacts import ARTIFACTS, Row
from renewnat.study.grid import Grid
from renewnat.study.runs import Direction, Run

SCORES_FORMAT_VERSION = 1


class Manifest(Settings):
    """scores/study.json: what a report should find in scores/."""

    format_version: int
    config: dict[str, Any]
    artifacts: dict[str, tuple[Row, ...]]
    directions: dict[str, Direction]
    run_ids: dict[str, str]  # by name, to tell a score from one that an older config left


class Study(Grid):
    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self.artifacts = {
            name: [row for each in directions for row in rows(self, self.direction(each))]
            for name, rows in ARTIFACTS.items()
            if (directions := config.directions_of(name))
        }
        self.named = {run.name: run for run in self.runs.values()}

    def runs_of(self, artifact: str) -> list[str]:
        return list(
            dict.fromkeys(run for row in self.artifacts.get(artifact, ()) for run in row.runs)
        )

    def timed(self, direction: str, *roles: str) -> list[Run]:
        """Table 1's runs. Speed does not depend on the seed, so the first stands for all."""
        names = dict.fromkeys(
            r.runs[0] for r in self.artifacts["table1"] if r.direction == direction
        )
        return [self.named[name] for name in names if self.named[name].role in roles]

    def threads(self, run: Run, cores: int) -> int:
        """Runs that can train side by side share the cores."""
        peers = sum(other.distilled == run.distilled for other in self.runs.values())
        return max(1, min(cores // peers, 8))

    def manifest(self) -> Manifest:
        return Manifest(
            format_version=SCORES_FORMAT_VERSION,
            config=self.config.model_dump(mode="json"),
            artifacts={name: tuple(rows) for name, rows in self.artifacts.items()},
            directions={run.direction.name: run.direction for run in self.runs.values()},
            run_ids={run.name: run.id for run in self.runs.values()},
        )


def describe(config: Config, config_file: Path, manifest: Path) -> None:
    config_file.write_text(yaml.safe_dump(config.model_dump(mode="json"), sort_keys=False))
    write_json(manifest, Study(config).manifest().model_dump(mode="json"))
