from dataclasses import fields, is_dataclass, replace

import numpy as np
import pytest
from scipy import sparse

import hopfield_vlsi as hv
from hopfield_vlsi import Circuit, Design, Hardware, InputError, Network, Population, Schedule, Transient
from hopfield_vlsi.core.circuit import Wires
from hopfield_vlsi.core.weights import as_sparse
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


def test_a_chip_changed_by_hand_is_refused(tmp_path):
    chip = hv.build(DESIGNS["dense"])
    changed = replace(chip, nominal=replace(chip.nominal, capacitance=2 * chip.nominal.capacitance))
    sampled = hv.build(replace(DESIGNS["dense"], hardware=Hardware(resistor_sigma=0.01))).sample(0, 3)
    for given in changed, Design.of(changed), sampled:
        with pytest.raises(hv.UnsupportedError, match="changed by hand"):
            save(given, tmp_path / "chip.toml")
    assert not list(tmp_path.iterdir())
    assert plain(load(save(chip, tmp_path / "chip.toml"))) == plain(DESIGNS["dense"])


def problems(n):
    """One of each kind, with no setting at its default. Their tables pass the inline limit if `n` is 40."""
    square, names = rng.normal(size=(n, n)), [f"node {k}" for k in range(n)]
    run = {"anneal": 30, "noise": 0.2, "optimum": -3.5, "tau": 2e-7}
    pictures, cue = rng.integers(0, 2, (3, n, 10)), np.ones((3, n, 10))
    cue[:, 0] = np.nan
    side = min(n, 33)
    return {
        "maxcut": hv.MaxCut(np.triu(square), names=names, **run),
        "ising": hv.Ising(np.triu(square, 1), square[0], names=names, **run),
        "qubo": hv.Qubo(square, True, **run),
        "constrained": hv.Constrained(square, square[0], square > 0, np.ones(n), True, penalty=7, **run),
        "unconstrained": hv.Constrained(square, None, None, None),
        "assignment": hv.Assignment(square[:side, :side], True, **run),
        "memory": hv.Memory(pictures.reshape(3, -1), None, "projection", 0.2, 5, 8, 2e-7),
        "tall memory": hv.Memory(rng.integers(0, 2, (3 * n, 9)), rng.integers(0, 2, 9)),
        "pictures": hv.Memory(pictures, cue),
        "adc": hv.ADC(3, 5.2, 2e-7).with_input(1.3),
        "lp": hv.LinearProgram(
            square[0], square, square[1], [square[2]], [1], (None, 9), True,
            offset=2, names=names, duration=50, tau=2e-7,
        ),
        "plain lp": hv.LinearProgram([1, 2], duration=50),
        "tsp": hv.TSP(square[:, :3], names=names, anneal=30, optimum=9, tau=2e-7),
        "roads": hv.TSP(square[:, :2], abs(square), formulation="talavan-yanez"),
        "distances": hv.TSP(distances=abs(square)),
    }  # fmt: skip


@pytest.mark.parametrize("n", [4, 40])
def test_a_saved_problem_keeps_its_kind_its_settings_and_its_answers(tmp_path, n):
    for name, problem in problems(n).items():
        path = save(problem, tmp_path / name / "chip.toml")
        loaded = load(path)
        assert type(loaded.problem) is type(problem), name
        assert plain(loaded.transient) == plain(problem.transient), name
        assert loaded.hardware == Design(problem).hardware, name
        assert (as_sparse(loaded.model.weights) != as_sparse(problem.network.weights)).nnz == 0, name
        assert np.array_equal(loaded.model.bias, problem.network.bias), name
        outputs = rng.uniform(-1, 1, loaded.model.size)
        assert loaded.problem.decode(outputs).summary() == problem.decode(outputs).summary(), name
        for setting in "names", "optimum", "seed", "shape":
            assert getattr(loaded.problem, setting, None) == getattr(problem, setting, None), name
        cases = ([plain(case.transient) for case in each.stimuli()] for each in (loaded.problem, problem))
        assert next(cases) == next(cases), name
        has_large_table = n == 40 and name not in ("adc", "plain lp", "tsp")
        assert (len(list(path.parent.iterdir())) > 1) == has_large_table, name


def test_a_problem_keeps_a_run_and_hardware_that_are_not_its_own(tmp_path):
    qubo, program = hv.Qubo([[1, -4], [0, 2]]), hv.LinearProgram([1, 2], duration=50)
    for design in (
        Design(qubo, Transient([0.1, 0.2], stop=1e-4)),
        Design(qubo, replace(qubo.transient, initial=0.3)),
        Design(program, Transient(), Hardware(topology="passive")),
    ):
        loaded = load(save(design, tmp_path / "chip.toml"))
        assert plain(loaded.transient) | {"initial": 0} == plain(design.transient) | {"initial": 0}
        assert np.all(loaded.transient.initial == design.transient.initial)
        assert loaded.hardware == design.hardware


def test_a_problem_of_ones_own_is_saved_as_its_network(tmp_path):
    class Own(hv.Qubo):
        pass

    problem = Own([[1, -4], [0, 2]])
    assert plain(load(save(problem, tmp_path / "own.toml")).subject) == plain(problem.network)


@pytest.mark.parametrize(
    ("name", "problem"),
    [("qubo", hv.Qubo([[1, -4], [0, 2]], maximize=True)), ("path", hv.MaxCut(np.eye(33, k=1)))],
)
def test_problems_that_the_first_release_saved_as_networks_still_open(samples, name, problem):
    design = load(samples / "released" / f"{name}.toml")
    np.testing.assert_allclose(plain(design.model.weights), plain(problem.network.weights))
    np.testing.assert_allclose(design.transient.gain.values, problem.transient.gain.values)
