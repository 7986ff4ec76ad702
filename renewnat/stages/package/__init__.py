"""From weights to a model folder."""
