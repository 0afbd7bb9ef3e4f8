"""Linear equalities over 0/1 variables, by the penalty method."""

from dataclasses import KW_ONLY
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from hopfield_vlsi.core.arrays import Array, Mask, assign, numbers
from hopfield_vlsi.core.weights import as_sparse, square
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.problems.constraints import check_system
from hopfield_vlsi.problems.posed import posed
from hopfield_vlsi.problems.qubo import BinaryProblem, Selection
from hopfield_vlsi.problems.spins import ANNEALED_GAIN

MAX_PENALTY_SYNAPSES = 20_000_000


@posed
class Constrained(BinaryProblem):
    """Minimises, or maximises, ``x'Qx + c'x`` over x = 0/1 with ``A x = b``.

    The network minimises the objective plus ``sum_k penalty_k (A_k x - b_k)^2``.

    The attribute `matrix` holds both terms, with c on its diagonal. `Qubo` describes the other parameters.

    Parameters
    ----------
    matrix, linear : (N, N) array, (N,) array
        Q and c. Either may be None.
    a_eq, b_eq : (M, N) array, (M,) array
    penalty : number or (M,) array, optional
        By default, missing an equality by its smallest coefficient costs more than any one variable can gain.

    Examples
    --------
    >>> two_of_three = hv.Constrained(None, [1, 3, 2], a_eq=[[1, 1, 1]], b_eq=[2])
    >>> hv.solve(two_of_three, "ode").best.x
    array([1, 0, 1])
    """

    default_anneal = 1000.0

    matrix: Any
    linear: ArrayLike | None
    a_eq: Any
    b_eq: Any
    maximize: bool = False
    _: KW_ONLY
    penalty: Any = None

    def __post_init__(self) -> None:
        assign(
            self,
            matrix=None if self.matrix is None else as_sparse(square("matrix", self.matrix)),
            linear=None if self.linear is None else numbers("linear", self.linear),
        )
        self._resolve(matrix=_objective(self.matrix, self.linear))
        size = self.matrix.shape[0]
        check_system(self, "a_eq", "b_eq", size)
        synapses = min(int((np.count_nonzero(self.a_eq, axis=1) ** 2).sum()), size**2)
        if synapses > MAX_PENALTY_SYNAPSES:
            raise InputError(
                f"the equalities need {synapses:,} synapses and the limit is {MAX_PENALTY_SYNAPSES:,}; "
                "split the problem"
            )
        if self.penalty is None:
            self._resolve(penalty=self._default_penalty(self.matrix))
        else:
            assign(self, penalty=numbers("penalty", self.penalty, "positive"))
        if self.penalty.shape not in ((), self.b_eq.shape):
            raise InputError(f"penalty has {self.penalty.size} values; give one, or one per equality")
        super().__post_init__()

    def feasible(self, spins: Array) -> Mask:
        return np.logical_not(self._broken(spins).any(axis=-1))

    def _broken(self, spins: Array) -> Mask:
        return np.abs((spins > 0) @ self.a_eq.T - self.b_eq) > 1e-9 * np.abs(self.a_eq).sum(axis=1)

    def _default_penalty(self, objective: sparse.csr_array) -> Array:
        largest_gain = (abs(objective + objective.T).sum(axis=1) - abs(objective.diagonal())).max() or 1.0
        smallest = np.abs(self.a_eq).min(axis=1, where=self.a_eq != 0, initial=np.inf)
        return 1.1 * largest_gain / smallest**2

    def _minimised(self) -> tuple[sparse.csr_array, float]:
        rows = sparse.csr_array(self.a_eq)
        weighted = sparse.csr_array(self.a_eq.T * self.penalty)
        squares = weighted @ rows - sparse.diags_array(2 * (weighted @ self.b_eq))
        return self.sense * self.matrix + squares, float(self.penalty * self.b_eq @ self.b_eq)

    def _loads(self) -> Array:
        pairs = self.matrix + self.matrix.T
        pairs = pairs - sparse.diags_array(pairs.diagonal())
        return (self.penalty * self.a_eq.T**2).sum(axis=1) + np.sqrt((pairs**2).sum(axis=1)) / 2

    def _default_noise(self) -> float:
        return 0.05

    def _ramp(self) -> Array:
        # At the critical gain the leak restores the penalty's diagonal, and the outputs slide along the
        # equalities under the objective alone. That is where the answer is chosen, so the ramp lingers there.
        return 1 + np.geomspace(1e-3, ANNEALED_GAIN - 1, 8)

    def _answer(self, spins: Array, cost: float, reason: str | None) -> Selection:
        broken = np.flatnonzero(self._broken(spins))
        if broken.size and not reason:
            reason = f"{broken.size} of {self.b_eq.size} equalities are not met, the first being {broken[0]}"
        return super()._answer(spins, cost, reason)


def _objective(matrix: Any, linear: ArrayLike | None) -> sparse.csr_array:
    """Return one matrix for both terms: c goes on the diagonal, since x^2 = x."""
    if matrix is None and linear is None:
        raise InputError(
            "there is no objective; give matrix, linear or both, as zeros if any solution will do"
        )
    if linear is None:
        return matrix
    diagonal = as_sparse(square("linear", sparse.diags_array(np.ravel(linear))))
    quadratic = 0 * diagonal if matrix is None else matrix
    if quadratic.shape != diagonal.shape:
        raise InputError(
            f"linear has {diagonal.shape[0]} values and matrix {quadratic.shape[0]} rows; make them equal"
        )
    return quadratic + diagonal
