"""Learning a joint BPE, and cutting a corpus with it."""

from collections import Counter
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path

from sentencepiece import SentencePieceProcessor, SentencePieceTrainer

from renewnat.config.corpus import Subwords
from renewnat.errors import RenewNATError
from renewnat.files import read_aligned, read_lines, write_aligned
from renewnat.text import vocabulary
from renewnat.text.segmenter import SENTENCEPIECE_FILE, Segmenter


def learn(text: Path, languages: list[str], subwords: Subwords, output: Path) -> None:
    model = BytesIO()
    lines = (line for language in languages for line in read_lines(text / f"train.{language}"))
    try:
        SentencePieceTrainer.train(
            sentence_iterator=lines,
            model_writer=model,
            model_type="bpe",
            vocab_size=subwords.size,
            byte_fallback=True,
            bos_id=vocabulary.BOS,
            pad_id=vocabulary.PAD,
            eos_id=vocabulary.EOS,
            unk_id=vocabulary.UNK,
            control_symbols=list(vocabulary.SPECIALS[vocabulary.MASK :]),
            num_threads=1,
            minloglevel=1,
        )
    except RuntimeError as error:
        reason = str(error).rpartition("] ")[2]
        raise RenewNATError(f"subwords.size {subwords.size} does not fit: {reason}") from error
    output.mkdir(parents=True, exist_ok=True)
    (output / SENTENCEPIECE_FILE).write_bytes(model.getvalue())
    learnt = SentencePieceProcessor(model_proto=model.getvalue())
    words = map(learnt.id_to_piece, range(vocabulary.FIRST_WORD, len(learnt)))
    vocabulary.Vocabulary(words).save(output)


def segment(
    text: Path, subwords: Path, languages: list[str], max_length: int, output: Path
) -> None:
    """Write the pairs that fairseq trains and validates on: 1 to max_length pieces a side."""
    segmenter = Segmenter(subwords)

    def pairs(split: str, counts: Counter[str]) -> Iterator[tuple[str, str]]:
        for pair in read_aligned(*(text / f"{split}.{language}" for language in languages)):
            first, second = map(segmenter.split, pair)
            kept = 0 < len(first) <= max_length and 0 < len(second) <= max_length
            counts["kept" if kept else "dropped for their length"] += 1
            if kept:
                yield " ".join(first), " ".join(second)

    for split in ("train", "valid"):
        counts: Counter[str] = Counter()
        first, second = (output / f"{split}.{language}" for language in languages)
        write_aligned(first, second, pairs(split, counts))
        print(split, dict(counts))
        if not counts["kept"]:
            raise RenewNATError(
                f"No {split} pair has 1 to {max_length} subwords: raise max_length."
            )
