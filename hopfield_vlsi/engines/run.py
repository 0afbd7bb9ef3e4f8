"""One run of a design, with everything random drawn, ready for any engine."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hopfield_vlsi.chips.build import build
from hopfield_vlsi.chips.chip import Chip
from hopfield_vlsi.core.arrays import Array, assign, whole
from hopfield_vlsi.core.design import Design, Designed
from hopfield_vlsi.core.network import Network
from hopfield_vlsi.core.reading import oscillation
from hopfield_vlsi.core.schedule import Schedule
from hopfield_vlsi.core.settling import STOP_MARGIN
from hopfield_vlsi.core.trajectory import Trajectory
from hopfield_vlsi.core.transient import Transient
from hopfield_vlsi.ode.integrate import integrate
from hopfield_vlsi.ode.poles import is_unstable
from hopfield_vlsi.ode.weights import WeightsSystem
from hopfield_vlsi.spice.netlist import Netlist

RTOL = 1e-6  # still several times more accurate than ngspice at its own tolerance
_CYCLES_SHOWN = 10
_RESTLESS_LENGTH = 25  # time constants


@dataclass(frozen=True, eq=False)
class Run:
    """Chip `number` of `seed`, with its own cues, and the random start and noise ``number + trial``."""

    design: Design
    seed: int = 0
    number: int = 0
    trial: int = 0

    def __post_init__(self) -> None:
        for name, value in ("seed", self.seed), ("chip", self.number), ("trial", self.trial):
            whole(name, value)
        assign(self, design=self.design.on_chip(self.seed, self.number))

    @classmethod
    def of(cls, given: Designed, seed: int = 0, chip: int = 0) -> Run:
        """A sampled `Chip` brings its own seed and number."""
        if isinstance(given, Chip) and given.number is not None:
            seed, chip, given = given.seed, given.number, replace(given, number=None)
        return cls(Design.of(given), seed, chip)

    @cached_property
    def chip(self) -> Chip:
        return build(self.design).sample(self.seed, self.number)

    @cached_property
    def scout(self) -> Trajectory:
        """The run without its noise or its stop time, in volts if it needs parts."""
        return self._solve(replace(self._quiet, stop=None), RTOL)

    @cached_property
    def stop(self) -> float:
        """The design's stop time, or a little past the time that a run without noise takes to rest."""
        if self.design.transient.stop is not None:
            return self.design.transient.stop
        scout, scheduled = self.scout, self.design.transient.breakpoints[-1]
        length = STOP_MARGIN * (scout.t[-1] - scheduled)
        if not scout.settled:  # a longer run would cost more and show nothing new
            cycles = _CYCLES_SHOWN / (oscillation(scout) or np.inf)
            length = min(length, max(cycles, _RESTLESS_LENGTH * self.design.model.time_constants.max()))
        return float(f"{scheduled + length:.4g}")

    @cached_property
    def transient(self) -> Transient:
        """The run in the design's units, without the hardware's noise."""
        return self._drawn(self.design.transient, self._start)

    @cached_property
    def circuit_transient(self) -> Transient:
        """The run in volts and amperes."""
        return self._drawn(self.chip.transient, self.chip.scales.node_volts(self._start))

    @property
    def scale_notes(self) -> list[str]:
        return self.chip.scales.describe() if isinstance(self.design.model, Network) else []

    @cached_property
    def netlist(self) -> Netlist:
        chip, notes = self.chip, self.scale_notes
        if self.number or self.design.hardware.effects("random"):
            notes.append(f"chip {self.number} of seed {self.seed}")
        return chip.amplifier.netlist(
            chip.circuit, self.circuit_transient, self.design.name, (*notes, *chip.notes)
        )

    @property
    def nominally_listed(self) -> Netlist:
        """This chip's deck, with a parts list that is free of its variation and of the hardware's noise."""
        quiet = replace(self.circuit_transient, bias=self.chip.scales.to_circuit(self.transient).bias)
        return replace(self.netlist, listed=replace(self.netlist, circuit=self.chip.nominal, transient=quiet))

    def integrated(self, rtol: float = RTOL) -> Trajectory:
        """Solve the ODE. The waveforms are in the design's units."""
        if not self.design.needs_parts:
            quiet = self.design.transient.noise is None
            return self._solve(self._quiet if quiet else self.transient, rtol)
        quiet = self.chip.transient.noise is None
        return self.chip.scales.to_design(self._solve(self._quiet if quiet else self.circuit_transient, rtol))

    def read_back(self, simulated: Trajectory) -> Trajectory:
        """Put a simulator's waveforms in the design's units. They have not settled on an unstable point."""
        if simulated.settled:
            gain, end = self.chip.transient.gain, simulated.t[-1]
            held = self.chip.system(Transient(simulated.u[-1], gain=gain and Schedule.constant(gain(end))))
            if is_unstable(held, 0.0, held.start):
                simulated = replace(simulated, settling_time=None, unstable=True)
        return self.chip.scales.to_design(simulated)

    @cached_property
    def _start(self) -> Array:
        number = self.number + self.trial
        return self.design.transient.starts(self.design.model.gain, self.seed, range(number, number + 1))[0]

    def _drawn(self, transient: Transient, start: Array) -> Transient:
        transient = replace(transient, initial=start, jitter=0.0)
        return transient.with_noise_drawn(len(start), self.seed, self.number + self.trial, self.stop)

    @property
    def _quiet(self) -> Transient:
        """The run with its start drawn and no noise, so that it needs no stop time."""
        if not self.design.needs_parts:
            return replace(self.design.transient, initial=self._start)
        return replace(self.chip.transient, initial=self.chip.scales.node_volts(self._start))

    def _solve(self, transient: Transient, rtol: float) -> Trajectory:
        model = self.design.model
        if isinstance(model, Network) and not self.design.needs_parts:
            return integrate(WeightsSystem(model, transient), rtol, dense=False).trajectory
        return integrate(self.chip.system(transient), rtol, dense=False).trajectory
