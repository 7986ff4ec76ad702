"""Choosing the threshold, translating the test set, and scoring it."""
