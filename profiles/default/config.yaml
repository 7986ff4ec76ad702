# Snakemake reads this by itself, and it overrides --profile: keep resources out of it.
keep-going: true # a failed run stops no other
ignore-incomplete: true # every output appears whole, or not at all
rerun-triggers: [mtime] # a changed setting changes the output's path
nolock: true # the workflow has a lock of its own, which a kill releases
