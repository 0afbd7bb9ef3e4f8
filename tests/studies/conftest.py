from pathlib import Path

import numpy as np
import pytest

from hopfield_vlsi import Circuit, Design, Hardware, load


@pytest.fixture
def memory():
    return load(Path(__file__).parents[2] / "circuits/yield.toml")


@pytest.fixture
def resting():
    """Make unconnected neurons that rest at the given millivolts, so that their yield has a closed form."""

    def make(*millivolts, gain=1.0, **hardware):
        size = len(millivolts)
        circuit = Circuit(np.zeros((size, size)), 1e-11, 1e5, 1e-8 * np.array(millivolts), gain)
        return Design(circuit, hardware=Hardware(**hardware))

    return make
