"""Linear programming on linear variable amplifiers and one-sided constraint amplifiers."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.linalg import norm
from numpy.typing import ArrayLike
lazy from scipy.optimize import linprog

from hopfield_vlsi.errors import InputError
from hopfield_vlsi.model.activation import Population
from hopfield_vlsi.model.arrays import Array, Mask, numbers
from hopfield_vlsi.model.network import Network
from hopfield_vlsi.model.problem import Answer, Problem
from hopfield_vlsi.model.transient import Transient
from hopfield_vlsi.problems.constraints import linear_system
from hopfield_vlsi.problems.run_length import run_length

Status = Literal["optimal", "infeasible", "unbounded", "undecided"]
MAX_NEURONS = 2000
DAMPING = 2.0
PULL = 0.3
"""The size of the scaled costs. More is quicker, but magnifies the errors of the damping resistors."""
TOLERANCE = 1e-2
"""How far an answer may miss the constraints and the optimum."""
ROUNDING = 1e-5
"""Residuals below this are simulation error."""
REACH = 100.0
"""Infeasible or unbounded means that no solution lies within this many times the problem's scale."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Optimum(Answer):
    """`x` and its `objective` as the outputs read; they are a solution only if `status` is "optimal"."""

    status: Status
    x: Array
    objective: float


class LinearProgram(Problem):
    """Minimises, or maximises, ``c'x`` with ``a_ub x <= b_ub`` and ``a_eq x = b_eq``, as `linprog` does.

    With everything scaled and written ``D x >= e``, Tank and Hopfield's variables follow
    ``tau dx/dt = -c - D'y``, where ``y = min(u, 0)`` are the constraint amplifiers' outputs. Here each of
    those also feeds itself, so it integrates its violation and leaves no error at any gain:
    ``tau du/dt = y - u + D x - e + DAMPING tau D dx/dt``. An equality's amplifier is linear.

    Parameters
    ----------
    bounds : (low, high), or one pair per variable
        None or infinity is no bound. By default every variable is at least 0.
    duration : float
        Length of the run, in units of `tau`.
    """

    def __init__(
        self,
        c: ArrayLike,
        a_ub: Any = None,
        b_ub: ArrayLike | None = None,
        a_eq: Any = None,
        b_eq: ArrayLike | None = None,
        bounds: Any = (0, None),
        maximize: bool = False,
        *,
        duration: float = 20_000.0,
        tau: float = 1e-6,
    ) -> None:
        self.c, self.sense = numbers("c", c).ravel(), -1 if maximize else 1
        n = self.c.size
        self.a_ub, self.b_ub = linear_system("a_ub", a_ub, "b_ub", b_ub, n)
        self.a_eq, self.b_eq = linear_system("a_eq", a_eq, "b_eq", b_eq, n)
        self.bounds = _bounds(bounds, n)
        neurons = n + self.b_ub.size + self.b_eq.size + np.isfinite(self.bounds).sum()
        if not n or neurons > MAX_NEURONS:
            raise InputError(
                f"there are {n:,} variables and {neurons - n:,} constraints and bounds; "
                f"give at least one variable and at most {MAX_NEURONS:,} in all"
            )
        self.tau = float(numbers("tau", tau, "positive"))
        self.duration = run_length("duration", duration)
        self._scale()

    def _scale(self) -> None:
        """Write the constraints as ``D x >= e``, in units that bring rows, columns and limits near 1."""
        rows, limits = np.vstack([self.a_eq, -self.a_ub]), np.concatenate([self.b_eq, -self.b_ub])
        units, stated = _column_units(rows), len(rows)
        finite = np.isfinite(self.bounds.T).ravel()
        rows = np.vstack([rows, np.kron([[1], [-1]], np.eye(self.c.size))[finite]]) * units
        limits = np.concatenate([limits, (self.bounds * [1, -1]).T.ravel()[finite]])
        lengths = np.where(rows.any(axis=1), norm(rows, axis=1), 1.0)
        limits = limits / lengths
        # Bounds are often huge stand-ins for none, so they set the scale only where nothing else does.
        size = _typical(limits[:stated]) or _typical(limits) or 1.0
        cost = self.sense * self.c * units
        self.units = size * units
        self._d, self._e = rows / lengths[:, None], limits / size
        self._cost = PULL * cost / (_typical(cost) or 1.0)
        self._ceiling = np.where(np.arange(len(rows)) < self.b_eq.size, np.inf, 0.0)

    @cached_property
    def network(self) -> Network:
        d, (m, n) = self._d, self._d.shape
        weights = np.block([[np.zeros((n, n)), -d.T], [d, np.eye(m) - DAMPING * d @ d.T]])
        bias = np.concatenate([-self._cost, -self._e - DAMPING * d @ self._cost])
        sizes = {"linear": n + self.b_eq.size, "one-sided": m - self.b_eq.size}
        return Network(
            np.where(np.abs(weights) > 1e-14, weights, 0.0),
            bias,
            tau=self.tau,
            leak=np.repeat([0.0, 1.0], [n, m]),
            activation=[Population(law, size) for law, size in sizes.items() if size],
        )

    @property
    def transient(self) -> Transient:
        return Transient(initial=0.0, stop=self.duration * self.tau)

    def variables(self, outputs: Array) -> Array:
        """Read outputs of shape (..., N) as x, in the problem's own units."""
        return outputs[..., : self.c.size] * self.units

    def decode(self, outputs: Array, settled: bool = True) -> Optimum:
        """Read the outputs. An infeasible or unbounded problem's never settle, but show which it is."""
        status, x = self._status(outputs, settled), self.variables(outputs)
        reasons = {
            "infeasible": "no point meets every constraint",
            "unbounded": "the objective improves without limit",
            "undecided": "the outputs are not at an optimum; lengthen duration, or use more exact parts",
        }
        valid, objective = status == "optimal", float(self.c @ x)
        return Optimum(
            valid=valid,
            cost=self.sense * objective if valid else None,
            reason=reasons.get(status),
            status=status,
            x=x,
            objective=objective,
        )

    def _violation(self, x: Array) -> Array:
        return np.minimum(x @ self._d.T - self._e, self._ceiling)

    def _status(self, outputs: Array, settled: bool) -> Status:
        x, y = np.split(outputs, [self.c.size])
        violation, drift = self._violation(x), -self._cost - y @ self._d
        # Violations that pull against each other cannot be mended by any move: Farkas's certificate.
        if norm(violation) > ROUNDING and violation @ violation > REACH * norm(violation @ self._d):
            return "infeasible"
        if np.abs(violation).max(initial=0) > TOLERANCE:
            return "undecided"
        # A drift downhill that no constraint lies in the way of is a ray.
        blocked = norm(np.minimum(self._d @ drift, self._ceiling))
        if norm(drift) > ROUNDING and -self._cost @ drift > max(
            REACH * blocked * max(1, norm(y)), ROUNDING**2
        ):
            return "unbounded"
        gap = abs(self._cost @ x + self._e @ y)
        closed = gap <= TOLERANCE * abs(self._cost @ x) + 10 * ROUNDING
        return "optimal" if settled and closed and np.abs(drift).max() <= TOLERANCE else "undecided"

    @cached_property
    def exact(self) -> tuple[Status, float | None]:
        """The status and the optimal objective according to `scipy.optimize.linprog`."""
        # Presolve cannot always tell infeasible from unbounded.
        system = self.a_ub, self.b_ub, self.a_eq, self.b_eq
        result = linprog(self.sense * self.c, *system, self.bounds, options={"presolve": False})
        statuses: dict[int, Status] = {0: "optimal", 2: "infeasible", 3: "unbounded"}
        return statuses.get(result.status, "undecided"), self.sense * result.fun if result.success else None

    def is_right(self, answer: Answer) -> bool | None:
        assert isinstance(answer, Optimum)
        status, objective = self.exact
        if status == "undecided":
            return None
        return answer.status == status and (
            objective is None or bool(self._near(answer.x, objective, TOLERANCE))
        )

    def accepts(self, outputs: Array, reference: Answer, within: float) -> Mask:
        """Accept x within a share `within`, by default 1%, of the constraints and of the reference."""
        assert isinstance(reference, Optimum)
        if not reference.valid:
            return np.array(
                [self._status(row, True) == reference.status != "undecided" for row in outputs], bool
            )
        tolerance = within or TOLERANCE
        feasible = np.abs(self._violation(outputs[:, : self.c.size])).max(axis=1, initial=0) <= tolerance
        return feasible & self._near(self.variables(outputs), reference.objective, tolerance)

    def _near(self, x: Array, objective: float, share: float) -> Mask:
        return (
            np.abs(x @ self.c - objective) <= share * abs(objective) + ROUNDING * np.abs(self.c) @ self.units
        )


