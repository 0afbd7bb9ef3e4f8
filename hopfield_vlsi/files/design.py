"""Reading a design file; docs/design-file.md lists its sections and keys."""

import tomllib
from collections.abc import Callable
from dataclasses import Field, fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from hopfield_vlsi.core.activation import Population
from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.circuit import Circuit
from hopfield_vlsi.core.design import Design, Subject
from hopfield_vlsi.core.hardware import Hardware
from hopfield_vlsi.core.network import Network
from hopfield_vlsi.core.neuron import Neuron
from hopfield_vlsi.core.problem import Problem
from hopfield_vlsi.core.transient import Transient
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.files.limits import MAX_DESIGN_BYTES, check_shape
from hopfield_vlsi.files.neuron import read_neuron
from hopfield_vlsi.files.schedules import read_schedule
from hopfield_vlsi.files.section import Section
from hopfield_vlsi.files.text import read_text
lazy from hopfield_vlsi.files.problems import read_problem
lazy from hopfield_vlsi.hardware.presets import PRESETS

FORMAT_VERSION = 1
# The keys that hold one value per neuron, with their units.
NETWORK_VECTORS = {"bias": "", "gain": "", "tau": "s", "leak": ""}
CIRCUIT_VECTORS = {
    "capacitance": "F",
    "leak_resistance": "Ohm",
    "bias_current": "A",
    "gain": "/V",
    "offset": "V",
}


def load(path: str | Path) -> Design:
    """Read a TOML design. The files that it names are relative to it.

    Returns
    -------
    Design
        With every value in SI units.

    Examples
    --------
    >>> hv.load("circuits/yield.toml").hardware.offset_sigma
    0.03
    """
    root = _root(path)
    given = [kind for kind in _SUBJECTS if kind in root]
    if len(given) != 1:
        raise InputError(f"{path}: a design has exactly one of [network], [circuit] and [problem]")
    subject = _SUBJECTS[given[0]](root)
    with root.section(given[0]).located():
        default = Design(subject)
    hardware = _hardware(root.section("hardware"), default.hardware)
    transient = _transient(root, default)
    neuron = read_neuron(root.section("neuron")) if "neuron" in root else None
    return Design(subject, transient, hardware, root.text("name", Path(path).stem), neuron)


def load_neuron(path: str | Path) -> tuple[Neuron, Hardware]:
    """Read the ``[neuron]`` and ``[hardware]`` of a design file, which need hold nothing else."""
    root = _root(path)
    root.require("neuron")
    return read_neuron(root.section("neuron")), _hardware(root.section("hardware"), Hardware())


def _root(path: str | Path) -> Section:
    root = Section(_parse(path), Path(path))
    if root.integer("format_version", FORMAT_VERSION, least=1) > FORMAT_VERSION:
        raise InputError(f"{path}: format_version is above {FORMAT_VERSION}; upgrade hopfield_vlsi")
    root.allow("name", "format_version", *_SUBJECTS, "transient", "hardware", "neuron")
    return root


def _parse(path: str | Path) -> dict[str, Any]:
    text = read_text(path, MAX_DESIGN_BYTES)
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f'{path}: not valid TOML: {error}; a design has lines like tau = "1us", with straight quotes '
            "around quantities and paths, and / between folders"
        ) from None


def _network(root: Section) -> Network:
    section = root.section("network")
    section.allow("weights", *NETWORK_VECTORS, "activation", "populations")
    weights, values = _neurons(root, section, "weights", "", NETWORK_VECTORS)
    with section.located():
        return Network(weights, **values)


def _circuit(root: Section) -> Circuit:
    section = root.section("circuit")
    section.allow("conductance", *CIRCUIT_VECTORS, "swing", "activation", "populations")
    conductance, values = _neurons(root, section, "conductance", "S", CIRCUIT_VECTORS)
    section.require("capacitance")
    swing = section.quantity("swing", "V", 1.0)
    with section.located():
        return Circuit(conductance, swing=swing, **values)


def _problem(root: Section) -> Problem:
    return read_problem(root.section("problem"))


