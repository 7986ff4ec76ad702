# RenewNAT, from raw text to the paper's tables and figures. The settings stand in config.yaml.

import re
import shlex
import sys
from pathlib import Path

from renewnat.cluster.site import Site
from renewnat.cluster.start import link_scratch, start
from renewnat.config.corpus import SPLITS
from renewnat.config.workflow import Config
from renewnat.errors import RenewNATError
from renewnat.overlay import overlay_folder
from renewnat.study.artifacts import WITH_COMET
from renewnat.config.runs import REVISIONS, download_id
from renewnat.study.study import Study
from renewnat.training.memory import KEEP_MEMORY

ROOT = Path(workflow.basedir)


configfile: ROOT / "config.yaml"


try:
    settings = Config.checked(config, "The config")
    study = Study(settings)
    site = Site(study, workflow)
    if settings.cluster.scratch:
        link_scratch(settings.cluster.scratch)
except RenewNATError as error:
    sys.exit(str(error))


onstart:
    try:
        start(site, ROOT)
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
