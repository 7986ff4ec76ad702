"""Objectives, the optimizer and checkpoints."""
