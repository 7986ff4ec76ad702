"""From a draft with blanks, such as CTC's, to a plain one."""

import numpy as np

from renewnat.runtime.engine import Ids, Mask, Prediction, Probabilities
from renewnat.text.vocabulary import PAD


def collapse(found: Prediction, valid: Mask, penalty: float) -> tuple[Ids, Probabilities, Ids]:
    """Merge repeats, then drop blanks. Returns the tokens, their confidences, and the lengths.

    A position is blank where the blank, less the penalty, is likelier than the best word. A token
    is as sure as the surest position that wrote it.
    """
    assert found.blank is not None
    blank = found.blank - penalty
    tokens = np.where(blank > np.log(found.confidence), PAD, found.tokens)
    confidence = found.confidence * np.exp(-np.logaddexp(0, blank))
    rows, columns = np.nonzero(valid)
    starts = np.flatnonzero((columns == 0) | (tokens != np.roll(tokens, 1)))
    written = tokens[starts] != PAD
    lengths = np.bincount(rows[starts][written], minlength=len(valid))
    return tokens[starts][written], np.maximum.reduceat(confidence, starts)[written], lengths
