"""The equations of behavioural neurons, and the kernel that steps them.

The slow plane x is the voltage on each capacitor. Each pole adds a fast plane: the amplifiers, the inverters,
the integrating op-amps. With s on the summing node and the current i that the synapses would pass into 0 V::

    passive:          C dx/dt = bias + (i - load s) - leak u,          u = s = x
    virtual ground:   C dx/dt = bias - (i - load s) - leak (u - s),    s = -u / A, or share (u - x) with a pole

A network is a passive circuit whose synapses are no load.
"""

from typing import NamedTuple

import numpy as np

from hopfield_vlsi.batch import wires
from hopfield_vlsi.batch.job import BIAS, IDLE, OFFSET, POINT, RATES, Desk, Job, Rules, U, V, desk_at
from hopfield_vlsi.batch.lanes import Lanes, clip, inlined, kernel, lanes, spread
from hopfield_vlsi.batch.laws import output
from hopfield_vlsi.batch.stepper import advance
from hopfield_vlsi.batch.synapses import (
    SHARED,
    SPARSE,
    WIRED,
    Synapses,
    dense_product,
    row_loads,
    sparse_product,
)
from hopfield_vlsi.hardware import variation
from hopfield_vlsi.model.arrays import Array

LEAK, CAPACITANCE, STEADY_BIAS, INPUT_OFFSET, LOAD, PER_FARAD, SHARE = range(7)
_STAGES_PER_TURN = 50_000_000  # divided by the matrix's vectors; Python then gets to see an interrupt


class Stages(NamedTuple):
    """What all the neurons share, in SI units.

    `amplifier`, `inverter` and `opamp` number the state planes of those that have a pole, and are 0 otherwise.
    `shunt` is the farads from a summing node to ground.
    """

    integrating: bool = False
    amplifier: int = 0
    inverter: int = 0
    opamp: int = 0
    omega: float = 0.0
    slew_rate: float = np.inf
    rail: float = np.inf
    inverter_gain: float = 1.0
    inverter_delay: float = 0.0
    opamp_gain: float = np.inf
    output_resistance: float = 0.0
    shunt: float = 0.0


class Parts(NamedTuple):
    """A nominal circuit. `neurons` has rows from LEAK to LOAD; with `varied`, each chip is drawn from it."""

    stages: Stages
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
    signals: Array
    currents: Array


@kernel
def turn(parts: Parts, chip: Chip, rules: Rules, job: Job, desks: Desk) -> bool:
    """Step until SHARED synapses must be applied or it is time for a break; return whether work is left."""
    synapses = parts.synapses
    for _ in range(
        1 if synapses.layout == SHARED else 1 + _STAGES_PER_TURN // (len(chip.matrix) // 16 + 200)
    ):
        busy = False
        for row in range(len(desks.clock)):
            desk, signals, currents = desk_at(desks, row), chip.signals[row], chip.currents[row]
            if desk.clock.run != IDLE:
                _charge(parts, lanes(chip.neurons), desk, lanes(signals), lanes(currents))
            if not advance(rules, job, desk):
                continue
            busy = True
            if desk.clock.fresh:
                if parts.varied or desk.clock.run == 0:
                    _make(parts, chip, job.chips[desk.clock.run])
                _start(parts.stages, lanes(chip.neurons), lanes(rules.laws), desk)
            _amplify(parts.stages, lanes(chip.neurons), lanes(rules.laws), desk, lanes(signals))
            if synapses.layout == SPARSE:
                sparse_product(synapses, chip.matrix, signals, currents)
            elif synapses.layout != SHARED:
                pins = 2 if desk.clock.stage == 0 and parts.stages.output_resistance else 1
                dense_product(chip.matrix, synapses.inputs, signals, currents, pins * desk.nodes.shape[1])
        if not busy:
            return False
    return True


