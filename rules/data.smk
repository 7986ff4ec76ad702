# From a corpus's files to the binarized pairs that fairseq reads.


include: "functions/data.smk"


rule download:
    output:
        layout.DownloadFiles("{file}").file,
        record=layout.DownloadFiles("{file}").record,
    log:
        layout.log("download", "{file}"),
    localrule: True
    params:
        Arguments(
            file=lambda w: study.downloads[w.file],
            places=lambda w: settings.mirror_places(study.downloads[w.file]),
            mirror=[settings.mirror] if settings.mirror else [],
        ),
    shell:
        job("stages.data.download.fetch", local=True)


rule generate:
    output:
        generated(CORPUS.generated, ["de", "en"]),
    log:
        layout.log("generate", "{corpus}"),
    localrule: True
    params:
        Arguments(
            generator=lambda w: corpus_of(w).generator,
            output=lambda w: layout.CorpusFiles(w.corpus).generated,
        ),
    shell:
        job("stages.data.generate.generate", local=True)


rule clean:
    input:
        files=raw_files,
    output:
        directory(CORPUS.text),
    log:
        layout.log("clean", "{corpus}"),
    wildcard_constraints:
        corpus=one_of(study.corpora.keys() - study.samples.keys()),
    threads: cores("clean")
    resources:
        **needs("clean"),
    params:
        Arguments(corpus=corpus_of),
    shell:
        job("stages.data.clean.clean")


rule clean_test:
    input:
        files=lambda w: [*map(downloaded, addressed(study.more_tests[w.name].sources))],
    output:
        directory(layout.test_set("{name}")),
    log:
        layout.log("clean_test", "{name}"),
    localrule: True
    params:
        Arguments(
            sources=lambda w: study.more_tests[w.name].sources,
            languages=lambda w: settings.corpora[study.more_tests[w.name].corpus].languages,
        ),
    shell:
        job("stages.data.own.clean_test", local=True)


rule clean_monolingual:
    input:
        files=lambda w: [
            downloaded(each.download) if each.download else ancient(Path(each.file).expanduser())
            for each in monolingual_files(w)
        ],
        texts=held_out,
    output:
        directory(layout.monolingual("{name}")),
    log:
        layout.log("clean_monolingual", "{name}"),
    wildcard_constraints:
        name=one_of(study.monolingual),
    threads: cores("clean_monolingual")
    resources:
        **needs("clean_monolingual"),
    params:
        Arguments(direction=lambda w: study.monolingual[w.name], given=monolingual_files),
    shell:
        job("stages.data.monolingual.clean_monolingual")


rule sample:
    input:
        text=lambda w: whole_corpus(w).text,
    output:
        directory(CORPUS.text),
    log:
        layout.log("sample", "{corpus}"),
    wildcard_constraints:
        corpus=one_of(study.samples),
    threads: cores("sample")
    resources:
        **needs("sample"),
    params:
        Arguments(
            languages=lambda w: corpus_of(w).languages,
            sample=lambda w: study.samples[w.corpus],
        ),
    shell:
        job("stages.data.sample.sample_corpus")


rule sample_monolingual:
    input:
        text=lambda w: layout.monolingual(study.samples[w.name].of),
    output:
        directory(layout.monolingual("{name}")),
    log:
        layout.log("sample_monolingual", "{name}"),
    wildcard_constraints:
        name=one_of(study.samples),
    threads: cores("sample")
    resources:
        **needs("sample"),
    params:
        Arguments(size=settings.sample),
    shell:
        job("stages.data.sample.sample_monolingual")


rule learn_bpe:
    input:
        text=CORPUS.text,
    output:
        directory(CORPUS.subwords),
    log:
        layout.log("learn_bpe", "{corpus}"),
    threads: cores("learn_bpe")
    resources:
        **needs("learn_bpe"),
    params:
        Arguments(corpus=corpus_of),
    shell:
        job("stages.data.subwords.learn")


rule learn_vocabulary:
    input:
        text=lambda w: study.vocabularies[w.name].text,
    output:
        directory(layout.vocabulary("{name}")),
    log:
        layout.log("learn_vocabulary", "{name}"),
    wildcard_constraints:
        name=ids_of(study.vocabularies, lambda own: not isinstance(own.origin, Path)),
    threads: cores("learn_bpe")
    resources:
        **needs("learn_bpe"),
    params:
        Arguments(corpus=with_own_subwords),
    shell:
        job("stages.data.subwords.learn")


rule import_vocabulary:
    output:
        directory(layout.vocabulary("{name}")),
    log:
        layout.log("import_vocabulary", "{name}"),
    wildcard_constraints:
        name=ids_of(study.vocabularies, lambda own: isinstance(own.origin, Path)),
    localrule: True
    params:
        Arguments(path=lambda w: study.vocabularies[w.name].origin),
    shell:
        job("stages.data.vocabularies.import_vocabulary", local=True)


rule apply_bpe:
    input:
        text=CORPUS.text,
        subwords=lambda w: whole_corpus(w).subwords,
    output:
        directory(CORPUS.pieces),
    log:
        layout.log("apply_bpe", "{corpus}"),
    threads: cores("apply_bpe")
    resources:
        **needs("apply_bpe"),
    params:
        Arguments(corpus=corpus_of),
    shell:
        job("stages.data.segment.segment")


rule segment_dataset:
    input:
        # Ancient, as the first release kept no such text: writing it now must retrain nothing.
        parts=lambda w: [ancient(layout.DatasetFiles(part.id).text) for part in dataset_of(w).parts],
        text=lambda w: cleaned(dataset_of(w).direction),
        subwords=subwords,
    output:
        directory(DATASET.pieces),
    log:
        layout.log("segment_dataset", "{dataset}"),
    threads: cores("apply_bpe")
    resources:
        **needs("apply_bpe"),
    params:
        Arguments(
            direction=lambda w: dataset_of(w).direction,
            max_ratio=lambda w: study.corpora[dataset_of(w).direction.corpus_id].max_ratio,
            monolingual_share=settings.distillation.monolingual_share,
            stand_in_share=lambda w: settings.stand_in_share(dataset_of(w).direction.corpus),
            noise=lambda w: settings.distillation.noise if dataset_of(w).parts else None,
        ),
    shell:
        job("stages.data.datasets.segment_dataset")


rule binarize:
    input:
        train=lambda w: dataset_of(w).pieces,
        pieces=lambda w: dataset_of(w).valid_pieces,
        subwords=subwords,
    output:
        directory(DATASET.binarized),
    log:
        layout.log("binarize", "{dataset}"),
    threads: cores("binarize")
    resources:
        **needs("binarize"),
    params:
        Arguments(direction=lambda w: dataset_of(w).direction),
    shell:
        job("stages.data.binarize.binarize")
