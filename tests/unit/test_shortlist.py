from random import Random

from renewnat.runtime import shortlist
from renewnat.runtime.shortlist import Shortlist
from renewnat.text.vocabulary import FIRST_WORD, UNK


def test_a_list_is_short_and_has_the_translations_the_common_words_and_no_special(monkeypatch):
    monkeypatch.setattr(shortlist, "COMMON", 1)
    monkeypatch.setattr(shortlist, "PER_WORD", 2)
    random = Random(0)
    sources = [random.sample(range(10, 100), 5) for _ in range(500)]
    pairs = [(source, [7, UNK, *(word + 100 for word in source)]) for source in sources]
    learnt = Shortlist.learn(pairs, 200)
    assert learnt.words([[10, 20], [30]]).tolist() == [7, 10, 20, 30, 110, 120, 130]
    assert learnt.words([list(range(200))]).min() >= FIRST_WORD
