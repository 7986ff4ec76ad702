"""What a job gets on this machine, or asks for on a cluster."""

import math
import shutil
from functools import cached_property
from typing import Any

from renewnat.config.pretrained import AnyRun
from renewnat.config.runs import Run
from renewnat.study.cluster.gpus import visible_gpus
from renewnat.study.cluster.needs import NEEDS, grown, training_minutes, useful_gpus
from renewnat.study.study import Study

MAX_THREADS = 8
ONE_FOR_EACH_RUN = "tune", "decode_nat", "decode_transformer", "score_model"


class Site:
    """Snakemake chooses its executor after it has read the rules, so all is asked for late."""

    def __init__(self, study: Study, workflow: Any) -> None:
        self.study, self.config, self.workflow = study, study.config, workflow

    @property
    def is_cluster(self) -> bool:
        """In a dry run, whether the real one would be."""
        return getattr(self.workflow, "is_for_cluster", False) or self.workflow.remote_exec

    @cached_property
    def gpus(self) -> int:
        """How many may be in use at once."""
        limit = self.config.gpus.total or 10**6
        if self.config.device == "cpu":
            return 0
        if self.is_cluster:
            return limit
        if self.config.gpus.stand_ins:
            return min(limit, len(visible_gpus()))
        if not shutil.which("nvidia-smi") and self.config.device == "auto":
            return 0  # spares the import of torch
        import torch

        return min(limit, torch.cuda.device_count())

    @property
    def gpu_seats(self) -> int:
        """How many jobs of one GPU may run at once. SLURM gives each its own."""
        return self.gpus if self.is_cluster else self.gpus * self.config.gpus.jobs_each

    @property
    def device(self) -> str:
        """Never auto: a job that was meant for a GPU and finds none must fail."""
        return "cuda" if self.gpus and not self.config.gpus.stand_ins else "cpu"

    @property
    def max_minutes(self) -> int:
        return max(1, round(60 * self.config.cluster.max_hours))

    @property
    def save_minutes(self) -> float:
        """A job must save well before its time is up, or it would never get further."""
        return min(self.config.save_minutes, self.max_minutes / 4 if self.is_cluster else math.inf)

    def gpus_for(self, rule: str, run: AnyRun) -> int:
        if rule != "train":
            return min(int(NEEDS[rule].gpu), self.gpus)
        assert isinstance(run, Run)
        return min(useful_gpus(run, self.config), self.gpus)

    def threads(self, rule: str, run: AnyRun) -> int:
        gpus = self.gpus_for(rule, run)
        if self.is_cluster:
            cores = grown(NEEDS[rule].cores, self.study.parameters(run)) * max(1, gpus)
            return max(cores, self.config.timing.threads) if rule == "time" else cores
        cores = self.workflow.cores
        if rule == "time":
            return cores  # all of them, so that no other job runs meanwhile
        if gpus:
            return max(1, min(cores * gpus // self.gpu_seats, MAX_THREADS * gpus))
        return max(1, min(cores // self._side_by_side(rule, run), MAX_THREADS))

    def resources(
        self, rule: str, run: AnyRun, attempt: int, on_cpu: bool = False
    ) -> dict[str, Any]:
        """By the names of Snakemake's SLURM plug-in. None asks for nothing."""
        gpus = 0 if on_cpu else self.gpus_for(rule, run)
        cores = self.threads(rule, run)
        need, size = NEEDS[rule], self.study.parameters(run)
        minutes = grown(need.minutes, size)
        if rule == "train":
            assert isinstance(run, Run)
            minutes += training_minutes(run, self.study.vocabulary_size(run), gpus, cores)
        return self.placement(gpus) | {
            "gpu": gpus,
            "nodes": 1,
            "cpus_per_task": cores,  # `--cores all` caps threads at the login node's cores
            "mem_mb": grown(need.megabytes, size) * max(1, gpus) * min(attempt + 1, 4) // 2,
            "runtime": min(minutes * 2 ** (attempt - 1), self.max_minutes),
        }

    def placement(self, gpus: int) -> dict[str, Any]:
        """The resources that say where a job with so many GPUs runs."""
        cluster = self.config.cluster
        return {
            "gpu_model": cluster.gpu_type if gpus else None,
            "gpu_by_gres": 1 if gpus and cluster.gres else None,
            "slurm_account": cluster.account,
            "slurm_partition": (cluster.gpu_partition if gpus else None) or cluster.partition,
            "qos": cluster.qos,
        }

    def resource_names(self) -> list[str]:
        """Those left out can come from Snakemake's --default-resources."""
        always = ["gpu", "nodes", "cpus_per_task", "mem_mb", "runtime"]
        return always + [name for name, value in self.placement(gpus=1).items() if value]

    def _side_by_side(self, rule: str, run: AnyRun) -> int:
        """Jobs that can run at once share the cores."""
        if rule == "train":
            return sum(other.distilled == run.distilled for other in self.study.runs.values())
        if rule == "distill_shard":
            return self.study.grid.preset(run.direction).teacher.shards
        single = NEEDS[rule].cores[0] == 1 or rule in ONE_FOR_EACH_RUN
        return self.workflow.cores if single else 1
