"""Quadratic objectives over 0/1 variables."""

from dataclasses import dataclass
from typing import Any

from scipy import sparse

from hopfield_vlsi.core.arrays import Array, assign
from hopfield_vlsi.core.problem import Answer
from hopfield_vlsi.core.weights import as_sparse, square
from hopfield_vlsi.problems.posed import posed
from hopfield_vlsi.problems.spins import SpinProblem


@dataclass(frozen=True, eq=False, kw_only=True)
class Selection(Answer):
    """The variables `x` as 0/1, and the `objective` there. `direction` is "minimize" or "maximize"."""

    x: Array
    objective: float
    direction: str
    variables: str = "binary"


class BinaryProblem(SpinProblem):
    """Minimises, or maximises, ``x'Qx`` over x = 0/1, by the substitution x = (1 + s)/2."""

    matrix: Any
    maximize: bool
    names = None

    def __post_init__(self) -> None:
        assign(self, matrix=as_sparse(square("matrix", self.matrix)))
        q, constant = self._minimised()
        q = (q + q.T) / 2
        couplings = as_sparse(q - sparse.diags_array(q.diagonal())) / 2
        offset = (q.sum() + q.trace()) / 4 + constant  # first: it sorts q, which sets the field's last bits
        self._pose(couplings, q.sum(axis=1) / 2, offset)

    @property
    def sense(self) -> int:
        return -1 if self.maximize else 1

    def objective(self, x: Array) -> float:
        return float(x @ (self.matrix @ x))

    def _minimised(self) -> tuple[sparse.csr_array, float]:
        """Return the matrix and the constant of the quadratic form that the network minimises."""
        return self.sense * self.matrix, 0.0

    def _answer(self, spins: Array, cost: float, reason: str | None) -> Selection:
        x = (spins + 1) // 2
        value = self.objective(x)
        return Selection(
            valid=not reason,
            cost=None if reason else self.sense * value,
            reason=reason,
            x=x,
            objective=value,
            direction="minimize" if self.sense > 0 else "maximize",
        )


@posed
class Qubo(BinaryProblem):
    """Minimises, or maximises, ``x'Qx`` over x = 0/1. The diagonal of Q holds the linear terms.

    Parameters
    ----------
    anneal : float, optional
        Length of the slow ramp, in units of `tau`.
    noise : float, optional
        Noise at each input at the start of the ramp, over the linear range. It makes runs differ more.
    optimum : float, optional
        The best value known, in the problem's own terms, to judge answers by.
    tau : float
        The neurons' time constant, seconds.

    Examples
    --------
    >>> hv.solve(hv.Qubo([[-1, 3], [0, -2]]), "ode").best.x
    array([0, 1])
    """

    matrix: Any
    maximize: bool = False
