"""Made-up names, which teach a student to copy those that it has never seen."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from random import Random

from renewnat.stages.data.noise import Pair

WORD = re.compile(r"[^\W\d_]+")
SHORTEST = 3  # letters of a name


class Names:
    """A name is a capitalized word that both sides share, and that is seldom a plain word."""

    def __init__(self, pairs: Iterable[Sequence[str]]) -> None:
        self.counts: Counter[str] = Counter()  # of the targets' words
        words: set[str] = set()
        for source, target in pairs:
            self.counts.update(WORD.findall(target))
            words.update(WORD.findall(f"{source} {target}".lower()))
        self.words = sorted(word for word in words if len(word) > SHORTEST and word.islower())
        letters = Counter("".join(self.words))
        self.letters = [each for each, count in letters.items() if count > letters.total() / 2000]

    def in_pair(self, source: str, target: str) -> list[str]:
        theirs = set(WORD.findall(source))
        names = []
        for word in dict.fromkeys(WORD.findall(target)):
            is_shared = word in theirs or f"{word}s" in theirs  # as in Toms and Tom's
            is_plain = 4 * self.counts[word.lower()] > self.counts[word]
            if len(word) >= SHORTEST and word.istitle() and is_shared and not is_plain:
                names.append(word)
        return names

    def swapped(self, source: str, target: str, random: Random) -> Pair:
        for name in self.in_pair(source, target) if self.words else ():
            other = self.made_up(random)
            if random.random() < 0.15:
                other += f" {self.made_up(random)}"
            found = re.compile(rf"\b{name}(?=s?\b)")
            source, target = found.sub(other, source), found.sub(other, target)
        return source, target

    def made_up(self, random: Random) -> str:
        """Of bits of the corpus's words, and a stray letter for what foreign names have."""
        name = random.choice(self.words)[: random.randint(1, 4)]
        for _ in range(random.choice([0, 0, 1, 1, 2])):
            word = random.choice(self.words)
            start = random.randrange(len(word) - 1)
            name += (
                word[start : start + 2] if random.random() < 0.6 else random.choice(self.letters)
            )
        name += random.choice(self.words)[-random.randint(2, 4) :]
        if random.random() < 0.4:
            name = name[:-1] + random.choice(self.letters)
        return name.capitalize()