_SUBJECTS: dict[str, Callable[[Section], Subject]] = {
    "network": _network,
    "circuit": _circuit,
    "problem": _problem,
}


def _neurons(
    root: Section, section: Section, key: str, unit: str, vectors: dict[str, str]
) -> tuple[Any, dict[str, Any]]:
    """Return the matrix under `key`, and the activation and those of the `vectors` that are given."""
    matrix = section.matrix(key, unit)
    size = matrix.shape[0] if matrix.ndim else None
    values = {
        name: _per_neuron(root, section, name, vectors[name], size) for name in vectors if name in section
    }
    activation = _activation(section)
    if size is None:
        sizes = [] if isinstance(activation, str) else [sum(population.size for population in activation)]
        sizes += [vector.size for vector in values.values() if vector.ndim]
        size = sizes[0] if sizes else np.size(root.section("transient").vector("initial", "V", 0.0))
        with section.located(key):
            check_shape((size, size))
        matrix = np.full((size, size), matrix)
    return matrix, {**values, "activation": activation}


def _per_neuron(root: Section, section: Section, key: str, unit: str, size: int | None) -> Array:
    """Return a vector in the neurons' order. A file may list them in another, by name or by number."""
    vector, names = section.vector(key, unit, size=size), section.names(key, unit)
    if not names or len(set(names)) != vector.size or "problem" in root:
        return vector
    kind, matrix = ("network", ("weights", "")) if "network" in root else ("circuit", ("conductance", "S"))
    places = {name: k for k, name in enumerate(names)}
    numberings = ([str(first + k) for k in range(vector.size)] for first in (0, 1))
    for order in (root.section(kind).names(*matrix) or (), *numberings):
        if len(order) == vector.size and places.keys() == set(order):
            return vector[[places[name] for name in order]]
    return vector


def _activation(section: Section) -> str | list[Population]:
    default = section.text("activation", "tanh")
    populations = []
    for each in section.sections("populations"):
        each.allow("activation", "size", "scheduled")
        given = each.text("activation", default), each.integer("size", least=1), each.flag("scheduled", True)
        with each.located():
            populations.append(Population(*given))
    return populations or default


def _transient(root: Section, design: Design) -> Transient:
    """Return the design's own transient, with the keys that the section gives put in its place."""
    section = root.section("transient")
    volts, amperes = ("V", "A") if isinstance(design.subject, Circuit) else ("", "")
    quantities = {"stop": "s", "noise_interval": "s", "jitter": ""}
    schedules = {"gain": "", "bias": amperes, "noise": amperes}
    section.allow("initial", *quantities, *schedules)
    removed = [key for key in (*schedules, "stop", "noise_interval") if section.entries.get(key) == "none"]
    given = section.entries.keys() - removed
    changes: dict[str, Any] = dict.fromkeys(removed)
    changes |= {key: section.quantity(key, unit) for key, unit in quantities.items() if key in given}
    changes |= {key: read_schedule(section, key, unit) for key, unit in schedules.items() if key in given}
    if "initial" in section:
        changes = {
            "initial": _per_neuron(root, section, "initial", volts, design.model.size),
            "jitter": 0.0,
        } | changes
    with section.located():
        transient = replace(design.transient, **changes)
        transient.check(design.model.size)
    return transient


def _hardware(section: Section, default: Hardware) -> Hardware:
    section.allow("preset", *(key.name for key in fields(Hardware)))
    base = default
    if "preset" in section:
        base = PRESETS[section.choice("preset", PRESETS)]
        if base.topology == Hardware.topology:
            base = replace(base, topology=default.topology)
    changes = {key.name: _hardware_value(section, key) for key in fields(Hardware) if key.name in section}
    with section.located():
        return replace(base, **changes)


def _hardware_value(section: Section, key: Field[Any]) -> Any:
    if key.default is None and section.entries[key.name] == "none":
        return None
    if "unit" in key.metadata:
        return section.quantity(key.name, key.metadata["unit"])
    if "choices" in key.metadata:
        return section.choice(key.name, key.metadata["choices"])
    return section.flag(key.name) if isinstance(key.default, bool) else section.integer(key.name)
