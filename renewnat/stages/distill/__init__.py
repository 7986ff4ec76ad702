"""Distillation: a teacher turns source lines into target lines."""
