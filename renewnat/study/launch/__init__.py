"""`renewnat run`: Snakemake on the workflow that came with the package, told readably."""
