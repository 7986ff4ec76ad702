"""Validated settings. Their defaults and meanings stand in config.yaml."""
