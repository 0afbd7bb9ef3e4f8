from itertools import permutations, product

import numpy as np
import pytest

from hopfield_vlsi import TSP, InputError, load, solve, verify
from hopfield_vlsi.core.weights import weighted_sum
from hopfield_vlsi.problems.tsp import annealed
from hopfield_vlsi.problems.tsp.problem import FORMULATIONS
from hopfield_vlsi.problems.tsp.search import shortest_length

SHORTEST = 2.690671
SQUARE = [[0, 0], [1, 0], [1, 1], [0, 1]]


@pytest.fixture
def ten(request):
    return load(request.config.rootpath / "circuits" / "tsp10.toml").problem


def points(n, seed=0):
    return np.random.default_rng(seed).random((n, 2))


def one_way(n, seed=0):
    return TSP(points(n, seed)).distances * np.random.default_rng(seed).uniform(1, 1.5, (n, n))


def outputs_of(tour):
    return np.eye(len(tour))[:, tour].ravel()


def all_lengths(problem):
    return [problem.length([0, *rest]) for rest in permutations(range(1, problem.cities))]


def quadratic_energy(network, v):
    return -np.sum(v * (weighted_sum(network.weights, v) / 2 + network.bias), axis=-1)


def binary_grids(n):
    return np.array(list(product([0.0, 1.0], repeat=n * n))).reshape(-1, n, n)


def travelled(costs, grids):
    return np.einsum("xy,kxi,kyi->k", costs, grids, np.roll(grids, -1, axis=2))


@pytest.mark.parametrize("formulation", FORMULATIONS)
@pytest.mark.parametrize("n", [3, 4, 7])
@pytest.mark.parametrize("symmetric", [True, False])
def test_applying_the_structure_equals_the_listed_synapses(formulation, n, symmetric):
    distances = TSP(points(n)).distances if symmetric else one_way(n)
    weights = TSP(distances=distances, formulation=formulation).network.weights
    matrix, v = weights.tocsr().toarray(), np.random.default_rng(1).random((5, n * n))
    np.testing.assert_allclose(matrix, matrix.T, atol=1e-12)
    np.testing.assert_allclose(weights.apply(v), v @ matrix, rtol=1e-12)
    np.testing.assert_allclose(weights.apply(v[0]), matrix @ v[0], rtol=1e-12)
    single = weights.apply(v.astype(np.float32))
    assert single.dtype == np.float32
    np.testing.assert_allclose(single, v @ matrix, rtol=1e-5)
    assert weights.nnz == np.count_nonzero(matrix)


def test_hopfield_and_tanks_energy_on_every_binary_state():
    problem, grids = TSP(distances=one_way(4) / 2, formulation="hopfield-tank"), binary_grids(4)
    rows, columns = grids.sum(2), grids.sum(1)
    written = (
        250 * (rows * (rows - 1)).sum(1)
        + 250 * (columns * (columns - 1)).sum(1)
        + 100 * ((rows.sum(1) - 6) ** 2 - 6**2)
        + 500 * travelled(problem.distances, grids)
    )
    np.testing.assert_allclose(quadratic_energy(problem.network, grids.reshape(-1, 16)), written, atol=1e-8)


def test_the_annealed_energy_on_every_binary_state():
    problem, grids = TSP(distances=one_way(4)), binary_grids(4)
    terms = annealed.terms(problem.distances)
    apart = 1 - np.cos(2 * np.pi * (np.arange(4)[:, None] - np.arange(4)) / 4)
    written = (
        travelled(terms.costs, grids)
        + terms.penalty / 2 * (((grids.sum(1) - 1) ** 2).sum(1) + ((grids.sum(2) - 1) ** 2).sum(1) - 8)
        + terms.cohesion / 2 * np.einsum("ij,kxi,kxj->k", apart, grids, grids)
        - terms.self_coupling / 2 * grids.sum((1, 2))
    )
    energies = quadratic_energy(problem.network, grids.reshape(-1, 16))
    np.testing.assert_allclose(energies, written, atol=1e-9)
    assert problem.decode(grids[energies.argmin()].ravel()).length == pytest.approx(min(all_lengths(problem)))


