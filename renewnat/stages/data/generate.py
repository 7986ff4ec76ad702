"""A seeded German-English corpus with what makes NAT hard.

Reordering: German verbs stand second or last, and time comes before place. Agreement: case,
gender, number, a/an. Changes of length: compounds, do-support, the perfect tense. Several valid
translations: synonyms, aspect, contractions, and the order of objects and adverbs.
"""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from random import Random
from typing import NamedTuple

from renewnat.config.corpus import SPLITS, Generator
from renewnat.files import write_aligned
from renewnat.stages.data import lexicon

LESS_USUAL = 0.2  # how often English takes the second of two valid choices


class Phrase(NamedTuple):
    german: str = ""
    english: str = ""
    plural: bool = False


class Clause(NamedTuple):
    subject: Phrase
    verb: lexicon.Verb
    recipient: Phrase
    thing: Phrase
    time: Phrase
    place: Phrase
    tense: str
    negated: bool


def _join(*words: str) -> str:
    return " ".join(filter(None, words))


class Grammar:
    def __init__(self, seed: int, second_clause: float = 0.25, detail: float = 1) -> None:
        self.random, self.second_clause, self.detail = Random(seed), second_clause, detail

    def sentence(self) -> tuple[str, str]:
        main = self._clause()
        german, english = self._german(main, subordinate=False), self._english(main)
        if self._chance(self.second_clause):
            conjunction, other = self._entry(lexicon.CONJUNCTIONS), self._clause()
            german += f", {conjunction.german} {self._german(other, subordinate=True)}"
            english += f" {conjunction.english} {self._english(other)}"
        return f"{german[0].upper()}{german[1:]}.", f"{english[0].upper()}{english[1:]}."

    def _clause(self) -> Clause:
        verb = self.random.choice(lexicon.VERBS)
        negated = self._chance(0.2)
        return Clause(
            subject=self._noun_phrase(lexicon.AGENTS, "nominative"),
            verb=verb,
            recipient=self._noun_phrase(lexicon.AGENTS, "dative") if verb.objects > 1 else Phrase(),
            # German negates an indefinite object with "kein", which this grammar lacks.
            thing=self._noun_phrase(lexicon.THINGS, "accusative", negated)
            if verb.objects
            else Phrase(),
            time=self._entry(lexicon.TIMES) if self._chance(0.3 * self.detail) else Phrase(),
            place=self._entry(lexicon.PLACES) if self._chance(0.3 * self.detail) else Phrase(),
            tense=self.random.choice(["present", "present", "past", "future"]),
            negated=negated,
        )

    def _noun_phrase(self, nouns: list[lexicon.Noun], case: str, definite: bool = False) -> Phrase:
        noun, plural = self.random.choice(nouns), self._chance(0.3)
        definite = definite or self._chance(0.5)
        adjective = (
            self._entry(lexicon.ADJECTIVES) if self._chance(0.35 * self.detail) else Phrase()
        )

        def form(table: dict[str, str]) -> str:
            return table[case].split()[lexicon.GENDERS.index("p" if plural else noun.gender)]

        article = form(lexicon.DEFINITE if definite else lexicon.INDEFINITE).strip("-")
        ending = form(
            lexicon.ENDING_AFTER_DEFINITE if definite else lexicon.ENDING_AFTER_INDEFINITE
        )
        german, english = noun.singular, self._one_of(noun.english)
        if plural:
            german = noun.plural + ("n" if case == "dative" and noun.plural[-1] != "n" else "")
            english = lexicon.IRREGULAR.get(english, f"{english}s")
        english = _join(adjective.english, english)
        indefinite = "" if plural else "an" if english[0] in "aeiou" else "a"
        return Phrase(
            _join(article, adjective.german and adjective.german + ending, german),
            _join("the" if definite else indefinite, english),
            plural,
        )

    def _german(self, clause: Clause, subordinate: bool) -> str:
        verb, plural = clause.verb, clause.subject.plural
        if clause.tense == "present":
            finite, rest = verb.infinitive if plural else verb.third_person, verb.particle
            if subordinate:
                finite, rest = rest + finite, ""
        elif clause.tense == "past":
            sein = verb.infinitive in lexicon.PERFECT_WITH_SEIN
            finite = (("ist", "sind") if sein else ("hat", "haben"))[plural]
            rest = verb.particle + verb.participle
        else:
            finite, rest = ("wird", "werden")[plural], verb.particle + verb.infinitive

        first, second = clause.subject.german, clause.time.german
        if second and not subordinate and self._chance(0.5):
            first, second = second, first
        objects = _join(clause.recipient.german, clause.thing.german)
        middle = _join(
            second, objects, "nicht" if clause.negated else "", clause.place.german, rest
        )
        return _join(first, middle, finite) if subordinate else _join(first, finite, middle)

    def _english(self, clause: Clause) -> str:
        objects = _join(clause.recipient.english, clause.thing.english)
        if clause.recipient.english and self._chance(LESS_USUAL):
            objects = f"{clause.thing.english} to {clause.recipient.english}"
        core = _join(
            clause.subject.english, self._english_verb(clause), objects, clause.place.english
        )
        time = clause.time.english
        return _join(time, core) if self._chance(LESS_USUAL) else _join(core, time)

    def _english_verb(self, clause: Clause) -> str:
        infinitive, third_person, past, progressive = self._one_of(clause.verb.english).split()
        plural = clause.subject.plural
        if clause.tense == "future":
            auxiliary, verb = "will", infinitive
        elif clause.tense == "present" and self._chance(LESS_USUAL):
            auxiliary, verb = ("is", "are")[plural], progressive
        elif clause.negated:
            auxiliary, verb = (
                "did" if clause.tense == "past" else ("does", "do")[plural],
                infinitive,
            )
        else:
            return past if clause.tense == "past" else (third_person, infinitive)[plural]
        if clause.negated:
            contracted = "won't" if auxiliary == "will" else f"{auxiliary}n't"
            auxiliary = self._one_of(f"{auxiliary} not/{contracted}")
        return f"{auxiliary} {verb}"

    def _entry(self, table: dict[str, str]) -> Phrase:
        german = self.random.choice(list(table))
        return Phrase(german, self._one_of(table[german]))

    def _one_of(self, alternatives: str) -> str:
        usual, _, other = alternatives.partition("/")
        return other if other and self._chance(LESS_USUAL) else usual

    def _chance(self, probability: float) -> bool:
        return self.random.random() < probability


def distinct_pairs(seed: int, **shape: float) -> Iterator[tuple[str, str]]:
    """No sentence comes twice, in either language, so splits never overlap."""
    grammar = Grammar(seed, **shape)
    seen: set[str] = set()
    while True:
        pair = grammar.sentence()
        if seen.isdisjoint(pair):
            seen.update(pair)
            yield pair


def generate(generator: Generator, output: Path) -> None:
    pairs = distinct_pairs(**generator.model_dump(exclude=set(SPLITS)))
    for split in ("test", "valid", "train"):  # so that the test set stays when training grows
        sample = islice(pairs, getattr(generator, split))
        write_aligned([output / f"{split}.de", output / f"{split}.en"], sample)
