"""Ising problems, and the annealed network that Max-Cut, QUBO and the penalty method share."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from hopfield_vlsi.errors import InputError
from hopfield_vlsi.model.arrays import Array, Mask, numbers, per_neuron
from hopfield_vlsi.model.network import Network
from hopfield_vlsi.model.problem import Answer, Problem
from hopfield_vlsi.model.schedule import Schedule
from hopfield_vlsi.model.transient import Transient
from hopfield_vlsi.model.weights import as_sparse, fastest_form, square, weighted_sum

MAX_EXACT = 24
"""The most variables whose states are all tried to find the optimum."""


class SpinProblem(Problem):
    """Minimises ``cost(s) = s'Js/2 + h's + offset`` over s = -1/+1. J is symmetric with a zero diagonal."""

    def __init__(self, couplings: sparse.csr_array, field: Array, offset: float, tau: float) -> None:
        self.couplings, self.field, self.offset = fastest_form(couplings), field, offset
        self.size = len(field)
        self.tau = float(numbers("tau", tau, "positive"))

    @abstractmethod
    def _answer(self, spins: Array, cost: float, reason: str | None) -> Answer: ...

    def cost(self, spins: Array) -> Array:
        """Return the cost of states of shape (N,) or (K, N)."""
        return np.sum(spins * (weighted_sum(self.couplings, spins) / 2 + self.field), axis=-1) + self.offset

    @cached_property
    def scale(self) -> float:
        """The cost that one unit of the network's energy stands for."""
        return 2 * float(np.sqrt((self.couplings**2).sum() / self.size)) or 1.0

    @cached_property
    def network(self) -> Network:
        return Network(-self.couplings / self.scale, -self.field / self.scale, tau=self.tau)

    @cached_property
    def transient(self) -> Transient:
        return Transient(gain=Schedule.geometric(1, 10, 60 * self.tau, 5))

    def decode(self, outputs: Array, settled: bool = True) -> Any:
        spins = np.where(outputs > 0, 1, -1)
        return self._answer(
            spins, float(self.cost(spins)), None if settled else "the outputs had not settled"
        )

    def is_right(self, answer: Answer) -> bool | None:
        return None


@dataclass(frozen=True, eq=False, kw_only=True)
class Spins(Answer):
    spins: Array
    energy: float


class Ising(SpinProblem):
    """Minimises ``sum over pairs of J_ij s_i s_j + h's`` over s = -1/+1."""

    def __init__(self, couplings: Any, field: ArrayLike = 0.0, tau: float = 1e-6) -> None:
        couplings = undirected("couplings", couplings)
        super().__init__(couplings, per_neuron("field", field, couplings.shape[0]), 0.0, tau)

    def _answer(self, spins: Array, cost: float, reason: str | None) -> Spins:
        return Spins(valid=not reason, cost=None if reason else cost, reason=reason, spins=spins, energy=cost)


def undirected(name: str, given: Any) -> sparse.csr_array:
    """Return a symmetric matrix with a zero diagonal, from a symmetric one or from one triangle."""
    matrix = as_sparse(square(name, given))
    upper, lower = sparse.triu(matrix, 1), sparse.tril(matrix, -1).T
    if upper.nnz and lower.nnz:
        raise_at = sparse.coo_array(abs(upper - lower) > 1e-9 * abs(matrix).max())
        for i, j in zip(raise_at.row[:1], raise_at.col[:1], strict=True):
            raise InputError(
                f"{name}[{i}][{j}] is {matrix[i, j]:g} but {name}[{j}][{i}] is {matrix[j, i]:g}; "
                "give a symmetric matrix, or one triangle"
            )
    triangle = upper if upper.nnz else lower
    return as_sparse(triangle + triangle.T)
