from dataclasses import fields, is_dataclass

import numpy as np
import pytest
from scipy import sparse

from hopfield_vlsi import Circuit, Design, Hardware, InputError, Network, Population, Schedule, Transient
from hopfield_vlsi.core.circuit import Wires
from hopfield_vlsi.files.design import load
from hopfield_vlsi.files.saving import save

rng = np.random.default_rng(0)
DESIGNS = {
    "small": Design(
        Network(
            rng.normal(size=(3, 3)),
            rng.normal(size=3),
            5,
            leak=[0, 1, 2],
            activation=[Population("atan", 2), Population("one-sided", 1, scheduled=False)],
        ),
        Transient(
            [0.1, 0, 0],
            1e-5,
            Schedule.geometric(1, 9, 1e-6),
            Schedule([0, 1e-6], rng.normal(size=(2, 3))),
            Schedule.constant(0.1),
            1e-8,
            jitter=0.2,
        ),
        Hardware(
            topology="virtual-ground", resistor_series="E24", conductance_bits=5, thermal_noise=True, rail=2
        ),
        name='a "name"\nof two lines',
    ),
    "one neuron": Design(Network(2.0)),
    "dense": Design(Network(rng.normal(size=(40, 40)))),
    "sparse": Design(Network(sparse.random_array((50, 50), density=0.1, rng=rng))),
    "circuit": Design(
        Circuit(
            rng.normal(size=(2, 2)) * 1e-5,
            [1e-12, 2e-12],
            [np.inf, 1e5],
            1e-6,
            50,
            0.9,
            "logistic",
            1e-3,
            "virtual-ground",
        )
    ),
}


def plain(value):
    if is_dataclass(value):
        return {key.name: plain(getattr(value, key.name)) for key in fields(value)}
    value = value.toarray() if sparse.issparse(value) else value
    return value.tolist() if isinstance(value, np.ndarray) else value


@pytest.mark.parametrize("name", DESIGNS)
def test_a_saved_design_loads_exactly(tmp_path, name):
    assert plain(load(save(DESIGNS[name], tmp_path / "chip.toml"))) == plain(DESIGNS[name])


def test_saving_again_leaves_the_matrix_of_a_copy_alone(tmp_path):
    copy = save(DESIGNS["dense"], tmp_path / "chip.toml").rename(tmp_path / "copy.toml")
    save(Network(np.eye(40)), tmp_path / "chip.toml")
    assert plain(load(copy)) == plain(DESIGNS["dense"])


def test_parts_that_a_file_cannot_hold_are_not_dropped(tmp_path):
    with pytest.raises(InputError, match="wires"):
        save(Circuit(1e-5, 1e-12, wires=Wires(2.0)), tmp_path / "chip.toml")
