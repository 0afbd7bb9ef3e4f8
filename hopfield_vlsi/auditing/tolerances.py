"""How far a netlist may stray from its design."""

from dataclasses import dataclass, fields
from math import floor, log10

from hopfield_vlsi.auditing.curves import EXACT
from hopfield_vlsi.errors import InputError

_ROUNDING_HEADROOM = 4.5
_ROUGH_FIT, _UNLIKE = 5, 0.1


@dataclass(frozen=True)
class Tolerances:
    """How far `audit` lets a netlist stray from its design. Each is a share, such as 0.001 for 0.1%.

    Attributes
    ----------
    parts : float
        For each synapse, leak, bias, capacitor, gain, swing and offset.
    curve : float
        Of the swing, for transfer curves that only approximate their law, as tables and transistors do.
    parasitic : float
        What small capacitors may add to a node, and what a wire may lose.

    Examples
    --------
    >>> loose = hv.Tolerances(parts=0.01)
    >>> hv.audit(hv.load("circuits/drawn.toml"), "circuits/drawn.cir", tolerances=loose).verdict
    'pass'
    """

    parts: float = 0.001
    curve: float = 0.04
    parasitic: float = 0.05

    def __post_init__(self) -> None:
        for key in fields(self):
            if not 0 < (share := getattr(self, key.name)) < 1:
                raise InputError(f"the {key.name} tolerance is {share:g}; give a share between 0 and 1")

    @property
    def most(self) -> float:
        """The largest error that rounding can excuse."""
        return _ROUNDING_HEADROOM * self.parts

    @property
    def bend(self) -> float:
        """How far a measured part's slope may stray at full swing; its current strays a third as much."""
        return max(self.parts, self.curve / 4)

    def leeway(self, misfit: float) -> float:
        """How far amplifiers may all be off alike, if their shape misses the law by `misfit`.

        An imitation has no exact gain or swing, and the rougher it is, the less they mean.
        """
        return 0.0 if misfit < EXACT else max(self.curve, _ROUGH_FIT * misfit * (misfit < _UNLIKE))

    def allowance(self, value: float) -> float:
        """A value typed with three digits may also be off by half of its last one."""
        return min(self.parts + rounding(value), self.most)


def rounding(value: float) -> float:
    """Return the share by which `value` may have been rounded to three digits, or 0 if it has more."""
    digits = abs(value) / 10.0 ** (floor(log10(abs(value))) - 2) if value else 0.5
    return 0.5 / digits if abs(digits - round(digits)) < 1e-4 else 0.0
