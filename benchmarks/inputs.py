"""Freshly seeded synthetic input files for the timing pass. Each function fills a folder at one size."""

import numpy as np
from designs import dense, memory

import hopfield_vlsi as hv


def write_design(folder, design):
    """The design, its deck, and its arrays for the bare scripts."""
    hv.save(design, folder / "design.toml")
    (folder / "deck.cir").write_text(hv.netlist(design).text)
    network, start = design.model, design.transient.starts(design.model.gain, 0, range(1))[0]
    arrays = {name: getattr(network, name) for name in ("weights", "bias", "gain", "tau")}
    np.savez(folder / "network.npz", start=start, stop=design.transient.stop, **arrays)


def network(folder, neurons, seed):
    write_design(folder, dense(neurons, seed))


def mismatched(folder, neurons, seed):
    write_design(folder, memory(neurons, seed, stop=10e-6, resistor_sigma=0.02, offset_sigma=1e-3))


def cities(folder, count, seed):
    np.savetxt(folder / "cities.csv", np.random.default_rng(seed).random((count, 2)), delimiter=",")


def graph(folder, nodes, seed):
    """About thirty edges at each node, or half of all those possible."""
    chosen = np.random.default_rng(seed).random((nodes, nodes)) < min(0.5, 30 / nodes)
    edges = np.argwhere(np.triu(chosen, 1)) + 1
    (folder / "graph.txt").write_text(f"{nodes} {len(edges)}\n" + "".join(f"{i} {j} 1\n" for i, j in edges))


def quadratic(folder, variables, seed):
    np.savetxt(
        folder / "q.csv", np.random.default_rng(seed).normal(size=(variables, variables)), delimiter=","
    )


def patterns(folder, pixels, seed):
    np.save(
        folder / "patterns.npy", np.random.default_rng(seed).integers(0, 2, (max(2, pixels // 20), pixels))
    )


def converter(folder, bits, seed):
    """The converter has no input file."""


def program(folder, variables, seed):
    table = np.random.default_rng(seed).uniform(0.1, 1, (variables + 1, variables + 1))
    table[0] *= -1
    table[0, -1] = 0
    np.savetxt(folder / "lp.csv", table, delimiter=",")


def neuron(folder, _, seed):
    """A supply that no cached model has."""
    supply = np.random.default_rng(seed).uniform(1.75, 1.85)
    (folder / "design.toml").write_text(
        f"[network]\nweights = 1\n"
        f'[neuron]\nsubckt = "differential-pair"\nlibrary = "generic"\nsupply = {supply}\n'
    )
