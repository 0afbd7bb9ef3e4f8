from itertools import product

import numpy as np
import pytest
from scipy import sparse

from hopfield_vlsi import Design, InputError, Network, Transient
from hopfield_vlsi.digital import DiscreteNetwork, anneal, corner_energy, iterate
from hopfield_vlsi.engines.calls import simulate
from hopfield_vlsi.problems.memory import hebb


def random_network(seed, size=10, **settings):
    rng = np.random.default_rng(seed)
    weights = np.triu(rng.normal(size=(size, size)), 1)
    return Network(weights + weights.T, rng.normal(0, 0.3, size), **settings)


def test_the_three_neuron_memory():
    weights = hebb([[1, 0, 1], [0, 1, 0]])
    assert weights.tolist() == [[0, -2, 2], [-2, 0, -2], [2, -2, 0]]
    orbit = iterate(Network(weights, activation="logistic"), [1, 1, 1], order=[1, 0, 2])
    assert (orbit.final.tolist(), orbit.period) == ([1, 0, 1], 1)


@pytest.mark.parametrize("seed", range(10))
def test_serial_updates_descend_to_a_fixed_point(seed):
    network = random_network(seed)
    orbit = iterate(network, np.ones(10))
    assert orbit.period == 1
    assert (np.diff(corner_energy(network, orbit.states))[:-1] < 0).all()
    assert (
        anneal(DiscreteNetwork(), Design(network, Transient(1.0))).outputs[0].tolist() == orbit.final.tolist()
    )


def test_a_self_excited_unit_holds_its_start_against_a_bias():
    latch = Network([[2.0]], 0.5)
    assert iterate(latch, [-1]).final == -1
    assert anneal(DiscreteNetwork(), Design(latch, Transient(-1.0))).outputs == -1


def test_parallel_updates_can_cycle_unless_the_weights_are_non_negative_definite():
    network = random_network(0, size=6)
    definite = Network(network.weights - np.linalg.eigvalsh(network.weights)[0] * np.eye(6), network.bias)
    starts = list(product([-1, 1], repeat=6))
    assert {iterate(network, start, "parallel").period for start in starts} == {1, 2}
    assert {iterate(definite, start, "parallel").period for start in starts} == {1}


def test_longer_cycles_are_measured():
    ring = Network(np.roll(np.eye(5), 1, axis=0))
    orbit = iterate(ring, [1, -1, -1, -1, -1], "parallel")
    assert (orbit.period, orbit.states[1].tolist()) == (5, [-1, 1, -1, -1, -1])
    assert iterate(ring, [1, -1, -1, -1, -1], "parallel", max_sweeps=3).period is None
    assert not anneal(DiscreteNetwork(), Network([[0, 1], [-1, 0]])).settled.any()


def test_capacity_is_near_0_138_n():
    """Memories begin to go near 0.138. In a finite network the collapse is gradual, so half last longer."""
    size, loads, rng = 1500, np.arange(0.11, 0.2, 0.02), np.random.default_rng(0)
    kept = []
    for load in loads:
        patterns = rng.choice([-1, 1], (round(load * size), size))
        network = Network(sparse.csr_array(hebb(patterns)))
        kept.append(np.mean([iterate(network, p).final @ p > 0.9 * size for p in patterns[:20]]))
    assert kept[0] == 1
    assert kept[-1] < 0.2
    assert np.interp(-0.9, np.negative(kept), loads) == pytest.approx(0.138, abs=0.01)
    assert 0.13 < np.interp(-0.5, np.negative(kept), loads) < 0.17


@pytest.mark.parametrize("activation", ["tanh", "logistic"])
@pytest.mark.parametrize("engine", ["ode", pytest.param("ngspice", marks=pytest.mark.ngspice)])
def test_at_high_gain_the_circuit_settles_on_discrete_fixed_points(engine, activation):
    network = random_network(1, gain=500, activation=activation)
    for seed in range(3):
        outputs = simulate(network, engine, seed).final_outputs
        assert iterate(network, outputs.round()).states == pytest.approx(np.array([outputs] * 2), abs=0.01)


def test_bad_arguments():
    network = random_network(0, size=3, activation="logistic")
    with pytest.raises(InputError, match="each of the neurons 0 to 2 once"):
        iterate(network, [0, 0, 0], order=[1, 2, 3])
    with pytest.raises(InputError, match=r"start\[1\] is -1"):
        iterate(network, [1, -1, 1])
    with pytest.raises(InputError, match="2 values for 3 neurons"):
        iterate(network, [1, 1])
