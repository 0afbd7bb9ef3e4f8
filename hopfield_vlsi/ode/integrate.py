"""Integration with ``solve_ivp``, restarted wherever a schedule bends."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
lazy from scipy.integrate import OdeSolution

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.reading import late_cycles, oscillation
from hopfield_vlsi.core.settling import FINAL_BAND, LONGEST_MOTION, PATIENCE, is_undecided, settling_time
from hopfield_vlsi.core.trajectory import Trajectory
from hopfield_vlsi.core.units import si
from hopfield_vlsi.errors import InputError, UnsupportedError
from hopfield_vlsi.ode.poles import is_unstable
from hopfield_vlsi.ode.solver import solve_stretch
from hopfield_vlsi.ode.system import System

REFERENCE_RTOL = 1e-9
_KEPT_VALUES = 100_000  # of each stretch's waveforms; the rest is thinned
_POINTS_PER_STEP = 6
_WATCHED = PATIENCE / 10  # time constants, after which a swing that is still steady will last
_STEADY = 0.995

type Waves = tuple[Array, Array, Array]


@dataclass(frozen=True, eq=False)
class Integration:
    """A finished run. `states` gives y at any times, shape (n, T), if dense output was asked for."""

    system: System
    trajectory: Trajectory
    final_state: Array
    states: Callable[[Array], Array] | None

    def at(self, t: Array) -> Trajectory:
        """Return the waveforms at the times `t`, from the integrator's own interpolant."""
        u, v = self.system.observe(t, self.state_at(t))
        return replace(self.trajectory, t=t, u=u, v=v)

    def state_at(self, t: Array) -> Array:
        """Return y, shape (T, n)."""
        if self.states is None:
            raise InputError("integrate with dense=True to sample between steps")
        return self.states(t).T

    def numerical_floor(self, sampled: Trajectory) -> float:
        """Sum the trapezoidal rule's error on the steps of `sampled` over one time constant.

        On each step that is h^3/12 times the third derivative. The result is a share of the peak state.
        """
        t, thirds = sampled.t, np.diff(sampled.t) / 3
        early, late = self.at(t[:-1] + thirds).u, self.at(t[1:] - thirds).u
        slip = np.cumsum(27 / 12 * (np.diff(sampled.u, axis=0) - 3 * (late - early)), axis=0)
        earlier = np.searchsorted(t[1:], t[1:] - self.system.model.time_constants.max())
        return float(np.abs(slip - slip[earlier]).max() / max(np.abs(sampled.u).max(), 1e-12))


def integrate(system: System, rtol: float = REFERENCE_RTOL, dense: bool = True) -> Integration:
    """Run to the transient's stop time or, without one, until the outputs rest or patience runs out."""
    model, run = system.model, system.transient
    tau, breakpoints = model.time_constants.max(), run.breakpoints
    stop = run.stop or breakpoints[-1] + PATIENCE * tau
    t, y, rests = 0.0, np.array(system.start), False
    pieces = [(np.zeros(1), *system.observe(np.zeros(1), y[None]))]
    steps, interpolants = [0.0], []
    atol = rtol * _smallest_that_matters(system)
    while t < stop:
        end = _stretch_end(t, stop, tau, breakpoints)
        bounds = [t, *breakpoints[(t < breakpoints) & (breakpoints < end * (1 - 1e-12))], end]
        solved, smooth = solve_stretch(system, bounds, y, {"rtol": rtol, "atol": atol}, dense)
        t, y = end, solved[-1].y[:, -1]
        for each in solved if dense else ():
            steps += list(each.sol.ts[1:])
            interpolants += each.sol.interpolants
        pieces.append(_observed(system, solved, smooth))
        if run.stop is not None or t < breakpoints[-1]:
            _check_length(system, pieces, float(np.append(breakpoints[breakpoints > t], stop).min()))
        elif t > breakpoints[-1]:
            waves = _joined(pieces)
            if (rests := _rests(system, waves, y)) or _is_cycling(system, waves):
                break
    waves = _joined(pieces)
    settled_at = settling_time(model, run, *waves)
    unstable = settled_at is not None and not rests and is_unstable(system, t, y)
    trajectory = Trajectory(*waves, None if unstable else settled_at, unstable)
    return Integration(system, trajectory, y, OdeSolution(steps, interpolants) if dense else None)


def _smallest_that_matters(system: System) -> Array:
    """A share of the amplifiers' linear range, or of a smaller start; more for states that start larger."""
    linear_range = 1 / system.model.gain.max()
    start = np.abs(system.transient.initial).max() or linear_range
    return np.maximum(min(0.1 * linear_range, start), np.minimum(np.abs(system.start), linear_range))


def _stretch_end(t: float, stop: float, tau: float, breakpoints: Array) -> float:
    """Stretches grow with the run, and end on a round number or on the breakpoint next to it."""
    end = float(f"{t + max(5 * tau, 0.3 * (t - breakpoints[-1]), t / 50):.3g}")
    nearest = breakpoints[np.abs(breakpoints - end).argmin()]
    end = float(nearest) if abs(nearest - end) < tau else end
    return stop if end > stop - tau else end


def _rests(system: System, waves: Waves, y: Array) -> bool:
    model, (t, _, v) = system.model, waves
    still = settling_time(model, system.transient, *waves, FINAL_BAND) is not None
    return still and not is_undecided(model, t, v) and not is_unstable(system, t[-1], y)


def _is_cycling(system: System, waves: Waves) -> bool:
    """Whether the outputs have long been on a limit cycle."""
    long = waves[0][-1] > 2 * system.transient.breakpoints[-1] + _WATCHED * system.model.time_constants.max()
    return long and oscillation(Trajectory(*waves, None), _STEADY) is not None


def _check_length(system: System, pieces: list[Waves], until: float) -> None:
    """Refuse to follow a network that keeps swinging for much longer than shows anything new."""
    tau, breakpoints, t = system.model.time_constants.max(), system.transient.breakpoints, pieces[-1][0][-1]
    since = t - breakpoints[breakpoints <= t][-1]
    if since < max(_WATCHED * tau, t / 2) or until < 10 * t:
        return
    periods = late_cycles(Trajectory(*_joined(pieces), None), _STEADY if since < PATIENCE * tau else 0.8)
    if periods.size and until > (longest := LONGEST_MOTION * min(tau, periods.mean())):
        raise UnsupportedError(
            f"the network keeps swinging, at about {si(1 / periods.mean(), 'Hz')}, so it can be run for "
            f"{si(longest, 's')}, not {si(until, 's')}; shorten stop or the schedule, or leave stop out"
        )


def _observed(system: System, solved: list[Any], smooth: bool) -> Waves:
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


def _joined(pieces: list[Waves]) -> Waves:
    t, u, v = map(np.concatenate, zip(*pieces, strict=True))
    return t, u, v
