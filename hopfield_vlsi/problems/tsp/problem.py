"""An instance of the travelling salesman problem, and the tour that a run's outputs spell."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from hopfield_vlsi.model.arrays import Array, assign, numbers
from hopfield_vlsi.model.network import Network
from hopfield_vlsi.model.problem import Answer, Problem
from hopfield_vlsi.model.transient import Transient
from hopfield_vlsi.problems.tsp.formulations import FORMULATIONS


@dataclass(frozen=True, eq=False, kw_only=True)
class Tour(Answer):
    """The cities in the order visited, counted from 0, and the length of the round trip."""

    tour: tuple[int, ...] | None = None
    length: float | None = None


@dataclass(frozen=True, eq=False, init=False)
class TSP(Problem):
    coordinates: Array | None
    distances: Array
    names: Sequence[str] | None
    formulation: str

    def __init__(
        self,
        coordinates: ArrayLike | None = None,
        distances: ArrayLike | None = None,
        names: Sequence[str] | None = None,
        formulation: str = "annealed",
    ) -> None:
        points = None if coordinates is None else numbers("coordinates", coordinates)
        if distances is None and points is not None:
            distances = np.linalg.norm(points[:, None] - points, axis=-1)
        matrix = numbers("distances", np.asarray(distances))
        assign(self, coordinates=points, distances=matrix, names=names, formulation=formulation)

    @property
    def cities(self) -> int:
        return len(self.distances)

    @cached_property
    def _circuit(self) -> tuple[Network, Transient]:
        return FORMULATIONS[self.formulation](self.distances)

    @property
    def network(self) -> Network:
        return self._circuit[0]

    @property
    def transient(self) -> Transient:
        return self._circuit[1]

    def length(self, tour: ArrayLike) -> float:
        order = np.asarray(tour)
        return float(self.distances[order, np.roll(order, -1)].sum())

    def decode(self, outputs: Array, settled: bool = True) -> Tour:
        on = outputs.reshape(self.cities, self.cities) > 0.5
        if not settled:
            return Tour(valid=False, reason="the outputs had not settled")
        if (on.sum(0) != 1).any() or (on.sum(1) != 1).any():
            return Tour(valid=False, reason="the outputs are not a permutation")
        order = on.argmax(axis=0)
        tour = tuple(np.roll(order, -order.argmin()).tolist())
        return Tour(valid=True, cost=self.length(tour), tour=tour, length=self.length(tour))

    def is_right(self, answer: Answer) -> bool | None:
        return None if answer.valid else False
