"""The equations of behavioural neurons, sixteen at a time.

The slow plane x is the charge on each summing node, in volts across its capacitor. Each pole adds a fast
plane. With s on the summing node, and the current ``i - load s`` from the synapses::

    passive:          C dx/dt = bias + (i - load s) - leak u,          u = s = x
    virtual ground:   C dx/dt = bias - (i - load s) - leak (u - s),    s = -u / A

An op-amp with a pole has a source o with ``do/dt = -omega (s + o / A)``, and then ``s = share (u - x)``.
Its pin u follows ``o + output_resistance (i - bias)``, delayed by any capacitance to ground.
A network is a passive circuit whose synapses are no load.
"""

from typing import NamedTuple

import numpy as np

from hopfield_vlsi.batch.job import BIAS, CONTROL, OFFSET, POINT, RATES, TAU, Slot, U, V
from hopfield_vlsi.batch.laws import GAIN, output
from hopfield_vlsi.batch.simd import Lanes, clip, greater, inlined, largest, spread

LEAK, CAPACITANCE, STEADY_BIAS, INPUT_OFFSET, LOAD, PER_FARAD, SHARE, SLOWNESS, GUESS = range(9)
"""The rows of a chip's `neurons`. SLOWNESS is a time constant over the nominal one, and GUESS the current i
that the op-amps were last solved for."""


class Stages(NamedTuple):
    """What all the neurons share, in SI units.

    `amplifier`, `inverter`, `opamp` and its `pin` number the state planes of those that have a pole, and are
    0 otherwise. `shunt` is the farads from a summing node to ground, and `pin_farads` from an op-amp's pin.
    """

    integrating: bool = False
    amplifier: int = 0
    inverter: int = 0
    opamp: int = 0
    pin: int = 0
    omega: float = 0.0
    slew_rate: float = np.inf
    rail: float = np.inf
    inverter_gain: float = 1.0
    inverter_delay: float = 0.0
    opamp_gain: float = np.inf
    output_resistance: float = 0.0
    shunt: float = 0.0
    pin_farads: float = 0.0


@inlined
def start(stages: Stages, neurons: Lanes, laws: Lanes, slot: Slot) -> None:
    """Put everything else at rest, with the neurons held at their start."""
    point, count = slot.state[POINT], neurons.shape[1]
    for i in range(count):
        u = point[i]
        slot.nodes[OFFSET, i], neurons[GUESS, i] = neurons[INPUT_OFFSET, i], spread(0)
        slot.nodes[TAU, i] *= neurons[SLOWNESS, i]
        v = output(laws, i, u + neurons[INPUT_OFFSET, i], slot.clock.control)
        if stages.amplifier:
            point[stages.amplifier * count + i] = v
        if stages.inverter:
            point[stages.inverter * count + i] = -stages.inverter_gain * v
        if stages.opamp:
            point[stages.opamp * count + i] = u
            point[i] = u + u / (stages.opamp_gain * neurons[SHARE, i])
        if stages.pin:
            point[stages.pin * count + i] = u - point[i] * _pin(stages, neurons[SHARE, i])[1]


@inlined
def amplify(stages: Stages, neurons: Lanes, laws: Lanes, slot: Slot, signals: Lanes) -> None:
    """Fill the three planes of `signals`: the outputs, the inverse outputs and the summing nodes."""
    point, rates, count = slot.state[POINT], slot.state[RATES + slot.clock.stage], neurons.shape[1]
    lag = slot.clock.lag
    for i in range(count):
        u = s = point[i]
        if stages.opamp:
            u, s = _integrator(stages, neurons, slot, i)
        elif stages.integrating:
            s = -1 / stages.opamp_gain * u
        v = output(laws, i, u + neurons[INPUT_OFFSET, i], slot.nodes[CONTROL, i])
        if stages.amplifier:
            k = stages.amplifier * count + i
            rates[k] = _slewed(stages, (v - point[k]) * (1 / (1 / stages.omega + lag)))
            v = point[k] + lag * rates[k]
        inverse = -stages.inverter_gain * v
        if stages.inverter:
            k = stages.inverter * count + i
            rates[k] = _slewed(stages, (inverse - point[k]) * (1 / (stages.inverter_delay + lag)))
            inverse = point[k] + lag * rates[k]
        slot.nodes[U, i], signals[i], signals[count + i], signals[2 * count + i] = u, v, inverse, s


@inlined
def charge(stages: Stages, neurons: Lanes, slot: Slot, signals: Lanes, currents: Lanes) -> None:
    """Turn the summing nodes' currents into rates, and the amplifiers' into pin voltages."""
    nodes, count, stage = slot.nodes, neurons.shape[1], slot.clock.stage
    rates = slot.state[RATES + stage]
    for i in range(count):
        u, s = nodes[U, i], signals[2 * count + i]
        current = currents[i] - neurons[LOAD, i] * s
        if stages.integrating:
            current, u = 0 - current, u - s
        current += neurons[STEADY_BIAS, i] + nodes[BIAS, i] - neurons[LEAK, i] * u
        rates[i] = current * neurons[PER_FARAD, i]
        if stage == 0:
            nodes[V, i] = signals[i] + stages.output_resistance * currents[count + i]


@inlined
def revise_guess(stages: Stages, neurons: Lanes, laws: Lanes, currents: Lanes) -> float:
    """Take the synapses' currents as the op-amps' load. Return the change, against the amplifiers' range."""
    change = spread(0)
    for i in range(neurons.shape[1]):
        change = greater(change, abs(currents[i] - neurons[GUESS, i]) * laws[GAIN, i])
        neurons[GUESS, i] = currents[i]
    return stages.output_resistance * largest(change)


@inlined
def _integrator(stages: Stages, neurons: Lanes, slot: Slot, i: int) -> tuple[Lanes, Lanes]:
    """Solve the implicit stage of an op-amp and its pin, ``u = rest + follows o``. Return u and s."""
    point, rates, count = slot.state[POINT], slot.state[RATES + slot.clock.stage], neurons.shape[1]
    lag, omega, share, x = slot.clock.lag, stages.omega, neurons[SHARE, i], point[i]
    drop = stages.output_resistance * (neurons[GUESS, i] - neurons[STEADY_BIAS, i] - slot.nodes[BIAS, i])
    rest, follows, held, delay = drop, spread(1), x, x
    if stages.pin:
        delay, coupling = _pin(stages, share)
        held, follows = point[stages.pin * count + i] + coupling * x, lag / (lag + delay)
        rest = held + follows * (drop - held)
    k, leak = stages.opamp * count + i, 1 / stages.opamp_gain
    source = point[k]
    rate = omega * (share * (x - follows * source - rest) - leak * source)
    rate /= 1 + lag * omega * (share * follows + leak)
    # An op-amp nears its rail no faster than its own pole.
    pace = omega / (1 + lag * omega)
    rates[k] = _slewed(stages, clip(rate, pace * (-stages.rail - source), pace * (stages.rail - source)))
    source += lag * rates[k]
    if stages.pin:
        rates[stages.pin * count + i] = (source + drop - held) / (lag + delay)
    u = rest + follows * source
    return u, share * (u - x)


@inlined
def _pin(stages: Stages, share: Lanes) -> tuple[Lanes, Lanes]:
    """Return the delay at an op-amp's pin, and the part of x that the capacitors couple onto it."""
    farads = stages.shunt * share + stages.pin_farads
    return stages.output_resistance * farads, stages.shunt * share / farads


@inlined
def _slewed(stages: Stages, rate: Lanes) -> Lanes:
    return clip(rate, -stages.slew_rate, stages.slew_rate)
