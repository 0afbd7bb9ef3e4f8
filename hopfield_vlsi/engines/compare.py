"""Running several engines beside the circuit on one instance."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.design import Design
from hopfield_vlsi.core.problem import Problem
from hopfield_vlsi.engines.registry import CIRCUIT_ENGINES, DIGITAL_ENGINES, ENGINES, named
from hopfield_vlsi.engines.solve import Solution, solve
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.pages.page import Page, Section, Table
from hopfield_vlsi.pages.result import Result

_COLUMNS = "Engine", "Valid", "Reached the best", "Best cost", "Median cost"


@dataclass(frozen=True)
class Score:
    """How one engine did. Costs rank answers, lowest first, and are None if no trial was valid.

    `best_rate` is the share of its trials that reached the lowest cost that any engine found.
    """

    valid_rate: float
    best_rate: float
    best_cost: float | None
    median_cost: float | None


@dataclass(frozen=True, eq=False)
class Comparison(Result):
    """The circuit beside digital models, from `compare`.

    Each engine's `Solution` by name, the circuit's first. Printed, it is a Markdown table.

    Examples
    --------
    >>> hv.compare(hv.MaxCut([[0, 1], [1, 0]]), ["discrete"], trials=2).solutions["discrete"].best.cut
    1.0
    """

    solutions: dict[str, Solution]

    @cached_property
    def scores(self) -> dict[str, Score]:
        costs = {
            name: np.array([answer.cost or 0.0 for answer in solution.answers if answer.valid])
            for name, solution in self.solutions.items()
        }
        lowest = min(each.min(initial=np.inf) for each in costs.values())
        return {name: _score(self.solutions[name], each, lowest) for name, each in costs.items()}

    def summary(self) -> dict[str, Any]:
        return {"engines": {name: asdict(score) for name, score in self.scores.items()}}

    def page(self) -> Page:
        first, table = next(iter(self.solutions.values())), self._table()
        headline = "reached the best cost found: " + ", ".join(f"{row[0]} {row[2]}" for row in table.rows)
        design, run = first.design, {"seed": first.seed, "trials": f"{len(first.answers):,}"}
        return Page(
            "Engines compared", design.name, headline, [Section(tables=[table])], design=design, run=run
        )

    def __str__(self) -> str:
        header, *rows = (f"| {' | '.join(row)} |" for row in (_COLUMNS, *self._table().rows))
        return "\n".join([header, "|---" * len(_COLUMNS) + "|", *rows])

    def _table(self) -> Table:
        rows = []
        for name, score in self.scores.items():
            costs = ("-" if cost is None else f"{cost:.7g}" for cost in (score.best_cost, score.median_cost))
            rows.append([name, f"{score.valid_rate:.0%}", f"{score.best_rate:.0%}", *costs])
        return Table(_COLUMNS, rows)


def compare(
    problem: Problem | Design,
    engines: str | Sequence[str] = tuple(DIGITAL_ENGINES),
    trials: int = 16,
    seed: int = 0,
) -> Comparison:
    """Solve a problem on the circuit and on each of `engines`.

    The circuit runs on the circuit engines that are named, or else on ``fast``. It keeps the design's
    hardware imperfections; the digital models, being the reference, run without them.

    Returns
    -------
    Comparison
        Each engine's `Solution`.

    Examples
    --------
    >>> list(hv.compare(hv.MaxCut([[0, 1], [1, 0]]), ["boltzmann"], trials=2).solutions)
    ['fast', 'boltzmann']
    """
    design, names = Design.of(problem), [engines] if isinstance(engines, str) else list(engines)
    if design.problem is None:
        raise InputError(
            "compare needs a problem, whose answers it can rank; this is a bare network or circuit"
        )
    for name in names:
        named(name, ENGINES)
    circuits = [name for name in names if name in CIRCUIT_ENGINES] or ["fast"]
    designs = dict.fromkeys(circuits, design) | {
        name: design.ideal() for name in names if name not in circuits
    }
    return Comparison({name: solve(each, name, trials, seed) for name, each in designs.items()})


def _score(solution: Solution, costs: Array, lowest: float) -> Score:
    if not costs.size:
        return Score(0.0, 0.0, None, None)
    reached = np.isclose(costs, lowest, rtol=1e-12, atol=0).sum() / len(solution.answers)
    return Score(solution.valid_rate, float(reached), float(costs.min()), float(np.median(costs)))
