"""Moses settings for text that has none of its own."""

from renewnat.config.corpus import Moses

# The NAT papers' convention for WMT14, for corpora that have no Moses recipe of their own.
CASED_MOSES = Moses(
    normalize_punctuation=False,
    strip_diacritics=False,
    split_hyphens=True,
    case="keep",
    max_words=1,
    max_ratio=None,
)
