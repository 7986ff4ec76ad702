"""The vocabulary, subword segmentation and the MODEL folder."""
