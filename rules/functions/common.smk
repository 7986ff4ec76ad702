# How jobs start, and the way from a job's wildcards to its run and that run's files.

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


def call(function):
    python = f"{quoted(sys.executable)} -m renewnat.study.jobs.main"
    return f"{python} {function} {{params[0]:q}} --log {{log:q}}"


def job(function, *environment, local=False, folder=False):
    """The command that hands a rule's `Arguments` to a function of the package.

    If its output is a `folder`, the function fills a scratch one, which then takes its place.
    """
    options = "--rule {rule} --folder" if folder else "--rule {rule}"
    if not local:
        options += " --threads {threads} --gpus {resources.gpu} --device {resources.device}"
        options += f" --jobs-each {settings.gpus.jobs_each}"
        if settings.gpus.total:
            options += f" --total-gpus {settings.gpus.total}"
    return " ".join([*environment, call(function), options])


wildcard_constraints:
    **dict.fromkeys(["corpus", "dataset", "file", "id", "name"], "[^/]+"),
    hash="[0-9a-f]{10}",


@cache
def edition_for(winners):
    return edition.decided(winners) if study.sweeps else edition


def decided(sweeps):
    """The edition with the winners of these sweeps. Snakemake asks again once they are known."""
    winners = set()
    for sweep in sweeps:
        hash_ = results.choice(sweep).path.stem.rpartition("-")[2]
        choice = checkpoints.choose.get(name=sweep, hash=hash_).output[0]
        winners.add(read_json(Path(choice))["winner"])
    return edition_for(frozenset(winners))


def run_of(wildcards):
    return study.by_id[wildcards.id]


def name_of(wildcards):
    return run_of(wildcards).name


def dataset_of(wildcards):
    named = "dataset" in wildcards.keys()
    return study.texts.datasets[wildcards.dataset if named else run_of(wildcards).dataset_id]


def corpus_ids(direction):
    return direction.corpus_id, direction.whole_corpus


def size_of(wildcards):
    """The run that sets a job's needs. For a job that serves several, the largest."""
    if "id" in wildcards.keys():
        return run_of(wildcards)
    served = [
        run
        for run in study.runs.values()
        if {run.dataset_id, run.direction.name, *corpus_ids(run.direction)} & set(wildcards)
    ]
    teachers = [d.teacher for id_, d in study.texts.distillations.items() if id_ in set(wildcards)]
    return max([*filter(None, teachers)] or served or study.by_id.values(), key=study.parameters)


def cores(rule):
    return lambda w: site.threads(rule, size_of(w))


def needs(rule, on_cpu=lambda w: False):
    def resource(name):
        return lambda w, attempt: site.resources(rule, size_of(w), attempt, on_cpu(w)).get(name)

    asked = {name: resource(name) for name in site.resource_names()}
    return asked | {"device": lambda w: site.device}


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


def more_tests(direction):
    return [*results.more_tests(direction).values()]


def approval(*teachers):
    return [results.approval(teacher).path for teacher in teachers if teacher]


def until_made(output, *inputs):
    """Inputs that a job needs, but whose renewal is no reason to make its output again."""

    def files(wildcards):
        if Path(str(output).format(**wildcards)).exists():
            return []
        return [file for each in inputs for file in each(wildcards)]

    return files


def one_of(names):
    """A wildcard constraint. Without names it matches nothing."""
    return "|".join(map(re.escape, names)) or "(?!)"


def with_role(*roles):
    return one_of(run.id for run in study.named.values() if run.role in roles)


def ids_of(found, condition):
    return one_of(id_ for id_, each in found.items() if condition(each))
