"""What one comparison says of a claim, and what all of them say together."""

from typing import Literal, get_args

from renewnat.stages.evaluate.significance import LEVEL, Estimate

Verdict = Literal[
    "contradicted",
    "against, one seed",
    "not tested",
    "unclear, one seed",
    "not significant",
    "for, one seed",
    "supported",
]
WEAKEST_FIRST = get_args(Verdict)


def verdict_of(agrees: bool, is_significant: bool, seeds: int) -> Verdict:
    """One seed cannot show how much another would change, so it has verdicts of its own."""
    if not is_significant:
        return "not significant" if seeds > 1 else "unclear, one seed"
    if agrees:
        return "supported" if seeds > 1 else "for, one seed"
    return "contradicted" if seeds > 1 else "against, one seed"


def judged(gain: Estimate, wants_lower: bool = False) -> Verdict:
    agrees = gain.value < 0 if wants_lower else gain.value > 0
    return verdict_of(agrees, gain.p < LEVEL, gain.seeds)


def overall(verdicts: list[Verdict]) -> Verdict:
    """A claim is as weak as its weakest part."""
    return min(verdicts, key=WEAKEST_FIRST.index, default="not tested")


def interval(estimate: Estimate, sign: str = "+") -> str:
    return f"[{estimate.low:{sign}.2f}, {estimate.high:{sign}.2f}]"


def described(gain: Estimate) -> str:
    p = f"p = {gain.p:.3f}" if gain.p >= 0.0005 else "p < 0.001"
    text = f"{gain.value:+.2f} {interval(gain)}, {p}"
    if len(gain.by_seed) > 1:
        text += f"; by seed {', '.join(f'{each:+.2f}' for each in gain.by_seed)}"
    return text
