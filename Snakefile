# RenewNAT, from raw text to Table 1. The settings stand in config.yaml.

import re
import shlex
import sys
from pathlib import Path

from renewnat.config.corpus import SPLITS
from renewnat.config.workflow import Config
from renewnat.errors import RenewNATError
from renewnat.overlay import build_overlay, overlay_folder
from renewnat.study import REVISIONS, Study, download_id

ROOT = Path(workflow.basedir)


configfile: ROOT / "config.yaml"


try:
    settings = Config.checked(config, "The config")
except RenewNATError as error:
    sys.exit(str(error))

study = Study(settings)
RESULTS, LOGS = f"results/{settings.study}", f"work/logs/studies/{settings.study}"

# Written into commands, not params: another interpreter, overlay or device must rerun nothing.
FAIRSEQ = ROOT / "envs/fairseq.txt", Path("work/envs")
JOB = f"{shlex.quote(sys.executable)} -m renewnat.job"
FAIRSEQ_JOB = f"PYTHONPATH={shlex.quote(str(overlay_folder(*FAIRSEQ)))} {JOB}"


wildcard_constraints:
    **dict.fromkeys(["corpus", "dataset", "direction", "file", "id", "run"], "[^/]+"),


onstart:
    build_overlay(*FAIRSEQ)


include: "rules/paths.smk"
include: "rules/data.smk"
include: "rules/train.smk"
include: "rules/teacher.smk"
include: "rules/decode.smk"
include: "rules/score.smk"
include: "rules/report.smk"


rule all:
    default_target: True
    input:
        rules.table1.output,
