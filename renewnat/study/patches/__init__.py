"""All that changes Snakemake, each with its reason.

They use private parts, so pyproject.toml pins it exactly.
"""
