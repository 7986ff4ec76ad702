# The inputs and params of rules/score.smk.


def training(wildcards):
    run = run_of(wildcards)
    if is_pretrained(run):
        return {}
    own = {"record": files_of(run).trained, "pieces": dataset_of(wildcards).pieces}
    return own | {"parents": results.parents(run)}


def counted(wildcards):
    """The last stage of a corpus, which has all its counts."""
    corpus = layout.CorpusFiles(wildcards.corpus)
    return corpus.pieces if corpus_of(wildcards).has_pairs else corpus.text


def timing_of(wildcards):
    table, _ = study.timings[wildcards.name]
    return decided(edition.sweeps_for(table)).results.timing(wildcards.name)


def timed_direction(wildcards):
    return results.timing(wildcards.name).settings["runs"][0]["run"].direction


def comet_of(wildcards):
    return decided(edition.sweeps_for(wildcards.name)).results.comet(wildcards.name)


def comet_files(wildcards):
    return [file for each in comet_of(wildcards).settings["outputs"] for file in files_in(each)]


def choice_of(wildcards):
    earlier = study.sweeps_behind(study.sweeps[wildcards.name])[:-1]
    return decided(earlier).results.choice(wildcards.name)


scores_of = for_the_winners(ResultFiles.scores)
noise_of = for_the_winners(ResultFiles.noise)
figure2_sweeps_of = for_the_winners(ResultFiles.sweeps, lambda _: edition.sweeps_for("figure2"))
