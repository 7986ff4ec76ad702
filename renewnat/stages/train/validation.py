"""Scoring a NAT model while it trains."""

from collections.abc import Sequence

from sacrebleu import BLEU

from renewnat.config.models import NatTraining, Training
from renewnat.config.runs import Run
from renewnat.model.renewnat import RenewNAT
from renewnat.model.torch_engine import TorchEngine
from renewnat.runtime.algorithm import decode
from renewnat.runtime.search import Sentence
from renewnat.stages.evaluate.metrics import bleu_from, bleu_statistics, bleu_with, repeats
from renewnat.stages.evaluate.scorer import tokenizer_of
from renewnat.text.segmenter import Segmenter
from renewnat.text.words import merged, normalize

OUTPUTS = "draft", "renewed"
DIAGNOSTICS = "length_accuracy", "repetition"  # percentages, of sentences and of subwords
# How many sums each score is computed from. They add up over batches and processes.
SUMS = dict.fromkeys(OUTPUTS, 10) | dict.fromkeys(DIAGNOSTICS, 2)
SAMPLES = 3


def score_from(name: str, sums: Sequence[int]) -> float:
    if name in OUTPUTS:
        return bleu_from(sums)
    count, total = sums
    return 100 * count / max(1, total)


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
        """The sums of each score that the model has. The references come as subwords."""
        outputs, expected, found = self._outputs(model, sources), [*map(self._line, references)], {}
        for name, sentences in outputs.items():
            bleu = self.bleu.corpus_score([*map(self._line, sentences)], [expected])
            found[name] = bleu_statistics(bleu)
        *_, final = outputs.values()
        right = sum(len(ours) == len(gold) for ours, gold in zip(final, references, strict=True))
        found["length_accuracy"] = [right, len(final)]
        found["repetition"] = [sum(map(repeats, final)), sum(map(len, final))]
        return found

    def samples(
        self, model: RenewNAT, sources: Sequence[Sentence], references: Sequence[list[str]]
    ) -> list[dict[str, str]]:
        """For each sentence: its source, its reference and each output, as text."""
        segmenter, outputs, samples = self.segmenter, self._outputs(model, sources), []
        for row, source in enumerate(sources):
            sample = {"source": segmenter.words(segmenter.vocabulary.pieces(source))}
            sample["reference"] = segmenter.words(references[row])
            for name, sentences in outputs.items():
                sample[name] = segmenter.words(sentences[row])
            samples.append({name: normalize(line) for name, line in sample.items()})
        return samples

    def _outputs(self, model: RenewNAT, sources: Sequence[Sentence]) -> dict[str, list[list[str]]]:
        """In subwords."""
        decoded, outputs = decode(TorchEngine(model), sources, self.decoding), {}
        if model.draft_layers:
            outputs["draft"] = decoded.draft.sentences()
        if model.renew_layers:
            outputs["renewed"] = decoded.final.sentences()
        pieces = self.segmenter.vocabulary.pieces
        return {name: [*map(pieces, sentences)] for name, sentences in outputs.items()}

    def _line(self, pieces: list[str]) -> str:
        if not self.is_tokenized:
            return self.segmenter.join(pieces)
        if self.text.moses:  # the model writes the tokens itself
            return " ".join(merged(pieces))
        return self.tokenize(self.segmenter.join(pieces))


def ranking_score(scores: dict[str, float], training: Training) -> float:
    """The BLEU by which checkpoints are compared."""
    if isinstance(training, NatTraining) and training.rank_by == "renewed":
        return scores.get("renewed", scores.get("draft", 0))
    return max(scores.get(output, 0) for output in OUTPUTS)
