"""One of our own Transformer model folders as a pretrained teacher."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from renewnat.config.corpus import Text
from renewnat.config.pretrained import PretrainedRun
from renewnat.errors import RenewNATError
from renewnat.files import write_json
from renewnat.runtime.model_folder import (
    CONFIG_FILE,
    CTRANSLATE2_FOLDER,
    TransformerConfig,
    holds_transformer,
)
from renewnat.stages.distill.autoregressive import Autoregressive
from renewnat.stages.distill.pretrained import (
    ORIGIN_FILE,
    HubTeacher,
    PretrainedTeacher,
    Translation,
)
from renewnat.text.segmenter import Segmenter, subword_files


class ModelFolderTeacher(PretrainedTeacher):
    """It keeps its own text processing, and the length penalty that it was tuned to."""

    def __init__(
        self, folder: Path, text: Text, threads: int, device: str = "cpu", workers: int = 1
    ) -> None:
        super().__init__(text)
        config = TransformerConfig.load(folder)
        self.length_penalty = config.decoding.length_penalty
        self.model = Autoregressive(
            folder / CTRANSLATE2_FOLDER,
            Segmenter(folder, config.text),
            config.architecture.max_length,
            threads,
            device,
            precision="int8",
            workers=workers,
        )

    def search(self, lines: Sequence[str], beam: int, batch_size: int = 32) -> list[Translation]:
        model, longest = self.model, self.model.max_length
        model.length_penalty = self.length_penalty
        sources = [*map(model.segmenter.encode, lines)]
        results = model.search([source[:longest] for source in sources], beam)
        found = []
        for source, ids in zip(sources, results, strict=True):
            text = model.segmenter.decode(ids) if source else ""
            found.append(Translation(text, max(len(source), len(ids)) <= longest))
        return found


def open_pretrained(
    folder: Path, text: Text, threads: int, device: str = "cpu", workers: int = 1
) -> PretrainedTeacher:
    """`folder` is what `copy` or `fetch` has left in work/."""
    kind = ModelFolderTeacher if holds_transformer(folder) else HubTeacher
    return kind(folder, text, threads, device, workers)


def copy(run: PretrainedRun, output: Path) -> None:
    """So that the user's folder may move or change while the study runs."""
    given, folder = run.pretrained, run.pretrained.folder
    assert folder
    cannot = f"{given.model} cannot teach {run.direction.name}"
    if not holds_transformer(folder):
        raise RenewNATError(f"{cannot}: it is a one-pass model. Give a Transformer's folder.")
    if given.codes or given.revision != "main":
        raise RenewNATError(f"{cannot}: a model folder has no codes and no revision.")
    config = TransformerConfig.load(folder)
    if config.text.languages != run.direction.text.languages:
        raise RenewNATError(f"{cannot}: it translates {'-'.join(config.text.languages)}.")

    (output / CTRANSLATE2_FOLDER).mkdir(parents=True)
    for file in (folder / CONFIG_FILE, *subword_files(folder)):
        shutil.copyfile(file, output / file.name)
    for name in config.sha256:
        (output / CTRANSLATE2_FOLDER / Path(name).name).write_bytes(config.read(folder, name))
    write_json(output / ORIGIN_FILE, {"hub_commit": None})
