"""The benchmark's systems that run on fairseq."""

from collections.abc import Callable, Sequence

import torch

from renewnat.cli.bench.models import stock_nat, transformer
from renewnat.cli.bench.setup import LENGTH, Setup
from renewnat.files import write_json
from renewnat.model.devices import choose_device, for_inference
from renewnat.runtime.lines import Unscored
from renewnat.stages.train.in_fairseq import flags
from renewnat.stages.train.in_fairseq.main import bare_trainer
from renewnat.stages.train.in_fairseq.refinement import one_pass_generator
from renewnat.stages.train.in_fairseq.transformer import BeamSearch, build, network_input
from renewnat.text.segmenter import Segmenter
from renewnat.text.vocabulary import BOS, EOS


def beam_search(setup: Setup) -> Unscored:
    torch.set_num_threads(setup.threads)
    _, task, model = transformer(setup)
    return BeamSearch(
        task, model, choose_device(setup.device), beam=5, min_len=LENGTH - 1, max_len_b=LENGTH - 1
    )


def nat(setup: Setup) -> Unscored:
    torch.set_num_threads(setup.threads)
    task, model = build(flags.parse(setup.folder, stock_nat(setup)))
    model.decoder.embed_tokens.weight.data[:6] = 0  # so it writes no special symbol
    model.decoder.forward_length_prediction = lambda logits, *_, **__: torch.full(
        logits.shape[:1], LENGTH, device=logits.device
    )
    device = choose_device(setup.device)
    generator = one_pass_generator(task, for_inference(model, device).eval(), device)

    def search(sources: Sequence[list[int]]) -> list[list[int]]:
        batch = {"net_input": network_input(sources, device)}
        return [found[0]["tokens"].tolist() for found in generator.generate([model], batch)]

    return search


def training(setup: Setup, stock: bool) -> Callable[[list[str]], list[str]]:
    """One update on the lines as both sources and targets."""
    torch.set_num_threads(setup.threads)
    run, run_file = setup.base, setup.folder / "run.json"
    settings = flags.training_flags(run, 1, run.training.batch_tokens)
    if stock:
        settings |= stock_nat(setup) | {"optimizer": "adam", "cpu": True}
    else:
        write_json(run_file, run.model_dump(mode="json"))
        settings |= flags.run_flags(run, run_file, on_gpu=False)
    trainer = bare_trainer(setup.folder, settings)
    segmenter = Segmenter(setup.folder, run.direction.text)

    def update(lines: list[str]) -> list[str]:
        # Both decoders get LENGTH positions: the stock NAT's include <s> and </s>.
        rows = [segmenter.encode(line) for line in lines]
        ids = torch.tensor([[BOS, *row[2:], EOS] if stock else [*row, EOS] for row in rows])
        source = {"src_tokens": ids, "src_lengths": torch.full(ids.shape[:1], ids.size(1))}
        counts = {"ntokens": ids.numel(), "nsentences": len(ids)}
        trainer.train_step([{"net_input": source, "target": ids, **counts}])
        return lines

    return update
