"""The steps of inference, as tensors in and tensors out. Both engines run these.

`places` numbers positions through the whole batch. Only those go on to the vocabulary projection.
"""

from torch import Tensor

from renewnat.model.renewnat import Encoded, RenewNAT


def encode(model: RenewNAT, source: Tensor) -> tuple[Tensor, Tensor]:
    encoded = model.encode(source)
    return encoded.memory, model.draft_lengths(encoded)


def draft(
    model: RenewNAT, source: Tensor, memory: Tensor, valid: Tensor, places: Tensor
) -> tuple[Tensor, ...]:
    """E_Ypot, and the logits of the blank if the base model has one."""
    states = model.draft(Encoded(source, memory), model.draft_input(source, valid), valid)[-1]
    states = states.flatten(0, 1).index_select(0, places)
    blank = model.blank_logits(states)
    return (states,) if blank is None else (states, blank)


def fill(model: RenewNAT, source: Tensor, memory: Tensor, tokens: Tensor, places: Tensor) -> Tensor:
    return model.renew(Encoded(source, memory), tokens).flatten(0, 1).index_select(0, places)
