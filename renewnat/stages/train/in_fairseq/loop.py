"""One process's training loop around fairseq's Trainer.

fairseq-train's own skips a batch that does not fit in memory, saves only when it validates, and
cannot resume on more GPUs.
"""

import signal
import time
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import torch
from fairseq import metrics, tasks, utils
from fairseq.data.iterators import GroupedIterator

from renewnat.config.models import Training
from renewnat.errors import NotFiniteError
from renewnat.model.devices import in_bfloat16
from renewnat.model.weights import inherit
from renewnat.stages.train.checkpoints import (
    BestCheckpoints,
    curve_until,
    is_asked_to_finish,
    newest_update,
    save_state,
    state_file,
)
from renewnat.stages.train.divergence import DivergedError
from renewnat.stages.train.in_fairseq.nat import LOGGED
from renewnat.stages.train.in_fairseq.optimizer import mark_tables
from renewnat.stages.train.in_fairseq.states import rearranged
from renewnat.stages.train.in_fairseq.trainer import HostTrainer, Log
from renewnat.stages.train.progress import Hardware, Progress
from renewnat.stages.train.shrinking import is_transformer, shrunk
from renewnat.stages.train.speed import Meter
from renewnat.stages.train.stopping import Curve
from renewnat.stages.train.validation import SUMS, ranking_score

MAX_LOSS = 1000  # guessing at random costs about 25


def parts(cfg: Any) -> tuple[Any, Any, Any]:
    """The task, the model and the criterion, seeded as by fairseq-train."""
    np.random.seed(cfg.common.seed)
    utils.set_torch_seed(cfg.common.seed)
    task = tasks.setup_task(cfg.task)
    return task, mark_tables(task.build_model(cfg.model)), task.build_criterion(cfg.criterion)


def _unwrapped(model: Any) -> Any:
    return getattr(model, "network", model)


def _padded_tokens(batch: dict[str, Any]) -> int:
    return max(batch["net_input"]["src_tokens"].numel(), batch["target"].numel())


