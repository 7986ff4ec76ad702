import pytest
from helpers import DIRECTION, segmenter_in

from renewnat.distill.autoregressive import Autoregressive
from renewnat.distill.shards import merge_shards, translate_shard
from renewnat.errors import RenewNATError
from renewnat.files import read_json, read_lines, write_lines


def merge(folder, *shards):
    write_lines(folder / "train.de", ["eins", "zwei", "drei"])
    write_lines(folder / "train.en", ["one", "two", "three"])
    files = [folder / f"{number}.tsv" for number in range(len(shards))]
    for file, lines in zip(files, shards, strict=True):
        write_lines(file, lines)
    merge_shards(DIRECTION, folder, files, folder / "out")
    return folder / "out"


def test_an_empty_or_unfinished_translation_keeps_its_raw_target(tmp_path):
    out = merge(tmp_path, ["1\t", "2\t2"], [], ["3\t" + "x " * 65])
    assert list(read_lines(out / "train.de")) == ["eins", "zwei", "drei"]
    assert list(read_lines(out / "train.en")) == ["one", "2", "three"]
    assert read_json(out / "counts.json") == {"distilled": 1, "empty": 1, "unfinished": 1}


@pytest.mark.parametrize(("numbers", "line"), [("12", 3), ("13", 2), ("213", 1), ("1234", 4)])
def test_missing_extra_or_swapped_lines_are_refused(tmp_path, numbers, line):
    with pytest.raises(RenewNATError, match=f"at line {line}"):
        merge(tmp_path, [f"{number}\tx" for number in numbers])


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
    write_lines(tmp_path / "train.de", (" ".join(model.segmenter.split(line)) for line in lines))
    direction, written = DIRECTION.but(max_length=1000), []
    for shard in range(1, 6):
        translate_shard(direction, *teacher, tmp_path, 2, shard, 5, "cpu", 1, tmp_path / "shard")
        written += read_lines(tmp_path / "shard")
    alone = [model.segmenter.vocabulary.pieces(model.search([ids], 2)[0]) for ids in sources]
    assert written == [f"{number}\t{' '.join(pieces)}" for number, pieces in enumerate(alone, 1)]


def test_the_teacher_ranks_its_own_translation_above_a_scrambled_one(teacher):
    model = Autoregressive(teacher[0], segmenter_in(teacher[1]), max_length=64, threads=1)
    source = model.segmenter.encode("Die Frau kauft den Ball.")
    (best,) = model.search([source], 5)
    own, scrambled = model.rank([source, source], [best, best[::-1]])
    assert scrambled < own < 0
