"""A run of 0 updates: its parent as it is, so that a stored model can be a row of a table."""

from pathlib import Path

from renewnat.config.runs import Run
from renewnat.errors import RenewNATError
from renewnat.files import write_json
from renewnat.model.renewnat import build
from renewnat.model.weights import inherit, parent_weights
from renewnat.stages.train.checkpoints import save_weights
from renewnat.text.segmenter import vocabulary_hash
from renewnat.text.vocabulary import Vocabulary


def take_parent(run: Run, parent: Path, subwords: Path, weights: Path, output: Path) -> None:
    model = build(run.architecture(len(Vocabulary.load(subwords))))
    given = parent_weights(parent, subwords)
    if added := model.state_dict().keys() - given.keys():
        raise RenewNATError(f"Its parent lacks {min(added)}, so it needs more than 0 updates.")
    inherit(model, given)
    arrays = {name: tensor.numpy() for name, tensor in model.state_dict().items()}
    save_weights(arrays, weights, {"vocabulary_hash": vocabulary_hash(subwords)})
    write_json(output, {"bleu": {}, "averaged": [], "updates": 0, "hardware": "none"})
