# The inputs and params of rules/teacher.smk.


def distillation(wildcards):
    return study.texts.distillations[wildcards.dataset]


def origin(run):
    """Which rule brings a teacher into work/."""
    if not is_pretrained(run):
        return "training"
    if run.pretrained.is_checkpoint:
        return "checkpoint"
    return "model folder" if run.pretrained.is_model_folder else "hub"


def teachers_subwords(teacher):
    corpus = layout.CorpusFiles(teacher.direction.whole_corpus)
    return {} if has_own_subwords(teacher) else {"subwords": corpus.subwords}


def originals(wildcards):
    """The lines to translate, and the subwords that the teacher knows."""
    each = distillation(wildcards)
    corpus, known = layout.CorpusFiles(each.direction.corpus_id), teachers_subwords(each.teacher)
    sources = corpus.pieces if known else corpus.text
    return known | {"lines": layout.monolingual(each.monolingual) if each.monolingual else sources}


def shard_files(wildcards):
    count = study.grid.preset(distillation(wildcards).direction).teacher.shards
    files = layout.DatasetFiles(wildcards.dataset)
    return [stored_shard(files.shard(number, count)) for number in range(1, count + 1)]


def test_sources(wildcards):
    """They are only counted."""
    return tested(distillation(wildcards).direction)
