# RenewNAT, from raw text to the paper's tables and figures. The settings stand in config.yaml.

import re
import shlex
import sys
from pathlib import Path

from renewnat.cluster.site import Site
from renewnat.cluster.start import link_scratch, start
from renewnat.config.corpus import SPLITS, addressed
from renewnat.config.ids import REVISIONS, download_id
from renewnat.config.loading import merged
from renewnat.config.methods import BASE_MODELS
from renewnat.config.pretrained import PretrainedRun
from renewnat.errors import RenewNATError
from renewnat.environments import CUBLAS_LIBRARIES, environment_folder
from renewnat.export.card import with_teacher
from renewnat import layout
from renewnat.patches.ancient import look_past_ancient_inputs
from renewnat.study.artifacts import WITH_COMET
from renewnat.calls import Arguments, Tracked
from renewnat.study.study import Study
from renewnat.study.systems import ranking_teacher
from renewnat.training.memory import KEEP_MEMORY

ROOT = Path(workflow.basedir)
look_past_ancient_inputs()

try:
    given = workflow.config_settings
    settings = merged(map(Path, given.configfiles), given.config)
    if settings.cluster.scratch:
        link_scratch(settings.cluster.scratch)
    study = Study(settings)
    site = Site(study, workflow)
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


for each in workflow.rules:
    each.params[0].attach(each)


rule all:
    default_target: True
    input:
        rules.report.output,
        rules.report.input,  # or a deleted table would stay deleted
        rules.best.output if study.one_pass_runs() else [],
