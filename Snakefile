# RenewNAT, from raw text to the paper's tables and figures. The settings stand in config.yaml.
# No rule has a conda environment: docs/workflow.md says why, under Environments.

import atexit
import re
import shlex
import sys
from contextlib import ExitStack
from functools import cache
from pathlib import Path

from renewnat.config.addresses import hidden_in, without_secrets
from renewnat.config.corpus import SPLITS, addressed
from renewnat.config.loading import imported_config, load_config
from renewnat.config.pretrained import PretrainedRun, has_own_subwords
from renewnat.errors import RenewNATError
from renewnat.files import read_json
from renewnat.runtime.machine import CUBLAS_LIBRARIES
from renewnat.stages.train.memory import KEEP_MEMORY
from renewnat.study import layout, retrain
from renewnat.study.cluster import executor
from renewnat.study.cluster.site import Site
from renewnat.study.earlier import stored_pages, stored_shard
from renewnat.study.edition import Edition
from renewnat.study.environments import environment_folder
from renewnat.study.jobs.calls import Arguments
from renewnat.study.patches.dry_run import remember_the_real_executor
from renewnat.study.patches.forcing import force
from renewnat.study.patches.importing import on_start, rerun_by_times_alone
from renewnat.study.patches.timers import keep_one_timer
from renewnat.study.patches.until import go_on_after_until_jobs
from renewnat.study.publishing import has_other_results
from renewnat.study.results import ResultFiles
from renewnat.study.scratch import scratch_linked
from renewnat.study.start import start
from renewnat.study.study import Study

ROOT = Path(str(workflow.current_basedir))
IS_IMPORTED = len(workflow.included_stack) > 1
HAS_DEFAULT_TARGET = workflow.default_target is not None  # an importer's first rule
go_on_after_until_jobs()
rerun_by_times_alone()
remember_the_real_executor()
keep_one_timer()
executor.register()

try:
    if IS_IMPORTED and config:
        settings = imported_config(config, map(Path, workflow.configfiles))
    elif len(workflow.configfiles) > len(workflow.config_settings.configfiles):
        raise RenewNATError("The module gets none of your config. Add `config: config` to it.")
    else:
        given = workflow.config_settings
        settings = load_config(map(Path, given.configfiles), given.config_args or ())
    if str(workflow.modifier.modify_path(str(layout.WORK), "output")) != str(layout.WORK):
        raise RenewNATError("The module takes no prefix. Give the study another folder by workdir.")
    until_exit = ExitStack()
    until_exit.enter_context(scratch_linked(settings.cluster.scratch))
    atexit.register(until_exit.close)

    study = Study(settings, retrain.REQUESTED)
    results = ResultFiles(study)
    edition = Edition(results)
    site = Site(study, workflow)
except RenewNATError as error:
    sys.exit(str(error))
# Snakemake logs its command, hands --config to a cluster's jobs, and shows the config in its report.
sys.argv = hidden_in(sys.argv, settings.addresses)
given = workflow.config_settings
given.config_args = given.config_args and hidden_in(given.config_args, settings.addresses)
config.update(without_secrets(config))

on_start(workflow, lambda: start(site, edition, ROOT))


onsuccess:
    if settings.rehearsal:
        from renewnat.stages.report.costs import rehearsal_summary  # slow to import

        print(rehearsal_summary(edition.files.folder), file=sys.stderr)


include: "rules/functions/common.smk"
include: "rules/data.smk"
include: "rules/train.smk"
include: "rules/teacher.smk"
include: "rules/decode.smk"
include: "rules/score.smk"
include: "rules/report.smk"
include: "rules/targets.smk"


rule all:
    default_target: not HAS_DEFAULT_TARGET
    input:
        lambda w: before_the_choices("all"),
        lambda w: published("all"),
