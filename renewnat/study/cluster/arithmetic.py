"""The floating-point operations that a model's training takes for each token."""

from renewnat.config.methods import STRATEGIES
from renewnat.config.models import NatNetwork, NatTraining
from renewnat.config.runs import Run

LEARNING, GUESSING = 6, 2  # operations for each weight: with the backward pass, and without
LENGTH = 20  # of a typical sentence
MASKED = 0.5  # the mean share of Y', which alone a CPU projects


def operations_a_token(run: Run, vocabulary_size: int, on_gpu: bool = False) -> float:
    """In the matrices, which is nearly all."""
    network = run.network
    if sampled := run.training.sampled_softmax:
        vocabulary_size = min(vocabulary_size, sampled + run.training.batch_tokens // 2)
    if not (isinstance(network, NatNetwork) and isinstance(run.training, NatTraining)):
        return LEARNING * network.parameters(vocabulary_size)
    built = run.architecture(vocabulary_size)
    encoder_layer = 4 * network.width**2 + 2 * network.width * network.feed_forward
    decoder_layer = encoder_layer + 4 * network.width**2
    projection = vocabulary_size * network.width
    total: float = LEARNING * network.encoder_layers * encoder_layer
    if built.renew_layers:
        projected = 1 if on_gpu else MASKED
        total += LEARNING * (built.renew_layers * decoder_layer + projected * projection)
    if not built.method.drafts:
        return total

    depth = network.decoder_layers - built.renew_layers
    between = depth - 1 if built.method.predicts_between_layers else 0
    layers, guesses = depth * decoder_layer, between * projection
    draft = LEARNING * (layers + (1 + between) * projection) + GUESSING * guesses
    reads_draft = run.renews and STRATEGIES[run.training.strategy].reads_draft
    if any(run.training.glancing) or reads_draft:
        draft += GUESSING * (layers + guesses + projection)
    return total + draft * built.own.longest_draft(network, LENGTH) / LENGTH
