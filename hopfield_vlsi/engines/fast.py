"""The fast engine: many runs of a design, each with its own steps, on every core."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from hopfield_vlsi.core.arrays import Array, whole
from hopfield_vlsi.core.circuit import Circuit
from hopfield_vlsi.core.design import Design
from hopfield_vlsi.core.hardware import Hardware
from hopfield_vlsi.core.network import Network
from hopfield_vlsi.core.trajectory import Outcomes, Status, Trajectory
from hopfield_vlsi.engines.engine import PLAIN_FEATURES, CircuitEngine
from hopfield_vlsi.engines.reference import Ode
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.hardware.scales import Scales
lazy from hopfield_vlsi.batch import runs as batch
lazy from hopfield_vlsi.batch.behavioural import circuit_system, network_system
lazy from hopfield_vlsi.batch.job import GAVE_UP
lazy from hopfield_vlsi.batch.limits import fits_kernel
lazy from hopfield_vlsi.batch.measured import measured_system
lazy from hopfield_vlsi.cells.amplifier import Amplifier
lazy from hopfield_vlsi.cells.behavioural import Behavioural
lazy from hopfield_vlsi.chips.build import build
lazy from hopfield_vlsi.devices.amplifier import Measured
lazy from hopfield_vlsi.engines.run import Run
lazy from hopfield_vlsi.hardware.variation import varied

_NO_TIES = 1e-4  # a sigma that single precision cannot lose


class Fast(CircuitEngine):
    """Runs that are too stiff for its kernels, or that rest on a saddle, go to `Ode` one by one."""

    name = "fast"
    features = PLAIN_FEATURES
    stand_in = Ode.name
    batched = True

    def waveforms(self, run: Run) -> Trajectory:
        return _waveforms(run, run.number, batch.WAVEFORM_RTOL)

    def follow(self, run: Run) -> Trajectory:
        return _waveforms(run, None, batch.RTOL)

    def run_trials(
        self, design: Design, trials: range, seed: int = 0, threads: int | None = None
    ) -> Outcomes:
        return _outcomes(design, trials, seed, threads, by_chip=False)

    def run_chips(self, design: Design, chips: range, seed: int = 0, threads: int | None = None) -> Outcomes:
        return _outcomes(design, chips, seed, threads, by_chip=True)


def _waveforms(run: Run, only: int | None, rtol: float) -> Trajectory:
    numbers = range(run.number + run.trial, run.number + run.trial + 1)
    system, runs, scales = _prepared(run.design, run.seed, numbers, only, by_chip=not run.trial)
    waves = system and batch.waveforms(system, runs, rtol)
    return scales.to_design(waves) if waves else run.integrated()


def _outcomes(design: Design, numbers: range, seed: int, threads: int | None, by_chip: bool) -> Outcomes:
    if numbers.step != 1 or not 0 <= numbers.start <= numbers.stop < 2**63:
        raise InputError(f"the runs are {numbers}; give consecutive numbers from 0 up")
    system, runs, scales = _prepared(design, seed, numbers, None if by_chip else 0, by_chip)
    count = len(numbers)
    if system:
        mismatched = max(design.hardware.resistor_sigma, design.hardware.offset_sigma) >= _NO_TIES
        outcomes = batch.ends(system, replace(runs, mismatched=mismatched), threads)
    else:
        outcomes = Outcomes(
            np.zeros((count, design.model.size)), np.full(count, GAVE_UP, np.int8), np.zeros(count)
        )
    outcomes.outputs[outcomes.status == Status.FAILED] = np.nan
    for block in np.array_split(outcomes.outputs, 1 + outcomes.outputs.size // 2**18):  # to copy little
        block[:] = scales.outputs(block)
    if left := np.flatnonzero(outcomes.status == GAVE_UP).tolist():
        again = (Run(design, seed, numbers[k]) if by_chip else Run(design, seed, 0, numbers[k]) for k in left)
        ends = Ode().ends(again, forgiving=True, varied_chips=by_chip and design.parts_vary)
        outcomes.outputs[left], outcomes.status[left], outcomes.time[left] = (
            ends.outputs,
            ends.status,
            ends.time,
        )
    return outcomes


def _prepared(
    design: Design, seed: int, numbers: range, only: int | None, by_chip: bool
) -> tuple[batch.System | None, batch.Runs, Scales]:
    """Where the weights say it all no chip is built, so that structured ones are never listed."""
    chip = build(design) if design.needs_parts else None
    scales = chip.scales if chip else Scales.unity(design.model.size)

    def starts(some: range) -> Array:
        drawn = (
            design.starts(seed, some) if by_chip else design.transient.starts(design.model.gain, seed, some)
        )
        return scales.node_volts(drawn)

    parts = (chip.nominal, chip.amplifier) if chip else (design.model, None)
    runs = batch.Runs((chip or design).transient, starts, whole("seed", seed), numbers, by_chip)
    return _system(*parts, design.hardware, seed, only), runs, scales


@lru_cache(maxsize=2)  # a study comes back for each chunk and case, as built and on ideal hardware
def _system(
    model: Network | Circuit, amplifier: Amplifier | None, hardware: Hardware, seed: int, only: int | None
) -> batch.System | None:
    """Lay out all the chips of a nominal `model`, or `only` one of them. None if no kernel can take them."""
    spread = hardware if hardware.effects("random") else None
    if spread and only is not None and isinstance(model, Circuit):
        model, spread = varied(model, hardware, seed, only), None
    if not fits_kernel(model, hardware):
        return None
    if isinstance(model, Network):
        return network_system(model)
    # Numba cannot dispatch on objects, so each kind of amplifier has a kernel of its own.
    if isinstance(amplifier, Behavioural):
        return circuit_system(model, spread, seed)
    return measured_system(amplifier.stage, model, spread, seed) if isinstance(amplifier, Measured) else None
