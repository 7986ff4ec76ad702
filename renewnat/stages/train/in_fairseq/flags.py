"""A run's settings as the flags of fairseq-train."""

import json
import math
from argparse import Namespace
from pathlib import Path
from typing import Any

from fairseq import options

from renewnat.config.runs import Run

OPTIMIZERS = {"adamw": "fused_adamw", "fairseq_adam": "fused_fairseq_adam", "muon": "muon"}


def parse(data: Path, flags: dict[str, Any]) -> Namespace:
    """True stands for a flag without a value, and False for none."""
    words = [
        f"--{name}" if value is True else f"--{name}={value}"
        for name, value in flags.items()
        if value is not False
    ]
    return options.parse_args_and_arch(options.get_training_parser(), [str(data), *words])


def language_flags(run: Run) -> dict[str, Any]:
    return {"source-lang": run.direction.text.source, "target-lang": run.direction.text.target}


def transformer_flags(run: Run) -> dict[str, Any]:
    network = run.network
    flags = {
        "task": "translation_with_bleu",
        "arch": "transformer",
        "share-all-embeddings": True,
        "dropout": network.dropout,
        "encoder-layers": network.encoder_layers,
        "decoder-layers": network.decoder_layers,
        "criterion": "label_smoothed_cross_entropy",
        "label-smoothing": run.training.label_smoothing,
        "eval-bleu": True,
        "eval-bleu-args": json.dumps({"beam": 1, "max_len_a": 2, "max_len_b": 10}),
        "eval-bleu-remove-bpe": run.direction.text.subwords.replace("-", "_"),
        "eval-tokenized-bleu": run.direction.text.moses is not None,
        "bleu-tokenizer": run.direction.text.bleu_tokenizer,
    }
    for stack in ("encoder", "decoder"):
        flags[f"{stack}-embed-dim"] = network.width
        flags[f"{stack}-ffn-embed-dim"] = network.feed_forward
        flags[f"{stack}-attention-heads"] = network.heads
        flags[f"{stack}-normalize-before"] = network.norm == "pre"
    return language_flags(run) | flags


def run_flags(run: Run, run_file: Path, on_gpu: bool, bfloat16: bool = False) -> dict[str, Any]:
    nat = {"task": "renewnat", "arch": "renewnat", "criterion": "renewnat", "run-file": run_file}
    # This loss is a mean, not a sum. At fairseq's first scale of 128, fp16 loses small gradients.
    nat["fp16-init-scale"] = 2**14
    model = language_flags(run) | nat if run.role == "nat" else transformer_flags(run)
    return model | {
        "cpu": not on_gpu,
        # The optimizer keeps fp32 weights, and scales the loss. fairseq's bf16 is for TPUs.
        "fp16": on_gpu and not bfloat16,
        "num-workers": int(on_gpu),  # a GPU would idle while the next batch is put together
        "data-buffer-size": 0,  # its thread can abort a job that is exiting
        "distributed-backend": "nccl" if on_gpu else "gloo",
    }


def training_flags(run: Run, processes: int, tokens_per_device: int) -> dict[str, Any]:
    training = run.training
    accumulated = math.ceil(training.batch_tokens / (processes * tokens_per_device))
    schedules: dict[str, dict[str, Any]] = {
        "inverse_sqrt": {"lr-scheduler": "inverse_sqrt", "warmup-init-lr": 1e-7},
        "linear": {"lr-scheduler": "polynomial_decay", "total-num-update": training.updates},
    }
    return schedules[training.schedule] | {
        "seed": run.seed,
        "max-update": training.updates,
        "max-tokens": training.batch_tokens // (processes * accumulated),
        "update-freq": accumulated,
        "required-batch-size-multiple": 1,
        "optimizer": OPTIMIZERS[training.optimizer],
        "fp16-no-flatten-grads": training.optimizer == "muon",  # it needs the matrices' shapes
        "adam-betas": training.adam_betas,
        "adam-eps": training.adam_eps,
        "weight-decay": training.weight_decay,
        "clip-norm": training.clip_norm,
        "sampled-softmax": training.sampled_softmax or False,
        "lr": training.learning_rate,
        "warmup-updates": training.warmup,
        "distributed-world-size": processes,
        "ddp-backend": "legacy_ddp",  # which leaves averaging the gradients to the optimizer
        "load-checkpoint-on-all-dp-ranks": True,
    }
