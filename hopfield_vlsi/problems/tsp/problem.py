"""An instance of the travelling salesman problem, and the tour that a run's outputs spell."""

import re
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
lazy from matplotlib.figure import Figure

from hopfield_vlsi.core.arrays import Array, Mask, assign, numbers
from hopfield_vlsi.core.network import Network
from hopfield_vlsi.core.problem import NOT_SETTLED, Answer, Trials
from hopfield_vlsi.core.transient import Transient
from hopfield_vlsi.errors import InputError, unknown
from hopfield_vlsi.pages.page import Facts
from hopfield_vlsi.problems.posed import Posed, optional, posed
from hopfield_vlsi.problems.run_length import run_length
from hopfield_vlsi.problems.tsp import search
from hopfield_vlsi.problems.tsp.annealed import annealed
from hopfield_vlsi.problems.tsp.classic import hopfield_tank, talavan_yanez
from hopfield_vlsi.problems.tsp.distances import (
    MAX_CIRCUIT_CITIES,
    check_count,
    checked_coordinates,
    checked_distances,
    straight,
)
lazy from hopfield_vlsi.problems.figures import draw_spread
lazy from hopfield_vlsi.problems.tsp.figures import TourPlot

FORMULATIONS = ("annealed", "hopfield-tank", "talavan-yanez")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")  # A terminal would obey these.


@dataclass(frozen=True, eq=False, kw_only=True)
class Tour(Answer):
    """The cities in the order visited, counted from 0 and starting there, and the round trip's length.

    Examples
    --------
    >>> hv.TSP([[0, 0], [3, 0], [3, 4]]).decode(np.eye(3).ravel())
    Tour(valid=True, cost=12.0, reason=None, tour=(0, 1, 2), length=12.0)
    """

    tour: tuple[int, ...] | None = None
    length: float | None = None

    def describe(self) -> str:
        return f"length {self.length:.8g}" if self.valid else f"no tour, as {self.reason}"


