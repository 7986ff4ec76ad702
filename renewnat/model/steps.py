"""The steps of inference, as tensors in and tensors out. Both engines run these.

`places` numbers positions through the whole batch. Only those go on to the vocabulary projection.
"""

from torch import Tensor

from renewnat.model.renewnat import Encoded, RenewNAT


def encode(model: RenewNAT, source: Tensor) -> tuple[Tensor, ...]:
    encoded = model.encode(source)
    outputs = encoded.memory, model.draft_lengths(encoded)
    if not model.architecture.method.weighs_length:
        return outputs
    assert encoded.length_logits is not None
    return *outputs, encoded.length_logits.float().log_softmax(-1)


def draft(
    model: RenewNAT, source: Tensor, memory: Tensor, valid: Tensor, places: Tensor
) -> tuple[Tensor, ...]:
    """E_Ypot, and whatever else the base model's search needs."""
    states = model.draft(Encoded(source, memory), model.draft_input(source, valid), valid)[-1]
    return tuple(_at(places, each) for each in (states, *model.draft_outputs(states, valid)))


def renew(
    model: RenewNAT, source: Tensor, memory: Tensor, tokens: Tensor, places: Tensor
) -> Tensor:
    return _at(places, model.renew(Encoded(source, memory), tokens))


def _at(places: Tensor, values: Tensor) -> Tensor:
    return values.flatten(0, 1).index_select(0, places)
