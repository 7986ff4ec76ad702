# Snakemake reads this by itself, and it overrides --profile: keep resources out of it.
keep-going: true # a failed run stops no other
rerun-incomplete: true