@pytest.mark.parametrize("formulation", FORMULATIONS)
def test_a_tours_energy_rises_in_proportion_to_its_length(formulation):
    problem = TSP(np.vstack([points(5), [[30, 30]]]), formulation=formulation)
    tours = list(permutations(range(6)))
    energies = quadratic_energy(problem.network, np.array([outputs_of(list(tour)) for tour in tours]))
    assert np.corrcoef(energies, [problem.length(tour) for tour in tours])[0, 1] > 1 - 1e-6


@pytest.mark.parametrize("distances", [TSP(points(9)).distances, one_way(9)])
def test_the_critical_temperature_is_where_the_even_state_turns_unstable(distances):
    centring = np.kron(*[np.eye(9) - 1 / 9] * 2)
    matrix = TSP(distances=distances).network.weights.tocsr().toarray()
    top = np.linalg.eigvalsh(centring @ matrix @ centring)[-1]
    assert annealed.terms(distances).critical_temperature == pytest.approx(top / 9)


def test_the_textbook_grid_decodes():
    problem = TSP(points(5))
    answer = problem.decode(0.1 + 0.8 * outputs_of([2, 0, 4, 1, 3]))
    assert answer.tour == (0, 2, 3, 1, 4)
    assert answer.length == pytest.approx(problem.length([2, 0, 4, 1, 3]))
    assert TSP(distances=one_way(5)).decode(outputs_of([2, 0, 4, 1, 3])).tour == (0, 4, 1, 3, 2)


@pytest.mark.parametrize(
    ("outputs", "settled", "reason"),
    [
        (outputs_of([0, 1, 2, 3]), False, "not settled"),
        (outputs_of([0, 1, 1, 3]), True, "city 1 is visited 2 times"),
        (outputs_of([0, 1, 1, 3]).reshape(4, 4).T.ravel(), True, "step 1 holds 2 cities"),
        (0.4 * outputs_of([0, 1, 2, 3]), True, "city 0 is visited 0 times"),
        (np.full(16, np.nan), True, "visited 0 times"),
    ],
)
def test_nothing_is_repaired(outputs, settled, reason):
    problem = TSP(SQUARE)
    answer = problem.decode(outputs, settled)
    assert (answer.valid, answer.tour, answer.length) == (False, None, None)
    assert reason in answer.reason
    assert problem.is_right(answer) is False
    assert problem.two_opt(answer) is answer


@pytest.mark.parametrize("n", [3, 4, 7])
def test_held_karp_agrees_with_brute_force(n):
    problem = TSP(distances=np.random.default_rng(n).random((n, n)))
    assert shortest_length(problem.distances) == pytest.approx(min(all_lengths(problem)))


def test_answers_are_judged_only_where_the_optimum_is_known():
    square, large = TSP(SQUARE), TSP(points(30))
    assert square.is_right(square.decode(outputs_of([0, 1, 2, 3]))) is True
    assert square.is_right(square.decode(outputs_of([0, 2, 1, 3]))) is False
    answer = large.decode(outputs_of(list(range(30))))
    assert large.is_right(answer) is None
    assert TSP(points(30), optimum=answer.length).is_right(answer) is True


@pytest.mark.parametrize("distances", [TSP(points(12)).distances, one_way(12)])
def test_two_opt_leaves_no_reversal_that_saves(distances):
    problem = TSP(distances=distances)
    start = problem.decode(outputs_of(list(range(12))))
    end = problem.two_opt(start)
    tour = list(end.tour)
    reversals = [tour[:i] + tour[i:j][::-1] + tour[j:] for i in range(1, 12) for j in range(i + 2, 13)]
    assert end.length < start.length
    assert min(map(problem.length, reversals)) >= end.length - 1e-12


def test_the_ten_cities_are_solved(ten):
    assert ten.least_cost == pytest.approx(SHORTEST, abs=1e-6)
    assert sum(map(ten.is_right, solve(ten, trials=100).answers)) >= 99


@pytest.mark.ngspice
def test_the_ten_cities_are_solved_in_ngspice(ten):
    checked = verify(ten)
    assert checked.verdict == "pass"
    assert checked.reading.answer.length == pytest.approx(SHORTEST, abs=1e-6)


