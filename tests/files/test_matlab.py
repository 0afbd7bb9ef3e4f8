from contextlib import suppress

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hopfield_vlsi import InputError, load, read_graph, read_qubo, read_tsp
from hopfield_vlsi.files.tables import read_matrix, read_table, read_vector

W = np.array([[0, 1.5, 7], [2.5, 0, 8], [3, -5.5, 0]])
ROWS = "         0    1.5000    7.0000\n    2.5000         0    8.0000\n    3.0000   -5.5000         0\n"
BLOCKS = "  Columns 1 through 2\n\n 0 1.5\n 2.5 0\n 3 -5.5\n\n  Column 3\n\n 7\n 8\n 0\n"
SPARSE = "   (2,1)  2.5\n   (3,1)  3\n   (1,2)  1.5\n   (3,2)  -5.5\n   (1,3)  7\n   (2,3)  8\n"
BY = "\N{MULTIPLICATION SIGN}"
VARIABLES = {
    "W": W,
    "b": [[0.5, -1, 2]],
    "s": [[3]],
    "S": W,
    "D": np.diag([1, 2, 3]),
    "L": W > 2,
    "I": 2 * W,
    "r": [[1, 3, 5, 7]],
    "F": W,
    "P": np.eye(3)[:, [1, 2, 0]],
}


def test_a_design_takes_the_common_factor(samples):
    assert load(samples / "matlab_scale.toml").model.conductance[0, 1] == pytest.approx(1.5e-5, rel=1e-15)


@pytest.mark.parametrize(
    ("text", "factor"),
    [
        (f">> G\n\nG =\n\n   1.0e+03 *\n\n{ROWS}\n>> ", 1e3),
        (f"   1.0e-004 *\n{ROWS}", 1e-4),
        (f"Run 7\nnet.IW{{1,1}} =\n1.0e-04 *\n{ROWS}".replace("\n  ", "\n"), 1e-4),
        (f"G =\n\n   1.0e-04 *\n\n{BLOCKS}", 1e-4),
        (BLOCKS, 1),
        (f"G =\n\n  3{BY}3 single matrix\n\n   1.0e-04 *\n\n{ROWS}", 1e-4),
        (f"G = 3{BY}3\n10-4 {BY}\n{ROWS}", 1e-4),
        (f"G = 3{BY}3\n10⁻⁴ {BY}\n{ROWS}", 1e-4),
        (f"G = 3{BY}3\n103 {BY}\n{ROWS}", 1e3),
        (f"G =\n\n  3{BY}3 sparse double matrix (6 nonzeros)\n\n   1.0e-04 *\n\n{SPARSE}", 1e-4),
        (f"G =\n\nCommon scale factor is 1.0e+03\n\n{ROWS}", 1e3),
    ],
)
def test_displays(write, text, factor):
    np.testing.assert_allclose(read_table(write(text)).values, W * factor, rtol=1e-15)


def test_a_unit_in_a_comment_applies_with_the_factor(write):
    assert read_vector(write("% C in pF\nC =\n   1.0e+03 *\n   1.0  2.0"), "F").tolist() == [1e-9, 2e-9]


@pytest.mark.parametrize("file", ["octave_saved.txt", "octave_displayed.txt"])
@pytest.mark.parametrize("name", VARIABLES)
def test_what_octave_wrote(samples, file, name):
    assert np.array_equal(read_table(f"{samples / file}:{name}").values.ravel(), np.ravel(VARIABLES[name]))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("G", W * 1e-5),
        ("wide", np.arange(1, 23).reshape(11, 2).T * 1e-5),
        ("tiny", np.diag([1e-5, 2e-5, 3e-5])),
        ("nine", np.arange(1, 19).reshape(9, 2).T * 1.5),
    ],
)
def test_octaves_factors_and_blocks(samples, name, expected):
    np.testing.assert_allclose(read_table(f"{samples}/octave_displayed.txt:{name}").values, expected)


@pytest.mark.parametrize("file", ["octave_saved.txt", "octave_displayed.txt"])
def test_several_variables_need_a_choice_and_complex_ones_are_refused(samples, file):
    with pytest.raises(InputError, match=f"choose one as {file}:"):
        read_matrix(samples / file)
    with pytest.raises(InputError, match=r"unknown array 'Z'|give a real number"):
        read_matrix(f"{samples / file}:Z")


@pytest.mark.parametrize("rows", [" 0 2k\n 3k 0", " a b\n 0 2000\n 3000 0", " 0, 2000\n 3000, 0"])
def test_a_typed_table_may_have_a_title_like_a_displays(write, rows):
    assert read_matrix(write(f"G =\n{rows}\n"), "").tolist() == [[0, 2000], [3000, 0]]


def test_a_mat_file_may_be_text(samples, write):
    path = write((samples / "octave_saved.txt").read_text(), "net.mat")
    assert np.array_equal(read_matrix(f"{path}:W"), W)
    assert read_qubo(write("2\n1 -2\n-2 3\n", "dense.mat"))[0].tolist() == [[1, -2], [-2, 3]]


def test_every_kind_of_problem_takes_the_factor(write):
    path = write("D =\n\n   1.0e+03 *\n\n  0 1 2\n  1 0 3\n  2 3 0\n")
    for matrix in read_graph(path), read_qubo(path)[0], read_tsp(path).distances:
        assert matrix[1, 2] == 3000


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BLOCKS.replace("Column 3", "Column 4"), "line 7 should go on at column 3"),
        (BLOCKS[:-3], "line 7 heads 2 rows"),
        (BLOCKS.partition("  Column 3")[0], "columns after 2 are missing"),
        (f"G = 4{BY}4\n{ROWS}", "announces 16 values, but there are 9"),
        (f"G =\n{ROWS}   ⋮\n", "left out at line 5"),
        (f"G =\n{ROWS}   1.0e-04 *\n{ROWS}", "line 5"),
        (f"G =\n{SPARSE}", "without its size"),
        ("G =\n   0.0 + 1.5i   2.0 + 0.0i\n   0.0 + 1.5i   2.0 + 0.0i\n", r"line 2 holds '\+'"),
        ("G =\n   1   NaN\n   0   1\n", "line 2 holds 'NaN'"),
        ("1.0e-04 *,,\n0,1,2\n1,0,3\n2,3,0\n", "line 1 holds a common factor"),
        ("# name: W\n# type: matrix\n# rows: 2\n# columns: 2\n 1 2\n", "announces 4 values"),
        ("# name: W\n# type: matrix\n# rows: 99999\n# columns: 99999\n 1 2\n", "past the limit"),
    ],
)
def test_a_damaged_display_is_refused(write, text, message):
    with pytest.raises(InputError, match=message):
        read_table(write(text))


@settings(derandomize=True, deadline=None, max_examples=200, suppress_health_check=list(HealthCheck))
@given(
    st.sampled_from(["octave_saved.txt", "octave_displayed.txt"]), st.sampled_from([*VARIABLES]), st.data()
)
def test_a_lost_line_gives_numbers_or_an_input_error(samples, write, file, name, data):
    lines = (samples / file).read_text().split("\n")
    del lines[data.draw(st.integers(0, len(lines) - 1))]
    with suppress(InputError):
        assert np.isfinite(read_table(f"{write('\n'.join(lines))}:{name}").values).all()
