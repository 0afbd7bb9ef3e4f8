"""A linear program as a problem: its circuit, and the status that the outputs prove."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from textwrap import shorten
from typing import Any, Literal

import numpy as np
from numpy.linalg import norm
lazy from matplotlib.figure import Figure
lazy from scipy.optimize import linprog

from hopfield_vlsi.core.arrays import Array, Mask, assign, numbers
from hopfield_vlsi.core.network import Network
from hopfield_vlsi.core.problem import Answer, Trials
from hopfield_vlsi.core.transient import Transient
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.pages.page import Facts
from hopfield_vlsi.problems.constraints import check_system
from hopfield_vlsi.problems.lp.circuit import START, Layout
from hopfield_vlsi.problems.lp.duration import long_enough
from hopfield_vlsi.problems.lp.program import CANCELLED, Program
from hopfield_vlsi.problems.lp.scaling import LIMIT
from hopfield_vlsi.problems.posed import Posed, posed
from hopfield_vlsi.problems.run_length import run_length
from hopfield_vlsi.problems.spins import checked_names
lazy from hopfield_vlsi.pages.style import draw_bars, new_figure
lazy from hopfield_vlsi.problems.lp.figures import draw_plane

Status = Literal["optimal", "infeasible", "unbounded", "undecided"]
MAX_SIZE = 2000
_DECADES = 50
"""Beyond this, products of coefficients overflow."""
_NO_BOUND = 1e20
"""As in `linprog`."""
TOLERANCE = 1e-2
"""How far an answer may miss the constraints and the optimum."""
_IDEAL_TOLERANCE = 1e-4
"""What the default duration lets ideal parts reach, so that the tolerance is left to real ones."""
_AIM = 0.1
"""How closely the outputs must show a ray, in radians, or the worth of the prices, as a share."""
_TRACE = 1e-8
"""A price that is worth this share of the objective changes nothing."""
_REASONS = {
    "infeasible": "no point meets every constraint",
    "unbounded": "the objective improves without limit",
    "undecided": "the outputs prove no status; lengthen duration, or use more exact parts",
}


@dataclass(frozen=True, eq=False, kw_only=True)
class Optimum(Answer):
    """`x` and its `objective` as the outputs read; they are a solution only if `status` is "optimal"."""

    status: Status
    x: Array
    objective: float


@posed
class LinearProgram(Posed):
    """Minimises, or maximises, ``c'x`` with ``a_ub x <= b_ub`` and ``a_eq x = b_eq``, as `linprog` does.

    Parameters
    ----------
    bounds : (low, high), or one pair per variable
        None or infinity is no bound. By default every variable is at least 0.
    offset : float
        A constant that is added to the objective.
    names : sequence of str, optional
        What the user calls the variables.
    duration : float, optional
        Length of the run, in units of `tau`. By default long enough for ideal parts to decide.
    tau : float
        The neurons' time constant, seconds.

    Examples
    --------
    >>> program = hv.LinearProgram([3, 2], a_ub=[[1, 1]], b_ub=[4], maximize=True, duration=1000)
    >>> round(hv.solve(program, "ode").best.objective, 2)
    12.0
    """

    key_facts = ("objective",)

    c: Any
    a_ub: Any = None
    b_ub: Any = None
    a_eq: Any = None
    b_eq: Any = None
    bounds: Any = (0, None)
    maximize: bool = False
    _: KW_ONLY
    offset: float = 0.0
    names: Sequence[str] | None = None
    duration: float | None = None
    tau: float = 1e-6

    def __post_init__(self) -> None:
        assign(self, c=numbers("c", self.c).ravel(), bounds=deepcopy(self.bounds))
        n = self.c.size
        check_system(self, "a_ub", "b_ub", n)
        check_system(self, "a_eq", "b_eq", n)
        self._resolve(bounds=_bounds(self.bounds, n))
        size = n + self.b_ub.size + self.b_eq.size + np.isfinite(self.bounds).sum()
        if not n or size > MAX_SIZE:
            raise InputError(
                f"there are {n:,} variables and {size - n:,} constraints and bounds; "
                f"give at least one variable and at most {MAX_SIZE:,} in all"
            )
        for name in "c", "a_ub", "b_ub", "a_eq", "b_eq", "bounds":
            _check_sizes(name, getattr(self, name))
        assign(self, offset=float(numbers("offset", self.offset)), names=checked_names(self.names, n))
        duration = None if self.duration is None else run_length("duration", self.duration)
        assign(self, duration=duration, tau=float(numbers("tau", self.tau, "positive")))

    @property
    def sense(self) -> int:
        return -1 if self.maximize else 1

    @cached_property
    def _program(self) -> Program:
        """A bound of zero is kept by its variable's own amplifier, and any other is a row."""
        (low, high), same = self.bounds.T, np.eye(self.c.size)
        signs = np.select([low >= 0, high <= 0], [1.0, -1.0])
        lows, highs = np.isfinite(low) & (low != 0), np.isfinite(high) & ((high != 0) | (signs > 0))
        rows = np.vstack([self.a_eq, -self.a_ub, same[lows], -same[highs]])
        limits = np.concatenate([self.b_eq, -self.b_ub, low[lows], -high[highs]])
        return Program(self.sense * self.c, rows, limits, np.arange(len(rows)) < self.b_eq.size, signs)

    @cached_property
    def _layout(self) -> Layout:
        return Layout(self._program, self.b_eq.size + self.b_ub.size)

    @cached_property
    def _grain(self) -> Array:
        """The least amount of each variable that the problem speaks of: what would use up a limit."""
        return np.vstack([self._program.amounts, np.abs(self.units)]).min(axis=0)

    @cached_property
    def _small_cost(self) -> float:
        """What stands in for the size of an objective whose terms are all zero."""
        return TOLERANCE * float((np.abs(self.c) * self._grain).min(where=self.c != 0, initial=1.0))

    @property
    def units(self) -> Array:
        """What one unit of each variable's output stands for; negative where the variable is at least 0."""
        return self._layout.units

    @cached_property
    def network(self) -> Network:
        return self._layout.network(self.tau, self._taus)

    @cached_property
    def _taus(self) -> float:
        """The run's length in units of `tau`. The default leaves time for outputs to move far along a ray."""

        def decided(outputs: Array) -> bool:
            return self._status(outputs, _IDEAL_TOLERANCE, by_drift=False) != "undecided"

        return self.duration or long_enough(self._layout, decided)

    @property
    def transient(self) -> Transient:
        return Transient(initial=START, stop=self._taus * self.tau)

    def variables(self, outputs: Array) -> Array:
        """Read outputs of shape (..., N) as x, in the problem's own units."""
        return outputs[..., : self.c.size] * self.units + 0.0  # which makes -0.0 plain 0.0

    def decode(self, outputs: Array, settled: bool = True) -> Optimum:
        """Read the outputs. An infeasible or unbounded problem's never rest, but show which it is."""
        status, x = self._status(outputs, TOLERANCE), self.variables(outputs)
        if status == "optimal" and not settled:
            status = "undecided"
        valid, objective = status == "optimal", float(self.c @ x) + self.offset
        return Optimum(
            valid=valid,
            cost=self.sense * objective if valid else None,
            reason=_REASONS.get(status),
            status=status,
            x=x,
            objective=objective,
        )

    def _status(self, outputs: Array, share: float, by_drift: bool = True) -> Status:
        """Return what the outputs prove. A ray shows in where they have got to, or `by_drift`.

        Outputs are never exact, and a near miss proves nothing of an ill-conditioned program. So a point or
        a ray counts only if an exact one lies next to it. That one can veto a status, and is never reported.
        """
        if not np.isfinite(outputs).all():
            return "undecided"
        program, layout, x = self._program, self._layout, self.variables(outputs)
        z, prices = layout.positions(outputs)
        z_drift, price_drift = (by_drift * drift for drift in layout.drifts(outputs))
        ceiling = program.ceiling(x, prices != 0) if program.nearly_met(x, share, self._grain) else np.inf
        if ceiling == np.inf:
            farkas = _shows_ray(program.dual, layout.price_units, prices, price_drift)
            return "infeasible" if farkas else "undecided"
        floor = self._floor(z, prices)
        if ceiling - floor <= CANCELLED * (np.abs(self.c) @ np.abs(x)):
            floor = ceiling
        if (floor == 0) == (ceiling == 0) and self._near(x, floor, share) and self._near(x, ceiling, share):
            return "optimal"
        return "unbounded" if _shows_ray(program, layout.units, z, z_drift) else "undecided"

    def _floor(self, z: Array, prices: Array) -> float:
        """Return a value that the prices prove no point can get below, or minus infinity."""
        layout, dual = self._layout, self._program.dual
        # A variable whose cost is too small to have moved it yet is held by a row that has no price yet.
        traces = -_TRACE * np.abs(layout.cost * z).sum() / np.maximum(np.abs(layout.limits), 1)
        read, guessed = prices * layout.price_units, np.where(prices, prices, traces) * layout.price_units
        floor = -min(dual.ceiling(read, z != 0), dual.ceiling(guessed, z != 0))
        terms = max(float(np.abs(dual.cost) @ np.abs(read)), self._small_cost)
        return floor if abs(floor + dual.cost @ read) <= _AIM * terms else -np.inf

    def _near(self, x: Array, value: float, share: float) -> Mask:
        """Whether points cost within a `share` of `value` or, if that is zero, of the objective's terms."""
        cost, signs = self._program.cost, self._program.signs
        error = np.abs(x @ cost - value) + np.maximum(-signs * x, 0) @ np.abs(cost)
        size = abs(value) or np.maximum(np.abs(x) @ np.abs(cost), self._small_cost)
        return np.isfinite(value) & (error <= share * size)

    def _solves(self, x: Array, objective: float, share: float) -> Mask:
        return self._program.nearly_met(x, share, self._grain) & self._near(x, self.sense * objective, share)

    @property
    def exact(self) -> tuple[Status, float | None]:
        """The status and the optimal objective according to `scipy.optimize.linprog`."""
        status, objective = self._exact
        return status, None if objective is None else objective + self.offset

    @cached_property
    def _exact(self) -> tuple[Status, float | None]:
        """The same without the offset, which would otherwise widen or narrow every tolerance."""
        # HiGHS's tolerances are absolute, so it is given the scaled program.
        layout, equal = self._layout, self._program.equal
        system = -layout.rows[~equal], -layout.limits[~equal], layout.rows[equal], layout.limits[equal]
        bounds = [(None, 0 if sign else None) for sign in self._program.signs]
        options = {"presolve": False} | {
            f"{side}_feasibility_tolerance": 1e-10 for side in ("primal", "dual")
        }
        result = linprog(layout.cost, *system, bounds, options=options)
        if result.success:
            return "optimal", self.sense * self._program.value(self.variables(result.x))
        if result.status not in (2, 3):
            return "undecided", None
        # It can call an unbounded program infeasible; with no costs it cannot.
        statuses: dict[int, Status] = {0: "unbounded", 2: "infeasible"}
        return statuses.get(
            linprog(0 * layout.cost, *system, bounds, options=options).status, "undecided"
        ), None

    def is_right(self, answer: Answer) -> bool | None:
        assert isinstance(answer, Optimum)
        if answer.status == "undecided":
            return False
        status, objective = self._exact
        if status == "undecided":
            return None
        return answer.status == status and (
            objective is None or bool(self._solves(answer.x, objective, TOLERANCE))
        )

    def verdict(self, answer: Answer) -> str | None:
        """A program that is shown to have no optimum has not failed."""
        assert isinstance(answer, Optimum)
        return "inconclusive" if answer.status == "undecided" else None

    def facts(self, trials: Trials) -> Facts:
        """Where there is no optimum, the outputs are not a solution and must not pass for one."""
        answer = trials.answer
        if not answer.valid:
            return {"status": f"{answer.status}: {answer.reason}"}
        x = np.array2string(answer.x, formatter={"float": "{:.6g}".format})
        names = self.names and shorten(", ".join(self.names), 400, placeholder=" ...")
        return {
            "status": answer.status,
            "objective": f"{answer.objective:.6g}",
            "x": x,
            "variables, in order": names,
        }

    def figure(self, trials: Trials) -> Figure:
        figure, answer = new_figure(6, 5), trials.answer
        axes, x = figure.subplots(), answer.x
        if len(x) == 2:
            draw_plane(axes, self._program, x, 1.6 * np.maximum(np.abs(x), LIMIT * np.abs(self.units)))
        else:
            draw_bars(axes, x, "variable", "value at the end of the run")
        axes.set_title(f"{answer.status}: {answer.reason or f'objective {answer.objective:.6g}'}", wrap=True)
        return figure

    def accepts(self, outputs: Array, reference: Answer, within: float) -> Mask:
        """Accept outputs that prove the true status, an optimum to a share `within`, by default 1%."""
        share, (status, objective) = within or TOLERANCE, self._exact
        good = np.ones(len(outputs), bool)
        if objective is not None:
            good = self._solves(self.variables(outputs), objective, share)
        proven = (self._status(row, share) for row in outputs[good])
        good[good] = [each != "undecided" and status in (each, "undecided") for each in proven]
        return good


