# RenewNAT, from raw text to the paper's tables and figures. The settings stand in config.yaml.

import re
import shlex
import sys
from pathlib import Path

from renewnat.config.corpus import SPLITS
from renewnat.config.workflow import Config
from renewnat.errors import RenewNATError
from renewnat.evaluation import comet
from renewnat.overlay import build_overlay, overlay_folder
from renewnat.study.artifacts import WITH_COMET
from renewnat.study.runs import REVISIONS, download_id
from renewnat.study.study import Study

ROOT = Path(workflow.basedir)


configfile: ROOT / "config.yaml"


try:
    settings = Config.checked(config, "The config")
    study = Study(settings)
except RenewNATError as error:
    sys.exit(str(error))


onstart:
    try:
        if settings.device == "cuda":
            from renewnat.devices import choose_device

            choose_device("cuda")
        build_overlay(ROOT / "envs/fairseq.txt", Path("work/envs"))
        if settings.comet and set(WITH_COMET) & set(study.artifacts):
            comet.prepare(settings.comet, ROOT / "envs/comet.txt", Path("work"))
    except RenewNATError as error:
        raise WorkflowError(str(error)) from None


include: "rules/common.smk"
include: "rules/data.smk"
include: "rules/train.smk"
include: "rules/teacher.smk"
include: "rules/decode.smk"
include: "rules/score.smk"
include: "rules/report.smk"


rule all:
    default_target: True
    input:
        rules.report.output,
