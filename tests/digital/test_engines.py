import json
import subprocess
import sys
from itertools import permutations

import numpy as np
import pytest

from hopfield_vlsi import Circuit, Design, Hardware, InputError, Network, UnsupportedError, digital
from hopfield_vlsi.cli import app
from hopfield_vlsi.digital.engines import NETWORKS, run
from hopfield_vlsi.engines.registry import DIGITAL_ENGINES
from hopfield_vlsi.engines.solve import solve
from hopfield_vlsi.problems.adc import ADC
from hopfield_vlsi.problems.maxcut import MaxCut
from hopfield_vlsi.problems.memory import Memory
from hopfield_vlsi.problems.qubo import Qubo
from hopfield_vlsi.problems.tsp import TSP

each_engine = pytest.mark.parametrize("engine", DIGITAL_ENGINES)
RNG = np.random.default_rng(0)
GRAPH = MaxCut(np.triu(RNG.random((14, 14)) < 0.5, 1))
QUBO = Qubo(RNG.integers(-9, 10, (12, 12)))
CITIES, ONE_WAY = TSP(RNG.random((6, 2))), TSP(distances=RNG.random((6, 6)))
PATTERNS = RNG.integers(0, 2, (4, 80))


def test_every_name_has_a_model():
    assert tuple(NETWORKS) == tuple(DIGITAL_ENGINES)


@each_engine
@pytest.mark.parametrize("problem", [GRAPH, QUBO], ids=["maxcut", "qubo"])
def test_small_problems_are_solved_exactly(engine, problem):
    solution = solve(problem, engine, trials=32)
    assert solution.valid_rate == 1
    assert problem.is_right(solution.best)
    assert np.isnan(solution.outcomes.time).all()


@each_engine
@pytest.mark.parametrize("problem", [CITIES, ONE_WAY], ids=["symmetric", "one-way"])
def test_every_tour_is_valid_and_the_best_is_the_shortest(engine, problem):
    solution = solve(problem, engine, trials=500 if engine == "discrete" else 16)
    assert solution.valid_rate == 1
    assert solution.best.length == pytest.approx(min(map(problem.length, permutations(range(6)))))


@pytest.mark.parametrize("points", [np.zeros((5, 2)), [[0, 0], [0, 0], [1, 1], [1, 1]], [0, 1, 1e6]])
def test_degenerate_tours(points):
    assert solve(TSP(points), "tcnn", 4).valid_rate == 1


@each_engine
@pytest.mark.parametrize("rule", ["hebb", "projection"])
def test_a_cue_recalls_its_own_pattern(engine, rule):
    for k, memory in enumerate(Memory(PATTERNS, rule=rule, noise=0.15).stimuli()):
        assert {answer.pattern for answer in solve(memory, engine, trials=4).answers} == {k}


def test_a_scheduled_bias_counts():
    assert [solve(ADC(3, x), "boltzmann", 8).best.code for x in range(8)] == list(range(8))


@each_engine
def test_a_trial_depends_on_the_seed_and_its_number_alone(engine):
    model = type(NETWORKS[engine])(sweeps=12)
    few, many, other = (digital.anneal(model, CITIES, *each).outputs for each in [(3, 1), (150, 1), (3, 2)])
    assert np.array_equal(few, many[:3])
    assert not np.array_equal(few, other)
    assert not np.array_equal(few, many[128:131])


@each_engine
def test_the_scale_of_the_weights_is_irrelevant(engine):
    weights = GRAPH.network.weights
    plain, scaled = (run(engine, Design(Network(k * weights)), 16, 0).outputs for k in (1, 2.0**-30))
    assert np.array_equal(plain, scaled)


@pytest.mark.parametrize(
    ("design", "message"),
    [
        (Design(GRAPH, hardware=Hardware(resistor_sigma=0.01, offset=1e-3)), "no offset, resistor_sigma"),
        (Design(Network([[0.5]], activation="linear")), "linear amplifier"),
        (Design(Circuit([[1e-5]], 1e-12)), "weights, not parts"),
    ],
)
def test_what_a_model_cannot_represent_is_refused_by_name(design, message):
    with pytest.raises(UnsupportedError, match=message):
        run("tcnn", design, 1, 0)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"sweeps": 0}, "sweeps is 0"),
        ({"schedule": [1, np.nan]}, r"schedule\[1\] is nan"),
        ({"schedule": [1], "sweeps": 5}, "either that or sweeps"),
        ({"k": 1.5}, "k is 1.5"),
        ({"epsilon": None}, "epsilon is None"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(InputError, match=message):
        digital.TransientlyChaoticNetwork(**settings)


def test_the_tsp_command_takes_a_digital_engine(tmp_path, capsys):
    (tmp_path / "square.csv").write_text("x,y\n0,0\n1,1\n0,1\n1,0\n0.5,1\n")
    assert app.run(["tsp", str(tmp_path / "square.csv"), "--engine", "tcnn", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["best"]["length"] == pytest.approx(4)


def test_the_recurrent_models_load_no_scikit_learn():
    code = "import sys, hopfield_vlsi.digital.engines; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
