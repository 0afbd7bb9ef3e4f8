import numpy as np
import pytest

from hopfield_vlsi.engines.solve import solve
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.files.design import load


def problem(tmp_path, text):
    (tmp_path / "design.toml").write_text(f"[problem]\n{text}")
    return load(tmp_path / "design.toml").problem


@pytest.mark.parametrize(
    ("text", "field", "expected"),
    [
        ('kind = "Max-Cut"\ngraph = [[0, 2], [2, 0]]\nanneal = 20\ntau = "10ns"', "cut", 2),
        ('kind = "ising"\ncouplings = [[0, 2], [0, 0]]\nfield = [1, 0]', "spins", [-1, 1]),
        ('kind = "qubo"\nmatrix = [[1, -4], [0, 2]]\nmaximize = true', "x", [0, 1]),
        ('kind = "constrained"\nlinear = [3, 1, 2]\na_eq = [1, 1, 1]\nb_eq = 2\npenalty = 9', "x", [0, 1, 1]),
        ('kind = "assignment"\ncosts = [[1, 5], [5, 1]]\nmaximize = true', "columns", [1, 0]),
        ('kind = "memory"\npatterns = [[1, 1, 0, 0, 1]]\ncue = [1, 1, 0, 0, 0]', "state", [1, 1, 0, 0, 1]),
        ('kind = "adc"\nbits = 3\ninput = 5.2', "code", 5),
        ('kind = "lp"\nc = [1, 2]\na_eq = [[1, 1]]\nb_eq = 3\nbounds = [0, 2]', "x", [2, 1]),
    ],
)
def test_each_kind(tmp_path, text, field, expected):
    np.testing.assert_allclose(
        getattr(solve(problem(tmp_path, text), "ode", 2).best, field), expected, rtol=1e-5
    )


def test_patterns_come_from_files_beside_the_design(tmp_path):
    (tmp_path / "a.txt").write_text("##\n..")
    (tmp_path / "b.txt").write_text("#.\n#?")
    memory = problem(tmp_path, 'kind = "memory"\npatterns = ["a.txt", "a.txt"]\ncue = "b.txt"')
    assert (memory.patterns.tolist(), memory.cue.tolist()) == ([[1, 1, -1, -1]] * 2, [1, -1, 1, 0])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "kind is missing; choose from tsp, maxcut"),
        ('kind = "maxcat"', "did you mean 'maxcut'"),
        ('kind = "adc"\nbit = 3', "did you mean 'bits'"),
        ('kind = "adc"\nbits = 30', "bits is 30"),
        ('kind = "constrained"\nlinear = [1]', "a_eq is missing"),
        ('kind = "qubo"\nmatrix = [[1, 2]]', "matrix is 1 x 2"),
    ],
)
def test_mistakes_name_their_place(tmp_path, text, message):
    with pytest.raises(InputError, match=rf"design.toml \[problem\].*{message}"):
        problem(tmp_path, text)
