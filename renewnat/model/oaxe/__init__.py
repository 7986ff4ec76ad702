"""OaXE (Du, Tu and Jiang, 2021): cross-entropy that does not punish the order of words."""
