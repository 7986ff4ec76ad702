"""The task, model and criterion through which fairseq trains a RenewNAT."""

from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import torch
from fairseq import criterions, metrics, models, tasks
from fairseq.dataclass import FairseqDataclass

from renewnat.config.models import NatTraining
from renewnat.config.runs import Run
from renewnat.files import read_lines
from renewnat.model.objectives import losses
from renewnat.model.renewnat import build
from renewnat.stages.train.in_fairseq.sampling import SamplingConfig, SamplingTask
from renewnat.stages.train.validation import SAMPLES, SUMS, Validation, score_from
from renewnat.text.sampling import spread
from renewnat.text.segmenter import Segmenter
from renewnat.text.vocabulary import EOS, PAD

Log = dict[str, Any]

SUM_KEYS = {name: [f"_{name}_{index}" for index in range(count)] for name, count in SUMS.items()}
LOGGED = "logged_"  # before the name of a value that a draft loss logs


def without_eos(batch: dict[str, Any]) -> tuple[torch.Tensor, torch.Tensor]:
    """fairseq ends each sentence with </s>. The network's form puts its own symbols."""
    source, target = batch["net_input"]["src_tokens"], batch["target"]
    source, target = (ids.masked_fill(ids == EOS, PAD)[:, :-1] for ids in (source, target))
    return source, target


def step_log(batch: dict[str, Any], loss: torch.Tensor | float = 0.0) -> Log:
    """What fairseq expects of every step, also of one that computes no loss."""
    sizes = {"ntokens": batch["ntokens"], "nsentences": batch["nsentences"]}
    return sizes | {"batches": 1, "loss": loss}


@dataclass
class NatTaskConfig(SamplingConfig):
    run_file: str = field(default="", metadata={"help": "the run's settings, as JSON"})
    left_pad_source: bool = False


@tasks.register_task("renewnat", dataclass=NatTaskConfig)
class NatTask(SamplingTask):
    def __init__(self, cfg: NatTaskConfig, *dictionaries: Any) -> None:
        super().__init__(cfg, *dictionaries)
        self.run = Run.model_validate_json(Path(cfg.run_file).read_bytes())
        assert isinstance(self.run.training, NatTraining)
        self.training = self.run.training
        self.segmenter = Segmenter(Path(cfg.data), self.run.direction.text)
        self.validation = Validation(self.run, self.segmenter)
        self.references = list(read_lines(Path(cfg.data) / "references.txt"))

    def valid_step(self, sample: dict[str, Any], model: Any, _: Any) -> tuple[None, int, Log]:
        """Only BLEU ranks the checkpoints, so no loss is computed."""
        sources = [row[row != PAD].tolist() for row in without_eos(sample)[0]]
        references = [self.references[line].split() for line in sample["id"].tolist()]
        log = step_log(sample)
        for name, sums in self.validation.statistics(model.network, sources, references).items():
            log |= dict(zip(SUM_KEYS[name], sums, strict=True))
        return None, 1, log

    def samples(self, model: Any) -> list[dict[str, str]]:
        """The same few validation sentences each time."""
        sources = self.dataset("valid").src
        lines = spread(range(len(sources)), SAMPLES)
        references = [self.references[line].split() for line in lines]
        without_end = [sources[line][:-1].tolist() for line in lines]
        return self.validation.samples(model.network, without_end, references)

    def reduce_metrics(self, logs: list[Log], criterion: Any) -> None:
        super().reduce_metrics(logs, criterion)
        for name, keys in SUM_KEYS.items():
            if any(keys[0] in log for log in logs):
                for key in keys:
                    metrics.log_scalar_sum(key, sum(int(log.get(key, 0)) for log in logs))
                metrics.log_derived(name, partial(_score, name))


def _score(name: str, meters: Any) -> float:
    return score_from(name, [meters[key].sum for key in SUM_KEYS[name]])


@models.register_model("renewnat", dataclass=FairseqDataclass)
class NatModel(models.BaseFairseqModel):
    def __init__(self, task: NatTask) -> None:
        super().__init__()
        # Stored states name their weights after this attribute.
        self.network = build(task.run.architecture(len(task.segmenter.vocabulary)))
        self.settings = task.training
        self.update = 0

    @classmethod
    def build_model(cls, _config: Any, task: NatTask) -> "NatModel":
        return cls(task)

    def set_num_updates(self, num_updates: int) -> None:
        self.update = num_updates

    def forward(self, source: torch.Tensor, target: torch.Tensor, logged: Log) -> Log:
        return losses(self.network, source, target, self.settings, self.update, logged)


@criterions.register_criterion("renewnat", dataclass=FairseqDataclass)
class NatCriterion(criterions.FairseqCriterion):
    def forward(self, model: NatModel, sample: dict[str, Any]) -> tuple[torch.Tensor, int, Log]:
        logged: Log = {}
        terms = model(*without_eos(sample), logged)
        loss = torch.stack(list(terms.values())).sum()
        log = {f"loss_{name}": term.detach() for name, term in terms.items()}
        log |= {LOGGED + name: value for name, value in logged.items()}
        return loss, 1, log | step_log(sample, loss.detach())  # 1: the terms are means already

    @staticmethod
    def logging_outputs_can_be_summed() -> bool:
        return True  # fairseq's other way to gather logs needs CUDA

    @staticmethod
    def reduce_metrics(logs: list[Log]) -> None:
        batches = sum(log.get("batches", 0) for log in logs)
        for key in sorted({key for log in logs for key in log if key.startswith(("loss", LOGGED))}):
            metrics.log_scalar(
                key, sum(log.get(key, 0) for log in logs) / batches, batches, round=3
            )
