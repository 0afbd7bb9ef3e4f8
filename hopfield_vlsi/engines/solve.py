"""Solving a problem: many trials, each decoded from its outputs."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from hopfield_vlsi.core.circuit import count_parts
from hopfield_vlsi.core.design import Design
from hopfield_vlsi.core.problem import Answer, Problem, Trials
from hopfield_vlsi.core.trajectory import Outcomes
from hopfield_vlsi.core.units import parts_text, si
from hopfield_vlsi.core.weights import synapse_count
from hopfield_vlsi.engines.calls import run_trials
from hopfield_vlsi.engines.registry import ENGINES, chosen
from hopfield_vlsi.engines.sections import on_engine
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.pages.page import Page, Picture, Section
from hopfield_vlsi.pages.result import Result
lazy from hopfield_vlsi.chips.build import build

_TILES = "simulated time to 99%", "valid trials", "simulated time per run"


@dataclass(frozen=True, eq=False)
class Solution(Result):
    """What `solve` found: every trial's outputs and answer, and the `best` of them.

    Examples
    --------
    >>> solution = hv.solve(hv.MaxCut([[0, 1], [1, 0]]), trials=4)
    >>> len(solution.answers), solution.valid_rate
    (4, 1.0)
    """

    design: Design
    problem: Problem
    engine: str
    seed: int
    outcomes: Outcomes

    @cached_property
    def answers(self) -> list[Answer]:
        return list(
            map(self.problem.decode, self.outcomes.outputs, self.outcomes.settled.tolist(), strict=True)
        )

    @cached_property
    def best_trial(self) -> int | None:
        """The first of the valid trials with the lowest cost, or None if none is valid."""
        costs = {k: answer.cost or 0.0 for k, answer in enumerate(self.answers) if answer.valid}
        return min(costs, key=costs.__getitem__, default=None)

    @property
    def best(self) -> Answer | None:
        return None if self.best_trial is None else self.answers[self.best_trial]

    @property
    def valid_rate(self) -> float:
        return float(np.mean([answer.valid for answer in self.answers]))

    @property
    def circuit_time(self) -> float | None:
        """Mean simulated seconds of a trial, its schedules included; None for a digital model."""
        seconds = np.maximum(self.outcomes.time, self.design.transient.breakpoints[-1]).mean()
        return None if np.isnan(seconds) else float(seconds)

    def part_count(self) -> dict[str, int]:
        """The parts that the hardware builds."""
        return dict(self._part_count)

    @cached_property
    def _part_count(self) -> dict[str, int]:
        """Where the parts are the weights' own, they are counted without listing the synapses."""
        if self.design.neuron or self.design.hardware.effects("fixed"):
            return build(self.design).nominal.part_count()
        network = self.problem.network
        leaks, biases = np.count_nonzero(network.leak), np.count_nonzero(network.bias)
        resistors = synapse_count(network.weights) + leaks
        return count_parts(network.size, resistors, biases, self.design.hardware.topology)

    def summary(self) -> dict[str, Any]:
        return {
            "engine": self.engine,
            "best": self.best and self.best.summary(),
            "valid_rate": self.valid_rate,
            "simulated_circuit_time": self.circuit_time,
            "parts": self.part_count(),
            "trials": [answer.summary() for answer in self.answers],
        }

    @property
    def trials(self) -> Trials:
        return Trials(self.answers, self.outcomes.outputs, self.best_trial or 0, self.circuit_time)

    def page(self) -> Page:
        problem, trials, count = self.problem, self.trials, len(self.answers)
        facts = {name: value for name, value in problem.facts(trials).items() if value is not None}
        keys = [name for name in problem.key_facts if name in facts] or list(facts)[:1]
        said = (
            ", ".join(f"{name}: {facts[name]}" for name in keys[: 1 if count > 1 else 2]) or "a valid answer"
        )
        valid = f"{sum(answer.valid for answer in self.answers):,} of {count:,}"

        def sections() -> Iterator[Section]:
            runs = {
                "valid trials": valid,
                "first invalid trial": next((each.reason for each in self.answers if not each.valid), None),
                "simulated time per run": trials.seconds and si(trials.seconds, "s"),
                "parts": parts_text(self.part_count()),
            }
            every = facts | runs
            tiles = {name: every[name] for name in (*keys * trials.answer.valid, *_TILES) if name in every}
            yield Section(tiles=tiles, facts=every)
            caption = f"Trial {trials.shown}, read from its outputs with no repair."
            yield Section("Answer", picture=Picture(caption, lambda: problem.figure(trials)))

        page = Page(
            type(problem).__name__,
            self.design.name,
            f"{said}; {valid} trials valid" if count > 1 else said,
            sections(),
            verdict=problem.verdict(trials.answer),
            title=f"{self.design.name} on {self.engine}",
            run={"trials": f"{count:,}"},
        )
        return on_engine(page, self.design, self.engine, self.seed)


def solve(problem: Problem | Design, engine: str = "fast", trials: int = 1, seed: int = 0) -> Solution:
    """Run a problem, or a design that holds one, on a circuit engine or a digital model.

    Returns
    -------
    Solution
        The `answers`, the `best`, the `valid_rate`, and a trial's `circuit_time` in seconds.

    Examples
    --------
    >>> hv.solve(hv.load("circuits/maxcut.toml"), trials=16).best.cut
    12.0
    """
    design = Design.of(problem)
    if design.problem is None:
        raise InputError("solve needs a problem; run a bare network or circuit with simulate")
    ends = run_trials(design, engine, trials, seed)
    return Solution(design, design.problem, chosen(design, engine, ENGINES).name, seed, ends)