class Loop(HostTrainer):
    def __init__(
        self,
        cfg: Any,
        training: Training,
        checkpoints: Path,
        parent: dict[str, torch.Tensor],
        bfloat16: bool = False,
    ) -> None:
        task, model, criterion = parts(cfg)
        if is_transformer(parent):
            parent = shrunk(parent, _unwrapped(model))
        inherit(_unwrapped(model), parent)
        super().__init__(cfg, task, model, criterion)
        self.task.load_dataset("valid")
        self.training, self.checkpoints = training, checkpoints
        self.precision = partial(in_bfloat16, self.device) if bfloat16 else nullcontext
        self.meter = Meter(self.device, sum(each.numel() for each in model.parameters()))
        self.batches = self._resume()
        self.is_told_to_finish = False

    def run(
        self, save_minutes: float, hardware: Hardware, is_over: Callable[[Curve], bool]
    ) -> None:
        """Only the first process writes. All know the scores, and so end together."""
        training, done = self.training, self.get_num_updates()
        writes = self.is_data_parallel_master
        progress = Progress(self.checkpoints, done, hardware) if writes else None
        scores = curve_until(self.checkpoints, done)
        saved, interrupts = time.monotonic(), []
        signal.signal(signal.SIGINT, lambda number, _: interrupts.append(number))
        for update, tokens in self._updates():
            validates = update % training.validate_every == 0 or update == training.updates
            if validates:
                scores[update], by_name = self._validate()
            ends = self._is_asked_to_finish() or (validates and is_over(scores))
            if progress:
                progress.tokens += tokens
                if validates or progress.due():
                    self._report(progress, update)
                if validates:
                    self._record(update, scores[update])
                    progress.validated(update, scores[update], by_name)
                    if by_name:
                        progress.show(update, self.task.samples(self.get_model()))
                stops = bool(interrupts)
                if ends or stops or validates or time.monotonic() - saved >= 60 * save_minutes:
                    saved = time.monotonic()
                    self._save(update)
                if stops:
                    print(f"Interrupted, and saved at update {update}.", flush=True)
                    raise SystemExit(128 + signal.SIGINT)
            if ends:
                break
        if progress:
            progress.board.close()

    def _is_asked_to_finish(self) -> bool:
        if self.data_parallel_world_size == 1:
            return is_asked_to_finish(self.checkpoints)
        return self.is_told_to_finish

    def _aggregate_logging_outputs(
        self, logs: list[Log], *numbers: Any, ignore: bool = False
    ) -> tuple[list[Log], list[float]]:
        """The processes could see the mark at different updates, so the first one tells here."""
        asked = self.is_data_parallel_master and is_asked_to_finish(self.checkpoints)
        logs, sums = super()._aggregate_logging_outputs(logs, *numbers, asked, ignore=ignore)
        self.is_told_to_finish = bool(sums.pop())
        return logs, sums

    def _report(self, progress: Progress, update: int) -> None:
        values = metrics.get_smoothed_values("interval")
        shown = (key for key in values if key.startswith(("loss", LOGGED, "lr", "gnorm")))
        progress.trained(update, {key: float(values[key]) for key in shown})
        metrics.reset_meters("interval")

    def _updates(self) -> Iterator[tuple[int, int]]:
        """Trains, and yields each update's number and target tokens."""
        while True:
            epoch = self.batches.next_epoch_itr()
            self.begin_epoch(self.batches.epoch)
            for samples in GroupedIterator(epoch, self.cfg.optimization.update_freq[0]):
                if self._step(samples):
                    yield self.get_num_updates(), int(metrics.get_meter("interval", "wpb").val)
                if self.get_num_updates() >= self.training.updates:
                    return

    def _step(self, samples: list[Any]) -> bool:
        """False where half precision overflowed, and lowered its scale in place of an update."""
        start = time.monotonic()
        try:
            with metrics.aggregate("interval"), self.precision():
                log = self.train_step(samples, raise_oom=True)
            if log and not log["loss"] < MAX_LOSS:
                raise FloatingPointError
        except FloatingPointError as error:
            raise DivergedError(self.get_num_updates()) from error
        self.meter.add(time.monotonic() - start, [_padded_tokens(each) for each in samples if each])
        return log is not None

    def _validate(self) -> tuple[float, dict[str, float]]:
        """The BLEU that ranks the checkpoint, and all the scores of a NAT model."""
        try:
            with metrics.aggregate(new_root=True) as meters:
                for sample in self.get_valid_iterator("valid").next_epoch_itr(shuffle=False):
                    self.valid_step(sample)
        except NotFiniteError as error:
            raise DivergedError(self.get_num_updates()) from error
        values = meters.get_smoothed_values()
        if by_name := {name: float(values[name]) for name in SUMS if name in values}:
            return ranking_score(by_name, self.training), by_name
        return float(values.get("bleu", 0)), {}  # there is none if all output is empty

    def _record(self, update: int, bleu: float) -> None:
        weights = _unwrapped(self.get_model()).state_dict()
        arrays = {name: tensor.numpy(force=True) for name, tensor in weights.items()}
        BestCheckpoints(self.checkpoints, self.training.average_best).record(update, bleu, arrays)

    def _save(self, update: int) -> None:
        self.consolidate_optimizer()
        state = utils.move_to_cpu(self.state_dict())
        state["extra_state"]["train_iterator"] = self.batches.state_dict()
        state["extra_state"]["batches"] = len(self.batches)
        content = BytesIO()  # writing to a file, torch would report a full disk as a bug of its own
        torch.save(state, content)
        save_state(content.getbuffer(), self.checkpoints, update)

    def _load(self, file: Path) -> dict[str, Any]:
        """fairseq's own takes only a state of the same precision."""
        state = torch.load(file, map_location="cpu", weights_only=False)  # the run wrote it
        last, model = state["optimizer_history"][-1], self.get_model()
        weights = dict(model.named_parameters())
        model.load_state_dict(state["model"], strict=True)
        self._build_optimizer()  # its fp32 weights come from the model's
        self.optimizer.load_state_dict(rearranged(state, weights, self.optimizer.state_dict()))
        self.lr_scheduler.load_state_dict(last["lr_scheduler_state"])
        self.set_num_updates(last["num_updates"])
        model.set_num_updates(last["num_updates"])
        self.lr_step(state["extra_state"]["train_iterator"]["epoch"])
        return state["extra_state"]

    def _resume(self) -> Any:
        update = newest_update(self.checkpoints)
        if not update:
            batches = self.get_train_iterator(epoch=1)
            self.lr_step(1)
            return batches
        extra = self._load(state_file(self.checkpoints, update))
        print(f"Resuming at update {update}.", flush=True)
        position = extra["train_iterator"]
        batches = self.get_train_iterator(position["epoch"])
        # An epoch has another number of batches on other GPUs: go on from the same share of it.
        done = position["iterations_in_epoch"] * len(batches) // extra["batches"]
        batches.load_state_dict(position | {"iterations_in_epoch": done})
        return batches
