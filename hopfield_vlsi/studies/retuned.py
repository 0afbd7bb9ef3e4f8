"""A problem solved on a network whose gain, time constant or other values have been changed."""

from dataclasses import dataclass, replace

from hopfield_vlsi.core.arrays import Array, Mask
from hopfield_vlsi.core.circuit import Circuit
from hopfield_vlsi.core.design import Design
from hopfield_vlsi.core.network import Network
from hopfield_vlsi.core.problem import Answer, Problem
from hopfield_vlsi.core.schedule import Schedule
from hopfield_vlsi.core.transient import Transient


@dataclass(frozen=True, eq=False)
class Retuned(Problem):
    """The `original` problem's cases and test, on the network `tuned`."""

    original: Problem
    tuned: Network

    @property
    def network(self) -> Network:
        return self.tuned

    @property
    def transient(self) -> Transient:
        return _retimed(self.original.transient, self.original.network, self.tuned)

    @property
    def least_cost(self) -> float | None:
        return self.original.least_cost

    def decode(self, outputs: Array, settled: bool = True) -> Answer:
        return self.original.decode(outputs, settled)

    def is_right(self, answer: Answer) -> bool | None:
        return self.original.is_right(answer)

    def stimuli(self) -> list[Retuned]:
        return [
            self if case is self.original else Retuned(case, self.tuned) for case in self.original.stimuli()
        ]

    def drawn_starts(self, seed: int, chips: range) -> Array | None:
        return self.original.drawn_starts(seed, chips)

    def on_chip(self, seed: int, chip: int) -> Retuned:
        drawn = self.original.on_chip(seed, chip)
        return self if drawn is self.original else Retuned(drawn, self.tuned)

    def accepts(self, outputs: Array, reference: Answer, within: float) -> Mask:
        return self.original.accepts(outputs, reference, within)

    def accepts_from(self, starts: Array, outputs: Array, reference: Answer, within: float) -> Mask:
        return self.original.accepts_from(starts, outputs, reference, within)


def with_model(design: Design, model: Network | Circuit) -> Design:
    """Put `model` in the design. A problem's schedules are set in time constants, so they follow tau."""
    if design.problem is None or isinstance(model, Circuit):
        return replace(design, subject=model)
    transient = _retimed(design.transient, design.problem.network, model)
    return replace(design, subject=Retuned(design.problem, model), transient=transient)


def _retimed(run: Transient, old: Network, new: Network) -> Transient:
    factor = float(new.tau.max() / old.tau.max())
    gain, bias, noise = (
        each and Schedule(each.times * factor, each.values) for each in (run.gain, run.bias, run.noise)
    )
    stop, interval = (each and each * factor for each in (run.stop, run.noise_interval))
    return replace(run, stop=stop, gain=gain, bias=bias, noise=noise, noise_interval=interval)
