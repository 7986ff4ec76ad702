"""Draft, mask, renew: the algorithm, its engines and the Translator."""
