# The inputs and params of rules/score.smk.


def training(wildcards):
    run = run_of(wildcards)
    if is_pretrained(run):
        return {}
    return {"trained": files_of(run).trained, "pieces": dataset_of(wildcards).pieces}


def counted(wildcards):
    """The last stage of a corpus, which has all its counts."""
    corpus = layout.CorpusFiles(wildcards.corpus)
    return corpus.pieces if corpus_of(wildcards).has_pairs else corpus.text


def timed(wildcards):
    return results.timing(wildcards.name).settings["runs"]
