"""Designs whose data has two readings. Unless it is said otherwise, the values are those of version 0.1.0."""

import numpy as np
import pytest

import hopfield_vlsi as hv

SQUARE = "1,0,0,1\n0,1,1,1\n1,1,0,0\n0,0,1,0\n"
WIDE = "1,0,1,0,1,1\n0,1,1,0,0,1\n"
QUBO, MEMORY = 'kind = "qubo"\nmatrix = ', 'kind = "memory"\npatterns = '


@pytest.fixture
def posed(write):
    """Write the files and a design with those keys, and return its problem."""

    def problem(keys, files):
        for name, text in files.items():
            write(text, name)
        return hv.load(write(f"[problem]\n{keys}\n", "design.toml")).problem

    return problem


@pytest.mark.parametrize(
    ("files", "shape"),
    [
        ({"a.csv": SQUARE}, (4, 4)),
        ({"a.txt": SQUARE.replace(",", "")}, (4, 4)),
        ({"a.csv": WIDE, "b.csv": WIDE}, (4, 6)),
        ({"a.csv": SQUARE, "b.csv": "1,1,1,0\n"}, (5, 4)),
    ],
)
def test_a_design_takes_tables_for_rows_of_patterns(posed, caplog, tmp_path, files, shape):
    assert posed(MEMORY + str(list(files)), files).patterns.shape == shape
    assert len(caplog.records) == 1 and 'set layout to "pictures"' in caplog.text
    assert posed(MEMORY + f'{list(files)}\nlayout = "rows"', files).patterns.shape == shape
    assert len(caplog.records) == 1
    with pytest.raises(hv.InputError, match="may be one picture"):
        hv.read_patterns([tmp_path / name for name in files])


def test_square_tables_in_several_files_are_pictures_unless_the_cue_is_one_row(posed):
    files, keys = {"a.csv": SQUARE, "b.csv": SQUARE}, MEMORY + '["a.csv", "b.csv"]'
    assert posed(keys + "\ncue = [1, 0, 0, 1]", files).patterns.shape == (8, 4)
    assert posed(keys, files).shape == posed(keys + '\ncue = "a.csv"', files).shape == (4, 4)  # 0.1.0: (4,)


@pytest.mark.parametrize("last", ["", "\n # \n###\n"])
def test_a_line_of_spaces_parts_a_designs_pictures(posed, last):
    memory = posed(MEMORY + '"a.txt"', {"a.txt": "###\n# #\n   \n# #\n###\n" + last})
    assert (len(memory.patterns), memory.shape) == (2 + bool(last), (2, 3))


@pytest.mark.parametrize(
    ("name", "text", "matrix", "maximize", "note"),
    [
        ("q.txt", "2 3\n1 1 5\n1 2 -3\n2 2 -1\n", [[5, -3], [-3, -1]], True, "set maximize to false"),
        ("q.txt", "0 0 -2\n0 2 1.5\n1 3 -1\n", [[0, 0, -2], [0, 2, 1.5], [1, 3, -1]], False, "i, j and q"),
        ("q.coo", "1 1 -1\n1 2 2\n2 1 3\n2 2 -4\n", [[-1, 2], [3, -4]], False, "vartype=SPIN"),
    ],
)
def test_a_design_settles_a_qubo_that_the_command_asks_about(
    posed, command, caplog, tmp_path, name, text, matrix, maximize, note
):
    qubo = posed(QUBO + repr(name), {name: text})
    assert (qubo.matrix.toarray().tolist(), qubo.maximize) == (matrix, maximize)
    assert len(caplog.records) == 1 and note in caplog.text
    assert "error" in command("qubo", tmp_path / name, status=2)


@pytest.mark.parametrize("text", ["1 2 1\n2 3 1\n", "1 2\n2 3\n", "3 2\n1 2 1\n2 3 1\n"])
def test_a_designs_graph_may_be_any_list_named_coo(posed, text):
    graph = posed('kind = "maxcut"\ngraph = "g.coo"', {"g.coo": text}).adjacency
    assert np.array_equal(graph.toarray(), np.eye(3, k=1) + np.eye(3, k=-1))


@pytest.mark.parametrize("second", ["T", "X"])
def test_a_designs_picture_may_be_named_after_the_mark_that_draws_it(posed, second):
    memory = posed(MEMORY + '"a.txt"', {"a.txt": f"X\nX X\n X\n\n{second}\nXXX\n X\n"})
    assert memory.patterns.tolist() == [[1, -1, 1, -1, 1, -1], [1, 1, 1, -1, 1, -1]]


def test_a_string_of_ones_is_a_pattern_like_its_neighbours(posed):
    memory = posed(MEMORY + '["a.txt", "b.txt"]', {"a.txt": "11111\n", "b.txt": "10010\n"})
    assert memory.patterns.tolist() == [[1] * 5, [1, -1, -1, 1, -1]]


@pytest.mark.parametrize("form", ["[{}]", "Q =\n\n{}\n"])
def test_a_printed_array_may_list_a_qubos_entries(posed, form):
    qubo = posed(QUBO + '"q.txt"', {"q.txt": form.format("1 1 -1\n1 2 2\n2 1 3\n2 2 -4")})
    assert qubo.matrix.toarray().tolist() == [[-1, 2], [3, -4]]


def test_what_no_design_could_mean_is_still_asked_about(posed):
    with pytest.raises(hv.InputError, match="3 x 3 matrix or the entries"):
        posed(QUBO + '"q.txt"', {"q.txt": "0 0 1\n0 1 2\n1 1 -3\n"})
    with pytest.raises(hv.InputError, match="set layout"):
        posed(MEMORY + '"a.csv"', {"a.csv": SQUARE + "1,1,1,0\n"})


@pytest.mark.parametrize(
    ("name", "size", "least"),
    [("spin.coo", 4, -3.9), ("three_entries.coo", 4, -2.5), ("biq_mac.sparse", 4, -6)],
)
def test_what_a_file_states_wins_over_the_former_misreading(posed, samples, caplog, name, size, least):
    problem = posed(QUBO + repr(name), {name: (samples / name).read_text()})
    assert (problem.size, problem.least_cost) == (size, pytest.approx(least))
    assert not caplog.records


def test_three_lines_named_coo_are_entries_and_no_longer_a_matrix(posed):
    assert posed(QUBO + '"q.coo"', {"q.coo": "0 0 -2\n0 2 1.5\n1 3 -0.5\n"}).least_cost == -2.5
