# The inputs and params of rules/data.smk.


def corpus_of(wildcards):
    return study.corpora[wildcards.corpus]


def downloaded(file):
    return ancient(layout.DownloadFiles(study.download_id(file)).file)


def generated(folder, languages):
    return [folder / f"{split}.{language}" for split in SPLITS for language in languages]


def raw_files(wildcards):
    corpus = corpus_of(wildcards)
    if corpus.generator:
        return generated(layout.CorpusFiles(wildcards.corpus).generated, corpus.languages)
    return [*map(downloaded, corpus.downloads())]


def monolingual_files(wildcards):
    direction = study.monolingual[wildcards.name]
    return study.corpora[direction.corpus_id].monolingual[direction.text.source]


def held_out(wildcards):
    direction = study.monolingual[wildcards.name]
    return [layout.CorpusFiles(direction.whole_corpus).text, tested(direction)]


def whole_corpus(wildcards):
    sample = study.samples.get(wildcards.corpus)
    return layout.CorpusFiles(sample.of if sample else wildcards.corpus)


def with_own_subwords(wildcards):
    own = study.vocabularies[wildcards.name]
    return study.corpora[own.direction.corpus_id].but(subwords=own.origin)
