"""Where everything lies in work/ and results/. An id or a name may be a wildcard, such as "{id}".

Users keep these folders from one release to the next, so no path here may change.
"""

from collections.abc import Iterable
from pathlib import Path

from renewnat.config.ids import identify
from renewnat.stages.train.checkpoints import RUN_FILE

RESULTS = Path("results")
WORK = Path("work")
ENVIRONMENTS = WORK / "envs"
LOCKS = WORK / "locks"
LOGS = WORK / "logs"
ACCOUNTS = WORK / "accounts"
CHECKS = WORK / "check"
COMET = WORK / "comet"
SLURM = WORK / "slurm"
EARLIER_STUDIES = WORK / "studies"
FOLDERS = WORK / "folders"  # a record of each folder whose studies use this work/
UNCLAIMED = FOLDERS / "earlier-runs.json"
EARLIER_IDS = WORK / "earlier-ids.json"
CHANGED = WORK / "stamps/settings-changed"


class DownloadFiles:
    def __init__(self, id_: str) -> None:
        self.file = WORK / "downloads" / id_
        self.record = WORK / "checksums" / f"{id_}.json"


class CorpusFiles:
    def __init__(self, id_: str) -> None:
        self.folder = folder = WORK / "corpora" / id_
        self.generated = folder / "generated"
        self.text = folder / "text"  # cleaned
        self.subwords = folder / "subwords"
        self.pieces = folder / "pieces"


class DatasetFiles:
    """A distillation has shards and text, and a training set the rest. Most folders are both."""

    def __init__(self, id_: str) -> None:
        self.folder = folder = WORK / "datasets" / id_
        self.text = folder / "text"
        self.pieces = folder / "pieces"
        self.binarized = folder / "binarized"
        self.shortlist = folder / "shortlist.safetensors"
        self.trigrams = folder / "trigrams.safetensors"

    def shard(self, number: object, count: object) -> Path:
        return self.folder / f"shards/{number}-of-{count}.txt"

    def stored_shard(self, number: int, count: int) -> Path:
        """The first release's shards held subwords, and are not translated again."""
        earlier = self.shard(number, count).with_suffix(".tsv")
        return earlier if earlier.exists() else self.shard(number, count)

    def finished_shards(self) -> list[Path]:
        return sorted(self.folder.glob("shards/[0-9]*-of-*"))


class RunFiles:
    def __init__(self, id_: str) -> None:
        self.id = id_
        self.folder = folder = WORK / "runs" / id_
        self.checkpoints = folder / "checkpoints"
        self.trained = folder / "trained.json"
        self.average = folder / "average.safetensors"
        self.ctranslate2 = folder / "ctranslate2"
        self.approved = folder / "approved.json"
        self.unalignable = folder / "unalignable.json"
        self.put_aside = WORK / "put-aside" / id_  # it outlasts the folder

    def length_penalty(self, beam: object, tried: Iterable[float]) -> Path:
        return self.folder / f"{identify('length-penalty', sorted(tried))}.beam{beam}.json"

    @property
    def is_put_aside(self) -> bool:
        """By `renewnat retrain`. A config that named it then names its next attempt."""
        return self.put_aside.exists()

    @property
    def has_checkpoints(self) -> bool:
        return (self.checkpoints / RUN_FILE).exists()


