# The inputs and params of rules/decode.smk.


def of_its_run(kind):
    """The result that a job makes of the run in its wildcards."""
    return lambda wildcards: kind(name_of(wildcards))


def for_the_winners(kind, sweeps_for=edition.sweeps_for):
    """A run's result of this kind, without the ways of decoding that lost a sweep."""
    return lambda name: kind(decided(sweeps_for(name)).results, name)


def model_files(kind):
    """The weights, subwords and tuning from which that result is made."""
    return lambda wildcards: files_in(kind(name_of(wildcards)).settings["trained"])


def files_in(trained):
    return [each for each in trained.values() if isinstance(each, Path)]


def card_scores(wildcards):
    return decided(edition.sweeps_for(name_of(wildcards))).results.card_scores(run_of(wildcards))


def one_pass_runs():
    return decided(study.sweeps).study.one_pass_runs()


translations_of = for_the_winners(ResultFiles.translations)
