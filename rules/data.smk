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
            file=lambda w: study.texts.downloads[w.file],
            places=lambda w: settings.mirror_places(study.texts.downloads[w.file]),
            mirror=[settings.mirror] if settings.mirror else [],
        ),
    shell:
        job("stages.data.download.fetch", local=True)


force(workflow, files=stored_pages(study.texts.downloads))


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
        until_made(CORPUS.text, raw_files),
    output:
        directory(CORPUS.text),
    log:
        layout.log("clean", "{corpus}"),
    wildcard_constraints:
        corpus=one_of(study.texts.corpora.keys() - study.texts.samples.keys()),
    threads: cores("clean")
    resources:
        **needs("clean"),
    params:
        Arguments(corpus=corpus_of, files=raw_files),
    shell:
        job("stages.data.clean.clean", folder=True)


rule clean_test:
    input:
        until_made(layout.test_set("{name}"), test_files),
    output:
        directory(layout.test_set("{name}")),
    log:
        layout.log("clean_test", "{name}"),
    localrule: True
    params:
        Arguments(
            files=test_files,
            sources=lambda w: study.texts.more_tests[w.name].sources,
            languages=lambda w: settings.corpora[study.texts.more_tests[w.name].corpus].languages,
        ),
    shell:
        job("stages.data.own.clean_test", local=True, folder=True)


rule clean_monolingual:
    input:
        until_made(layout.monolingual("{name}"), monolingual_paths),
        texts=held_out,
    output:
        directory(layout.monolingual("{name}")),
    log:
        layout.log("clean_monolingual", "{name}"),
    wildcard_constraints:
        name=one_of(study.texts.monolingual),
    threads: cores("clean_monolingual")
    resources:
        **needs("clean_monolingual"),
    params:
        Arguments(
            direction=lambda w: study.texts.monolingual[w.name],
            given=monolingual_files,
            files=monolingual_paths,
        ),
    shell:
        job("stages.data.monolingual.clean_monolingual", folder=True)


rule sample:
    input:
        text=lambda w: whole_corpus(w).text,
    output:
        directory(CORPUS.text),
    log:
        layout.log("sample", "{corpus}"),
    wildcard_constraints:
        corpus=one_of(study.texts.samples),
    threads: cores("sample")
    resources:
        **needs("sample"),
    params:
        Arguments(
            languages=lambda w: corpus_of(w).languages,
            sample=lambda w: study.texts.samples[w.corpus],
        ),
    shell:
        job("stages.data.sample.sample_corpus", folder=True)


rule sample_monolingual:
    input:
        text=lambda w: layout.monolingual(study.texts.samples[w.name].of),
    output:
        directory(layout.monolingual("{name}")),
    log:
        layout.log("sample_monolingual", "{name}"),
    wildcard_constraints:
        name=one_of(study.texts.samples),
    threads: cores("sample")
    resources:
        **needs("sample"),
    params:
        Arguments(size=settings.sample),
    shell:
        job("stages.data.sample.sample_monolingual", folder=True)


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
        job("stages.data.subwords.learn", folder=True)


rule learn_vocabulary:
    input:
        text=lambda w: study.texts.vocabularies[w.name].text,
    output:
        directory(layout.vocabulary("{name}")),
    log:
        layout.log("learn_vocabulary", "{name}"),
    wildcard_constraints:
        name=ids_of(study.texts.vocabularies, lambda own: not isinstance(own.origin, Path)),
    threads: cores("learn_bpe")
    resources:
        **needs("learn_bpe"),
    params:
        Arguments(corpus=with_own_subwords),
    shell:
        job("stages.data.subwords.learn", folder=True)


rule import_vocabulary:
    output:
        directory(layout.vocabulary("{name}")),
    log:
        layout.log("import_vocabulary", "{name}"),
    wildcard_constraints:
        name=ids_of(study.texts.vocabularies, lambda own: isinstance(own.origin, Path)),
    localrule: True
    params:
        Arguments(path=lambda w: study.texts.vocabularies[w.name].origin),
    shell:
        job("stages.data.vocabularies.import_vocabulary", local=True, folder=True)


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
        job("stages.data.segment.segment", folder=True)


rule segment_dataset:
    input:
        until_made(DATASET.pieces, distilled_parts),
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
            parts=distilled_parts,
            direction=lambda w: dataset_of(w).direction,
            max_ratio=lambda w: study.texts.corpora[dataset_of(w).direction.corpus_id].max_ratio,
            monolingual_share=settings.distillation.monolingual_share,
            stand_in_share=lambda w: settings.stand_in_share(dataset_of(w).direction.corpus),
            noise=lambda w: settings.distillation.noise if dataset_of(w).parts else None,
        ),
    shell:
        job("stages.data.datasets.segment_dataset", folder=True)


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
        job("stages.data.binarize.binarize", folder=True)
