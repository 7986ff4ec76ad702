# From a corpus's files to the binarized pairs that fairseq reads.

MIRROR = [settings.mirror] if settings.mirror else []


def corpus_of(wildcards):
    return study.corpora[wildcards.corpus]


def raw_files(wildcards):
    corpus = corpus_of(wildcards)

    def raw_file(split, language):
        if corpus.generator:
            return f"work/corpora/{wildcards.corpus}/generated/{split}.{language}"
        return ancient(f"work/downloads/{download_id(getattr(corpus.files, split)[language])}")

    return {split: [raw_file(split, language) for language in corpus.languages] for split in SPLITS}


def dataset_files(wildcards):
    dataset = study.datasets[wildcards.dataset]
    corpus = f"work/corpora/{dataset.direction.corpus_id}"
    return {
        "train": f"work/datasets/{dataset.id}/pieces" if dataset.teacher else f"{corpus}/pieces",
        "pieces": f"{corpus}/pieces",
        "subwords": f"{corpus}/subwords",
    }


rule download:
    output:
        "work/downloads/{file}",
    log:
        "work/logs/download/{file}.log",
    params:
        corpus=lambda w: study.downloads[w.file][0],
        file=lambda w: study.downloads[w.file][1].model_dump_json(),
    shell:
        "{JOB} data.download.fetch --log {log:q} --file {params.file:q} --corpus {params.corpus:q}"
        " --mirror {MIRROR:q} --output {output:q}"


rule generate:
    output:
        expand("work/corpora/{{corpus}}/generated/{split}.{l}", split=SPLITS, l=["de", "en"]),
    log:
        "work/logs/generate/{corpus}.log",
    params:
        generator=lambda w: corpus_of(w).generator.model_dump_json(),
        folder=subpath(output[0], parent=True),
    shell:
        "{JOB} data.generate.generate --log {log:q} --generator {params.generator:q}"
        " --output {params.folder:q}"


rule clean:
    input:
        unpack(raw_files),
    output:
        directory("work/corpora/{corpus}/text"),
    log:
        "work/logs/clean/{corpus}.log",
    params:
        languages=lambda w: list(corpus_of(w).languages),
    shell:
        "{JOB} data.clean.clean --log {log:q} --languages {params.languages:q}"
        " --train {input.train:q} --valid {input.valid:q} --test {input.test:q} --output {output:q}"


rule learn_bpe:
    input:
        text="work/corpora/{corpus}/text",
    output:
        directory("work/corpora/{corpus}/subwords"),
    log:
        "work/logs/learn_bpe/{corpus}.log",
    params:
        languages=lambda w: list(corpus_of(w).languages),
        subwords=lambda w: corpus_of(w).subwords.model_dump_json(),
    shell:
        "{JOB} data.subwords.learn --log {log:q} --text {input.text:q}"
        " --languages {params.languages:q} --subwords {params.subwords:q} --output {output:q}"


rule apply_bpe:
    input:
        text="work/corpora/{corpus}/text",
        subwords="work/corpora/{corpus}/subwords",
    output:
        directory("work/corpora/{corpus}/pieces"),
    log:
        "work/logs/apply_bpe/{corpus}.log",
    params:
        languages=lambda w: list(corpus_of(w).languages),
        max_length=lambda w: corpus_of(w).max_length,
    shell:
        "{JOB} data.subwords.segment --log {log:q} --text {input.text:q}"
        " --subwords {input.subwords:q} --languages {params.languages:q}"
        " --max-length {params.max_length} --output {output:q}"


rule binarize:
    input:
        unpack(dataset_files),
    output:
        directory("work/datasets/{dataset}/binarized"),
    log:
        "work/logs/binarize/{dataset}.log",
    threads: 8
    params:
        direction=lambda w: study.datasets[w.dataset].direction.model_dump_json(),
    shell:
        "{FAIRSEQ_JOB} fairseq_plugin.binarize.binarize --log {log:q}"
        " --direction {params.direction:q} --train {input.train:q} --pieces {input.pieces:q}"
        " --subwords {input.subwords:q} --threads {threads} --output {output:q}"
