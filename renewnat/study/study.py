"""A config's artifacts and runs, as the workflow and the reports ask about them."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import yaml

from renewnat.config.base import Settings
from renewnat.config.runs import Direction, Run
from renewnat.config.workflow import Config
from renewnat.errors import RenewNATError
from renewnat.files import write_json
from renewnat.study.artifacts import ARTIFACTS, WITH_COMET, Row, own_table
from renewnat.study.grid import Grid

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
        own = {f"table-{name}": partial(own_table, name=name) for name in config.tables}
        makers: dict[str, Callable[..., Iterator[Row]]] = {**ARTIFACTS, **own}
        self.artifacts = {
            name: [row for each in directions for row in rows(self, self.direction(each))]
            for name, rows in makers.items()
            if (directions := config.directions_of(name))
        }
        self.named = {run.name: run for run in self.runs.values()}
        for run in self.runs.values():
            if (namesake := self.named[run.name]) is not run:
                variant = run.variant or namesake.variant
                raise RenewNATError(
                    f"variants.{variant}: rename it. {run.name} is another run's name."
                )
        self.comet = config.comet if set(WITH_COMET) & set(self.artifacts) else None

    def runs_of(self, artifact: str) -> list[str]:
        return list(
            dict.fromkeys(run for row in self.artifacts.get(artifact, ()) for run in row.runs)
        )

    def timed(self, direction: str, *roles: str) -> list[Run]:
        """Table 1's runs. Speed does not depend on the seed, so the first stands for all."""
        rows = self.artifacts["table1"]
        names = dict.fromkeys(row.runs[0] for row in rows if row.direction == direction)
        return [self.named[name] for name in names if self.named[name].role in roles]

    def parameters(self, run: Run) -> int:
        """Close enough for disk space, memory and time: the matrices only."""
        width, network = run.network.width, run.network
        encoder_layer = 4 * width**2 + 2 * width * network.feed_forward
        decoder_layer = encoder_layer + 4 * width**2
        layers = network.encoder_layers * encoder_layer + network.decoder_layers * decoder_layer
        return layers + self.corpora[run.direction.corpus_id].subwords.size * width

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
