"""Max-Cut: split a graph's nodes in two so that the edges between the sides weigh the most."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hopfield_vlsi.model.arrays import Array
from hopfield_vlsi.model.problem import Answer
from hopfield_vlsi.problems.ising import SpinProblem, undirected


@dataclass(frozen=True, eq=False, kw_only=True)
class Cut(Answer):
    """Each node's side as 0/1, and the weight of the edges between the sides."""

    sides: Array
    cut: float


class MaxCut(SpinProblem):
    """Maximises ``sum over edges of w_ij (1 - s_i s_j)/2``, with one neuron per node."""

    def __init__(self, adjacency: Any, tau: float = 1e-6) -> None:
        self.adjacency = undirected("adjacency", adjacency)
        super().__init__(
            self.adjacency / 2, np.zeros(self.adjacency.shape[0]), -self.adjacency.sum() / 4, tau
        )

    def _answer(self, spins: Array, cost: float, reason: str | None) -> Cut:
        return Cut(
            valid=not reason, cost=None if reason else cost, reason=reason, sides=(spins + 1) // 2, cut=-cost
        )
