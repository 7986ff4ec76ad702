"""One system of the benchmark, in a process of its own so that its memory can be told apart.

Each line of its input is a batch in JSON, and it answers with the translations.
"""

import json
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from renewnat.cli.bench.setup import LENGTH, LENGTH_BEAM, Setup
from renewnat.config.decoding import Decoding
from renewnat.runtime.lines import Lines, Unscored, unscored
from renewnat.runtime.translator import Translator
from renewnat.text.segmenter import Segmenter

System = Callable[[list[str]], list[str]]


def renewnat(setup: Setup, model: str, engine: Any, option: str = "") -> System:
    listed, beam = option == "shortlist", LENGTH_BEAM if option == "npd" else 1
    machine: dict[str, Any] = setup.model_dump(include={"device", "threads", "workers"})
    translator = Translator.load(setup.folder / model, engine, shortlist=listed, **machine)
    translator = translator.using(length_beam=beam)
    return lambda lines: translator.translate(lines, batch_size=len(lines) // setup.workers)


def ctranslate2(setup: Setup, model: str, beam: int, shortlist: bool) -> System:
    from renewnat.stages.distill.autoregressive import Autoregressive

    segmenter = Segmenter(setup.folder, setup.nat.direction.text)
    how = setup.threads, setup.device, "int8" if setup.device == "cpu" else "bfloat16"
    peer = Autoregressive(setup.folder / model, segmenter, LENGTH - 1, *how, setup.workers)
    peer.suppressed = []  # as others would run it
    return with_text(setup, partial(peer.search, beam=beam, shortlist=shortlist))


def with_text(setup: Setup, search: Unscored) -> System:
    """The peers handle text as Translator does."""
    segmenter = Segmenter(setup.folder, setup.nat.direction.text)
    each: Any = ThreadPoolExecutor(setup.workers).map if setup.workers > 1 else map

    def translate(lines: list[str]) -> list[str]:
        around = Lines(unscored(search), segmenter, 256, len(lines) // setup.workers, each)
        return [
            line.translation for line in around.translate(lines, Decoding(split_sentences=True))
        ]

    return translate


def load(setup: Setup, name: str) -> System:
    match name.split("-"):
        case ["renewnat" | "base" as model, *how]:
            return renewnat(setup, model, *how)
        case ["ct2", encoder, decoder, search, *listed]:
            beam = 1 if search == "greedy" else int(search.removeprefix("beam"))
            return ctranslate2(setup, f"{encoder}-{decoder}", beam, bool(listed))
    from renewnat.cli.bench import stock

    if name.startswith("train"):
        return stock.training(setup, name == "train-fairseq-nat")
    return with_text(setup, stock.nat(setup) if name == "fairseq-nat" else stock.beam_search(setup))


def main() -> None:
    setup, name, answers = Setup.model_validate_json(sys.argv[1]), sys.argv[2], sys.stdout
    sys.stdout = sys.stderr  # fairseq logs there
    system = load(setup, name)
    for request in sys.stdin:
        print(json.dumps(system(json.loads(request))), file=answers, flush=True)


if __name__ == "__main__":
    main()
