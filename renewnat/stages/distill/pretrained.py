"""A pretrained teacher at work, in int8."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import ctranslate2

from renewnat.config.corpus import Text
from renewnat.files import read_json
from renewnat.runtime.ctranslate import check_finite, compute_type
from renewnat.stages.distill.families import Marks
from renewnat.stages.distill.punctuation import Punctuation
from renewnat.text.words import normalize, words_for

TOKENIZER_FOLDER, MARKS_FILE, ORIGIN_FILE = "tokenizer", "marks.json", "origin.json"
LONGEST = 500  # tokens a side: Marian and T5 have 512 positions


class Translation(NamedTuple):
    text: str
    finished: bool


def _allowance(source: Sequence[str]) -> int:
    """A longer translation has run away."""
    return min(3 * len(source) + 10, LONGEST)


class PretrainedTeacher(ABC):
    """From raw text to raw text, with subwords of its own."""

    length_penalty = 1.0

    def __init__(self, text: Text) -> None:
        self.source, self.target = (words_for(each, text.moses) for each in text.languages)

    @abstractmethod
    def search(
        self, lines: Sequence[str], beam: int, batch_size: int = 32
    ) -> list[Translation]: ...

    def translate(self, lines: Sequence[str], beam: int, batch_size: int = 32) -> list[str]:
        """To be scored beside students, so without what they cannot write."""
        return [self.target.comparable(each.text) for each in self.search(lines, beam, batch_size)]

    def teach(self, lines: Sequence[str], beam: int) -> list[str | None]:
        """From training text to training text. None is a line that it cannot finish."""
        found = self.search([self.source.detokenize(line.split()) for line in lines], beam)
        return [" ".join(self.target.tokenize(text)) if done else None for text, done in found]


class HubTeacher(PretrainedTeacher):
    """A model with a tokenizer of `transformers`. Opening one needs envs/teacher.txt."""

    def __init__(
        self, folder: Path, text: Text, threads: int, device: str = "cpu", workers: int = 1
    ) -> None:
        from transformers import AutoTokenizer

        super().__init__(text)
        self.marks = Marks(**read_json(folder / MARKS_FILE))
        self.tokenizer = AutoTokenizer.from_pretrained(
            folder / TOKENIZER_FOLDER,
            split_special_tokens=True,  # a </s> in a line is HTML, and does not end it
            clean_up_tokenization_spaces=False,  # it would take French's space before ? and !
        )
        self.kind = type(self.tokenizer).__name__
        self.punctuation = Punctuation(self.kind, text.source, self._knows)
        if self.marks.source_language:
            self.tokenizer.src_lang = self.marks.source_language
        # Plain int8 would keep the fp16 that a model was saved in, and there T5 overflows.
        precision = compute_type(device, "int8_float32")
        self.model = ctranslate2.Translator(
            str(folder),
            device,
            compute_type=precision,
            intra_threads=threads,
            inter_threads=workers,
        )
        # CTranslate2 adds the end token itself to a model that came from Marian or fairseq.
        config = folder / "config.json"
        self.adds_end = config.exists() and read_json(config).get("add_source_eos", False)

    def _knows(self, mark: str) -> bool:
        if self.kind == "MarianTokenizer":  # its vocabulary has the target's marks too
            pieces = self.tokenizer.spm_source
            if pieces.unk_id() in pieces.encode(mark):
                return False
        return self.tokenizer.unk_token_id not in self.tokenizer.encode(mark)

    def tokens(self, line: str) -> list[str]:
        text = self.marks.prompt + self.punctuation.as_learnt(normalize(line))
        if self.kind == "MarianTokenizer" and not self.marks.prompt:
            text = f" {text}"  # or a line that starts with >>a quotation<< would name a language
        if self.kind == "T5Tokenizer":  # its end token is a subword too, and so is never split
            text = text.replace("</s>", "</ s>")
        return self.tokenizer.convert_ids_to_tokens(self.tokenizer.encode(text))

    def search(self, lines: Sequence[str], beam: int, batch_size: int = 32) -> list[Translation]:
        sources, prefix = [*map(self.tokens, lines)], [*self.marks.target_prefix]
        results = self.model.translate_batch(
            [source[:-1] for source in sources] if self.adds_end else sources,
            target_prefix=[prefix] * len(sources) if prefix else None,
            beam_size=beam,
            length_penalty=self.length_penalty,
            max_batch_size=batch_size,
            max_input_length=LONGEST,
            max_decoding_length=max(map(_allowance, sources)) + len(prefix),
            disable_unk=True,
            return_scores=True,
        )
        check_finite(score for result in results for score in result.scores)
        found = []
        for line, source, result in zip(lines, sources, results, strict=True):
            tokens, limit = result.hypotheses[0][len(prefix) :], _allowance(source)
            ids = self.tokenizer.convert_tokens_to_ids(tokens[:limit]) if line.strip() else []
            text = normalize(self.tokenizer.decode(ids, skip_special_tokens=True))
            found.append(Translation(text, len(tokens) < limit and len(source) <= LONGEST))
        return found
