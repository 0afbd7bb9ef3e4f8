"""What a user would write without this package. `python bare.py JOB FOLDER` runs one on FOLDER's files."""

import subprocess
import sys
from pathlib import Path

import numpy as np


def integrate(folder, weights=None, rtol=1e-7):
    from scipy.integrate import solve_ivp

    arrays = dict(np.load(folder / "network.npz"))
    w, b, gain, tau = (
        arrays["weights"] if weights is None else weights,
        arrays["bias"],
        arrays["gain"],
        arrays["tau"],
    )

    def rate(t, u):
        return (w @ np.tanh(gain * u) + b - u) / tau

    return solve_ivp(rate, (0, float(arrays["stop"])), arrays["start"], rtol=rtol, atol=rtol / 100)


def ngspice(folder):
    subprocess.run(
        ["ngspice", "-n", "-b", "-r", "out.raw", "deck.cir"], cwd=folder, check=True, capture_output=True
    )


def verify(folder):
    ngspice(folder)
    integrate(folder)


def pyspice(folder):
    from PySpice.Spice.Netlist import Circuit

    weights, circuit = np.load(folder / "network.npz")["weights"], Circuit("network")
    for (i, j), weight in np.ndenumerate(weights):
        circuit.R(f"{i}_{j}", f"v{j}" if weight > 0 else f"vn{j}", f"u{i}", float(1e5 / abs(weight)))
    (folder / "pyspice.cir").write_text(str(circuit))


def chips(folder, count=1000):
    weights, rng = np.load(folder / "network.npz")["weights"], np.random.default_rng(0)
    for _ in range(count):
        integrate(folder, weights * (1 + 0.02 * rng.standard_normal(weights.shape)), rtol=1e-5)


def linprog(folder):
    from scipy.optimize import linprog

    table = np.loadtxt(folder / "lp.csv", delimiter=",")
    linprog(table[0, :-1], table[1:, :-1], table[1:, -1])


def anneal(folder):
    from dwave.samplers import SimulatedAnnealingSampler

    edges = np.loadtxt(folder / "graph.txt", skiprows=1, dtype=int)
    SimulatedAnnealingSampler().sample_ising({}, {(i, j): w for i, j, w in edges}, num_reads=32)


if __name__ == "__main__":
    globals()[sys.argv[1]](Path(sys.argv[2]))
