"""One commit of a model on the Hugging Face Hub, as a folder. It needs envs/teacher.txt.

Given a Hub name, CTranslate2's converter would read some files from `main`, and transformers
would ask an outside service to convert the weights. Given a folder, neither uses the network.
"""

from pathlib import Path

from huggingface_hub import hf_hub_download, snapshot_download

TOKENIZER_FILES = [
    "added_tokens.json",
    "sentencepiece.bpe.model",
    "source.spm",
    "special_tokens_map.json",
    "spiece.model",
    "target.spm",
    "target_vocab.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "vocab.json",
]
CTRANSLATE2_VOCABULARIES = ["shared_vocabulary.*", "source_vocabulary.*", "target_vocabulary.*"]
WEIGHTS = {  # each format's main file, and those that go with it; the first format found counts
    "model.bin": CTRANSLATE2_VOCABULARIES,
    "model.safetensors": [],
    "model.safetensors.index.json": ["model-*.safetensors"],
    "pytorch_model.bin": [],
    "pytorch_model.bin.index.json": ["pytorch_model-*.bin"],
}


def download_tokenizer(model: str, revision: str) -> Path:
    """Returns the snapshot: a folder in the Hub's cache, whose name is the commit."""
    snapshot = Path(hf_hub_download(model, "config.json", revision=revision)).parent
    snapshot_download(model, revision=snapshot.name, allow_patterns=TOKENIZER_FILES)
    return snapshot


def download_weights(model: str, snapshot: Path) -> None:
    """In one format only: many models are published in several."""
    for main_file, others in WEIGHTS.items():
        snapshot_download(model, revision=snapshot.name, allow_patterns=[main_file])
        if (snapshot / main_file).exists():
            snapshot_download(model, revision=snapshot.name, allow_patterns=[main_file, *others])
            return
