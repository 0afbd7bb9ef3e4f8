import pytest

from hopfield_vlsi import InputError, load, read_graph, read_ising, read_qubo
from hopfield_vlsi.cli.app import run

QBSOLV = "c a title\np qubo 0 3 2 1\n0 0 -1\n2 2 -2\nc couplers\n0 2 4\n"


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("spin.coo", {"energy": -3.9, "variables": "spin"}),
        ("three_entries.coo", {"objective": -2.5, "x": [1, 1, 0, 1], "variables": "binary"}),
        ("sections.qubo", {"objective": -2.5}),
        ("biq_mac.sparse", {"objective": -6, "x": [1, 1, 0, 1]}),
    ],
)
def test_each_format_is_solved_as_its_own_tool_would(command, samples, name, expected):
    best = command("qubo", samples / name)["best"]
    assert best["direction"] == "minimize"
    for key, value in expected.items():
        assert best[key] == pytest.approx(value)


def test_comments_may_part_the_sections_of_a_qbsolv_file(samples):
    assert read_qubo(samples / "sections.qubo")[0].toarray().tolist() == [
        [-1, 4, 0],
        [0, -2, 1],
        [0, 0, -1.5],
    ]


def test_variables_count_from_zero_though_none_is_listed(command, samples, write):
    x = command("qubo", samples / "no_node_zero.qubo")["best"]["x"]
    assert (len(x), x[1:4]) == (5, [1, 0, 1])
    assert read_qubo(write("1 2 -1.000000", "one.coo"))[0].toarray().tolist() == [
        [0, 0, 0],
        [0, 0, -1],
        [0] * 3,
    ]


@pytest.mark.parametrize(
    ("name", "flags", "words"),
    [("spin.coo", [], ("minimize", "spin")), ("biq_mac.sparse", ["--maximize"], ("maximize", "binary"))],
)
def test_the_terminal_and_the_report_state_the_direction_and_the_variables(
    capsys, samples, tmp_path, name, flags, words
):
    assert run(["qubo", str(samples / name), *flags, "--report", str(tmp_path / "page.html")]) == 0
    lines = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert ["direction", words[0]] in lines and ["variables", words[1]] in lines
    assert all(f">{word}<" in (tmp_path / "page.html").read_text() for word in words)


def test_one_problem_under_a_size_line_needs_its_direction(command, samples, write):
    path = write((samples / "biq_mac.sparse").read_text(), "q.txt")
    assert "give --minimize or --maximize" in command("qubo", path, status=2)["error"]
    assert command("qubo", path, "--minimize")["best"]["objective"] == -6
    assert command("qubo", path, "--maximize")["best"]["objective"] == 10
    design = '[problem]\nkind = "qubo"\nmatrix = "q.txt"\n'
    assert load(write(design + "maximize = false", "q.toml")).problem.least_cost == -6
    with pytest.raises(InputError, match="set maximize"):
        read_qubo(path)


def test_coo_with_no_header_needs_its_kind_of_variable(command, samples, write):
    path = write((samples / "spin.coo").read_text().partition("\n")[2], "bare.coo")
    assert "--binary or --ising" in command("qubo", path, status=2)["error"]
    assert command("qubo", path, "--binary")["best"]["objective"] == 0
    assert command("qubo", path, "--ising")["best"]["energy"] == pytest.approx(-3.9)


def test_the_header_counts_under_any_suffix_and_pairs_add_up(write):
    couplings, field = read_ising(write("# vartype=SPIN\n0 1 2\n1 0 2\n1 1 3", "bqm.txt"))
    assert (couplings.toarray().tolist(), field.tolist()) == ([[0, 4], [4, 0]], [0, 3])


@pytest.mark.parametrize(
    "text", ["0 0 -2.0\n0 2 1.5\n1 3 -0.5", "0 0 1\n0 1 2\n1 2 -3", "2 1 5\n1 3 1\n3 3 2"]
)
def test_three_lines_that_may_be_entries_or_a_matrix(write, text):
    with pytest.raises(InputError, match="3 x 3 matrix or the entries"):
        read_qubo(write(text))
    assert read_qubo(write("3\n" + text))[0].ravel().tolist() == list(map(float, text.split()))


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (read_qubo, "# vartype=SPIN\n0 1 1", "variables are spins"),
        (read_ising, "# vartype=BINARY\n0 1 1", "QUBO over 0/1"),
        (read_graph, QBSOLV, "QUBO over 0/1"),
        (read_qubo, "# vartype=INTEGER\n0 1 1", "vartype is INTEGER"),
        (read_qubo, "# vartype=BINARY\n", "no entries"),
        (read_qubo, "# vartype=BINARY\n0 1 1\n1 2\n", "line 3 has 2 numbers"),
        (read_qubo, "# vartype=BINARY\n0 9999999999 1\n", "line 2 has the index 9999999999"),
        (read_qubo, QBSOLV[:-6], "line 2 announces 2 diagonal entries and 1 couplers, but there are 2 and 0"),
        (read_qubo, QBSOLV.replace("0 2 4", "0 3 4"), "line 6 has the index 3"),
        (read_qubo, QBSOLV.replace("2 2 -2", "0 0 -2"), "line 4 repeats"),
        (read_qubo, QBSOLV.replace("0 3 2 1", "3 2 1"), "line 2 should read"),
        (read_qubo, QBSOLV.replace("0 3 2 1", "0 9999999999 2 1"), "9,999,999,999 variables"),
    ],
)
def test_the_wrong_kind_and_damage_are_refused(write, read, text, message):
    with pytest.raises(InputError, match=message):
        read(write(text))
