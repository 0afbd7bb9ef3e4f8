"""The fast engine: many runs of a design, each with its own steps, on every core."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from hopfield_vlsi.batch.behavioural import circuit_system, network_system
from hopfield_vlsi.batch.fallback import DivergedError, fits_kernel, reference_run
from hopfield_vlsi.batch.job import GAVE_UP
from hopfield_vlsi.batch.measured import measured_system
from hopfield_vlsi.batch.runs import RTOL, WAVEFORM_RTOL, Runs, System, ends, waveforms
from hopfield_vlsi.devices.build import MeasuredBuild, build_around
from hopfield_vlsi.errors import InputError, SimulatorError
from hopfield_vlsi.hardware.build import Build, build
from hopfield_vlsi.hardware.noise import with_hardware_noise
from hopfield_vlsi.hardware.scales import Scales
from hopfield_vlsi.model.arrays import Array, whole
from hopfield_vlsi.model.circuit import Circuit
from hopfield_vlsi.model.design import Design
from hopfield_vlsi.model.hardware import Hardware
from hopfield_vlsi.model.network import Network
from hopfield_vlsi.model.trajectory import Outcomes, Status, Trajectory


def run_trials(design: Design, trials: range, seed: int = 0, threads: int | None = None) -> Outcomes:
    """Run chip 0 from the start of each of the `trials`. Outputs are in the design's units."""
    return _outcomes(design, trials, seed, threads, by_chip=False)


def run_chips(design: Design, chips: range, seed: int = 0, threads: int | None = None) -> Outcomes:
    """Run each of the `chips` from its own start. Outputs are in the design's units."""
    return _outcomes(design, chips, seed, threads, by_chip=True)


def simulate(design: Design, seed: int = 0, chip: int = 0) -> Trajectory:
    """Run one chip from its own start. The waveforms are in the design's units."""
    return _lot(design, seed, whole("chip", chip)).waveforms(design, chip, WAVEFORM_RTOL)


def follow(design: Design, seed: int, chip: int) -> Trajectory:
    """As `simulate`, at the accuracy of `run_chips`, and without building the design again for each chip."""
    return _lot(design, seed, None).waveforms(design, chip, RTOL)


@dataclass(frozen=True, eq=False)
class _Lot:
    """The chips that a model and its hardware give, or the `only` one of them that will be run."""

    model: Network | Circuit
    hardware: Hardware
    seed: int
    only: int | None
    measured: Design | None
    """The whole design if its neurons are real ones, whose parts also depend on its run."""

    @cached_property
    def build(self) -> Build | None:
        """None where the weights say it all, so that structured ones are never listed."""
        if self.measured and self.measured.neuron:
            return build_around(self.measured, self.measured.neuron)
        if isinstance(self.model, Network) and not self.hardware.effects():
            return None
        return build(Design(self.model, hardware=self.hardware))

    @property
    def scales(self) -> Scales:
        return self.build.scales if self.build else Scales.unity(self.model.size)

    def chip(self, number: int) -> Network | Circuit:
        return self.build.chip(self.seed, number) if self.build else self.model

    @cached_property
    def system(self) -> System | None:
        """None where the kernel cannot take these chips."""
        varied = self.build if self.only is None and self.hardware.effects("random") else None
        model = varied.nominal if varied else self.chip(self.only or 0)
        if not fits_kernel(model, self.hardware):
            return None
        if isinstance(model, Network):
            return network_system(model)
        if isinstance(self.build, MeasuredBuild):
            return measured_system(self.build, model, self.hardware if varied else None, self.seed)
        return circuit_system(model, self.hardware if varied else None, self.seed)

    def runs(self, design: Design, numbers: range, by_chip: bool) -> Runs:
        def starts(some: range) -> Array:
            if by_chip:
                return self.scales.node_volts(design.starts(self.seed, some))
            return self.scales.node_volts(design.transient.starts(design.model.gain, self.seed, some))

        run = design.transient
        if isinstance(self.build, MeasuredBuild):
            run = self.build.transient
        elif self.build:
            run = with_hardware_noise(self.scales.to_circuit(run), self.build.nominal, self.hardware)
        return Runs(run, starts, self.seed, numbers, by_chip)

    def waveforms(self, design: Design, chip: int, rtol: float) -> Trajectory:
        runs = self.runs(design, range(chip, chip + 1), by_chip=True)
        waves = self.system and waveforms(self.system, runs, rtol)
        return self.scales.to_design(waves or reference_run(self.chip(chip), runs, chip, self.build))


# A study comes back with the same model for each of its chunks and stimuli, as built and on ideal hardware.
_recent_lot = lru_cache(maxsize=2)(_Lot)


def _lot(design: Design, seed: int, only: int | None) -> _Lot:
    measured = design if design.neuron else None
    return _recent_lot(design.model, design.hardware, whole("seed", seed), only, measured)


def _outcomes(design: Design, numbers: range, seed: int, threads: int | None, by_chip: bool) -> Outcomes:
    if numbers.step != 1 or not 0 <= numbers.start <= numbers.stop < 2**63:
        raise InputError(f"the runs are {numbers}; give consecutive numbers from 0 up")
    lot = _lot(design, seed, None if by_chip else 0)
    runs, count = lot.runs(design, numbers, by_chip), len(numbers)
    if lot.system:
        outcomes = ends(lot.system, runs, threads)
    else:
        outcomes = Outcomes(
            np.empty((count, design.model.size)), np.full(count, GAVE_UP, np.int8), np.empty(count)
        )
    for k in np.flatnonzero(outcomes.status == GAVE_UP).tolist():
        ending = _reference_end(lot.chip(numbers[k] * by_chip), runs, numbers[k], lot.build)
        outcomes.outputs[k], outcomes.status[k], outcomes.time[k] = ending
    outcomes.outputs[outcomes.status == Status.FAILED] = np.nan
    for block in np.array_split(
        outcomes.outputs, 1 + outcomes.outputs.size // 2**18
    ):  # to copy little at a time
        block[:] = lot.scales.outputs(block)
    return outcomes


def _reference_end(
    chip: Network | Circuit, runs: Runs, number: int, parts: Build | None
) -> tuple[Array | float, Status, float]:
    try:
        waves = reference_run(chip, runs, number, parts)
    except DivergedError, SimulatorError:
        return np.nan, Status.FAILED, 0.0
    if waves.settling_time is None:
        return waves.final_outputs, Status.UNSETTLED, waves.t[-1]
    return waves.final_outputs, Status.SETTLED, waves.settling_time
