"""Calling ``solve_ivp`` on one stretch of a run, with the method that suits it."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import count, pairwise
from typing import Any

import numpy as np
lazy from scipy.integrate import solve_ivp

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.errors import DivergedError, SimulatorError
from hopfield_vlsi.ode.system import System, dense_jacobian

_STIFF_STEPS = 150  # explicit steps a stretch may cost for stability alone
_CALLS_PER_STIFF_STEP = 100
_DENSE_STATES = 700  # up to here a dense factorisation is the quicker
_FILL_IN_COST = 1000
_SMOOTH_STATES = 1000
_DIVERGED = 1e30
Rate = Callable[[float, Array], Array]


def solve_stretch(
    system: System, bounds: list[float], start: Array, tolerances: dict[str, Any], dense: bool
) -> tuple[list[Any], bool]:
    """Solve between each pair of `bounds`, and say whether the steps need filling in.

    The method is implicit, with the analytic Jacobian, where stability would otherwise set the step.
    """

    def solve(rate: Rate, options: dict[str, Any]) -> list[Any]:
        solved: list[Any] = []
        for span in pairwise(bounds):
            solved.append(_solve(rate, span, solved[-1].y[:, -1] if solved else start, tolerances | options))
        return solved

    # A large crossbar's factors fill in, so only a far greater stiffness repays them.
    fills_in = len(start) > _DENSE_STATES and len(start) == system.model.size
    allowed = _STIFF_STEPS * (_FILL_IN_COST if fills_in else 1) * (len(bounds) - 1)
    if _fastest_rate(system, bounds[0], start) * (bounds[-1] - bounds[0]) < allowed:
        smooth = len(start) <= _SMOOTH_STATES  # DOP853's steps are too long to plot or to time a cycle
        with suppress(_TurnedStiffError):
            explicit = {"method": "DOP853", "dense_output": dense or smooth}
            return solve(_rationed(system.rate, _CALLS_PER_STIFF_STEP * allowed), explicit), smooth
    if len(start) > _DENSE_STATES:
        return solve(system.rate, {"method": "BDF", "jac": system.jacobian, "dense_output": dense}), False
    implicit = {"method": "LSODA", "jac": partial(dense_jacobian, system), "dense_output": dense}
    return solve(system.rate, implicit), False


class _TurnedStiffError(Exception):
    """As when a steep amplifier comes to rest inside its linear range."""


def _rationed(rate: Rate, calls: int) -> Rate:
    made = count()

    def counted(t: float, y: Array) -> Array:
        if next(made) > calls:
            raise _TurnedStiffError
        return rate(t, y)

    return counted


def _fastest_rate(system: System, t: float, y: Array) -> float:
    """Estimate the Jacobian's spectral radius by a few rounds of power iteration on differences."""
    nudge = 1e-9 * max(np.abs(y).max(), 1 / system.model.gain.max())
    direction, rate, growth = np.cos(np.arange(len(y)) ** 2), system.rate(t, y), []
    for _ in range(8):
        direction = (system.rate(t, y + nudge * direction) - rate) / nudge
        growth.append(np.abs(direction).max())
        if growth[-1] == 0:
            return 0.0
        direction /= growth[-1]
    return float(np.exp(np.mean(np.log(growth[2:]))))


def _solve(rate: Rate, span: tuple[float, float], y: Array, options: dict[str, Any]) -> Any:
    with np.errstate(over="ignore", invalid="ignore"):
        solved = solve_ivp(rate, span, y, **options)
    if not np.abs(solved.y[:, -1]).max() < _DIVERGED:
        raise DivergedError(
            f"the network grows without bound by t = {solved.t[-1]:.3g} s; "
            "use a saturating activation or a rail, or lower the gain"
        )
    if not solved.success:
        raise SimulatorError(f"the ODE solver stopped at t = {solved.t[-1]:.6g} s: {solved.message}")
    return solved