class StudyFiles:
    def __init__(self, name: str, results: Path = RESULTS) -> None:
        self.name = name
        self.folder = folder = results / name
        self.config = folder / "config.yaml"
        self.manifest = folder / "scores/study.json"
        self.summary = folder / "tables/summary.csv"
        self.reproduction = folder / "tables/reproduction.csv"
        self.token = folder / "stamps/study.txt"
        self.page = folder / "report.html"
        self.accounts = folder / "accounts"  # of each job
        self.account = folder / "scores/account.json"
        self.account_tables = [
            folder / f"appendix/account-{name}.{kind}"
            for name in ("jobs", "runs")
            for kind in ("md", "tex", "csv")
        ]

    def files_of(self, artifact: str) -> list[Path]:
        """A table's or a figure's. The first is the one for Snakemake's own report."""
        if not artifact.startswith("table"):
            return [self.folder / f"figures/{artifact}.{kind}" for kind in ("png", "pdf", "csv")]
        names = [f"{artifact}.{kind}" for kind in ("csv", "md", "tex")]
        if not artifact.startswith("table-"):
            names += [f"{artifact}-published.{kind}" for kind in ("md", "tex", "csv")]
        if artifact == "table1":
            names += ["table1-metrics.md", "table1-metrics.tex"]
        return [self.folder / "tables" / name for name in names]

    def appendix(self, table: str) -> list[Path]:
        names = [f"settings.{kind}" for kind in ("md", "tex", "csv")]
        names += ["curves.pdf", "curves.csv"]
        return [self.folder / "appendix" / f"{table}-{name}" for name in names]

    def noise(self, table: str) -> list[Path]:
        """Only if the table asks for it."""
        stem = f"noise-{table.removeprefix('table-')}"
        return [self.folder / f"tables/{stem}.{kind}" for kind in ("md", "tex", "csv")]

    def examples(self, table: str) -> list[Path]:
        """Only if the scores quote any."""
        return [self.folder / "appendix" / f"{table}-examples.{kind}" for kind in ("md", "tex")]

    def tuning(self, run: str) -> Path:
        return self.folder / "tuning" / f"{run}.json"

    def model(self, run: str) -> Path:
        return self.folder / "models" / run

    def translations(self, run: str) -> Path:
        return self.folder / "translations" / run

    def scores(self, kind: str, name: str) -> Path:
        return self.folder / "scores" / kind / f"{name}.json"

    def log(self, *names: str) -> Path:
        return log("studies", self.name, *names)


def vocabulary(id_: str) -> Path:
    """One that is not its corpus's own."""
    return WORK / "vocabularies" / id_


def monolingual(id_: str) -> Path:
    return WORK / "monolingual" / id_


def test_set(id_: str) -> Path:
    return WORK / "tests" / id_


def plugin_copy(name: str, source: bytes) -> Path:
    return WORK / "plugins" / identify("source", source.hex()) / name


def comet_record(model: str) -> Path:
    return COMET / f"{identify('model', model)}.json"


def first_corpus(key: str) -> Path:
    return WORK / "first-corpora" / key


def log(*names: str) -> Path:
    return LOGS / f"{'/'.join(names)}.log"


def stamp(output: Path) -> Path:
    """A result's lies in its study's folder, as other folders may share this work/."""
    if output.is_relative_to(RESULTS):
        _, study, *rest = output.parts
        return RESULTS / study / "stamps" / f"{Path(*rest)}.txt"
    return WORK / "stamps" / f"{output}.txt"


def account(output: Path) -> Path:
    """Of the job that makes this output."""
    if output.is_relative_to(RESULTS):
        _, study, *rest = output.parts
        if rest[0] == "scores":  # `renewnat clean` takes any folder of that name for a study's
            rest[0] = "scoring"
        return StudyFiles(study).accounts / f"{Path(*rest)}.json"
    return ACCOUNTS / f"{output.relative_to(WORK)}.json"


def rehearsed(shape: str) -> Path:
    return WORK / "rehearsed" / f"{shape}.json"


def download_records() -> list[Path]:
    return sorted(WORK.glob("checksums/*.json"))


def runs(name: str = "*") -> list[RunFiles]:
    """Those of this name whose training has started."""
    found = (RunFiles(folder.name) for folder in sorted(WORK.glob(f"runs/{name}-*")))
    return [run for run in found if run.has_checkpoints or run.trained.exists()]


def namesakes(name: str) -> list[Path]:
    """The checkpoints of this name that a run with a higher budget might continue."""
    return [run.checkpoints for run in runs(name) if run.has_checkpoints and not run.is_put_aside]


def corpora() -> list[CorpusFiles]:
    return [CorpusFiles(folder.name) for folder in sorted(WORK.glob("corpora/*"))]


def datasets() -> list[DatasetFiles]:
    return [DatasetFiles(folder.name) for folder in sorted(WORK.glob("datasets/*"))]
