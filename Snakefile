# RenewNAT, from raw text to the paper's tables and figures. The settings stand in config.yaml.
# No rule has a conda environment: docs/workflow.md says why, under Environments.

import re
import shlex
import sys
from pathlib import Path

from renewnat.study.cluster.site import Site
from renewnat.study.start import link_scratch, look_around, start
from renewnat.config.addresses import without_secrets
from renewnat.config.corpus import SPLITS, addressed
from renewnat.config.ids import REVISIONS
from renewnat.config.loading import imported_config, load_config
from renewnat.config.methods import BASE_MODELS
from renewnat.config.pretrained import PretrainedRun
from renewnat.errors import RenewNATError
from renewnat.runtime.machine import CUBLAS_LIBRARIES
from renewnat.study.environments import environment_folder
from renewnat.stages.package.card import with_teacher
from renewnat.study import layout
from renewnat.study.patches.ancient import look_past_ancient_inputs
from renewnat.study.patches.dry_run import remember_the_real_executor
from renewnat.study.patches.importing import on_start, rerun_by_times_alone
from renewnat.study.patches.timers import keep_one_timer
from renewnat.study.patches.until import go_on_after_until_jobs
from renewnat.study.artifacts import WITH_COMET
from renewnat.study.jobs.calls import Arguments, Tracked, after_making, again_if, is_ours
from renewnat.study.results_folder import was_disturbed
from renewnat.study.study import Study
from renewnat.study.systems import deployed_systems, ranking_teacher
from renewnat.stages.train.memory import KEEP_MEMORY

ROOT = Path(str(workflow.current_basedir))
IS_IMPORTED = len(workflow.included_stack) > 1
HAS_DEFAULT_TARGET = workflow.default_target is not None  # an importer's first rule
look_past_ancient_inputs()
go_on_after_until_jobs()
rerun_by_times_alone()
remember_the_real_executor()
keep_one_timer()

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
    if settings.cluster.scratch:
        link_scratch(settings.cluster.scratch)
    study = Study(settings)
    site = Site(study, workflow)
    if workflow.is_main_process:
        look_around(study)
except RenewNATError as error:
    sys.exit(str(error))
config.update(without_secrets(config))  # `snakemake --report` shows it


on_start(workflow, lambda: start(site, ROOT))


onsuccess:
    if settings.rehearsal:
        from renewnat.stages.report.costs import rehearsal_summary  # slow to import

        print(rehearsal_summary(RESULTS.folder), file=sys.stderr)


include: "rules/functions/common.smk"
include: "rules/data.smk"
include: "rules/train.smk"
include: "rules/teacher.smk"
include: "rules/decode.smk"
include: "rules/score.smk"
include: "rules/report.smk"


# What all our rules share. A module that is imported twice meets the first copy's rules again.
for each in filter(is_ours, workflow.rules):
    if not each.params[0].is_attached:
        each.params[0].attach(each)
        each.set_params(device=lambda wildcards: site.device)
        # Whatever result is asked for, the manifest says which config it is of.
        first = Path(each.output[0])
        if first.is_relative_to(layout.RESULTS) and first != RESULTS.config:
            each.set_input(ancient(RESULTS.manifest))


rule all:
    default_target: not HAS_DEFAULT_TARGET
    input:
        rules.report.output,
        rules.report.input,  # or a deleted table would stay deleted
        [RESULTS.scores("models", run.name) for run in study.runs.values()],
        rules.best.output if study.one_pass_runs() else [],
