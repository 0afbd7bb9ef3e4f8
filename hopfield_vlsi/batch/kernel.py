"""The compiled loop for behavioural neurons: draw a chip, then step it while its matrix is in the cache."""

from typing import NamedTuple

import numpy as np

from hopfield_vlsi.batch import neurons, wires
from hopfield_vlsi.batch.job import IDLE, RATES, Desk, Job, Rules, desk_at
from hopfield_vlsi.batch.lanes import LANES, inlined, kernel, lanes, spread
from hopfield_vlsi.batch.neurons import CAPACITANCE, INPUT_OFFSET, LEAK, LOAD, PER_FARAD, SHARE, STEADY_BIAS
from hopfield_vlsi.batch.stepper import advance
from hopfield_vlsi.batch.synapses import (
    SPARSE,
    STRUCTURED,
    WIRED,
    Synapses,
    dense_product,
    row_loads,
    sparse_product,
)
from hopfield_vlsi.hardware import variation
from hopfield_vlsi.model.arrays import Array

_WORK_PER_TURN = 50_000_000  # multiplications of vectors; Python then gets to see an interrupt
_MOST_GUESSES = 30


class Parts(NamedTuple):
    """A nominal circuit. `neurons` has rows from LEAK to LOAD; with `varied`, each chip is drawn from it."""

    stages: neurons.Stages
    neurons: Array
    synapses: Synapses
    ladders: wires.Ladders
    varied: bool
    tolerances: variation.Tolerances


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
def turn(parts: Parts, chip: Chip, rules: Rules, job: Job, desks: Desk) -> bool:
    """Step until it is time for a break, or for STRUCTURED weights. Return whether work is left."""
    stages, synapses, rows = parts.stages, parts.synapses, len(desks.clock)
    own, laws = lanes(chip.neurons), lanes(rules.laws)
    stage_work = rows * (len(chip.matrix) // LANES + 100 * own.shape[1])
    guesses = chip.guesses
    for _ in range(1 if synapses.layout == STRUCTURED else 1 + _WORK_PER_TURN // stage_work):
        busy = 0
        for row in range(rows):
            desk, signals, currents = desk_at(desks, row), lanes(chip.signals[row]), lanes(chip.currents[row])
            if desk.clock.run != IDLE:
                neurons.charge(stages, own, desk, signals, currents)
                if stages.opamp and stages.output_resistance:
                    guesses[0] = _guess_again(parts, chip, rules, desk, guesses[0])
            if guesses[0] or advance(rules, job, desk):
                busy = row + 1
                if desk.clock.fresh and not guesses[0]:
                    if parts.varied or desk.clock.run == 0:
                        _make(parts, chip, job.chips[desk.clock.run])
                    neurons.start(stages, own, laws, desk)
                neurons.amplify(stages, own, laws, desk, signals)
        if not busy:
            return False
        if synapses.layout == SPARSE:
            sparse_product(synapses, chip.matrix, chip.signals[:busy], chip.currents, chip.across)
        elif synapses.layout != STRUCTURED:
            planes = 2 if stages.output_resistance and desks.clock[0].stage == 0 else 1
            dense_product(
                chip.matrix, synapses.inputs, chip.signals[:busy], chip.currents, planes * own.shape[1]
            )
    return True


@inlined
def _guess_again(parts: Parts, chip: Chip, rules: Rules, desk: Desk, guesses: int) -> int:
    """Repeat a stage until op-amps with output resistance carry the very currents that they cause.

    Return how many times it has been repeated, or 0 to move on. A stage that never agrees fails its step.
    """
    change = neurons.revise_guess(
        parts.stages, lanes(chip.neurons), lanes(rules.laws), lanes(chip.currents[0])
    )
    if change <= max(rules.rtol, 1e-5):
        return 0
    if guesses < _MOST_GUESSES:
        return guesses + 1
    desk.state[RATES + desk.clock.stage, 0] = spread(np.nan)
    return 0


@inlined
def _make(parts: Parts, chip: Chip, number: int) -> None:
    stages, synapses = parts.stages, parts.synapses
    nominal, own, draws = lanes(parts.neurons), lanes(chip.neurons), lanes(chip.draws)
    variation.draw_neurons(parts.tolerances, number, chip.draws)
    if parts.varied:
        variation.draw_synapses(parts.tolerances, number, synapses.places, synapses.nominal, chip.siemens)
        row_loads(synapses, chip.siemens, chip.neurons[LOAD])
        if synapses.layout == WIRED:
            wires.reduce(parts.ladders, chip.siemens, chip.scratch, chip.matrix)
    for i in range(own.shape[1]):
        own[LEAK, i] = nominal[LEAK, i] / draws[variation.LEAK, i]
        own[INPUT_OFFSET, i] = nominal[INPUT_OFFSET, i] + draws[variation.OFFSET, i]
        own[STEADY_BIAS, i] = nominal[STEADY_BIAS, i] * draws[variation.BIAS, i]
        load = own[LOAD, i] if parts.varied else nominal[LOAD, i]
        farads = nominal[CAPACITANCE, i] * draws[variation.CAPACITOR, i]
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
