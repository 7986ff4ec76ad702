"""The three steps of inference, as tensors in and tensors out. Both engines run these."""

from torch import Tensor

from renewnat.model.renewnat import Encoded, RenewNAT


def encode(model: RenewNAT, source: Tensor) -> tuple[Tensor, Tensor]:
    encoded, length_logits = model.encode(source)
    return encoded.memory, length_logits.argmax(-1) - model.network.max_length_offset


def draft(model: RenewNAT, source: Tensor, memory: Tensor, valid: Tensor) -> tuple[Tensor, Tensor]:
    inputs = model.draft_input(source, valid)
    return model.predict(model.draft(Encoded(source, memory), inputs, valid)[-1])


def fill(
    model: RenewNAT, source: Tensor, memory: Tensor, tokens: Tensor, wanted: Tensor
) -> tuple[Tensor, Tensor]:
    return model.predict(model.renew(Encoded(source, memory), tokens)[wanted])
