"""fairseq's own commands, as in `python fairseq_tools.py train ...`, on a current Python."""

import os
import sys
from importlib import import_module

os.environ["TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD"] = "1"  # they read back their own checkpoints
import_module("renewnat.stages.train.in_fairseq")  # it only makes fairseq importable
Layer = import_module("fairseq.modules.transformer_layer").TransformerEncoderLayerBase
# Its fast path for inference calls a private function of torch, which has changed since.
Layer.can_use_fastpath = property(lambda _: False, lambda *_: None)

if __name__ == "__main__":
    import_module(f"fairseq_cli.{sys.argv.pop(1)}").cli_main()
