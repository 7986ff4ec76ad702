"""The machines that a study runs on. None of this enters a run's id."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from renewnat.config.base import Positive, Settings, Size

Word = Annotated[str, Field(pattern=r"^[\w.,:@+-]+$")]


class Gpus(Settings):
    per_job: Size
    total: Size | None
    stand_ins: bool
    jobs_each: Size = 1


class Cluster(Settings):
    account: Word | None
    partition: Word | None
    max_hours: Positive
    gpu_partition: Word | None
    gpu_type: Annotated[str, Field(pattern=r"^[\w.+-]+$")] | None
    gres: bool = False
    qos: Word | None
    scratch: Path | None
