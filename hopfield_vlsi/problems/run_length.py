"""The check that problems make of how long they are asked to run."""

from hopfield_vlsi.core.arrays import numbers
from hopfield_vlsi.errors import InputError

MAX_TAUS = 10_000_000


def run_length(name: str, taus: float) -> float:
    """Return a positive number of time constants that the engines can get through."""
    if (length := float(numbers(name, taus, "positive"))) > MAX_TAUS:
        raise InputError(f"{name} is {length:g} time constants; give at most {MAX_TAUS:,}")
    return length
