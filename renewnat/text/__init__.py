"""The vocabulary, normalizing, and subword segmentation."""
