"""From score files to tables."""
