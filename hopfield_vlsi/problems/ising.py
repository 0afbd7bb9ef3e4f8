"""The ground state of an Ising model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from numpy.typing import ArrayLike

from hopfield_vlsi.errors import InputError
from hopfield_vlsi.model.arrays import Array, per_neuron
from hopfield_vlsi.model.problem import Answer
from hopfield_vlsi.model.weights import as_sparse, square
from hopfield_vlsi.problems.spins import SpinProblem, checked_names, undirected


@dataclass(frozen=True, eq=False, kw_only=True)
class SpinState(Answer):
    spins: Array
    energy: float


class Ising(SpinProblem):
    """Minimises ``sum over pairs i < j of J_ij s_i s_j + h's`` over s = -1/+1.

    `couplings` is J, symmetric or one triangle: a positive entry pushes two spins apart. `field` is h.
    `SpinProblem` describes the other parameters.
    """

    def __init__(
        self,
        couplings: Any,
        field: ArrayLike = 0.0,
        *,
        names: Sequence[str] | None = None,
        anneal: float | None = None,
        noise: float | None = None,
        optimum: float | None = None,
        tau: float = 1e-6,
    ) -> None:
        matrix = as_sparse(square("couplings", couplings))
        if matrix.diagonal().any():
            raise InputError("couplings has entries on its diagonal; give each spin's own term as field")
        field = per_neuron("field", field, matrix.shape[0])
        super().__init__(undirected("couplings", matrix), field, 0.0, anneal, noise, optimum, tau)
        self.names = checked_names(names, self.size)

    def _answer(self, spins: Array, cost: float, reason: str | None) -> SpinState:
        return SpinState(
            valid=not reason, cost=None if reason else cost, reason=reason, spins=spins, energy=cost
        )
