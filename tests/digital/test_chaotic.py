import numpy as np
import pytest
from scipy.special import expit

from hopfield_vlsi import Design, Network, Transient
from hopfield_vlsi.digital import (
    AiharaNetwork,
    AiharaNeuron,
    InoueNetwork,
    NozawaNetwork,
    TransientlyChaoticNetwork,
    anneal,
    schedules,
    watch,
)
from hopfield_vlsi.engines.solve import solve
from hopfield_vlsi.files.cities import read_tsp
from hopfield_vlsi.problems.tsp import TSP

TEN = TSP(
    np.transpose(
        [
            [0.4, 0.2439, 0.1707, 0.2293, 0.5171, 0.8732, 0.6878, 0.8488, 0.6683, 0.6195],
            [0.4439, 0.1463, 0.2293, 0.761, 0.9414, 0.6536, 0.5219, 0.3609, 0.2536, 0.2634],
        ]
    )
)
LONE = Network(0.0, activation="logistic")


def lengths(problem, outcomes):
    return np.array([problem.decode(outputs).length or np.inf for outputs in outcomes.outputs])


def test_aiharas_lyapunov_exponents():
    assert AiharaNeuron().lyapunov([0.35, 0.5]) == pytest.approx([0.37, -0.36], abs=0.015)


def test_a_lone_unit_of_the_network_is_aiharas_neuron():
    outputs = watch(AiharaNetwork(a=0.35, sweeps=20_000), LONE)[100:, 0]
    orbit = expit(AiharaNeuron().orbit(0.35, 20_000) / 0.02)
    assert [outputs.mean(), outputs.std()] == pytest.approx([orbit.mean(), orbit.std()], abs=0.005)


def test_nozawas_network_is_hopfields_equation_in_euler_steps():
    weights, bias = np.array([[0, 0.3], [-0.2, 0]]), np.array([0.1, -0.05])
    model = NozawaNetwork(step=0.2, epsilon=0.5, schedule=schedules.constant(1.5, 30))
    x = watch(model, Design(Network(weights, bias, activation="logistic"), Transient(1.0)))
    u = 0.5 * np.log(x / (1 - x))
    # Unit 0 is updated first, so it sees the whole of the previous sweep.
    drift = -u[:-1, 0] + x[:-1] @ weights[0] + bias[0] - 1.5 * (x[:-1, 0] - 0.5)
    assert np.diff(u[:, 0]) == pytest.approx(0.2 * drift, abs=1e-4)


def test_inoues_unit_fires_once_its_maps_are_coupled_strongly_enough():
    """Two like maps with exponent ln 2 lock together when 1 + 2 D > 2."""
    network = Network(np.zeros((4, 4)), [-1, 0.1, 0.7, 5], activation="logistic")
    rates = watch(InoueNetwork(schedule=schedules.constant(1, 2000)), network)[100:].mean(axis=0)
    assert (rates[:2] < 0.2).all()
    assert (rates[2:] > 0.95).all()


def test_a_transiently_chaotic_unit_goes_from_chaos_to_rest():
    model = TransientlyChaoticNetwork(k=0.9, i0=0.65, schedule=0.08 * 0.999 ** np.arange(2000))
    x = watch(model, Design(LONE, Transient(0.5)))[:, 0]
    assert len(set(x[100:300].round(3))) > 80
    assert np.ptp(x[100:300]) > 0.5
    assert np.ptp(x[-100:]) < 0.01


@pytest.mark.parametrize("beta", [0.015, 0.005])
def test_chen_and_aiharas_own_network_and_parameters(beta):
    same, others, ring = np.eye(10), 1 - np.eye(10), np.roll(np.eye(10), 1, axis=0)
    weights = -np.kron(same, others) - np.kron(others, same) - np.kron(TEN.distances, ring + ring.T)
    model = TransientlyChaoticNetwork(
        k=0.9, alpha=0.015, i0=0.65, schedule=0.08 * (1 - beta) ** np.arange(600)
    )
    outcomes = anneal(model, Network(weights, 1.0, activation="logistic"), trials=100)
    assert np.sum(lengths(TEN, outcomes) < 2.69068) >= 98


@pytest.mark.parametrize("unit", [1, 1e6])
def test_the_ten_cities_by_default(unit):
    problem = TSP(unit * TEN.coordinates)
    assert np.sum(lengths(problem, solve(problem, "tcnn", 100).outcomes) < 2.69068 * unit) >= 98


def test_the_tour_is_there_before_the_units_are_brought_to_rest():
    assert TEN.decode(watch(TransientlyChaoticNetwork(), TEN)[-1]).length == pytest.approx(2.690671)


def test_the_best_of_ten_is_within_3_percent_on_att48(data):
    assert solve(read_tsp(data / "tsplib" / "att48.tsp"), "tcnn", 10).best.length <= 1.03 * 10628
