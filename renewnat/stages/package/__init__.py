"""From weights to a MODEL folder."""
