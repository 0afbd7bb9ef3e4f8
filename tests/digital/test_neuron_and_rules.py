import numpy as np
import pytest

from hopfield_vlsi import InputError
from hopfield_vlsi.core.laws import LAWS
from hopfield_vlsi.digital import ACTIVATIONS, Neuron, rules

PAIRS = [[0, 0], [0, 1], [1, 0], [1, 1]]


def test_threshold_neurons_are_logic_gates():
    assert Neuron([1, 1], 2)(PAIRS).tolist() == [0, 0, 0, 1]
    assert Neuron([1, 1], 1)(PAIRS).tolist() == [0, 1, 1, 1]
    assert Neuron([-1, -1], -1.5, "sign")(PAIRS).tolist() == [1, 1, 1, -1]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("step", [0, 1, 1]),
        ("sign", [-1, 1, 1]),
        ("logistic", [0.1192, 0.6225, 0.7311]),
        ("tanh", [-0.9640, 0.4621, 0.7616]),
        ("scaled-tanh", [-1.4930, 0.5517, 1.0001]),
        ("linear", [-2, 0.5, 1]),
        ("gaussian", [0.0183, 0.7788, 0.3679]),
        ("saturating-linear", [0, 0.5, 1]),
        ("symmetric-saturating-linear", [-1, 0.5, 1]),
    ],
)
def test_activation_values(name, expected):
    assert ACTIVATIONS[name](np.array([-2, 0.5, 1])) == pytest.approx(expected, abs=1e-4)


def test_the_circuits_laws_are_shared():
    assert all(ACTIVATIONS[name] is law.value for name, law in LAWS.items())


def test_a_neuron_names_what_is_wrong():
    with pytest.raises(InputError, match="did you mean 'step'"):
        Neuron([1], activation="stepp")
    with pytest.raises(InputError, match="give 2 values"):
        Neuron([1, 1])([1, 2, 3])
    with pytest.raises(InputError, match=r"inputs\[1\] is nan"):
        Neuron([1, 1])([1, np.nan])


def test_rules():
    x = np.array([1.0, -2.0])
    assert rules.hebb(x, y=3, rate=0.1) == pytest.approx([0.3, -0.6])
    assert rules.delta(x, y=3, target=1, rate=0.1) == pytest.approx([-0.2, 0.4])
    assert rules.competitive(x, w=np.array([0.0, 2.0]), rate=0.5) == pytest.approx([0.5, -2])
    assert rules.reward_penalty(x, y=1, p=0.8, reward=1, rate=1, penalty=0.1) == pytest.approx(0.2 * x)
    assert rules.reward_penalty(x, y=1, p=0.8, reward=0, rate=1, penalty=0.1) == pytest.approx(-0.08 * x)
