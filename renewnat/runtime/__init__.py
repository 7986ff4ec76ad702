"""From a MODEL folder to translations. Nothing here imports torch."""
