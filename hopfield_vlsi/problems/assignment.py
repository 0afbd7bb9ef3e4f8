"""The assignment problem, stated through the penalty method."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
lazy from matplotlib.axes import Axes
lazy from scipy.optimize import linear_sum_assignment

from hopfield_vlsi.core.arrays import Array, assign
from hopfield_vlsi.core.problem import Trials
from hopfield_vlsi.core.weights import as_sparse, square
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.problems.constrained import Constrained
from hopfield_vlsi.problems.posed import posed
from hopfield_vlsi.problems.qubo import Selection
lazy from hopfield_vlsi.problems.figures import draw_assignment

MAX_TASKS = 100


@dataclass(frozen=True, eq=False, kw_only=True)
class Matching(Selection):
    """`columns[i]` is the column that row i takes; None unless the answer is valid."""

    columns: Array | None


@posed
class Assignment(Constrained):
    """Gives each row of the square matrix `costs` its own column, at the least or the greatest total.

    Neuron ``i n + j`` says that row i takes column j. `Qubo` describes the other parameters.

    Examples
    --------
    >>> hv.solve(hv.Assignment([[4, 1], [2, 5]]), "ode").best.columns
    array([1, 0])
    """

    _value_name = "total"

    costs: Array = field(kw_only=True)
    matrix: Any = field(init=False, repr=False)
    linear: Array = field(init=False, repr=False)
    a_eq: Array = field(init=False, repr=False)
    b_eq: Array = field(init=False, repr=False)
    penalty: Array = field(init=False, repr=False)

    def __init__(
        self,
        costs: ArrayLike,
        maximize: bool = False,
        *,
        anneal: float | None = None,
        noise: float | None = None,
        optimum: float | None = None,
        tau: float = 1e-6,
    ) -> None:
        matrix = square("costs", costs)
        n = matrix.shape[0]
        if n > MAX_TASKS:
            raise InputError(f"costs has {n} rows and the limit is {MAX_TASKS}, or {MAX_TASKS**2:,} neurons")
        assign(self, costs=as_sparse(matrix).toarray())
        # Every assignment pays each row's and column's best entry, so the penalty need not outweigh those.
        best = np.max if maximize else np.min
        rows = best(self.costs, axis=1, keepdims=True)
        columns = best(self.costs - rows, axis=0)
        once_each = np.vstack([np.repeat(np.eye(n), n, axis=1), np.tile(np.eye(n), n)])
        super().__init__(
            None,
            self.costs - rows - columns,
            once_each,
            np.ones(2 * n),
            maximize,
            anneal=anneal,
            noise=noise,
            optimum=optimum,
            tau=tau,
        )
        assign(self, offset=self.offset + self.sense * float(rows.sum() + columns.sum()))

    def objective(self, x: Array) -> float:
        return float(self.costs.ravel() @ x)

    def _default_noise(self) -> float:
        # The relaxed problem is convex with its optimum at an assignment: there is no trap to escape.
        return 0.0

    def _exact_cost(self) -> float:
        signed = self.sense * self.costs
        return float(signed[linear_sum_assignment(signed)].sum())

    def _answer(self, spins: Array, cost: float, reason: str | None) -> Matching:
        selection = super()._answer(spins, cost, reason)
        columns = selection.x.reshape(self.costs.shape).argmax(axis=1) if selection.valid else None
        return Matching(**vars(selection), columns=columns)

    def _draw(self, axes: Axes, trials: Trials) -> str:
        draw_assignment(axes, self.costs, trials.answer.x)
        return f"total {trials.answer.objective:.8g}"
