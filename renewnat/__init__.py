"""RenewNAT: draft the whole translation at once, then predict its unsure tokens again."""

from typing import TYPE_CHECKING, Any

from renewnat.errors import RenewNATError

if TYPE_CHECKING:
    from renewnat.config.shipped import WORKFLOW
    from renewnat.runtime.translator import Translator

__all__ = ["WORKFLOW", "RenewNATError", "Translator"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that jobs which never translate start quickly.
    if name == "Translator":
        from renewnat.runtime.translator import Translator

        return Translator
    if name == "WORKFLOW":  # the folder with the Snakefile and configs/
        from renewnat.config.shipped import WORKFLOW

        return WORKFLOW
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
