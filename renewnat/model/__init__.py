"""The RenewNAT network, in plain PyTorch."""
