"""Objectives, checkpoint averaging and distillation."""