def _shows_ray(program: Program, units: Array, position: Array, drift: Array) -> bool:
    """Whether outputs have moved well away from their start, and lie or drift along a ray of the program."""
    for direction in (position, drift) if norm(position) > LIMIT else ():
        ray = program.ray_near(direction * units)
        if ray is not None and norm(ray / units - direction) <= _AIM * norm(direction):
            return True
    return False


def _check_sizes(name: str, values: Array) -> None:
    given = values[np.isfinite(values) & (values != 0)]
    for value in given[np.abs(np.log10(np.abs(given))) > _DECADES][:1]:
        raise InputError(f"{name} holds {value:g}; give 0, or a size from 1e-{_DECADES} to 1e{_DECADES}")


def _bounds(given: Any, variables: int) -> Array:
    """Return each variable's low and high bound, shape (variables, 2), infinite where there is none."""
    try:
        pairs = np.broadcast_to(np.array((0, None) if given is None else given, dtype=float), (variables, 2))
    except TypeError, ValueError:
        raise InputError(
            f"bounds must be one (low, high) pair, or a pair for each of {variables} variables"
        ) from None
    pairs = np.where(np.isnan(pairs) | (pairs * [-1, 1] >= _NO_BOUND), [-np.inf, np.inf], pairs)
    if (pairs == [np.inf, -np.inf]).any():
        raise InputError("bounds holds a low of +inf or a high of -inf; swap the signs")
    return pairs
