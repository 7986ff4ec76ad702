import pytest
from helpers import DEMO, DIRECTION, segmenter_in

from renewnat.config.corpus import Distilled, Monolingual
from renewnat.errors import RenewNATError
from renewnat.files import read_aligned, read_json, read_lines, write_lines
from renewnat.stages.data.datasets import segment_dataset
from renewnat.stages.data.monolingual import clean_monolingual
from renewnat.stages.distill.autoregressive import Autoregressive
from renewnat.stages.distill.given import import_distilled
from renewnat.stages.distill.shards import merge_shards, translate_shard

SOURCES = ["Ein Hund rennt.", "Die Katze schläft.", "Das Kind lacht."]
TARGETS = ["A dog runs.", "The cat sleeps.", "The child laughs."]


def pairs_in(folder):
    return [*read_aligned(folder / "train.de", folder / "train.en")]


@pytest.fixture
def merge(tmp_path, subwords, text):
    def merge(*shards, max_failed=1, suffix="txt"):
        for name, lines in (("train.de", SOURCES), ("train.en", TARGETS)):
            write_lines(tmp_path / name, (" ".join(segmenter_in(subwords).split(s)) for s in lines))
        files = [tmp_path / f"{number}.{suffix}" for number in range(len(shards))]
        for file, lines in zip(files, shards, strict=True):
            write_lines(file, lines)
        merge_shards(DIRECTION, tmp_path, files, text, max_failed, tmp_path / "out", subwords)
        return tmp_path / "out"

    return merge


@pytest.mark.parametrize(
    ("suffix", "second", "third"),
    [("txt", "2\tThe cat.", "3"), ("tsv", "2\t▁The ▁cat .", "3\t" + "x " * 65)],
)
def test_an_empty_or_unfinished_translation_keeps_its_raw_target(merge, suffix, second, third):
    out = merge(["1\t", second], [], [third], suffix=suffix)
    assert pairs_in(out) == [*zip(SOURCES, [TARGETS[0], "The cat.", TARGETS[2]], strict=True)]
    counts = {"distilled": 1, "empty": 1, "unfinished": 1, "kept_raw": 2, "test_sources": 0}
    assert read_json(out / "counts.json") == counts


def test_a_teacher_that_translated_nothing_is_refused(merge):
    with pytest.raises(RenewNATError, match=r"Of 3 .* 2 are empty and 1 unfinished"):
        merge(["1\t", "2\t", "3"], max_failed=DEMO.config.distillation.max_failed)


@pytest.mark.parametrize(("numbers", "line"), [("12", 3), ("13", 2), ("213", 1), ("1234", 4)])
def test_missing_extra_or_swapped_lines_are_refused(merge, numbers, line):
    with pytest.raises(RenewNATError, match=f"at line {line}"):
        merge([f"{number}\tx" for number in numbers])


@pytest.fixture
def given(tmp_path, text):
    def given(sources, targets, tokenized=False, direction=DIRECTION):
        write_lines(tmp_path / "a", sources)
        write_lines(tmp_path / "b", targets)
        files = Distilled(source=tmp_path / "a", target=tmp_path / "b", tokenized=tokenized)
        import_distilled(direction, files, text, 0.5, tmp_path / "out")
        return tmp_path / "out"

    return given


MARKED = [
    ["A do@@ g runs .", "The c@@ at sleeps .", "The child la@@ ugh@@ s ."],
    ["▁A ▁do g ▁runs .", "▁The ▁cat ▁sleeps .", "▁The ▁child ▁laugh s ."],
]


@pytest.mark.parametrize("targets", MARKED)
def test_marks_of_subwords_are_undone_or_refused_by_name(given, targets):
    assert pairs_in(given(SOURCES, targets, tokenized=True)) == [
        *zip(SOURCES, TARGETS, strict=True)
    ]
    with pytest.raises(RenewNATError, match=r"tokenized: false.*subword pieces"):
        given(SOURCES, targets)


@pytest.mark.parametrize("tokenized", [False, True])
def test_a_moses_corpus_gets_tokens_from_either(given, tokenized):
    direction = DIRECTION.but(text=DEMO.config.corpora["wmt14"].text("de", "en"))
    out = given(SOURCES, MARKED[0] if tokenized else TARGETS, tokenized, direction)
    assert pairs_in(out)[2][1] == "The child laughs ."


@pytest.mark.parametrize("tokenized", [False, True])
@pytest.mark.parametrize("letter", "HD")
def test_the_output_of_fairseq_generate_is_refused_by_name(given, letter, tokenized):
    with pytest.raises(RenewNATError, match="fairseq-generate"):
        given(SOURCES, [f"{letter}-{n}\t-0.4\t{line}" for n, line in enumerate(TARGETS)], tokenized)


