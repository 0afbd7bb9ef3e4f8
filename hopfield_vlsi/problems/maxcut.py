"""Max-Cut: split a graph's nodes in two so that the edges between the sides weigh the most."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
lazy from matplotlib.axes import Axes

from hopfield_vlsi.core.arrays import Array, assign
from hopfield_vlsi.core.problem import Answer, Trials
from hopfield_vlsi.problems.posed import posed
from hopfield_vlsi.problems.spins import SpinProblem, checked_names, undirected
lazy from hopfield_vlsi.problems.figures import draw_cut


@dataclass(frozen=True, eq=False, kw_only=True)
class Cut(Answer):
    """Each node's side as 0/1, and the weight of the edges between the sides."""

    sides: Array
    cut: float


@posed
class MaxCut(SpinProblem):
    """Splits a graph's nodes in two, so that the edges between the sides weigh the most.

    Maximises ``sum over edges of w_ij (1 - s_i s_j)/2``, with one neuron per node.

    `adjacency` is dense or sparse, symmetric or one triangle, and may hold negative weights. No cut crosses a
    loop, so the diagonal plays no part. `Qubo` describes the other parameters.

    Examples
    --------
    >>> hv.solve(hv.MaxCut([[0, 2, 1], [2, 0, 4], [1, 4, 0]]), "ode").best.cut
    6.0
    """

    sense = -1
    _value_name = "cut"

    adjacency: Any
    _: KW_ONLY
    names: Sequence[str] | None = None

    def __post_init__(self) -> None:
        edges = undirected("adjacency", self.adjacency)
        self._pose(edges / 2, np.zeros(edges.shape[0]), -edges.sum() / 4)
        assign(self, adjacency=edges, names=checked_names(self.names, self.size))

    def _answer(self, spins: Array, cost: float, reason: str | None) -> Cut:
        sides = (spins + 1) // 2
        cut = float(sides @ (self.adjacency @ (1 - sides)))
        return Cut(valid=not reason, cost=None if reason else -cut, reason=reason, sides=sides, cut=cut)

    def _draw(self, axes: Axes, trials: Trials) -> str:
        draw_cut(axes, self.adjacency, trials.answer.sides)
        return f"cut {trials.answer.cut:.8g}, with its edges in red"
