"""The compiled loops for behavioural neurons: draw a chip, then step it while its matrix is in the cache."""

from typing import NamedTuple

import numpy as np

from hopfield_vlsi.batch import neurons, wires
from hopfield_vlsi.batch.job import IDLE, RATES, Job, Rules, Slot, slot_at
from hopfield_vlsi.batch.neurons import (
    CAPACITANCE,
    INPUT_OFFSET,
    LEAK,
    LOAD,
    PER_FARAD,
    SHARE,
    SLOWNESS,
    STEADY_BIAS,
)
from hopfield_vlsi.batch.simd import LANES, greater, inlined, kernel, lanes, spread
from hopfield_vlsi.batch.stepper import advance
from hopfield_vlsi.batch.synapses import (
    WIRED,
    Synapses,
    multiply,
    row_loads,
)
from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.hardware import variation

_WORK_PER_TURN = 50_000_000  # multiplications of vectors; Python then gets to see an interrupt
_MOST_GUESSES = 30
_NO_DRAIN = 1e-30  # siemens, so that a pure integrator keeps its nominal pace
_MOST_SLOWNESS = 1000  # of a node that faults have left floating


class Parts(NamedTuple):
    """A nominal circuit. `neurons` has rows from LEAK to LOAD; with `varied`, each chip is drawn from it."""

    stages: neurons.Stages
    neurons: Array
    synapses: Synapses
    ladders: wires.Ladders
    varied: bool
    sigmas: variation.Sigmas


class Chip(NamedTuple):
    """The chip being run, the `signals` of each run on it, and the `currents` that they cause."""

    neurons: Array
    draws: Array
    siemens: Array
    matrix: Array
    scratch: wires.Scratch
    across: Array
    signals: Array
    currents: Array
    guesses: Array


@kernel
def turn_alone(parts: Parts, chip: Chip, rules: Rules, job: Job, slots: Slot) -> bool:
    """Work on one run at a time until a break is due. Return whether work is left."""
    slot = slot_at(slots, 0)
    for lap in range(laps(chip)):
        if not _stage(parts, chip, rules, job, slot, 0):
            return False
        # The currents into the amplifiers give their pin voltages, which matter only between steps.
        planes = 2 if parts.stages.output_resistance and slot.clock.stage == 0 else 1
        multiply(
            parts.synapses,
            chip.matrix,
            chip.signals[:1],
            chip.currents,
            chip.across,
            planes * slot.nodes.shape[1],
            lap,
        )
    return True


@kernel
def turn_abreast(parts: Parts, chip: Chip, rules: Rules, job: Job, slots: Slot) -> bool:
    """Work on several runs of one chip until a break is due."""
    panels = chip.neurons.shape[1] // LANES
    for lap in range(laps(chip)):
        busy = 0
        for row in range(len(slots.clock)):
            if _stage(parts, chip, rules, job, slot_at(slots, row), row):
                busy = row + 1
        if not busy:
            return False
        multiply(parts.synapses, chip.matrix, chip.signals[:busy], chip.currents, chip.across, panels, lap)
    return True


@inlined
def laps(chip: Chip) -> int:
    """Return how many stages make a turn."""
    return 1 + _WORK_PER_TURN // (
        len(chip.signals) * (len(chip.matrix) // LANES + 10 * chip.neurons.shape[1])
    )


@inlined
def _stage(parts: Parts, chip: Chip, rules: Rules, job: Job, slot: Slot, row: int) -> bool:
    """Take a row's currents and give its next signals, or return false if it has no run left."""
    stages, own, laws = parts.stages, lanes(chip.neurons), lanes(rules.laws)
    signals, again = lanes(chip.signals[row]), False
    if slot.clock.run != IDLE:
        neurons.charge(stages, own, slot, signals, lanes(chip.currents[row]))
        if stages.opamp and stages.output_resistance:
            again = _guess_again(parts, chip, rules, slot)
    if not again:
        if not advance(rules, job, slot):
            return False
        if slot.clock.fresh:
            if parts.varied or slot.clock.run == 0:
                make(parts, chip, job.chips[slot.clock.run])
            neurons.start(stages, own, laws, slot)
    neurons.amplify(stages, own, laws, slot, signals)
    return True


@inlined
def _guess_again(parts: Parts, chip: Chip, rules: Rules, slot: Slot) -> bool:
    """Repeat a stage until op-amps with output resistance carry the very currents that they cause."""
    change = neurons.revise_guess(
        parts.stages, lanes(chip.neurons), lanes(rules.laws), lanes(chip.currents[0])
    )
    chip.guesses[0] = 0 if change <= max(rules.rtol, 1e-5) else chip.guesses[0] + 1
    if chip.guesses[0] > _MOST_GUESSES:
        chip.guesses[0], slot.state[RATES + slot.clock.stage, 0] = 0, spread(np.nan)  # which fails the step
    return chip.guesses[0] > 0


@inlined
def make(parts: Parts, chip: Chip, number: int) -> None:
    """Draw the chip of that number."""
    stages, synapses = parts.stages, parts.synapses
    nominal, own, draws = lanes(parts.neurons), lanes(chip.neurons), lanes(chip.draws)
    variation.draw_neurons(parts.sigmas, number, parts.neurons, chip.draws)
    if parts.varied:
        variation.draw_synapses(parts.sigmas, number, synapses.places, synapses.nominal, chip.siemens)
        row_loads(synapses, chip.siemens, chip.neurons[LOAD])
        if synapses.layout == WIRED:
            wires.reduce(parts.ladders, chip.siemens, chip.scratch, chip.matrix)
    for i in range(own.shape[1]):
        own[LEAK, i], own[INPUT_OFFSET, i] = draws[variation.LEAK, i], draws[variation.OFFSET, i]
        own[STEADY_BIAS, i], farads = draws[variation.BIAS, i], draws[variation.CAPACITOR, i]
        load = own[LOAD, i] if parts.varied else nominal[LOAD, i]
        loading = 0 if stages.integrating else 1
        drain, nominal_drain = own[LEAK, i] + loading * load, nominal[LEAK, i] + loading * nominal[LOAD, i]
        pace = greater((drain + _NO_DRAIN) / (nominal_drain + _NO_DRAIN), 1 / _MOST_SLOWNESS)
        own[SLOWNESS, i] = farads / nominal[CAPACITANCE, i] / pace
        own[SHARE, i] = farads / (farads + stages.shunt)
        if not stages.integrating:
            farads += stages.shunt
        else:
            own[STEADY_BIAS, i] += draws[variation.OPAMP_OFFSET, i] * (load + own[LEAK, i])
            if not stages.opamp:
                farads += (farads + stages.shunt) / stages.opamp_gain
        own[PER_FARAD, i] = 1 / farads
        # A wired matrix has the summing nodes among its signals.
        own[LOAD, i] = spread(0) if synapses.layout == WIRED else load