@pytest.mark.parametrize("blank", ["", " \u200b"])
def test_given_text_with_mostly_empty_targets_is_refused_with_the_count(given, blank):
    with pytest.raises(RenewNATError, match=r"Of 30 .* 27 are empty"):
        given(SOURCES * 10, TARGETS + [blank] * 27)


@pytest.mark.parametrize("disguise", [str, str.upper])
def test_test_sources_in_given_text_are_counted(given, text, disguise):
    tests = [*map(disguise, DIRECTION.read(text, "test")[0][:2])]
    out = given(SOURCES + tests, TARGETS + TARGETS[:2])
    assert read_json(out / "counts.json")["test_sources"] == 2


def test_monolingual_text_has_each_sentence_once_and_none_that_is_held_out(tmp_path, text):
    held = [DIRECTION.read(text, split)[0][0] for split in ("valid", "test")]
    write_lines(tmp_path / "a.gz", [*SOURCES, "", held[0].upper()])
    (tmp_path / "b").write_text(f" {held[1]}\r\n{SOURCES[0]}\r\nEin Bär.\r\n", "cp1252")
    files = [Monolingual(file="a.gz"), Monolingual(file="b", encoding="cp1252")]
    clean_monolingual(DIRECTION, files, [tmp_path / "a.gz", tmp_path / "b"], [text], tmp_path)
    assert [*read_lines(tmp_path / "lines.txt")] == [*SOURCES, "Ein Bär."]
    assert read_json(tmp_path / "counts.json") == {"kept": 4, "held out": 2, "repeated": 1}


@pytest.mark.parametrize(("share", "sizes"), [(None, [2, 6]), (0.5, [6, 6]), (0.9, [2, 18])])
def test_monolingual_text_is_mixed_in_at_its_share(tmp_path, text, subwords, share, sizes):
    parts = [tmp_path / "pairs", tmp_path / "monolingual"]
    for part, word, count in zip(parts, ("Hund", "Katze"), (2, 6), strict=True):
        for name in ("train.de", "train.en"):
            write_lines(part / name, (f"{word} {number}" for number in range(count)))
        write_lines(part / "counts.json", [f'{{"distilled": {count}}}'])
    segment_dataset(DIRECTION, parts, text, subwords, None, share, 1, tmp_path / "out")
    lines = [
        segmenter_in(subwords).join(source.split()) for source, _ in pairs_in(tmp_path / "out")
    ]
    assert [sum(word in line for line in lines) for word in ("Hund", "Katze")] == sizes
    assert len(set(lines)) == read_json(tmp_path / "out/counts.json")["distilled"] == 8


@pytest.fixture
def teacher(miniature):
    run = miniature.study.named["generated.de-en.teacher"]
    work = miniature.folder / "work"
    return work / f"runs/{run.id}/ctranslate2", work / f"corpora/{run.direction.corpus_id}/subwords"


def test_shards_keep_every_line_in_order_long_ones_too(tmp_path, teacher):
    model = Autoregressive(teacher[0], segmenter_in(teacher[1]), max_length=1000, threads=1)
    lines = ["Ein Hund rennt.", "Die Katze schläft. " * 150, "Die Frau lacht.", "Das Kind wartet."]
    sources = [model.segmenter.encode(line) for line in lines]
    assert len(sources[1]) > 512
    for name in ("train.de", "train.en"):
        write_lines(tmp_path / name, (" ".join(model.segmenter.split(line)) for line in lines))
    direction, written = DIRECTION.but(max_length=1000), []
    for shard in range(1, 6):
        how = 2, shard, 5, "cpu", 1, tmp_path / "shard"
        translate_shard(direction, teacher[0], tmp_path, *how, subwords=teacher[1])
        written += read_lines(tmp_path / "shard")
    alone = [model.search([ids], 2)[0] for ids in sources]
    assert written == [
        f"{number}\t{model.segmenter.decode(ids)}" if len(ids) <= 1000 else str(number)
        for number, ids in enumerate(alone, 1)
    ]


def test_a_source_that_is_too_long_is_unfinished_and_shifts_no_other(teacher):
    model = Autoregressive(teacher[0], segmenter_in(teacher[1]), max_length=64, threads=1)
    lines = [SOURCES[0], "Hund " * 99, SOURCES[1]]
    first, second = model.teach(SOURCES[:2], 1)
    assert model.teach(lines, 1) == [first, None, second] and first != second


def test_the_teacher_ranks_its_own_translation_above_a_scrambled_one(teacher):
    model = Autoregressive(teacher[0], segmenter_in(teacher[1]), max_length=64, threads=1)
    source = model.segmenter.encode("Die Frau kauft den Ball.")
    (best,) = model.search([source], 5)
    own, scrambled = model.rank([source, source], [best, best[::-1]])
    assert scrambled < own < 0
