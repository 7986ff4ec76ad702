"""From a model folder to translations. Nothing here imports torch."""