def _typical(values: Array) -> float:
    """Return the median size of the values that are not zero, or zero."""
    return float(np.median(np.abs(values[values != 0]))) if values.any() else 0.0


def _column_units(rows: Array) -> Array:
    """Return the units of the variables that even out a matrix's rows and columns (Ruiz's iteration)."""
    sizes, units = np.abs(rows), np.ones(rows.shape[1])
    for _ in range(10):
        across, down = (np.sqrt(sizes.max(axis=axis, initial=0)) for axis in (1, 0))
        across, down = np.where(across > 0, across, 1.0), np.where(down > 0, down, 1.0)
        sizes, units = sizes / across[:, None] / down, units / down
    return units


def _bounds(given: Any, variables: int) -> Array:
    """Return each variable's low and high bound, shape (variables, 2), infinite where there is none."""
    try:
        pairs = np.broadcast_to(np.array((0, None) if given is None else given, dtype=float), (variables, 2))
    except TypeError, ValueError:
        raise InputError(
            f"bounds must be one (low, high) pair, or a pair for each of {variables} variables"
        ) from None
    pairs = np.where(np.isnan(pairs), [-np.inf, np.inf], pairs)
    if (pairs == [np.inf, -np.inf]).any():
        raise InputError("bounds holds a low of +inf or a high of -inf; swap the signs")
    return pairs
