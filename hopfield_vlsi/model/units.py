"""Quantities as engineers write them."""

from quantiphy import Quantity


def si(value: float, unit: str = "") -> str:
    """Return, for example, ``4.7 pF``."""
    return str(Quantity(value, unit).render(prec=2))
