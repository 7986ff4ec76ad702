"""Mask-Predict (Ghazvininejad et al., 2019): RenewNAT with K = N, decoded in several passes."""
