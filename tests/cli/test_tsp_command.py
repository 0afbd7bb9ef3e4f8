import json

import numpy as np
import pytest
from PIL import Image

from hopfield_vlsi import TSP, figure, solve
from hopfield_vlsi.cli.app import run

TABLE = "city,x,y\n$A$,0,0\nC,3,4\n[red]B,3,0\nD,0,4\nE,-1.5,2\n"


@pytest.fixture
def cities(tmp_path):
    (tmp_path / "cities.csv").write_text(TABLE)
    return str(tmp_path / "cities.csv")


@pytest.mark.parametrize(
    "engine", ["fast", "ode", "tcnn", pytest.param("ngspice", marks=pytest.mark.ngspice)]
)
def test_json_lists_every_trial(cities, engine, capsys):
    assert run(["tsp", cities, "--engine", engine, "--trials", "2", "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert [trial["valid"] for trial in result["trials"]] == [True, True]
    assert (result["best"]["tour"], result["best"]["length"], result["optimum"]) == ([0, 2, 1, 3, 4], 15, 15)
    assert "after_two_opt" not in result


def test_two_opt_is_kept_apart(capsys, tmp_path):
    np.savetxt(tmp_path / "c.txt", np.random.default_rng(0).random((12, 2)))
    command = ["tsp", str(tmp_path / "c.txt"), "--formulation", "talavan-yanez", "--json"]
    run(command)
    plain = json.loads(capsys.readouterr().out)
    run([*command, "--two-opt"])
    both = json.loads(capsys.readouterr().out)
    assert both.pop("after_two_opt")["median_length"] < plain["median_length"]
    assert both == plain


def test_text_names_the_cities_and_labels_two_opt(cities, capsys):
    assert run(["tsp", cities, "--two-opt"]) == 0
    text = capsys.readouterr().out
    assert "$A$, [red]B, C, D, E" in text
    assert "not the circuit's result" in text


def test_no_tour_is_a_failure_with_a_picture(tmp_path, capsys):
    np.savetxt(tmp_path / "c.txt", np.random.default_rng(0).random((20, 2)))
    options = ["--formulation", "hopfield-tank", "--trials", "1", "--figure", str(tmp_path / "f.png")]
    assert run(["tsp", str(tmp_path / "c.txt"), *options, "--two-opt", "--json"]) == 1
    assert json.loads(capsys.readouterr().out)["best"] is None
    assert (tmp_path / "f.png").exists()


def test_the_animation_moves(cities, tmp_path):
    assert run(["tsp", cities, "--trials", "1", "--animation", str(tmp_path / "a.gif")]) == 0
    with Image.open(tmp_path / "a.gif") as gif:
        assert gif.n_frames > 10
    assert run(["tsp", cities, "--engine", "tcnn", "--animation", str(tmp_path / "b.gif")]) == 2


def test_the_figure_draws_the_tour_from_distances_alone():
    solution = solve(TSP(distances=TSP(np.random.default_rng(0).random((7, 2))).distances))
    chart, grid, _ = figure(solution).axes
    drawn = np.linalg.norm(np.diff(chart.lines[0].get_xydata(), axis=0), axis=1).sum()
    assert drawn == pytest.approx(solution.best.length)
    np.testing.assert_array_equal(grid.images[0].get_array().ravel(), solution.outcomes.outputs[0])
