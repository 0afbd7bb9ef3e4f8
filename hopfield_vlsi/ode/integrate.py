"""Integration with ``solve_ivp``, restarted wherever a schedule bends."""

from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.integrate import OdeSolution, solve_ivp

from hopfield_vlsi.errors import InputError, SimulatorError
from hopfield_vlsi.model.arrays import Array
from hopfield_vlsi.model.settling import FINAL_BAND, PATIENCE, settling_time
from hopfield_vlsi.model.trajectory import Trajectory
from hopfield_vlsi.ode.system import System, dense_jacobian

REFERENCE_RTOL = 1e-9
_STIFF_STEPS = 150  # explicit steps a stretch may cost for stability alone
_DENSE_STATES = 700  # up to here a dense factorisation is the quicker
_FILL_IN_COST = 1000
_KEPT_VALUES = 100_000  # of each stretch's waveforms; the rest is thinned
_POINTS_PER_STEP = 6
_SMOOTH_STATES = 1000
_DIVERGED = 1e30


@dataclass(frozen=True, eq=False)
class Integration:
    """A finished run. `states` gives y at any times, shape (n, T), if dense output was asked for."""

    system: System
    trajectory: Trajectory
    final_state: Array
    states: OdeSolution | None

    def at(self, t: Array) -> Trajectory:
        """Return the waveforms at the times `t`, from the integrator's own interpolant."""
        u, v = self.system.observe(t, self.state_at(t))
        return Trajectory(t, u, v, self.trajectory.settling_time)

    def state_at(self, t: Array) -> Array:
        """Return y, shape (T, n)."""
        if self.states is None:
            raise InputError("integrate with dense=True to sample between steps")
        return self.states(t).T


def integrate(system: System, rtol: float = REFERENCE_RTOL, dense: bool = True) -> Integration:
    """Run to the transient's stop time or, without one, until the outputs rest or patience runs out."""
    model, run = system.model, system.transient
    tau, knots = model.time_constants.max(), run.knots
    stop = run.stop or knots[-1] + PATIENCE * tau
    t, y = 0.0, np.array(system.start)
    pieces = [(np.zeros(1), *system.observe(np.zeros(1), y[None]))]
    steps, interpolants = [0.0], []
    atol = rtol * _smallest_that_matters(system)
    while t < stop:
        end = _stretch_end(t, stop, tau, knots)
        bounds = [t, *knots[(t < knots) & (knots < end * (1 - 1e-12))], end]
        method = _method(system, t, y, (end - t) / (len(bounds) - 1))
        # DOP853 takes steps too long to plot or to read a frequency from.
        smooth = method["method"] == "DOP853" and len(y) <= _SMOOTH_STATES
        options = method | {"rtol": rtol, "atol": atol, "dense_output": dense or smooth}
        solved = []
        for span in pairwise(bounds):
            solved.append(_solve(system, span, y, options))
            y = solved[-1].y[:, -1]
            if dense:
                steps += list(solved[-1].sol.ts[1:])
                interpolants += solved[-1].sol.interpolants
        pieces.append(_observed(system, solved, smooth))
        t = end
        resting = run.stop is None and t > knots[-1]
        if resting and settling_time(model, run, *_joined(pieces), FINAL_BAND) is not None:
            break
    waves = _joined(pieces)
    trajectory = Trajectory(*waves, settling_time(model, run, *waves))
    return Integration(system, trajectory, y, OdeSolution(steps, interpolants) if dense else None)


def _smallest_that_matters(system: System) -> Array:
    """A share of the amplifiers' linear range, or of a smaller start; more for states that start larger."""
    linear_range = 1 / system.model.gain.max()
    start = np.abs(system.transient.initial).max() or linear_range
    return np.maximum(min(0.1 * linear_range, start), np.minimum(np.abs(system.start), linear_range))


def _stretch_end(t: float, stop: float, tau: float, knots: Array) -> float:
    """Stretches grow with the run, and end on a round number or on the knot next to it."""
    end = float(f"{t + max(5 * tau, 0.3 * (t - knots[-1]), t / 50):.3g}")
    nearest = knots[np.abs(knots - end).argmin()]
    end = float(nearest) if abs(nearest - end) < tau else end
    return stop if end > stop - tau else end


def _method(system: System, t: float, y: Array, span: float) -> dict[str, Any]:
    """Go implicit, with the analytic Jacobian, where stability rather than accuracy would set the step."""
    # A large crossbar's factors fill in, so only poles and wires far faster than its neurons repay them.
    fills_in = len(y) > _DENSE_STATES and len(y) == system.model.size
    if _fastest_rate(system, t, y) * span < _STIFF_STEPS * (_FILL_IN_COST if fills_in else 1):
        return {"method": "DOP853"}
    if len(y) > _DENSE_STATES:
        return {"method": "BDF", "jac": system.jacobian}
    return {"method": "LSODA", "jac": partial(dense_jacobian, system)}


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


def _solve(system: System, span: tuple[float, float], y: Array, options: dict[str, Any]) -> Any:
    with np.errstate(over="ignore", invalid="ignore"):
        solved = solve_ivp(system.rate, span, y, **options)
    if not np.abs(solved.y[:, -1]).max() < _DIVERGED:
        raise InputError(
            f"the network grows without bound by t = {solved.t[-1]:.3g} s; "
            "use a saturating activation or a rail, or lower the gain"
        )
    if not solved.success:
        raise SimulatorError(f"the ODE solver stopped at t = {solved.t[-1]:.6g} s: {solved.message}")
    return solved


def _observed(system: System, solved: list[Any], smooth: bool) -> tuple[Array, Array, Array]:
    """Return a stretch's waveforms: thinned if they are large, filled in between the steps if `smooth`."""
    t = np.concatenate([each.t[1:] for each in solved])
    y = np.concatenate([each.y.T[1:] for each in solved])
    room = max(_KEPT_VALUES // system.model.size, 20)
    if smooth and (parts := min(room // len(t), _POINTS_PER_STEP)) > 1:
        ends = np.append(solved[0].t[0], t)
        between = OdeSolution(ends, [piece for each in solved for piece in each.sol.interpolants])
        t = np.interp(np.arange(1, len(t) * parts + 1) / parts, np.arange(len(ends)), ends)
        y = between(t).T
    kept = np.arange(len(t))[:: -(1 + len(t) // (room + 1))][::-1]
    return t[kept], *system.observe(t[kept], y[kept])


def _joined(pieces: list[tuple[Array, Array, Array]]) -> tuple[Array, Array, Array]:
    t, u, v = map(np.concatenate, zip(*pieces, strict=True))
    return t, u, v
