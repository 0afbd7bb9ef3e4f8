"""Solving a problem: many trials, each decoded from its outputs."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from hopfield_vlsi.engines.bench import Bench
from hopfield_vlsi.engines.run import run_trials
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.model.circuit import count_parts
from hopfield_vlsi.model.design import Design
from hopfield_vlsi.model.problem import Answer, Problem
from hopfield_vlsi.model.shown import Shown
from hopfield_vlsi.model.trajectory import Outcomes
from hopfield_vlsi.model.weights import synapse_count


@dataclass(frozen=True, eq=False)
class Solution(Shown):
    """Every trial's outputs and answer."""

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
        seconds = np.maximum(self.outcomes.time, self.design.transient.knots[-1]).mean()
        return None if np.isnan(seconds) else float(seconds)

    def part_count(self) -> dict[str, int]:
        """The parts that the hardware builds."""
        return dict(self._part_count)

    @cached_property
    def _part_count(self) -> dict[str, int]:
        """Where the parts are the weights' own, they are counted without listing the synapses."""
        if self.design.neuron or self.design.hardware.effects("fixed"):
            return Bench(self.design).build.nominal.part_count()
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


def solve(problem: Problem | Design, engine: str = "fast", trials: int = 1, seed: int = 0) -> Solution:
    """Run a problem, or a design that holds one, on a circuit engine or a digital model."""
    design = Design.of(problem)
    if design.problem is None:
        raise InputError("solve needs a problem; run a bare network or circuit with simulate")
    return Solution(design, design.problem, engine, seed, run_trials(design, engine, trials, seed))
