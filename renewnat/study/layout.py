"""Where everything lies in work/ and results/. An id or a name may be a wildcard, such as "{id}".

A path in work/ holds a hash of all that determines its file. results/ has copies of those files.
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
EDITIONS = WORK / "editions"
FOLDERS = WORK / "folders"  # a record of each folder whose studies use this work/
EARLIER_IDS = WORK / "earlier-ids.json"
HASH = "{hash}"  # of a result's settings and inputs: see results.py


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
        self.unalignable = folder / "unalignable.json"
        self.put_aside = WORK / "put-aside" / id_  # it outlasts the folder
        self.results = results = folder / "results"
        self.approval = results / f"approval-{HASH}.json"
        self.tuning = results / f"tuning-{HASH}.json"
        self.translations = results / f"translations-{HASH}"
        self.scores = results / f"scores-{HASH}.json"
        self.valid = results / f"valid-{HASH}"  # its translations and scores on that set
        self.sweeps = results / f"sweeps-{HASH}.json"
        self.noise = results / f"noise-{HASH}.json"
        self.deployed = results / f"deployed-{HASH}"  # its model folder's translations and scores
        self.model = results / f"model-{HASH}"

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
    """A study's results folder, or the edition in work/ that it is a copy of."""

    def __init__(self, name: str, results: Path = RESULTS) -> None:
        self.name = name
        self.folder = folder = results / name
        self.config = folder / "config.yaml"
        self.manifest = folder / "scores/study.json"
        self.summary = folder / "tables/summary.csv"
        self.page = folder / "report.html"
        self.replaced = folder / "replaced"
        self.checksums = folder / ".checksums.json"  # of the files as they were published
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

    def candidates(self, table: str) -> list[Path]:
        """Only if a row of the table has a sweep."""
        stem = self.folder / "appendix" / f"{table}-candidates"
        return [stem.with_suffix(kind) for kind in (".md", ".tex", ".csv")]

    def noise(self, table: str) -> list[Path]:
        """Only if the table asks for it."""
        stem = f"noise-{table.removeprefix('table-')}"
        return [self.folder / f"tables/{stem}.{kind}" for kind in ("md", "tex", "csv")]

    def tuning(self, run: str) -> Path:
        return self.folder / "tuning" / f"{run}.json"

    def model(self, run: str) -> Path:
        return self.folder / "models" / run

    def translations(self, run: str) -> Path:
        return self.folder / "translations" / run

    def scores(self, kind: str, name: str) -> Path:
        return self.folder / "scores" / kind / f"{name}.json"

    def published(self, target: str) -> Path:
        """An edition's mark that the results folder got a copy after this target was made."""
        return self.folder / ".published" / target


def shared_scores(kind: str, name: str) -> Path:
    """Those that belong to no single run of ours."""
    return WORK / "results" / kind / f"{name}-{HASH}.json"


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


def account(output: Path) -> Path:
    """Of the job that makes this output."""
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
