# How jobs start, and the way from a job's wildcards to its run and that run's files.

RESULTS = layout.StudyFiles(settings.study)
# The files of a rule's wildcard.
RUN, CORPUS, DATASET = (
    layout.RunFiles("{id}"),
    layout.CorpusFiles("{corpus}"),
    layout.DatasetFiles("{dataset}"),
)


def quoted(path):
    """For the shell, and for Snakemake, which would read braces as a placeholder."""
    return shlex.quote(str(path)).replace("{", "{{").replace("}", "}}")


def packages(name):
    return quoted(environment_folder(ROOT / f"envs/{name}.txt", layout.ENVIRONMENTS))


def python_path(*names):
    return f"PYTHONPATH={':'.join(map(packages, names))}" if names else ""


FAIRSEQ = python_path("fairseq")
TEACHER_PACKAGES = ["teacher"] if study.needs_transformers else []
TEACHER = python_path(*TEACHER_PACKAGES)
CUBLAS = (
    "LD_LIBRARY_PATH=${{LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}}"
    f"{packages('cublas')}/{CUBLAS_LIBRARIES}"
)


def job(function, *environment, local=False):
    """The command that hands a rule's `Arguments` to a function of the package."""
    machine = ""
    if not local:
        machine = "--threads {threads} --gpus {resources.gpu} --device {params.device}"
        machine += f" --jobs-each {settings.gpus.jobs_each}"
        if settings.gpus.total:
            machine += f" --total-gpus {settings.gpus.total}"
    python = f"{quoted(sys.executable)} -m renewnat.study.jobs.main"
    return " ".join([*environment, python, function, "{params[0]:q} --log {log:q}", machine])


wildcard_constraints:
    **dict.fromkeys(["artifact", "corpus", "dataset", "file", "id", "name", "run"], "[^/]+"),


def run_of(wildcards):
    """Work goes by a run's id, and results by its name."""
    return study.by_id[wildcards.id] if "id" in wildcards.keys() else study.named[wildcards.run]


def dataset_of(wildcards):
    named = "dataset" in wildcards.keys()
    return study.datasets[wildcards.dataset if named else run_of(wildcards).dataset_id]


def corpora_of(direction):
    return direction.corpus_id, direction.whole_corpus


def size_of(wildcards):
    """The run that sets a job's needs. For a job that serves several, the largest."""
    if {"id", "run"} & set(wildcards.keys()):
        return run_of(wildcards)
    served = [
        run
        for run in study.runs.values()
        if {run.dataset_id, run.direction.name, *corpora_of(run.direction)} & set(wildcards)
    ]
    teachers = [d.teacher for id_, d in study.distillations.items() if id_ in set(wildcards)]
    return max([*filter(None, teachers)] or served or study.by_id.values(), key=study.parameters)


def cores(rule):
    return lambda w: site.threads(rule, size_of(w))


def needs(rule, on_cpu=lambda w: False):
    def resource(name):
        return lambda w, attempt: site.resources(rule, size_of(w), attempt, on_cpu(w)).get(name)

    return {name: resource(name) for name in site.resource_names()}


def files_of(run):
    return layout.RunFiles(run.id)


def is_pretrained(run):
    return isinstance(run, PretrainedRun)


def subwords(wildcards):
    return dataset_of(wildcards).subwords


def binarized(run):
    return layout.DatasetFiles(run.dataset_id).binarized


def cleaned(direction):
    return layout.CorpusFiles(direction.corpus_id).text


def tested(direction):
    """The cleaned text with today's test set, which may be newer than that of `cleaned`."""
    return layout.CorpusFiles(direction.test_corpus).text


def more_tests_of(direction):
    """Their cleaned text, by name."""
    return {name: layout.test_set(id_) for name, id_ in study.more_tests_of(direction).items()}


def more_tests(wildcards):
    return more_tests_of(run_of(wildcards).direction)


def length_penalty(run, beam):
    """A Transformer's tuning, if the study asks for any."""
    if not settings.decoding.tunes_transformers:
        return {}
    return {"tuning": files_of(run).length_penalty(beam, settings.decoding.length_penalties)}


def approval(*teachers):
    # Ancient, so that a changed floor checks the teacher again and retrains nothing.
    return [ancient(files_of(teacher).approved) for teacher in teachers if teacher]


def untrained(wildcards):
    """A deleted run is trained again, even if its results are still there. `plan` says the same."""
    files = [files_of(run).trained for run in study.lineage([run_of(wildcards)])]
    missing = [file for file in files if not file.exists()]
    return after_making(missing) if workflow.is_main_process and RESULTS.folder.exists() else []


def one_of(names):
    """A wildcard constraint. Without names it matches nothing."""
    return "|".join(map(re.escape, names)) or "(?!)"


def names_of(*roles):
    return one_of(run.name for run in study.named.values() if run.role in roles)


def ids_of(found, condition):
    return one_of(id_ for id_, each in found.items() if condition(each))
