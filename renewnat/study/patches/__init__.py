"""All that changes Snakemake or its SLURM plug-in, each with its reason.

They use private parts, so pyproject.toml pins both exactly.
"""
