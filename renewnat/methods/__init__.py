"""Base models and MLM strategies, a file each. config/methods.py registers them."""