@posed
class TSP(Posed):
    """The shortest round trip through n cities. Neuron ``city * n + step`` is on if the city is visited then.

    Parameters
    ----------
    coordinates : (n, 2) or (n, 3) array, optional
        Distances are Euclidean. If `distances` are given too, these serve only for drawing.
    distances : (n, n) array, optional
        ``distances[i, j]`` is from city i to city j, and need not be symmetric. The diagonal is ignored.
    names : sequence of str, optional
    formulation : {"annealed", "hopfield-tank", "talavan-yanez"}
    anneal : float, optional
        Length of the annealed circuit's gain ramp, in units of `tau`.
    optimum : float, optional
        The shortest length known, to judge tours by. It has no effect on the network.
    tau : float
        The neurons' time constant, seconds.

    Examples
    --------
    >>> rectangle = hv.TSP([[0, 0], [3, 0], [3, 4], [0, 4]])
    >>> hv.solve(rectangle, "ode").best.length
    14.0
    """

    has_one_answer = False
    key_facts = "best length", "median valid length"

    coordinates: Any = None
    distances: Any = None
    _: KW_ONLY
    names: Sequence[str] | None = None
    formulation: str = "annealed"
    anneal: float | None = None
    optimum: float | None = None
    tau: float = 1e-6

    def __post_init__(self) -> None:
        points = None if self.coordinates is None else checked_coordinates(self.coordinates)
        if self.distances is None:
            if points is None:
                raise InputError("a TSP needs coordinates or distances; give one of them")
            self._resolve(distances=straight(points))
        assign(self, coordinates=points, distances=checked_distances(self.distances))
        for what, each in ("coordinates", points), ("names", self.names):
            if each is not None and len(each) != self.cities:
                raise InputError(f"there are {what} for {len(each)} of {self.cities} cities; give one each")
        if self.formulation not in FORMULATIONS:
            raise unknown("formulation", self.formulation, FORMULATIONS)
        if self.anneal is not None and self.formulation != "annealed":
            raise InputError(f"the {self.formulation} network has no gain ramp; leave anneal out")
        assign(
            self,
            names=None if self.names is None else tuple(_CONTROL.sub(" ", str(name)) for name in self.names),
            anneal=None if self.anneal is None else run_length("anneal", self.anneal),
            optimum=optional("optimum", self.optimum, "non-negative"),
            tau=float(numbers("tau", self.tau, "positive")),
        )

    @property
    def cities(self) -> int:
        return len(self.distances)

    @cached_property
    def symmetric(self) -> bool:
        return np.array_equal(self.distances, self.distances.T)

    @cached_property
    def _circuit(self) -> tuple[Network, Transient]:
        check_count(self.cities, MAX_CIRCUIT_CITIES)
        if self.formulation == "annealed":
            return annealed(self.distances, self.tau, self.anneal)
        classic = hopfield_tank if self.formulation == "hopfield-tank" else talavan_yanez
        return classic(self.distances, self.tau)

    @property
    def network(self) -> Network:
        return self._circuit[0]

    @property
    def transient(self) -> Transient:
        return self._circuit[1]

    @cached_property
    def least_cost(self) -> float | None:
        """The stated optimum, or else the exact one where that is quick to find."""
        if self.optimum is None and self.cities <= search.MAX_EXACT:
            return search.shortest_length(self.distances)
        return self.optimum

    def length(self, tour: ArrayLike) -> float:
        """Return the length of the round trip through `tour`, which lists every city once."""
        order = np.asarray(tour)
        if order.dtype.kind not in "iu" or not np.array_equal(np.sort(order, None), np.arange(self.cities)):
            raise InputError(f"a tour must list each of the cities 0 to {self.cities - 1} once")
        return float(self.distances[order, np.roll(order, -1)].sum())

    def grid(self, outputs: Array) -> Array:
        """Return outputs of shape (..., N) as (..., city, step)."""
        return outputs.reshape(*outputs.shape[:-1], self.cities, self.cities)

    def decode(self, outputs: Array, settled: bool = True) -> Tour:
        on = self.grid(outputs) > 0.5
        reason = _fault(on) if settled else NOT_SETTLED
        return Tour(valid=False, reason=reason) if reason else self._answer(on.argmax(axis=0))

    def is_right(self, answer: Answer) -> bool | None:
        if answer.cost is None:
            return False
        return None if self.least_cost is None else answer.cost <= self.least_cost * (1 + 1e-12)

    def two_opt(self, answer: Tour) -> Tour:
        """Return a valid tour after digital 2-opt, which is no longer the circuit's; any other as it is."""
        if answer.tour:
            return self._answer(np.array(search.two_opt(self.distances, answer.tour)))
        return answer

    def score(self, tours: Sequence[Tour]) -> dict[str, Any]:
        """Return the best tour, the median length of the valid ones, and the share that are optimal."""
        valid = [tour for tour in tours if tour.valid]
        lengths = [tour.length or 0.0 for tour in valid]
        optimal = sum(bool(self.is_right(tour)) for tour in valid)
        return {
            "best": valid[np.argmin(lengths)].summary() if valid else None,
            "median_length": float(np.median(lengths)) if valid else None,
            "optimal_rate": None if self.least_cost is None else optimal / len(tours),
        }

    def facts(self, trials: Trials) -> Facts:
        score, optimum, names = self.score(trials.answers), self.least_cost, self.names or range(self.cities)
        if not score["best"]:
            return {"best tour": "none"}

        def length(value: float) -> str:
            return f"{value:.8g}" + (f" ({round(value / optimum - 1, 4) + 0.0:+.2%})" if optimum else "")

        return {
            "best tour": ", ".join(str(names[city]) for city in score["best"]["tour"]),
            "best length": length(score["best"]["length"]),
            "median valid length": length(score["median_length"]),
            "optimum": optimum and f"{optimum:.8g}, reached in {score['optimal_rate']:.0%} of trials",
        }

    def figure(self, trials: Trials) -> Figure:
        answer, many = trials.answer, trials.answer.valid and len(trials.answers) > 1
        plot = TourPlot(self.distances, self.coordinates, self.names, with_spread=many)
        title = f"trial {trials.shown}: {answer.describe()}"
        plot.show(self.grid(trials.outputs[trials.shown]), plot.places[list(answer.tour or ())], title)
        if many:
            draw_spread(plot.axes["spread"], trials, "length", self.least_cost)
        return plot.figure

    def _answer(self, order: Array) -> Tour:
        """Write a tour in one way only, whichever step it starts at and, if that is alike, way it runs."""
        if self.symmetric and order[order.argmin() - 1] < order[(order.argmin() + 1) % self.cities]:
            order = order[::-1]
        order = np.roll(order, -order.argmin())
        length = self.length(order)
        return Tour(valid=True, cost=length, tour=tuple(order.tolist()), length=length)


def _fault(on: Mask) -> str | None:
    """Say why a grid of bits is no tour."""
    for counts, text in (on.sum(1), "city {} is visited {} times"), (on.sum(0), "step {} holds {} cities"):
        if (wrong := np.flatnonzero(counts != 1)).size:
            return text.format(wrong[0], counts[wrong[0]])
    return None
