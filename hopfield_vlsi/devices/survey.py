"""A first look at a neuron: is it a monotonic amplifier, over which inputs, and where does it bend?"""

import numpy as np
lazy from scipy.integrate import cumulative_trapezoid

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.units import si
from hopfield_vlsi.devices.benches import Benches
from hopfield_vlsi.errors import InputError

KNOTS = 128
_ROUNDS = 3
_REVERSAL = 0.02
"""An output may go back by this share of its span."""
_LEAST_SPAN = 0.02
"""Of the supply."""
_SIGNS = np.array([1, -1])


def input_knots(benches: Benches) -> Array:
    """Return the inputs to tabulate: the range in which the neuron is monotonic, densest where it bends."""
    cell = benches.cell
    low, high = cell.rails
    loads = np.array([[0, 0], [low, low], [low, high], [high, low], [high, high]])
    knots = np.linspace(low, high, KNOTS)
    for _ in range(_ROUNDS):
        curves = benches.statics(knots, loads).outputs
        span = _monotonic_span(cell.name, knots, curves[0] * _SIGNS, high - low)
        knots = _spread(knots[span], curves[:, span])
    both_ways = benches.statics(np.concatenate([knots, knots[::-1]]), loads[:1]).outputs[0]
    _check_amplifier(cell.name, knots, both_ways[:KNOTS], both_ways[KNOTS:][::-1])
    return knots


def _monotonic_span(name: str, inputs: Array, rising: Array, supply: float) -> slice:
    """Leave out the ends at which an output turns back, as many op-amps' do near a rail."""
    for pin, span in zip(("output", "inverse"), np.ptp(rising, axis=0), strict=True):
        if span < _LEAST_SPAN * supply:
            raise InputError(
                f"{name} is not an amplifier: its {pin} moves by only {si(span, 'V')} as the input crosses "
                "the supply; check the roles of its pins, the supplies and the load"
            )
    shares, middle = rising / np.ptp(rising, axis=0), int(np.searchsorted(inputs, inputs[[0, -1]].mean()))
    for k in np.flatnonzero((shares - np.minimum.accumulate(shares)).max(axis=0) < _REVERSAL)[:1]:
        raise InputError(
            f"{name} is wired backwards: its {('output falls', 'inverse rises')[k]} as the input rises; "
            "swap the roles output and inverse, or plus and minus"
        )
    above, below = shares[middle:], -shares[middle::-1]
    turns = [((np.maximum.accumulate(side) - side) > _REVERSAL).any(axis=1) for side in (below, above)]
    back, on = (int(turn.argmax()) - 1 if turn.any() else len(turn) for turn in turns)
    first, last = middle - max(back - 1, 0), middle + max(on - 1, 0)
    nearest = first if inputs[middle] - inputs[first] < inputs[last] - inputs[middle] else last
    if abs(inputs[nearest] - inputs[middle]) < supply / 4 and any(turn.any() for turn in turns):
        raise InputError(
            f"{name} is not a monotonic amplifier: an output turns back near an input of "
            f"{si(inputs[nearest], 'V')} from the reference; check the roles of its pins and the supplies"
        )
    return slice(first, last + 1)


def _spread(inputs: Array, curves: Array) -> Array:
    """Share the knots between the range, the outputs' travel and their curvature."""
    slopes = np.gradient(curves, inputs, axis=1)
    densities = np.ones(len(inputs)), np.abs(slopes), np.sqrt(np.abs(np.gradient(slopes, inputs, axis=1)))
    measure = np.zeros(len(inputs))
    for share, density in zip((0.2, 0.2, 0.6), densities, strict=True):
        along = cumulative_trapezoid(
            density if density.ndim == 1 else density.max(axis=(0, 2)), inputs, initial=0
        )
        measure += share * along / (along[-1] or 1.0)
    knots = np.interp(np.linspace(0, measure[-1], KNOTS), measure, inputs)
    # A spline rings where its spacing changes abruptly.
    for _ in range(2):
        knots[1:-1] = np.convolve(knots, [0.25, 0.5, 0.25], "valid")
    return knots


def _check_amplifier(name: str, inputs: Array, up: Array, down: Array) -> None:
    span = np.ptp(up, axis=0)
    gaps, steps = (np.abs(up - down) / span).max(axis=1), (np.abs(np.diff(up, axis=0)) / span).max(axis=1)
    if gaps.max() > _REVERSAL or steps.max() > 0.3:
        raise InputError(
            f"{name} is not a monotonic amplifier: it snaps or has hysteresis near an input of "
            f"{si(inputs[steps.argmax()], 'V')} from the reference; remove its positive feedback"
        )
    if (gain := np.abs(np.gradient(up, inputs, axis=0)).max()) <= 1:
        raise InputError(
            f"{name} is not an amplifier: its gain is at most {gain:.2g}; "
            "check the roles of its pins, or raise load"
        )