def test_the_published_networks_behave_as_published(ten):
    assert 0.07 <= solve(TSP(ten.coordinates, formulation="hopfield-tank"), trials=200).valid_rate <= 0.23
    always_valid = solve(TSP(ten.coordinates, formulation="talavan-yanez"), trials=100)
    assert always_valid.valid_rate == 1
    assert np.mean([tour.length for tour in always_valid.answers]) < 1.25 * ten.least_cost


def test_random_ten_city_sets():
    runs = [(problem, solve(problem).answers[0]) for problem in (TSP(points(10, k)) for k in range(30))]
    assert all(answer.valid for _, answer in runs)
    assert sum(problem.is_right(answer) for problem, answer in runs) >= 21


def test_scale_and_shift_change_nothing():
    cities = points(16)
    moved = (cities, 1000 * cities, 1e-9 * cities, cities + np.array([5000, -300]))
    first, *others = ([answer.tour for answer in solve(TSP(each), trials=3).answers] for each in moved)
    assert all(first)
    assert others == [first] * 3


def no_road(n):
    distances = TSP(points(n)).distances
    return np.where(distances > 0.6, 1e9, distances)


AWKWARD = {
    "three": TSP(points(3)),
    "three, one-way": TSP(distances=[[0, 1, 9], [9, 0, 1], [1, 9, 0]]),
    "one place": TSP(np.ones((5, 2))),
    "duplicates": TSP(points(6)[[0, 1, 2, 3, 4, 5, 0, 1, 1, 4]]),
    "line": TSP(np.arange(9)),
    "uneven line": TSP(points(12) * [1, 0]),
    "clusters": TSP(np.repeat(points(3), 4, axis=0) + points(12, 1) / 200),
    "outlier": TSP(np.vstack([points(9), [[500, 500]]])),
    "lattice": TSP(list(product(range(3), range(5)))),
    "one-way": TSP(distances=one_way(10)),
    "missing roads": TSP(distances=no_road(14)),
}


@pytest.mark.parametrize("problem", AWKWARD.values(), ids=AWKWARD)
def test_awkward_instances(problem):
    solution = solve(problem, trials=4)
    assert solution.valid_rate == 1
    assert solution.best.length <= 1.06 * problem.least_cost


def test_a_hundred_cities_never_list_their_synapses(monkeypatch):
    problem = TSP(points(100))
    monkeypatch.delattr(type(problem.network.weights), "tocsr")
    solution = solve(problem)
    assert solution.best.length < 1.1 * problem.two_opt(solution.best).length
    assert solution.part_count()["resistors"] > 3_900_000


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({}, "coordinates or distances"),
        ({"coordinates": points(2)}, "2 cities"),
        ({"coordinates": np.zeros((10**6, 2))}, "1,000,000 cities"),
        ({"coordinates": np.zeros((5, 5))}, "as distances"),
        ({"coordinates": [[0, 0], [1, np.nan], [2, 2]]}, r"coordinates\[1\]\[1\]"),
        ({"distances": [[0, 1], [1]]}, "differ in length"),
        ({"distances": np.ones((3, 4))}, "one column per city"),
        ({"distances": -np.ones((3, 3))}, r"distances\[0\]\[1\] is -1"),
        ({"coordinates": SQUARE, "names": ["a"]}, "names for 1 of 4"),
        ({"coordinates": SQUARE, "formulation": "hopfield"}, "did you mean 'hopfield-tank'"),
        ({"coordinates": SQUARE, "formulation": "hopfield-tank", "anneal": 5}, "no gain ramp"),
        ({"coordinates": SQUARE, "anneal": 0}, "anneal is 0"),
        ({"coordinates": points(201)}, "201 cities; give from 3 to 200"),
    ],
)
def test_bad_instances_are_refused(given, message):
    with pytest.raises(InputError, match=message):
        solve(TSP(**given))


def test_length_wants_a_whole_tour():
    with pytest.raises(InputError, match="each of the cities"):
        TSP(SQUARE).length([1, 2, 3, 4])
