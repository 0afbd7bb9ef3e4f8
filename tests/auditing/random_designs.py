"""Seeded synthetic designs, over all that a design may ask for."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

import hopfield_vlsi as hv
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.hardware.presets import PRESETS

LAWS = ["tanh", "logistic", "atan", "piecewise-linear", "linear", "one-sided"]
ON_PARTS = {
    "synapse": ["memristor"],
    "memristor_v0": [0.3, 1.0],
    "offset": [-2e-3, 1e-3],
    "temperature": [0, 85],
    "unit_resistance": [2e5, 1e6],
    "resistor_series": ["E6", "E24", "E96"],
    "conductance_bits": [2, 5],
    "resistor_shift": [-0.1, 0.2],
    "temperature_coefficient": [1e-3],
    "thermal_noise": [True],
    "noise_density": [1e-12],
    "resistor_sigma": [0.01, 0.1],
    "capacitor_sigma": [0.05],
    "bias_sigma": [0.05],
    "offset_sigma": [1e-3],
    "stuck_open": [0.2],
}
ON_AMPLIFIERS = {
    "swing": [0.2, 3.0],
    "open_loop_gain": [1e3, 1e5],
    "amplifier_bandwidth": [1e7, 1e9],
    "slew_rate": [1e6, 1e8],
    "rail": [0.9, 5.0],
    "output_resistance": [1.0, 200.0],
    "input_capacitance": [1e-14, 1e-12],
    "inverter_gain_error": [-0.01, 0.05],
    "inverter_delay": [0.0, 1e-8],
    "wire_resistance": [0.1, 2.0, 30.0],
    "wire_capacitance": [1e-15, 1e-13],
    "stuck_short": [0.1],
}


def opamp(folder, name):
    """The vendors' models in `folder`, on the supplies that they are made for."""
    pins = ("plus", "minus", "supply", "ground", "output")
    if name == "LMV981.MOD":
        return hv.Neuron(file=folder / name, pins=(*pins, "supply"), supply=3.3, load=2e4)
    return hv.Neuron(file=folder / name, pins=pins, supply=12, negative_supply=-12, load=2e4)


def random_deck(seed, neuron=None, tau=1e-6):
    """Return a design that can be built, the number of one of its chips, and that chip's deck."""
    random = np.random.default_rng(seed)
    while True:
        with suppress(InputError):
            design, chip = _design(random, neuron, tau), int(random.integers(3))
            return design, chip, str(hv.netlist(design, chip=chip))


def _design(random, neuron, tau):
    def pick(choices):
        return choices[random.integers(len(choices))]

    effects = ON_PARTS if neuron else ON_PARTS | ON_AMPLIFIERS
    share = pick([0.05, 0.15, 0.3])
    chosen = {key: pick(values) for key, values in effects.items() if random.random() < share}
    chosen |= {"synapse": "memristor"} if random.random() < 0.15 else {}
    hardware = hv.Hardware()
    if not neuron:
        hardware = pick([hardware] * 3 + list(PRESETS.values()))
        chosen["topology"] = pick(["passive", "virtual-ground"])
    hardware = replace(hardware, **chosen)
    if random.random() < 0.35:
        return hv.Design(_problem(random, tau), hardware=hardware, neuron=neuron)
    size = int(random.integers(1, 5 if neuron else 9))
    weights = random.normal(size=(size, size)) * (random.random((size, size)) < pick([0.3, 0.7, 1]))
    bias = random.normal(size=size) * pick([0, 0.3, 1])
    taus, law = tau * random.uniform(1, 2, size), pick(LAWS[:1] * 3 + LAWS)
    network = hv.Network(weights, bias, pick([1, 3, 20, 100]), taus, activation=law)
    runs = {
        "gain": hv.Schedule([0, 3 * tau], [0.2, pick([1, 2])]),
        "bias": hv.Schedule([0, 2 * tau], random.normal(size=(2, size))),
        "noise": hv.Schedule([0, 4 * tau], [0.1, 0]),
    }
    run = {key: schedule for key, schedule in runs.items() if random.random() < 0.25}
    transient = hv.Transient(stop=5 * tau, noise_interval=tau / 2 if "noise" in run else None, **run)
    return hv.Design(network, transient, hardware, neuron=neuron)


def _problem(random, tau):
    size = int(random.integers(3, 6))
    upper = np.triu(random.integers(0, 3, (size, size)), 1)
    makers = [
        lambda: hv.ADC(size - 1, float(random.uniform(0, 3)), tau),
        lambda: hv.MaxCut(upper + upper.T),
        lambda: hv.Qubo(random.integers(-5, 6, (size, size))),
        lambda: hv.Memory(random.choice([-1, 1], (2, 2 * size))),
        lambda: hv.Assignment(random.random((3, 3))),
        lambda: hv.TSP(random.random((4, 2))),
        lambda: hv.LinearProgram(-random.random(2), random.random((size, 2)), 1 + random.random(size)),
    ]
    return makers[random.integers(len(makers))]()
