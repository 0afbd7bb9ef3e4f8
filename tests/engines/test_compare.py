import numpy as np
import pytest

from hopfield_vlsi import Design, Hardware, InputError, Network
from hopfield_vlsi.engines.compare import compare
from hopfield_vlsi.engines.registry import DIGITAL_ENGINES
from hopfield_vlsi.problems.constrained import Constrained
from hopfield_vlsi.problems.maxcut import MaxCut

RING = MaxCut(np.eye(12, k=1) + np.eye(12, k=11))


def test_every_digital_model_is_put_beside_the_circuit():
    comparison = compare(RING, trials=32)
    assert list(comparison.scores) == ["fast", *DIGITAL_ENGINES]
    assert comparison.scores["fast"].best_cost == comparison.scores["tcnn"].best_cost == -12
    cuts = [answer.cut for answer in comparison.solutions["discrete"].answers]
    assert comparison.summary()["engines"]["discrete"]["best_rate"] == cuts.count(12) / 32 < 1
    assert "| tcnn | 100% |" in str(comparison)


def test_only_the_circuit_keeps_the_imperfections():
    hardware = Hardware(resistor_sigma=0.01)
    solutions = compare(Design(RING, hardware=hardware), ["boltzmann", "ode"], trials=1).solutions
    assert {name: each.design.hardware for name, each in solutions.items()} == {
        "ode": hardware,
        "boltzmann": Hardware(),
    }


def test_an_instance_with_no_valid_answer():
    impossible = Constrained(None, [1, 1], [[2, 2]], [1])
    assert "| discrete | 0% | 0% | - | - |" in str(compare(impossible, "discrete", trials=2))


def test_bad_arguments():
    with pytest.raises(InputError, match="did you mean 'tcnn'"):
        compare(RING, ["tcn"])
    with pytest.raises(InputError, match="needs a problem"):
        compare(Network([[0.0]]))
