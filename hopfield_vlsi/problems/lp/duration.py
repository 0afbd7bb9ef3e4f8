"""How long a program's circuit needs. No size of its coefficients tells: a shallow edge can take any time."""

from collections.abc import Callable

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.transient import Transient
from hopfield_vlsi.ode.integrate import integrate
from hopfield_vlsi.ode.weights import WeightsSystem
from hopfield_vlsi.problems.lp.circuit import LONGEST_UNDAMPED, START, Layout
from hopfield_vlsi.problems.run_length import MAX_TAUS

SHORTEST = 20_000.0
_MARGIN = 4
_RTOL = 1e-6


def long_enough(layout: Layout, decided: Callable[[Array], bool]) -> float:
    """Return the first of three durations, in time constants, that gives ideal parts time to spare."""
    for duration in SHORTEST, LONGEST_UNDAMPED:
        system = WeightsSystem(layout.network(1.0, duration), Transient(START, stop=duration / _MARGIN))
        if decided(integrate(system, _RTOL, dense=False).trajectory.final_outputs):
            return duration
    return float(MAX_TAUS)
