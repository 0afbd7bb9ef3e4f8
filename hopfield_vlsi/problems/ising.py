"""The ground state of an Ising model."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

from hopfield_vlsi.core.arrays import Array, assign, numbers, per_neuron
from hopfield_vlsi.core.problem import Answer
from hopfield_vlsi.core.weights import as_sparse, square
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.problems.posed import posed
from hopfield_vlsi.problems.spins import SpinProblem, checked_names, undirected


@dataclass(frozen=True, eq=False, kw_only=True)
class SpinState(Answer):
    spins: Array
    energy: float
    direction: str = "minimize"
    variables: str = "spin"


@posed
class Ising(SpinProblem):
    """Finds the ground state of an Ising model.

    Minimises ``sum over pairs i < j of J_ij s_i s_j + h's`` over s = -1/+1.

    `couplings` is J, symmetric or one triangle: a positive entry pushes two spins apart. `field` is h.
    `Qubo` describes the other parameters.

    Examples
    --------
    >>> hv.solve(hv.Ising([[0, 1], [0, 0]], field=[0.5, 0]), "ode").best.spins
    array([-1,  1])
    """

    couplings: Any
    field: Any = 0.0
    _: KW_ONLY
    names: Sequence[str] | None = None

    def __post_init__(self) -> None:
        matrix = as_sparse(square("couplings", self.couplings))
        if matrix.diagonal().any():
            raise InputError("couplings has entries on its diagonal; give each spin's own term as field")
        assign(self, field=numbers("field", self.field))
        self._resolve(field=per_neuron("field", self.field, matrix.shape[0]))
        self._pose(undirected("couplings", matrix), self.field, 0.0)
        assign(self, names=checked_names(self.names, self.size))

    def _answer(self, spins: Array, cost: float, reason: str | None) -> SpinState:
        return SpinState(
            valid=not reason, cost=None if reason else cost, reason=reason, spins=spins, energy=cost
        )
