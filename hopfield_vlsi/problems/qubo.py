"""Quadratic unconstrained binary optimisation."""

from dataclasses import dataclass
from typing import Any

from scipy import sparse

from hopfield_vlsi.model.arrays import Array
from hopfield_vlsi.model.problem import Answer
from hopfield_vlsi.model.weights import as_sparse, square
from hopfield_vlsi.problems.ising import SpinProblem


@dataclass(frozen=True, eq=False, kw_only=True)
class Selection(Answer):
    x: Array
    objective: float


class Qubo(SpinProblem):
    """Minimises, or maximises, ``x'Qx`` over x = 0/1."""

    def __init__(self, matrix: Any, maximize: bool = False, tau: float = 1e-6) -> None:
        self.sign = -1 if maximize else 1
        q = self.sign * as_sparse(square("matrix", matrix))
        q = (q + q.T) / 2
        couplings = as_sparse(q - sparse.diags_array(q.diagonal())) / 2
        super().__init__(couplings, q.sum(axis=1) / 2, (q.sum() + q.trace()) / 4, tau)

    def _answer(self, spins: Array, cost: float, reason: str | None) -> Selection:
        return Selection(
            valid=not reason,
            cost=None if reason else cost,
            reason=reason,
            x=(spins + 1) // 2,
            objective=self.sign * cost,
        )
