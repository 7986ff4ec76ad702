"""Score files of format version 1, read as today's."""

import re
from typing import Any

from renewnat.config.decoding import Decoding
from renewnat.config.methods import STRATEGIES
from renewnat.config.old_formats import upgraded_decoding, upgraded_sweeps

# summary.csv has always had these, whatever a study's base models.
SEARCH_COLUMNS = {"blank_penalty": 0.0}

RUN_NAME = re.compile(r"[^.]+\.[^.]+\.(\w+)(?:-renewnat)?\.N(\d+)(?:-K(\d+))?\.(\w+)")


def upgraded(content: dict[str, Any]) -> dict[str, Any]:
    if "decoding" in content:
        content["decoding"] = upgraded_sweeps(content["decoding"])
    if "masking" in content:
        content["tuned"] = upgraded_decoding(content, content["run"]["base_model"])
    if "artifacts" in content:
        sweeps = content["config"]["decoding"] = upgraded_sweeps(content["config"]["decoding"])
        for rows in content["artifacts"].values():
            for row in rows:
                row |= _described(row["runs"][0], row["system"], sweeps)
    return content


def _described(run: str, system: str, sweeps: dict[str, Any]) -> dict[str, Any]:
    """A row had only the names of its runs and of their decoding."""
    if not (found := RUN_NAME.match(run)):
        return {"decoding": Decoding(beam=sweeps["beam"])}
    base_model, n, k, word = found.groups("0")
    npd = Decoding(length_beam=sweeps["length_beam"], ranker=sweeps["ranker"])
    return {
        "decoding": {"torch-npd": npd, "torch-draft": Decoding(passes=0)}.get(system, Decoding()),
        "base_model": base_model,
        "layers": (n, k),
        "strategy": word if word in STRATEGIES else "target_tokens",
    }
