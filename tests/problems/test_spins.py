from itertools import combinations, product

import numpy as np
import pytest
from scipy import sparse

from hopfield_vlsi.engines.solve import solve
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.files.edges import read_graph, read_qubo
from hopfield_vlsi.problems.constrained import Constrained
from hopfield_vlsi.problems.ising import Ising
from hopfield_vlsi.problems.maxcut import MaxCut
from hopfield_vlsi.problems.qubo import Qubo
from hopfield_vlsi.studies.chance import chance_of_optimum

N = 7
PAIRS = list(combinations(range(N), 2))
STATES = np.array(list(product([0, 1], repeat=N)))


def written(kind, seed):
    """Return a random problem, and its cost as the textbook writes it for a 0/1 state."""
    rng = np.random.default_rng(seed)
    q, h = rng.normal(size=(N, N)), rng.normal(size=N)
    a, b = rng.integers(0, 3, (2, N)), np.array([3, 2])
    return {
        "maxcut": (MaxCut(np.triu(q)), lambda x: -sum(q[i, j] for i, j in PAIRS if x[i] != x[j])),
        "qubo": (Qubo(q), lambda x: x @ q @ x),
        "maximised": (Qubo(sparse.csr_array(q), maximize=True), lambda x: -(x @ q @ x)),
        "ising": (
            Ising(np.triu(q, 1), h),
            lambda x: sum(q[i, j] * (-1) ** (x[i] + x[j]) for i, j in PAIRS) + h @ (2 * x - 1),
        ),
        "penalty": (
            Constrained(q, h, a, b, maximize=True, penalty=[2, 5]),
            lambda x: -(x @ q @ x + h @ x) + [2, 5] @ (a @ x - b) ** 2,
        ),
    }[kind]


@pytest.mark.parametrize("kind", ["maxcut", "qubo", "maximised", "ising", "penalty"])
def test_the_energy_is_the_written_objective_on_every_state(kind):
    problem, cost = written(kind, 0)
    energy = problem.network.energy((2.0 * STATES - 1) * 1e-3, control=1e15)
    np.testing.assert_allclose(problem.scale * energy + problem.offset, list(map(cost, STATES)), atol=1e-9)


@pytest.mark.parametrize("kind", ["maxcut", "qubo", "maximised", "ising"])
@pytest.mark.parametrize("seed", range(3))
def test_the_circuit_finds_the_brute_force_optimum(kind, seed):
    problem, cost = written(kind, seed)
    costs = np.array(list(map(cost, STATES)))
    best = solve(problem, "fast", 16).best
    assert best.cost == pytest.approx(costs.min()) == problem.least_cost
    assert problem.is_right(best)
    assert problem.is_right(problem.decode(STATES[costs.argmax()] - 0.5)) is False


def test_accepts_agrees_with_the_written_costs():
    problem, cost = written("qubo", 1)
    costs = np.array(list(map(cost, STATES)))
    reference = problem.decode(STATES[costs.argmin()] - 0.5)
    for within in 0.0, 0.5:
        expected = costs <= costs.min() + within * abs(costs.min())
        np.testing.assert_array_equal(problem.accepts(STATES - 0.5, reference, within), expected)


def test_an_unsettled_run_is_no_answer():
    answer = MaxCut(1 - np.eye(2)).decode(np.array([1, -1]), settled=False)
    assert (answer.valid, answer.cost, answer.reason) == (False, None, "the outputs had not settled")


@pytest.mark.parametrize(
    ("adjacency", "cut"),
    [
        ([[0]], 0),
        (np.zeros((3, 3)), 0),
        (1 - np.eye(3), 2),
        (1 - np.eye(8), 16),
        (np.eye(4) - 1, 0),
        (np.eye(9, k=1) + np.eye(9, k=8), 8),
        (np.diag([1, 0, 0, 1e-3], k=1), 1.001),
    ],
    ids=["one node", "no edges", "triangle", "complete", "negative", "odd ring", "loose parts"],
)
def test_graphs_with_known_cuts(adjacency, cut):
    assert solve(MaxCut(adjacency), "fast", 8).best.cut == pytest.approx(cut)


def test_scaling_the_weights_changes_nothing():
    adjacency = np.triu(np.random.default_rng(0).random((30, 30)))
    small, large = (solve(MaxCut(adjacency * factor), "fast", 4).best for factor in (1e-9, 1e9))
    assert large.cut == pytest.approx(1e18 * small.cut)


def test_noise_frees_runs_from_a_strong_field():
    problem = Ising(np.triu(np.random.default_rng(0).normal(size=(40, 40)), 1), 1.0, noise=1.0, anneal=30)
    quiet = Ising(problem.couplings, 1.0, noise=0, anneal=30)
    distinct = [len({a.energy for a in solve(each, "fast", 32).answers}) for each in (quiet, problem)]
    assert distinct[0] < distinct[1]


def test_large_problems_are_judged_only_against_a_stated_optimum():
    ring, sides = np.eye(40, k=1), (-1) ** np.arange(40)
    verdicts = [(p := MaxCut(ring, optimum=best)).is_right(p.decode(sides)) for best in (None, 39, 40)]
    assert verdicts == [None, True, False]


def test_bad_matrices_are_refused():
    with pytest.raises(InputError, match=r"adjacency\[0\]\[1\] is 1 but adjacency\[1\]\[0\] is 2"):
        MaxCut([[0, 1], [2, 0]])
    with pytest.raises(InputError, match="scale them all down"):
        MaxCut([[0, 1e300], [0, 0]])
    with pytest.raises(InputError, match="diagonal"):
        Ising(np.eye(2))


def optima(path):
    return [line.split(",") for line in path.read_text().split()[1:]]


def test_median_chance_on_the_biq_mac_graphs(data):
    rows = [row for row in optima(data / "maxcut/optima.csv") if row[0].startswith("g05_60")]
    problems = [MaxCut(read_graph(data / "maxcut" / name), optimum=float(best)) for name, best, _ in rows]
    assert np.median([chance_of_optimum(solve(each, "fast", 48)).chance for each in problems]) >= 0.6


def test_gset_is_cut_within_one_percent(data):
    assert 0.99 * 11624 <= solve(MaxCut(read_graph(data / "maxcut/G1")), "fast", 1).best.cut <= 11624


def test_or_library_optima(data):
    for _, file, index, best in optima(data / "maxcut/bqp_optima.csv"):
        problem = Qubo(*read_qubo(data / "maxcut" / file, int(index)))
        assert solve(problem, "fast", 16).best.objective == float(best)
