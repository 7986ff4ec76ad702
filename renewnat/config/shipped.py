"""The workflow's own files."""

from pathlib import Path

# A wheel carries the workflow inside the package. In a checkout it is the package's parent.
_PACKAGED = Path(__file__).parents[1] / "workflow"
WORKFLOW = _PACKAGED if _PACKAGED.exists() else Path(__file__).parents[2]


def shipped(path: Path) -> Path:
    """Outside a checkout, configs/paper.yaml and the like stand for the package's own."""
    return WORKFLOW / path if not path.exists() and (WORKFLOW / path).exists() else path
