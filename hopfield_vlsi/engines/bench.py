"""One run of a design, with everything random drawn, ready for any engine."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hopfield_vlsi.devices.build import MeasuredBuild, build_around
from hopfield_vlsi.devices.netlist import MeasuredNetlist
from hopfield_vlsi.devices.system import MeasuredSystem
from hopfield_vlsi.hardware.build import Build, build
from hopfield_vlsi.model.arrays import Array, assign, whole
from hopfield_vlsi.model.circuit import Circuit
from hopfield_vlsi.model.design import Design, Subject
from hopfield_vlsi.model.network import Network
from hopfield_vlsi.model.reading import oscillation
from hopfield_vlsi.model.schedule import Schedule
from hopfield_vlsi.model.settling import LONGEST_MOTION
from hopfield_vlsi.model.trajectory import Trajectory
from hopfield_vlsi.model.transient import Transient
from hopfield_vlsi.nodal.equations import Equations, equations_of
from hopfield_vlsi.ode.integrate import integrate
from hopfield_vlsi.ode.parts import PartsSystem
from hopfield_vlsi.ode.poles import is_unstable
from hopfield_vlsi.ode.system import System
from hopfield_vlsi.ode.weights import WeightsSystem
from hopfield_vlsi.spice import runner
from hopfield_vlsi.spice.netlist import Netlist

_SCOUTING_RTOL = 1e-6
_STOP_MARGIN = 1.2
_CYCLES_SHOWN = 10
_RESTLESS_LENGTH = 25  # time constants


@dataclass(frozen=True, eq=False)
class Bench:
    """Chip number `chip`, with that chip's cues, and the random start and noise numbered ``chip + trial``."""

    design: Design
    seed: int = 0
    chip: int = 0
    trial: int = 0

    def __post_init__(self) -> None:
        for name in "seed", "chip", "trial":
            whole(name, getattr(self, name))
        assign(self, design=self.design.on_chip(self.seed, self.chip))

    @cached_property
    def build(self) -> Build:
        neuron = self.design.neuron
        return build_around(self.design, neuron) if neuron else build(self.design)

    @cached_property
    def circuit(self) -> Circuit:
        return self.build.chip(self.seed, self.chip)

    @cached_property
    def equations(self) -> Equations:
        return equations_of(self.circuit)

    @property
    def needs_parts(self) -> bool:
        """Whether the weights alone fall short of describing the design."""
        return isinstance(self.design.model, Circuit) or bool(self.design.effects())

    @cached_property
    def scout(self) -> Trajectory:
        """The run without its noise or its stop time, in volts if it needs parts."""
        return integrate(self._system(drawn=False, stop=None), _SCOUTING_RTOL, dense=False).trajectory

    @cached_property
    def stop(self) -> float:
        """The design's stop time, or a little past the time that a run without noise takes to rest."""
        if self.design.transient.stop is not None:
            return self.design.transient.stop
        scout, scheduled = self.scout, self.design.transient.knots[-1]
        length = _STOP_MARGIN * (scout.t[-1] - scheduled)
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
        return self._drawn(self.build.transient, self.build.scales.node_volts(self._start))

    @property
    def scale_notes(self) -> list[str]:
        return self.build.scales.describe() if isinstance(self.design.model, Network) else []

    @cached_property
    def netlist(self) -> Netlist:
        notes = self.scale_notes
        if self.chip or self.design.hardware.effects("random"):
            notes.append(f"chip {self.chip} of seed {self.seed}")
        deck = self.circuit, self.circuit_transient, self.design.name, (*notes, *self.build.notes)
        return (
            MeasuredNetlist(*deck, build=self.build)
            if isinstance(self.build, MeasuredBuild)
            else Netlist(*deck)
        )

    @cached_property
    def nominally_listed(self) -> Netlist:
        """The same deck, with a parts list that is free of the chip's variation and the hardware's noise."""
        quiet = replace(self.circuit_transient, bias=self.build.scales.to_circuit(self.transient).bias)
        return replace(
            self.netlist, listed=replace(self.netlist, circuit=self.build.nominal, transient=quiet)
        )

    def parts_system(self, run: Transient) -> PartsSystem | MeasuredSystem:
        """Return the chip's equations for a run in volts and amperes."""
        if isinstance(self.build, MeasuredBuild):
            return MeasuredSystem(self.build, self.circuit, run)
        return PartsSystem(self.equations, run)

    def run_ode(self, rtol: float) -> Trajectory:
        """Integrate; the result is in the design's units."""
        noisy = (self.build if self.needs_parts else self.design).transient.noise is not None
        waves = integrate(self._system(noisy, self.design.transient.stop), rtol, dense=False).trajectory
        return self.build.scales.to_design(waves) if self.needs_parts else waves

    def run_ngspice(self) -> Trajectory:
        """Simulate the netlist; the result is in the design's units."""
        if self.stop > LONGEST_MOTION * self.design.model.time_constants.max():
            self.run_ode(_SCOUTING_RTOL)  # quick if the network settles, and refuses one that does not
        plot = runner.run(self.netlist.text, self.stop)
        return self.build.scales.to_design(self.checked_for_rest(self.netlist.waveforms(plot)))

    def checked_for_rest(self, waves: Trajectory) -> Trajectory:
        """Return a simulator's waveforms, in volts, as not settled if they end on an unstable point."""
        if not waves.settled:
            return waves
        gain = self.design.transient.gain
        held = self.parts_system(Transient(waves.u[-1], gain=gain and Schedule.constant(gain(waves.t[-1]))))
        unstable = is_unstable(held, 0.0, held.start)
        return replace(waves, settling_time=None, unstable=True) if unstable else waves

    @cached_property
    def _start(self) -> Array:
        number = self.chip + self.trial
        return self.design.transient.starts(self.design.model.gain, self.seed, range(number, number + 1))[0]

    def _drawn(self, run: Transient, start: Array) -> Transient:
        run = replace(run, initial=start, jitter=0.0)
        return run.with_noise_drawn(len(start), self.seed, self.chip + self.trial, self.stop)

    def _system(self, drawn: bool, stop: float | None) -> System:
        model = self.design.model
        if isinstance(model, Network) and not self.needs_parts:
            quiet = replace(self.design.transient, initial=self._start, stop=stop)
            return WeightsSystem(model, self.transient if drawn else quiet)
        quiet = replace(self.build.transient, initial=self.build.scales.node_volts(self._start), stop=stop)
        return self.parts_system(self.circuit_transient if drawn else quiet)


def netlist(design: Design | Subject, seed: int = 0, chip: int | None = None) -> Netlist:
    """Return the deck of chip number `chip`; with none named, chip 0's, with a list of nominal parts."""
    bench = Bench(Design.of(design), seed, 0 if chip is None else chip)
    return bench.nominally_listed if chip is None else bench.netlist
