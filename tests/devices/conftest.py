from pathlib import Path

import numpy as np
import pytest

from hopfield_vlsi.core.design import Design
from hopfield_vlsi.core.network import Network
from hopfield_vlsi.core.neuron import Neuron
from hopfield_vlsi.core.transient import Transient
from hopfield_vlsi.files.design import load

CIRCUITS = Path(__file__).parents[2] / "circuits"

# Its figures are known: 40 V/V through 10k into 0.2 pF, 0.1 pF at the input, and 18k across the rails.
KNOWN = """\
.subckt known vdd out in mid vss
Bdrive drive mid v=0.8*tanh(50*(v(in,mid)-0.02))
Rout drive out 10k
Cout out mid 0.2p
Cin in mid 0.1p
Ridle vdd vss 18k
.ends
"""


@pytest.fixture
def own(tmp_path):
    """Make a neuron from the text of a subcircuit, by default the one whose figures are known."""

    def make(text=KNOWN, pins=("supply", "output", "input", "reference", "ground"), **keys):
        path = tmp_path / "neuron.cir"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return Neuron(file=path, pins=pins, **keys)

    make.text = KNOWN
    return make


@pytest.fixture
def example(request, monkeypatch):
    def load_example(name):
        if name.startswith(("sky130", "opamp")):
            data = request.getfixturevalue("data")
            monkeypatch.setenv("SKY130_LIB", str(data / "sky130" / "sky130_01v8.lib"))
            monkeypatch.setenv("OPAMP_MODELS", str(data / "opamps"))
        return load(CIRCUITS / f"{name}.toml")

    return load_example


@pytest.fixture
def lopsided():
    """Four neurons with asymmetric weights of both signs, and unequal time constants."""

    def make(neuron=None, hardware=None, activation="tanh", tau=1e-6, **run):
        weights = np.array(
            [[0, 1.0, -0.4, 0.3], [0.7, 0, 0.5, -0.2], [-0.6, 0.2, 0.3, 0.9], [0.1, -0.5, 0.8, 0]]
        )
        network = Network(
            weights, [0.1, -0.2, 0.05, 0.15], 3, tau * np.array([1, 1.3, 0.8, 1.1]), 1, activation
        )
        transient = Transient([-0.6, 0.3, 0.4, -0.2], **{"stop": 12 * tau} | run)
        return Design(network, transient, hardware, neuron=neuron or Neuron())

    return make
