"""Quantities as engineers write them."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike
from quantiphy import Quantity

from hopfield_vlsi.core.arrays import Mask


def si(value: float, unit: str = "") -> str:
    """Return, for example, ``4.7 pF``."""
    return str(Quantity(value, unit).render(prec=2))


def span(values: ArrayLike, unit: str = "") -> str:
    """Return, for example, ``10 kOhm to 47 kOhm``, or one value if the finite ones are all alike."""
    finite = np.extract(np.isfinite(values), values)
    ends = (finite.min(), finite.max()) if finite.size else ()
    return " to ".join(dict.fromkeys(si(end, unit) if unit else f"{end:.4g}" for end in ends)) or "none"


def percent(share: float) -> str:
    """Two decimals, or as many more as keep a share apart from 0 and 100%."""
    gap = min(share, 1 - share)
    return f"{share:.{max(2, int(-np.log10(gap)) - 1)}%}" if gap else f"{share:.0%}"


def rough_percent(share: float) -> str:
    """Return a share to two digits, such as ``0.15%``."""
    return np.format_float_positional(100 * share, 2, fractional=False, trim="-") + "%"


def listed(chosen: Mask, most: int = 8) -> str:
    """Return the places that are true, as ``0, 3, 4``, with a count of those past the first few."""
    places = np.flatnonzero(chosen)
    return ", ".join(map(str, places[:most])) + f" and {len(places) - most} more" * (len(places) > most)


def parts_text(counts: Mapping[str, int]) -> str:
    """Return, for example, ``1,200 resistors, 40 current sources``."""
    return ", ".join(f"{count:,} {kind.replace('_', ' ')}" for kind, count in counts.items() if count)