@inlined
def _make(parts: Parts, chip: Chip, number: int) -> None:
    stages, synapses = parts.stages, parts.synapses
    nominal, neurons, draws = lanes(parts.neurons), lanes(chip.neurons), lanes(chip.draws)
    variation.draw_neurons(parts.tolerances, number, chip.draws)
    if parts.varied:
        variation.draw_synapses(parts.tolerances, number, synapses.places, synapses.nominal, chip.siemens)
        row_loads(synapses, chip.siemens, chip.neurons[LOAD])
        if synapses.layout == WIRED:
            wires.reduce(parts.ladders, chip.siemens, chip.scratch, chip.matrix)
    for i in range(neurons.shape[1]):
        neurons[LEAK, i] = nominal[LEAK, i] / draws[variation.LEAK, i]
        neurons[INPUT_OFFSET, i] = nominal[INPUT_OFFSET, i] + draws[variation.OFFSET, i]
        neurons[STEADY_BIAS, i] = nominal[STEADY_BIAS, i] * draws[variation.BIAS, i]
        load = neurons[LOAD, i] if parts.varied else nominal[LOAD, i]
        farads = nominal[CAPACITANCE, i] * draws[variation.CAPACITOR, i]
        neurons[SHARE, i] = farads / (farads + stages.shunt)
        if not stages.integrating:
            farads += stages.shunt
        else:
            neurons[STEADY_BIAS, i] += draws[variation.OPAMP_OFFSET, i] * (load + neurons[LEAK, i])
            if not stages.opamp:
                farads += (farads + stages.shunt) / stages.opamp_gain
        neurons[PER_FARAD, i] = 1 / farads
        neurons[LOAD, i] = spread(0) if synapses.layout == WIRED else load


@inlined
def _start(stages: Stages, neurons: Lanes, laws: Lanes, desk: Desk) -> None:
    """Put everything else at rest, with the neurons held at their start."""
    point, count = desk.state[POINT], neurons.shape[1]
    for i in range(count):
        u = point[i]
        desk.nodes[OFFSET, i] = neurons[INPUT_OFFSET, i]
        v = output(laws, i, u + neurons[INPUT_OFFSET, i], desk.clock.control)
        if stages.amplifier:
            point[stages.amplifier * count + i] = v
        if stages.inverter:
            point[stages.inverter * count + i] = -stages.inverter_gain * v
        if stages.opamp:
            point[stages.opamp * count + i] = u
            point[i] = u + u / (stages.opamp_gain * neurons[SHARE, i])


@inlined
def _amplify(stages: Stages, neurons: Lanes, laws: Lanes, desk: Desk, signals: Lanes) -> None:
    """Follow each neuron from its capacitor to its outputs, solving each pole's implicit stage on the way."""
    point, rates, count = desk.state[POINT], desk.state[RATES + desk.clock.stage], neurons.shape[1]
    lag, omega, slew = desk.clock.lag, stages.omega, stages.slew_rate
    for i in range(count):
        u = s = point[i]
        if stages.opamp:
            k, share = stages.opamp * count + i, neurons[SHARE, i]
            pull = omega * (share + 1 / stages.opamp_gain)
            rate = (omega * share * (u - point[k]) - omega / stages.opamp_gain * point[k]) / (1 + lag * pull)
            follow = omega / (1 + lag * omega)
            rate = clip(rate, follow * (-stages.rail - point[k]), follow * (stages.rail - point[k]))
            rates[k] = clip(rate, -slew, slew)
            u, s = point[k] + lag * rates[k], share * (point[k] - u + lag * rates[k])
        elif stages.integrating:
            s = -1 / stages.opamp_gain * u
        v = output(laws, i, u + neurons[INPUT_OFFSET, i], desk.clock.control)
        if stages.amplifier:
            v = _follow(point, rates, stages.amplifier * count + i, v, 1 / omega, lag, slew)
        inverse = -stages.inverter_gain * v
        if stages.inverter:
            inverse = _follow(
                point, rates, stages.inverter * count + i, inverse, stages.inverter_delay, lag, slew
            )
        desk.nodes[U, i], signals[i], signals[count + i], signals[2 * count + i] = u, v, inverse, s


@inlined
def _follow(
    point: Lanes, rates: Lanes, k: int, target: Lanes, delay: float, lag: float, slew: float
) -> Lanes:
    rates[k] = clip((target - point[k]) * (1 / (delay + lag)), -slew, slew)
    return point[k] + lag * rates[k]


@inlined
def _charge(parts: Parts, neurons: Lanes, desk: Desk, signals: Lanes, currents: Lanes) -> None:
    """Turn the synapses' currents into the capacitors' rates."""
    stages, nodes, count = parts.stages, desk.nodes, neurons.shape[1]
    for i in range(count):
        u, s = nodes[U, i], signals[2 * count + i]
        current = currents[i] - neurons[LOAD, i] * s
        if stages.integrating:
            current, u = 0 - current, u - s
        current += neurons[STEADY_BIAS, i] + nodes[BIAS, i] - neurons[LEAK, i] * u
        desk.state[RATES + desk.clock.stage, i] = current * neurons[PER_FARAD, i]
        if desk.clock.stage == 0:
            nodes[V, i] = signals[i] + stages.output_resistance * currents[count + i]
