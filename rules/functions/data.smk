# The inputs and params of rules/data.smk.


def corpus_of(wildcards):
    return study.texts.corpora[wildcards.corpus]


def downloaded(file):
    return layout.DownloadFiles(study.texts.download_id(file)).file


def generated(folder, languages):
    return [folder / f"{split}.{language}" for split in SPLITS for language in languages]


def raw_files(wildcards):
    corpus = corpus_of(wildcards)
    if corpus.generator:
        return generated(layout.CorpusFiles(wildcards.corpus).generated, corpus.languages)
    return [*map(downloaded, corpus.downloads())]


def monolingual_files(wildcards):
    direction = study.texts.monolingual[wildcards.name]
    return study.texts.corpora[direction.corpus_id].monolingual[direction.text.source]


def monolingual_paths(wildcards):
    files = monolingual_files(wildcards)
    return [downloaded(f.download) if f.download else Path(f.file).expanduser() for f in files]


def test_files(wildcards):
    return [*map(downloaded, addressed(study.texts.more_tests[wildcards.name].sources))]


def distilled_parts(wildcards):
    return [layout.DatasetFiles(part.id).text for part in dataset_of(wildcards).parts]


def held_out(wildcards):
    direction = study.texts.monolingual[wildcards.name]
    return [layout.CorpusFiles(direction.whole_corpus).text, tested(direction)]


def whole_corpus(wildcards):
    sample = study.texts.samples.get(wildcards.corpus)
    return layout.CorpusFiles(sample.of if sample else wildcards.corpus)


def with_own_subwords(wildcards):
    own = study.texts.vocabularies[wildcards.name]
    return study.texts.corpora[own.direction.corpus_id].but(subwords=own.origin)
