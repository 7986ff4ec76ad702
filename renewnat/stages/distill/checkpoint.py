"""Reading a fairseq checkpoint's weights and architecture, without running any of its code."""

import pickle
import zipfile
from pathlib import Path
from typing import Any

import torch

from renewnat.errors import RenewNATError

# The classes in checkpoints of torch's first format, whose classes torch cannot list.
OF_OLD_CHECKPOINTS = ["argparse.Namespace"] + [
    f"fairseq.{module}.{kind}Meter"
    for module in ("meters", "logging.meters")
    for kind in ("Average", "Time", "Stopwatch")
]
# All that is taken from its settings. Others, such as user_dir, would make fairseq import code.
SIZES = "layers", "embed_dim", "ffn_embed_dim", "attention_heads", "normalize_before", "learned_pos"
SETTINGS = [f"{stack}_{size}" for stack in ("encoder", "decoder") for size in SIZES]
SETTINGS += ["share_all_embeddings", "share_decoder_input_output_embed", "activation_fn"]
SETTINGS += ["no_scale_embedding", "layernorm_embedding", "no_token_positional_embeddings"]
SETTINGS += ["max_source_positions", "max_target_positions"]


class Inert:
    """Takes the place of every class and function that a checkpoint names. It only holds data."""

    def __init__(self, *_: Any) -> None:
        pass

    def __setstate__(self, state: Any) -> None:
        self.state = state


def _plain(value: Any) -> Any:
    """Settings as nested dicts, whether argparse or OmegaConf held them."""
    if isinstance(value, Inert):
        state = getattr(value, "state", None)
        if isinstance(state, dict) and "_metadata" in state:
            state = state.get("_content", state.get("_val"))
        return _plain(state)
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    return value


def _load(file: Path) -> Any:
    named = OF_OLD_CHECKPOINTS
    if zipfile.is_zipfile(file):
        named = torch.serialization.get_unsafe_globals_in_checkpoint(file)
    with torch.serialization.safe_globals([(Inert, name) for name in named]):
        return torch.load(file, map_location="cpu", weights_only=True)


def read_checkpoint(file: Path) -> tuple[dict[str, Any], dict[str, Any], dict[str, torch.Tensor]]:
    """The settings of its architecture, those of its task, and its weights."""
    try:
        content = _load(file)
        if content.get("args"):
            model = task = _plain(content["args"])
        else:
            settings = _plain(content["cfg"])
            model, task = settings["model"], settings["task"]
        weights = dict(content["model"])
    except (
        pickle.UnpicklingError,
        RuntimeError,
        ValueError,
        LookupError,
        AttributeError,
        TypeError,
        EOFError,
    ) as error:
        raise RenewNATError(
            "it is damaged, holds code, or is no checkpoint of fairseq-train."
        ) from error

    architecture = str(model.get("arch") or model.get("_name"))
    if not architecture.startswith("transformer") or architecture.startswith("transformer_lm"):
        raise RenewNATError(f"its architecture is {architecture}. Only a Transformer can teach.")
    if model.get("cross_self_attention"):  # any other unusual part shows in the weights
        raise RenewNATError("it has --cross-self-attention, which CTranslate2 cannot run.")
    for stack in ("encoder", "decoder"):  # fairseq-hydra-train nests these
        model |= {f"{stack}_{key}": value for key, value in (model.get(stack) or {}).items()}
    return {key: model[key] for key in SETTINGS if model.get(key) is not None}, task, weights
