"""fairseq's stock Transformer: the teacher and the autoregressive baseline."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
from ctranslate2.converters import FairseqConverter
from fairseq import tasks
from fairseq.dataclass.configs import GenerationConfig
from fairseq.tasks.translation import TranslationConfig, TranslationTask
from safetensors.torch import load_file

from renewnat.fairseq_plugin import flags
from renewnat.study.runs import Run
from renewnat.text.vocabulary import EOS


@tasks.register_task("translation_with_bleu", dataclass=TranslationConfig)
class TranslationWithBleu(TranslationTask):
    def post_validate(self, _model: Any, statistics: dict[str, Any], _meters: Any) -> None:
        statistics.setdefault("bleu", 0.0)  # fairseq has none when every output is empty


def convert(run: Run, data: Path, weights: Path, output: Path) -> None:
    """Write averaged weights as a CTranslate2 model."""
    arguments = flags.parse(data, flags.transformer_flags(run))
    with TemporaryDirectory(dir=output.parent) as scratch:
        checkpoint = str(Path(scratch) / "checkpoint.pt")
        torch.save({"args": arguments, "model": load_file(weights)}, checkpoint)
        converter = FairseqConverter(checkpoint, str(data), unsafe_deserialization=True)
        converter.convert(str(output), force=True)


class BeamSearch:
    """fairseq's own generator in fp32, one sentence at a time: the 1.0x of the speed-ups."""

    def __init__(
        self, run: Run, data: Path, weights: Path, beam: int, device: torch.device
    ) -> None:
        arguments = flags.parse(data, flags.transformer_flags(run))
        task = tasks.setup_task(arguments)
        model = task.build_model(arguments)
        model.load_state_dict(load_file(weights))
        model.make_generation_fast_(beamable_mm_beam_size=beam)  # as fairseq-generate does
        search = GenerationConfig(beam=beam, max_len_b=run.direction.max_length)
        self._generator = task.build_generator([model.to(device)], search)
        self._device = device

    def __call__(self, sources: Sequence[list[int]]) -> list[list[int]]:
        return [self._search(source) for source in sources]

    def _search(self, source: list[int]) -> list[int]:
        tokens = torch.tensor([[*source, EOS]], device=self._device)
        batch = {"src_tokens": tokens, "src_lengths": tokens.new_tensor([tokens.size(1)])}
        return self._generator.generate(None, {"net_input": batch})[0][0]["tokens"].tolist()
