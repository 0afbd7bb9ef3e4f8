"""The names under which a checkpoint of format 1 holds its design and its results.

They were digests of each class's attributes in order, so that order is written out here as it was.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from hopfield_vlsi.core.arrays import Array, Mask
from hopfield_vlsi.core.circuit import Circuit
from hopfield_vlsi.core.design import Design
from hopfield_vlsi.core.hardware import Hardware
from hopfield_vlsi.core.neuron import Neuron
from hopfield_vlsi.core.problem import Answer
from hopfield_vlsi.studies.fingerprint import attributes, digest, is_default
lazy from hopfield_vlsi.devices.cell import cell_of

PACKAGE_VERSION = "0.1.0"
OWN_START = "each chip now draws its own start"
_QUBO = "couplings field matrix noise offset {}sense size tau"
_LAYOUTS = {
    "Design": "subject transient hardware neuron",
    "Network": "weights bias gain tau leak activation",
    "Circuit": """conductance capacitance leak_resistance bias_current gain swing activation offset topology
        amplifier wires""",
    "AmplifierSpec": """bandwidth slew_rate rail output_resistance input_capacitance inverter_gain
        inverter_delay opamp_gain""",
    "Wires": "resistance capacitance",
    "Activation": "populations",
    "Population": "activation size scheduled",
    "TourWeights": "costs same_city column total",
    "Transient": "initial stop gain bias noise noise_interval jitter",
    "Schedule": "times values",
    "Hardware": """topology swing unit_resistance quiescent_power temperature open_loop_gain
        amplifier_bandwidth slew_rate rail offset output_resistance input_capacitance inverter_gain_error
        inverter_delay resistor_series conductance_bits min_resistance max_resistance resistor_shift
        temperature_coefficient drift_exponent age wire_resistance wire_capacitance thermal_noise
        noise_density resistor_sigma die_sigma capacitor_sigma bias_sigma offset_sigma stuck_open stuck_short
        short_resistance""",
    "Neuron": """subckt file pins dialect library corner supply negative_supply reference load gain
        nominal_corner nominal_supply nominal_negative_supply nominal_temperature""",
    "ADC": "network bits input levels places",
    "Memory": "network cues patterns rule shape",
    "MaxCut": "_stated_cost adjacency anneal couplings field names noise offset size tau",
    "Ising": "_stated_cost anneal couplings field names noise offset size tau",
    "Qubo": "_stated_cost anneal " + _QUBO.format(""),
    "Constrained": "_stated_cost a_eq anneal b_eq " + _QUBO.format("penalty "),
    "Assignment": "_stated_cost a_eq anneal b_eq costs " + _QUBO.format("penalty "),
    "TSP": "coordinates distances names formulation anneal optimum tau",
    "Retuned": "original tuned",
    "Conversion": "valid cost reason input code bits",
    "Recall": "valid cost reason state pattern errors",
}


class Standard(NamedTuple):
    """What a tally's chips were held to: the `outputs` of `source`, or a problem's `best` answers."""

    outputs: Array
    decided: Mask
    source: str
    best: tuple[Answer, ...] = ()
    within: float = 0.0


def name_of(*values: object) -> str:
    return digest(_pieces(values))


def nameless(design: Design) -> str | None:
    """Say why none of the design's chips in format 1 stand, if its name there also cannot be relied on."""
    if design.parts:
        return "the parts were changed by hand"
    problem = getattr(design.problem, "original", design.problem)
    if type(problem).__name__ == "LinearProgram":
        return "a linear program is now scaled differently"
    if problem and design.transient.jitter:
        return OWN_START
    if isinstance(design.model, Circuit) and design.hardware.topology == "virtual-ground":
        return "a circuit on virtual ground now keeps its parts as given"
    return None


def _pieces(value: Any) -> Iterator[bytes]:
    if isinstance(value, np.ndarray):
        yield f"{value.dtype}{value.shape}".encode()
        yield value.tobytes()
    elif isinstance(value, Path):
        yield value.read_bytes() if value.is_file() else bytes(value)
    elif isinstance(value, np.generic | float | int | str | bytes | range | None):
        yield repr(value.item() if isinstance(value, np.generic) else value).encode()
    else:
        parts = _parts(value)
        yield f"{type(value).__name__.removesuffix('Spec')}{len(parts)}".encode()
        for part in parts:
            yield from _pieces(part)


def _parts(value: Any) -> list[Any]:
    if isinstance(value, list | tuple):
        return list(value)
    if isinstance(value, dict):
        return list(value.items())
    if sparse.issparse(value):
        matrix = value.tocsr().sorted_indices()
        return [matrix.shape, matrix.data, matrix.indices, matrix.indptr]
    names = _LAYOUTS.get(type(value).__name__, "").split() or attributes(value)
    if isinstance(value, Hardware | Neuron):  # a key that came later makes another design, once it is set
        names += [name for name in attributes(value) if name not in names and not is_default(value, name)]
    parts = [getattr(value, name) for name in names]
    if isinstance(value, Neuron):
        parts += [cell_of(value).definitions.text, cell_of(value).library.text]
    return parts
