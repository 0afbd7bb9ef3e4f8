"""Refusing a device library that draws random values of its own, which a study's chips would not follow."""

import re
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.design import Design
from hopfield_vlsi.core.neuron import Neuron
from hopfield_vlsi.errors import UnsupportedError
lazy from hopfield_vlsi.devices.benches import Benches
lazy from hopfield_vlsi.devices.cell import cell_of
lazy from hopfield_vlsi.spice.deck import Deck
lazy from hopfield_vlsi.spice.foreign import read_library

_CONTINUOUS = re.compile(r"\ba?(?:gauss|unif)\s*\(", re.IGNORECASE)
_COIN = re.compile(r"\blimit\s*\(", re.IGNORECASE)  # to ngspice, one of two values by chance
_COIN_TOSSES = 12
_INPUTS = 128


def check_library(design: Design) -> None:
    """Every chip has the one measured neuron, so a library's own spread would go uncounted."""
    for neuron in (design.neuron, design.neuron.nominal()) if design.neuron else ():
        if _is_random(neuron):
            source = f"corner {neuron.corner} of {neuron.library}" if neuron.corner else "its library"
            raise UnsupportedError(
                f"the neuron has random parameters (agauss or the like) in {source}, which a study's chips "
                "do not draw; choose a corner with those switched off, such as tt, and give the neuron's "
                "spread as offset_sigma in [hardware]"
            )


@lru_cache(maxsize=16)
def _is_random(neuron: Neuron) -> bool:
    """The text cannot tell: a corner with no spread calls the same functions, and multiplies them by 0."""
    if cell_of(neuron).translated:  # its cell has been flattened, with the values drawn
        files = (neuron.file, None), (neuron.library, neuron.corner)
        lines = [
            line for path, part in files if isinstance(path, Path) for line in read_library(path, part).lines
        ]
        draws = 2 * any(map(_CONTINUOUS.search, lines))
    else:
        library = cell_of(neuron).library.text
        draws = _COIN_TOSSES if _COIN.search(library) else 2 * bool(_CONTINUOUS.search(library))
    return len({_response(neuron, seed).tobytes() for seed in range(1, draws + 1)}) > 1


def _response(neuron: Neuron, seed: int) -> Array:
    """Measure the lone neuron's curve, and its capacitance and delay where that is steepest."""
    cell = cell_of(replace(neuron) if cell_of(neuron).translated else neuron)
    seeded = replace(cell, library=Deck([f".options seed={seed}", cell.library]))
    benches, inputs = Benches(seeded, neuron.nominal_temperature), np.linspace(*cell.rails, _INPUTS)
    statics = benches.statics(inputs, np.zeros((1, 2)))
    steepest = np.abs(np.diff(statics.outputs[0, :, 0])).argmax()
    return np.concatenate([*statics, *benches.small_signal(inputs[[steepest]])], axis=None) + 0.0
