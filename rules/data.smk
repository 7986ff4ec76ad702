# From a corpus's files to the binarized pairs that fairseq reads.

MIRROR = [settings.mirror] if settings.mirror else []


def corpus_of(wildcards):
    return study.corpora[wildcards.corpus]


corpus_json = untracked(corpus_of)


def raw_files(wildcards):
    corpus = corpus_of(wildcards)
    if corpus.generator:
        names = [f"{split}.{language}" for split in SPLITS for language in corpus.languages]
        return [f"work/corpora/{wildcards.corpus}/generated/{name}" for name in names]
    return [ancient(f"work/downloads/{download_id(file)}") for file in corpus.downloads()]


def training_text(dataset):
    if dataset.distilled:
        return f"work/datasets/{dataset.id}/pieces"
    return f"work/corpora/{dataset.direction.corpus_id}/pieces"


def dataset_files(wildcards):
    dataset = study.datasets[wildcards.dataset]
    corpus = f"work/corpora/{dataset.direction.corpus_id}"
    return {
        "train": training_text(dataset),
        "pieces": f"{corpus}/pieces",
        "subwords": f"{corpus}/subwords",
    }


rule download:
    output:
        file="work/downloads/{file}",
        record="work/checksums/{file}.json",
    log:
        "work/logs/download/{file}.log",
    localrule: True
    params:
        file=untracked(lambda w: study.downloads[w.file]),
        corpora=lambda w, output: study.users_of(w.file),
    shell:
        "{JOB} data.download.fetch --log {log:q} --file {params.file:q}"
        " --corpora {params.corpora:q} --mirror {MIRROR:q} --output {output.file:q}"
        " --record {output.record:q}"


rule generate:
    output:
        expand("work/corpora/{{corpus}}/generated/{split}.{l}", split=SPLITS, l=["de", "en"]),
    log:
        "work/logs/generate/{corpus}.log",
    localrule: True
    params:
        generator=lambda w: corpus_of(w).generator.model_dump_json(),
        folder=subpath(output[0], parent=True),
    shell:
        "{JOB} data.generate.generate --log {log:q} --generator {params.generator:q}"
        " --output {params.folder:q}"


rule clean:
    input:
        raw_files,
    output:
        directory("work/corpora/{corpus}/text"),
    log:
        "work/logs/clean/{corpus}.log",
    threads: cores("clean")
    resources:
        **needs("clean"),
    params:
        corpus=corpus_json,
    shell:
        "{JOB} data.clean.clean --log {log:q} --corpus {params.corpus:q} --files {input:q}"
        " --threads {threads} --folder {output:q}"


rule learn_bpe:
    input:
        text="work/corpora/{corpus}/text",
    output:
        directory("work/corpora/{corpus}/subwords"),
    log:
        "work/logs/learn_bpe/{corpus}.log",
    threads: cores("learn_bpe")
    resources:
        **needs("learn_bpe"),
    params:
        corpus=corpus_json,
    shell:
        "{JOB} data.subwords.learn --log {log:q} --corpus {params.corpus:q} --text {input.text:q}"
        " --folder {output:q}"


rule apply_bpe:
    input:
        text="work/corpora/{corpus}/text",
        subwords="work/corpora/{corpus}/subwords",
    output:
        directory("work/corpora/{corpus}/pieces"),
    log:
        "work/logs/apply_bpe/{corpus}.log",
    threads: cores("apply_bpe")
    resources:
        **needs("apply_bpe"),
    params:
        corpus=corpus_json,
    shell:
        "{JOB} data.segment.segment --log {log:q} --corpus {params.corpus:q} --text {input.text:q}"
        " --subwords {input.subwords:q} --threads {threads} --folder {output:q}"


rule import_distilled:
    input:
        files=lambda w: [ancient(file) for file in study.datasets[w.dataset].given.files],
        subwords=lambda w: dataset_files(w)["subwords"],
    output:
        directory("work/datasets/{dataset}/pieces"),
    log:
        "work/logs/import_distilled/{dataset}.log",
    wildcard_constraints:
        dataset=one_of(id for id, dataset in study.datasets.items() if dataset.given),
    threads: cores("import_distilled")
    resources:
        **needs("import_distilled"),
    params:
        tokenized=lambda w: study.datasets[w.dataset].given.tokenized,
        text=lambda w: study.datasets[w.dataset].direction.text.model_dump_json(),
        max_length=lambda w: study.datasets[w.dataset].direction.max_length,
    shell:
        "{JOB} data.segment.segment_pairs --log {log:q} --files {input.files:q}"
        " --tokenized {params.tokenized} --text {params.text:q} --subwords {input.subwords:q}"
        " --max-length {params.max_length} --threads {threads} --folder {output:q}"


rule binarize:
    input:
        unpack(dataset_files),
    output:
        directory("work/datasets/{dataset}/binarized"),
    log:
        "work/logs/binarize/{dataset}.log",
    threads: cores("binarize")
    resources:
        **needs("binarize"),
    params:
        direction=untracked(lambda w: study.datasets[w.dataset].direction),
    shell:
        "{FAIRSEQ_JOB} fairseq_plugin.binarize.binarize --log {log:q}"
        " --direction {params.direction:q} --train {input.train:q} --pieces {input.pieces:q}"
        " --subwords {input.subwords:q} --threads {threads} --folder {output:q}"
