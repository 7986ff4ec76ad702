# The inputs and params of rules/decode.smk.


def of_its_run(kind):
    """The result that a job makes of the run in its wildcards."""
    return lambda wildcards: kind(name_of(wildcards))


def model_files(kind):
    """The weights, subwords and tuning from which that result is made."""
    return lambda wildcards: files_in(kind(name_of(wildcards)).settings["trained"])


def files_in(trained):
    return [each for each in trained.values() if isinstance(each, Path)]
