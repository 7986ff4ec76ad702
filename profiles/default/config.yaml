# Snakemake reads this by itself, and it overrides --profile: keep resources out of it.
keep-going: true # a failed run stops no other
rerun-incomplete: true
rerun-triggers: [mtime] # changed settings are found by renewnat/study/jobs/calls.py
nolock: true # the workflow has a lock of its own, which a kill releases
