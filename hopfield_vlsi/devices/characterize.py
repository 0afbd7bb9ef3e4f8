"""Measuring a lone neuron, or fetching its model from the cache."""

import re
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from hashlib import sha256
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from hopfield_vlsi import __version__
from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.design import Design
from hopfield_vlsi.core.hardware import NOMINAL_TEMPERATURE
from hopfield_vlsi.core.machine import cache_folder
from hopfield_vlsi.core.neuron import Neuron
from hopfield_vlsi.devices.benches import Benches
from hopfield_vlsi.devices.cell import Cell, cell_of
from hopfield_vlsi.devices.neuron_model import FORMAT_VERSION, NeuronModel
from hopfield_vlsi.devices.survey import input_knots
from hopfield_vlsi.errors import InputError, SimulatorError, SimulatorTimeoutError
from hopfield_vlsi.spice import process

_TIES, _SWITCH_LEVELS = 7, 13
_SPEEDS = np.array([1e1, 1e2, 1e3, 1e4])
"""The time constants at which the model is tested, in units of the neuron's delay."""
_TEST_LOADS = np.array([0.4, 0.8])
"""In units of the conductance that the table was measured with."""
_LEAST_DELAY = 1e-12
_UNREADABLE = re.compile(
    r"unknown|can't find|could not find|undefined|no such|syntax|on line|fatal error", re.IGNORECASE
)


def characterize(subject: Design | Neuron, temperature: float | None = None) -> NeuronModel:
    """Measure a transistor or op-amp neuron in ngspice, for the ODE and the fast engine to use.

    It is measured once: the model is cached under a hash of the circuit, its library and its conditions.

    Parameters
    ----------
    subject : Neuron, or a Design that has one
    temperature : float, optional
        Celsius. By default the design's, or else 27.

    Returns
    -------
    NeuronModel
        Its transfer curve under load, its delays and its supply currents, in SI units.

    Examples
    --------
    >>> hv.characterize(hv.Neuron(), temperature=85).conditions
    'generic tt, 1.8 V, 85 C'
    """
    neuron = subject.neuron if isinstance(subject, Design) else subject
    if neuron is None:
        raise InputError("the design has no [neuron] section, so there is nothing to measure; add one")
    if temperature is None:
        temperature = subject.hardware.temperature if isinstance(subject, Design) else NOMINAL_TEMPERATURE
    return _remembered(neuron, float(temperature))


def cache_file(neuron: Neuron, temperature: float) -> Path:
    """Where the model is kept."""
    cell = cell_of(neuron)
    conditions = _conditions(neuron, temperature), cell.supplies(), neuron.load, float(temperature)
    circuit = cell.definitions.text, cell.library.text
    content = FORMAT_VERSION, __version__, process.version(), conditions, *circuit
    return cache_folder() / f"neuron-{sha256(repr(content).encode()).hexdigest()[:32]}.npz"


@lru_cache(maxsize=16)
def _remembered(neuron: Neuron, temperature: float) -> NeuronModel:
    path = cache_file(neuron, temperature)
    with suppress(InputError):
        return NeuronModel.load_file(path)
    process.executable()
    cell = cell_of(neuron)
    try:
        model = _measured(cell, temperature)
    except SimulatorTimeoutError:
        raise
    except SimulatorError as error:
        raise _explained(cell, error) from None
    with suppress(OSError):  # without a cache it is only slower
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=path.parent) as folder:
            Path(folder, path.name).write_bytes(model.to_bytes())
            Path(folder, path.name).replace(path)
    return model


def _measured(cell: Cell, temperature: float) -> NeuronModel:
    benches, neuron = Benches(cell, temperature), cell.neuron
    inputs, ties = input_knots(benches), np.linspace(*cell.rails, _TIES)
    table = benches.statics(inputs, np.array(list(product(ties, ties))))
    outputs, amperes = (np.moveaxis(each, 1, 0).reshape(-1, _TIES, _TIES, 2) for each in table[:2])
    middle = _TIES**2 // 2
    farads, lags = benches.small_signal(inputs)
    # Averaged over the swing, the delay leaves the right area between a slow edge and its late copy.
    delays = np.trapezoid(lags, inputs, axis=0) / (table.outputs[middle, -1] - table.outputs[middle, 0])
    levels = np.linspace(*cell.rails, _SWITCH_LEVELS)
    untested = NeuronModel(
        name=neuron.subckt or cell.name,
        conditions=_conditions(neuron, temperature),
        load=neuron.load,
        supplies=np.array([neuron.supply, neuron.negative_supply]),
        inputs=inputs,
        ties=ties,
        outputs=outputs,
        supply_currents=amperes,
        input_current=table.drawn[middle],
        input_capacitance=np.maximum(farads, 0),
        delays=np.maximum(delays, max(_LEAST_DELAY, 1e-2 * delays.max())),
        switch=np.array([levels, *benches.switch(levels)]),
        errors=np.empty((2, 0)),
    )
    taus = _SPEEDS * max(np.abs(delays).max(), _LEAST_DELAY)
    return replace(untested, errors=np.array([taus, [_error(benches, untested, tau) for tau in taus]]))


def _error(benches: Benches, model: NeuronModel, tau: float) -> float:
    """Swing the input up and down as fast as a node of time constant `tau` can, into unfamiliar loads."""
    reach = min(
        model.threshold - model.inputs[0], model.inputs[-1] - model.threshold, 10 * model.swing / model.gain
    )
    edge = model.inputs[np.abs(model.inputs - model.threshold) <= reach][::2]
    inputs = np.concatenate([edge, edge[::-1], edge[:1]])
    seconds = np.abs(np.diff(inputs)) / reach * tau
    times = np.cumsum([0, *np.where(seconds > 0, seconds, tau)])
    siemens: Array = _TEST_LOADS / model.load
    t, x, v = benches.response(times, inputs, siemens)
    return float(max(model.residual(t, model.points(x, v, siemens * v), v, tau).max(), 1e-6))


def _conditions(neuron: Neuron, temperature: float) -> str:
    library = neuron.library.name if isinstance(neuron.library, Path) else neuron.library
    lower = f"{neuron.negative_supply:g} to " if neuron.negative_supply else ""
    process_corner = " ".join(filter(None, (library, neuron.corner)))
    return ", ".join(filter(None, (process_corner, f"{lower}{neuron.supply:g} V", f"{temperature:g} C")))


def _explained(cell: Cell, error: SimulatorError) -> Exception:
    if _UNREADABLE.search(str(error)):
        dialect = ', or set dialect = "pspice"' * (cell.neuron.file is not None and not cell.translated)
        return InputError(
            f"ngspice cannot read {cell.name}: {error}. "
            f"Check its parts, and that library holds their models{dialect}"
        )
    if cell.miswired:
        return InputError(f"{cell.name} does not converge in ngspice: {cell.miswired}; check their order")
    return SimulatorError(
        f"{cell.name} does not converge in ngspice: {error}. Its equations found no solution between "
        f"{cell.neuron.negative_supply:g} and {cell.neuron.supply:g} V; check that the model allows that "
        "supply, and look at any part or node named here"
    )
