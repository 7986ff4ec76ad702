"""Learning a joint BPE from the cleaned training text."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from io import BytesIO
from itertools import chain
from pathlib import Path
from typing import Any

from sentencepiece import SentencePieceProcessor, SentencePieceTrainer, set_random_generator_seed
from subword_nmt.learn_bpe import learn_bpe

from renewnat.config.corpus import Corpus
from renewnat.config.data_bin import dictionary
from renewnat.errors import RenewNATError
from renewnat.files import read_lines, write_lines
from renewnat.stages.data.clean import PARAGRAPHS
from renewnat.stages.data.segmented import import_subwords
from renewnat.text import vocabulary
from renewnat.text.pieces import BPE_FILE, SENTENCEPIECE_FILE, SubwordNmt
from renewnat.text.words import merged, truecase_file, usual_forms, words_of

# subword-nmt holds kilobytes for each distinct word, and WMT14 has millions, most seen once.
MAX_WORD_TYPES = 300_000
MAX_SENTENCES = 2_000_000  # SentencePiece holds them all in memory, so it gets a sample
MAX_BYTES = 4192  # of a line: SentencePiece skips longer ones
WORD = re.compile(r"[^\W\d]+")
FREQUENT, FEWEST, MOST = 5, 1000, 32_000  # for `size: auto`


def learn(corpus: Corpus, text: Path, output: Path) -> None:
    output.mkdir(parents=True, exist_ok=True)

    def sentences(language: str) -> Iterator[list[str]]:
        return map(str.split, read_lines(text / f"train.{language}"))

    def recased(language: str) -> Iterator[list[str]]:
        if corpus.moses and corpus.moses.case == "truecase":
            words = map(merged, sentences(language))
            write_lines(output / truecase_file(language), usual_forms(words))
        recase = words_of(corpus.text(*corpus.languages), language, output).recase
        return map(recase, sentences(language))

    sides = [*map(recased, corpus.languages)]
    if corpus.segmented:
        folder = corpus.data_bin
        dictionaries = [dictionary(folder, each) for each in corpus.languages] if folder else []
        symbols = import_subwords(corpus.segmented, sides, output, dictionaries)
        return vocabulary.Vocabulary(symbols).save(output)
    size = corpus.subwords.size
    if size == "auto":
        size = suitable_size(chain(*map(sentences, corpus.languages)))
        symbols = _learn_sentencepiece(chain(*sides), size, output, hard_vocab_limit=False)
    elif corpus.subwords.kind == "sentencepiece":
        symbols = _learn_sentencepiece(chain(*sides), size, output)
    else:
        symbols = _learn_subword_nmt(chain(*sides), size, output)
    vocabulary.Vocabulary(symbols).save(output)


def suitable_size(sentences: Iterable[list[str]]) -> int:
    """Room for every character, and for each word that is frequent enough to be learnt whole."""
    words, characters = Counter[str](), set[str]()
    for line in map(" ".join, sentences):
        words.update(WORD.findall(line))
        characters.update(line)
    frequent = sum(count >= FREQUENT for count in words.values())
    return len(characters) + min(max(frequent, FEWEST), MOST)


def _learn_subword_nmt(sentences: Iterable[list[str]], merges: int, output: Path) -> list[str]:
    words: Counter[str] = Counter()
    for sentence in sentences:
        words.update(sentence)
    commonest = (f"{word} {count}" for word, count in words.most_common(MAX_WORD_TYPES))
    with (output / BPE_FILE).open("w", encoding="utf-8") as codes:
        learn_bpe(commonest, codes, merges, is_dict=True)
    bpe = SubwordNmt(output)
    return sorted({piece for word in words for piece in bpe.split([word])})


def _learn_sentencepiece(
    sentences: Iterable[list[str]], size: int, output: Path, **options: Any
) -> list[str]:
    model = BytesIO()
    too_long: Counter[bool] = Counter()

    def lines() -> Iterator[str]:
        for line in map(" ".join, sentences):
            too_long[len(line.encode()) > MAX_BYTES] += 1
            yield line

    set_random_generator_seed(1)
    try:
        SentencePieceTrainer.train(
            sentence_iterator=lines(),
            model_writer=model,
            model_type="bpe",
            vocab_size=size,
            byte_fallback=True,
            normalization_rule_name="identity",  # its NFKC would rewrite ², … and CJK punctuation
            bos_id=vocabulary.BOS,
            pad_id=vocabulary.PAD,
            eos_id=vocabulary.EOS,
            unk_id=vocabulary.UNK,
            control_symbols=list(vocabulary.SPECIALS[vocabulary.MASK :]),
            input_sentence_size=MAX_SENTENCES,
            num_threads=1,
            minloglevel=1,
            **options,
        )
    except RuntimeError as error:
        if too_long[True] >= max(1, too_long[False]):
            raise RenewNATError(
                f"{too_long[True]:,} of the {too_long.total():,} training lines have over "
                f"{MAX_BYTES:,} bytes. {PARAGRAPHS}"
            ) from error
        raise RenewNATError(f"subwords.size {size:,} does not fit: {_why(str(error))}") from error
    (output / SENTENCEPIECE_FILE).write_bytes(model.getvalue())
    learnt = SentencePieceProcessor(model_proto=model.getvalue())
    return [learnt.id_to_piece(id_) for id_ in range(vocabulary.FIRST_WORD, len(learnt))]


def _why(error: str) -> str:
    if most := re.search(r"too high .* <= (\d+)", error):
        return f"the training text yields only {most[1]} subwords. Set it to that or less."
    if least := re.search(r"smaller than required_chars. \d+ vs (\d+)", error):
        return f"the text's characters and the 256 bytes alone take {least[1]}. Set it higher."
    return error.rpartition("] ")[2]
