"""Which of sacreBLEU's tokenizers suits a language."""

import re
from typing import Literal

Tokenizer = Literal["13a", "intl", "zh", "ja-mecab", "ko-mecab", "char"]

SUITED: dict[str, Tokenizer] = {
    **dict.fromkeys(["zh", "zho", "cmn", "yue"], "zh"),
    **dict.fromkeys(["ja", "jpn"], "ja-mecab"),
    **dict.fromkeys(["ko", "kor"], "ko-mecab"),
    # Written without spaces, and sacreBLEU has no word splitter for them.
    **dict.fromkeys(["th", "tha", "lo", "lao", "km", "khm", "my", "mya"], "char"),
    **dict.fromkeys(["bo", "bod", "dz", "dzo"], "char"),
}


def tokenizer_for(language: str) -> Tokenizer:
    return SUITED.get(re.split("[-_]", language.lower())[0], "13a")
