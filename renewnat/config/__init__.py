"""Validated settings. Their defaults stand in config.yaml and defaults/."""
