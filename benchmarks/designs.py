"""Seeded synthetic designs, shared by the benchmarks and the tests."""

import re

import numpy as np

from hopfield_vlsi import Circuit, Design, Hardware, Network, Transient
from hopfield_vlsi.core.laws import LAWS

SYNAPSE = re.compile(r"^(R\d+_\d+) (vn?\d+) (\S+) (\S+)$", re.MULTILINE)
FAULTS = ("1% off", "missing", "wrong polarity")


def random_design(seed):
    """1 to 32 neurons, symmetric or not, any law, either topology, time constants from 1 ns to 1 ms."""
    rng = np.random.default_rng([7, seed])
    size, law = int(rng.integers(1, 33)), list(LAWS)[seed % len(LAWS)]
    weights = (
        rng.normal(size=(size, size)) / np.sqrt(size) * (rng.random((size, size)) < rng.uniform(0.5, 1.2))
    )
    if rng.random() < 0.5:
        weights = (weights + weights.T) / np.sqrt(2)
    gain = 10 ** rng.uniform(0, 1.3) * rng.uniform(0.8, 1.2, size)
    if np.isinf(LAWS[law].low):  # nothing saturates, so the loop gain must stay below one
        gain *= 0.9 / max(gain.max() * np.linalg.norm(weights, 2), 0.9)
    tau = 10 ** rng.uniform(-9, -3.3) * rng.uniform(1, 2, size)
    network = Network(weights, rng.normal(0, 0.2, size), gain, tau, activation=law)
    topology = ("passive", "virtual-ground")[seed // len(LAWS) % 2]
    return Design(network, hardware=Hardware(topology=topology), name=f"random {seed}")


def memory(size=16, seed=0, stop=None, **hardware):
    """A Hebbian memory of three patterns, started from one of them with an eighth of its bits flipped."""
    rng = np.random.default_rng(seed)
    patterns = rng.choice([-1.0, 1.0], (3, size))
    weights = (patterns.T @ patterns - 3 * np.eye(size)) / size
    cue = patterns[0] * np.where(rng.permutation(size) < size // 8, -1, 1)
    return Design(Network(weights, gain=5), Transient(0.1 * cue, stop), Hardware(**hardware), "memory")


def dense(size, seed=0, stop=10e-6, **hardware):
    """Every synapse present, with mixed signs and no symmetry."""
    rng = np.random.default_rng(seed)
    weights = rng.normal(size=(size, size)) / np.sqrt(size)
    network = Network(
        0.7 * weights + 0.5 * weights.T, rng.normal(0, 0.2, size), 3, rng.uniform(1, 2, size) * 1e-6
    )
    return Design(network, Transient(stop=stop), Hardware(**hardware), "dense")


def inhibitory(gain=10, **hardware):
    """Sixteen neurons that all inhibit each other, with a time constant of 33 ns."""
    circuit = Circuit(-1e-5 * (1 - np.eye(16)), 5.28e-12, leak_resistance=1e5, gain=gain)
    start = np.random.default_rng(0).uniform(0, 0.02, 16)
    return Design(circuit, Transient(start, stop=3e-6), Hardware(**hardware), "inhibitory")


def with_fault(deck, name, fault, factor=1.01):
    """Return the text of a deck with one synapse spoilt."""

    def spoil(line):
        part, source, node, ohms = line.groups()
        if part != name:
            return line[0]
        if fault == "missing":
            return ""
        if fault == "wrong polarity":
            source = source.replace("vn", "v") if "n" in source else source.replace("v", "vn")
            return f"{part} {source} {node} {ohms}"
        return f"{part} {source} {node} {float(ohms) * factor!r}"

    return SYNAPSE.sub(spoil, deck)
