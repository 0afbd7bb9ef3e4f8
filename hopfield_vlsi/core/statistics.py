"""What a count of successes says about their chance."""

import math

from scipy.special import betaincinv

from hopfield_vlsi.errors import InputError


def binomial_interval(successes: int, trials: int, confidence: float = 0.95) -> tuple[float, float]:
    """Return the Clopper-Pearson interval, which covers the true chance at least as often as it claims."""
    if not 0 < confidence < 1:
        raise InputError(f"confidence is {confidence:g}; give a share between 0 and 1, such as 0.95")
    if not 0 <= successes <= trials:
        raise InputError(f"there are {successes} successes in {trials} trials; give from 0 to {trials}")
    tail, failures = (1 - confidence) / 2, trials - successes
    low = betaincinv(successes, failures + 1, tail) if successes else 0.0
    high = betaincinv(successes + 1, failures, 1 - tail) if failures else 1.0
    return float(low), float(high)


def runs_to_success(chance: float, certainty: float = 0.99) -> float:
    """Return how many runs, at least one, give one success with that `certainty`; infinite at no chance."""
    if chance >= certainty:
        return 1.0
    return math.log1p(-certainty) / math.log1p(-chance) if chance > 0 else math.inf
