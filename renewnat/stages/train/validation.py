"""Scoring a NAT model while it trains."""

from collections.abc import Sequence

from sacrebleu import BLEU

from renewnat.config.models import NatTraining, Training
from renewnat.config.runs import Run
from renewnat.model.renewnat import RenewNAT
from renewnat.model.torch_engine import TorchEngine
from renewnat.runtime.algorithm import decode
from renewnat.runtime.search import Sentence
from renewnat.stages.evaluate.metrics import bleu_statistics, bleu_with
from renewnat.stages.evaluate.scorer import tokenizer_of
from renewnat.text.segmenter import Segmenter
from renewnat.text.words import merged

OUTPUTS = "draft", "renewed"


class Validation:
    def __init__(self, run: Run, segmenter: Segmenter) -> None:
        assert isinstance(run.training, NatTraining)
        self.text, self.segmenter = run.direction.text, segmenter
        self.decoding = run.decoding(alpha=run.training.validation_alpha).but(length_beam=1)
        self.is_tokenized = run.training.validation_tokenized
        if self.is_tokenized:
            self.bleu = BLEU(tokenize="none", force=True)
            self.tokenize = tokenizer_of(self.text, segmenter.target)
        else:
            self.bleu = bleu_with(self.text.bleu_tokenizer)

    def statistics(
        self, model: RenewNAT, sources: Sequence[Sentence], references: Sequence[list[str]]
    ) -> dict[str, list[int]]:
        """BLEU's, for each output that the model has. The references come as subwords."""
        decoded, outputs = decode(TorchEngine(model), sources, self.decoding), {}
        if model.draft_layers:
            outputs["draft"] = decoded.draft
        if model.renew_layers:
            outputs["renewed"] = decoded.final

        expected, found = [*map(self._line, references)], {}
        for name, output in outputs.items():
            pieces = map(self.segmenter.vocabulary.pieces, output.sentences())
            bleu = self.bleu.corpus_score([*map(self._line, pieces)], [expected])
            found[name] = bleu_statistics(bleu)
        return found

    def _line(self, pieces: list[str]) -> str:
        if not self.is_tokenized:
            return self.segmenter.join(pieces)
        if self.text.moses:  # the model writes the tokens itself
            return " ".join(merged(pieces))
        return self.tokenize(self.segmenter.join(pieces))


def ranking_score(by_output: dict[str, float], training: Training) -> float:
    """The BLEU by which checkpoints are compared."""
    if isinstance(training, NatTraining) and training.rank_by == "renewed":
        return by_output.get("renewed", by_output.get("draft", 0))
    return max(by_output.values())
