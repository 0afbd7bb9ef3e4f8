import csv

import numpy as np
import pytest

from hopfield_vlsi import InputError, load, read_tsp, solve

MATRIX = np.array([[0, 1, 2, 3], [1, 0, 4, 5], [2, 4, 0, 6], [3, 5, 6, 0]])
RECTANGLE = np.array([[0, 3, 5, 4], [3, 0, 4, 5], [5, 4, 0, 3], [4, 5, 3, 0]])
HEAD = "NAME: r\nTYPE: TSP\nDIMENSION: 4\nEDGE_WEIGHT_TYPE: EUC_2D\n"
PLAIN = HEAD + "NODE_COORD_SECTION\n1 0 0\n2 3 0\n3 3 4\n4 0 4\n"
EXPLICIT = "DIMENSION: 4\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: {}\nEDGE_WEIGHT_SECTION\n{}\nEOF\n"


@pytest.fixture
def read(tmp_path):
    def from_text(text, name="cities.txt"):
        (tmp_path / name).write_text(text)
        return load(tmp_path / name).problem if name.endswith(".toml") else read_tsp(tmp_path / name)

    return from_text


@pytest.mark.parametrize(("name", "length"), [("pcb442", 221440), ("gr666", 423710), ("att532", 309636)])
def test_tsplibs_own_checks_of_the_distance_functions(data, name, length):
    problem = read_tsp(data / "tsplib" / f"{name}.tsp")
    assert problem.length(range(problem.cities)) == length


def optima(data):
    with (data / "tsplib" / "optima.csv").open() as file:
        return {row["name"]: int(row["optimum"]) for row in csv.DictReader(file)}


def test_published_tours_have_the_published_lengths(data):
    files = list((data / "tsplib").glob("*.opt.tour"))
    assert files
    for file in files:
        name, words = file.name.split(".")[0], file.read_text().split("TOUR_SECTION")[1].split()
        problem = read_tsp(file.with_name(f"{name}.tsp"))
        assert problem.length(np.array(words[: problem.cities], int) - 1) == optima(data)[name]


@pytest.mark.parametrize("name", ["burma14.tsp", "gr17.tsp", "br17.atsp"])
def test_exact_optima_are_the_published_ones(data, name):
    assert read_tsp(data / "tsplib" / name).least_cost == optima(data)[name.split(".")[0]]


@pytest.mark.parametrize("name", ["ulysses16.tsp", "br17.atsp", "fri26.tsp", "bayg29.tsp"])
def test_the_circuit_comes_close_on_public_instances(data, name):
    solution = solve(read_tsp(data / "tsplib" / name), trials=4)
    assert solution.valid_rate == 1
    assert solution.best.length <= 1.06 * optima(data)[name.split(".")[0]]


@pytest.mark.parametrize(
    ("layout", "values"),
    [
        ("FULL_MATRIX", "0 1 2 3 1 0 4 5\n2 4 0 6 3 5 6 0"),
        ("UPPER_ROW", "1 2 3 4 5 6"),
        ("LOWER_ROW", "1 2 4 3 5 6"),
        ("UPPER_COL", "1 2 4 3 5 6"),
        ("LOWER_COL", "1 2 3 4 5 6"),
        ("UPPER_DIAG_ROW", "0 1 2 3 0 4 5 0 6 0"),
        ("LOWER_DIAG_ROW", "0 1 0 2 4 0 3 5 6 0"),
        ("UPPER_DIAG_COL", "0 1 0 2 4 0 3 5 6 0"),
        ("LOWER_DIAG_COL", "0 1 2 3 0 4 5 0 6 0"),
    ],
)
def test_every_matrix_format(read, layout, values):
    np.testing.assert_array_equal(read(EXPLICIT.format(layout, values)).distances, MATRIX)


def test_an_asymmetric_matrix_runs_from_row_to_column(read):
    problem = read("TYPE: ATSP\n" + EXPLICIT.format("FULL_MATRIX", "999 1 2 3 7 999 4 5 8 9 999 6 1 1 1 999"))
    assert problem.length([0, 1, 2, 3]) == 1 + 4 + 6 + 1


@pytest.mark.parametrize(
    ("kind", "place", "distance"),
    [
        ("EUC_2D", "1.5 2", 3),
        ("CEIL_2D", "1 1", 2),
        ("EUC_3D", "2 3 6", 7),
        ("MAN_2D", "1.3 -2.3", 4),
        ("MAN_3D", "1 2 -3", 6),
        ("MAX_2D", "1 -2.6", 3),
        ("MAX_3D", "1 2 5", 5),
        ("ATT", "10 10", 5),
        ("GEO", "0.30 0", 56),
        ("XRAY1", "350 3 4", 1000),
        ("XRAY2", "350 15 4", 1000),
    ],
)
def test_every_weight_type(read, kind, place, distance):
    origin = " 0" * len(place.split())
    text = f"DIMENSION: 3\nEDGE_WEIGHT_TYPE: {kind}\nNODE_COORD_SECTION\n1{origin}\n2 {place}\n3{origin}"
    assert read(text).distances[0, 1] == distance


@pytest.mark.parametrize(
    "text",
    [
        PLAIN + "EOF\nanything",
        PLAIN.lower().replace(": ", " : ").replace("\n", "\r\n\r\n"),
        "My cities\n" + PLAIN.replace("TSP", "TSP (remark)").replace(" 4\nE", "4\nCOMMENT: a\nCOMMENT: b\nE"),
        "0 0\n3 0\n3 4\n0 4",
        "0,3,3,0\n0,0,4,4",
        "1,0,0\n2,3,0\n3,3,4\n4,0,4",
        "0.5,0,0\n0.5,3,0\n0.5,3,4\n0.5,0,4",
        "id;Y (km);demand;X (km)\n7;0;1;0\n9;0;5;3\n12;4;2;3\n20;4;9;0",
        "0,3,5,4\n3,0,4,5\n5,4,0,3\n4,5,3,0",
        "0,3,5,4\n0,0,4,5\n0,0,0,3\n0,0,0,0",
        ",Z,W,X,Y\nW,4,0,3,5\nX,5,3,0,4\nY,3,5,4,0\nZ,0,4,5,3",
        "inf,3,5,4\n3,inf,4,5\n5,4,inf,3\n4,5,3,inf",
        "1,2,3,4\n0,3,5,4\n3,0,4,5\n5,4,0,3\n4,5,3,0",
    ],
)
def test_one_instance_in_many_forms(read, text):
    np.testing.assert_array_equal(read(text).distances, RECTANGLE)


@pytest.mark.parametrize(
    "text",
    ["city,x,y\nA,0,0\nB b,3,0\nC,3,4", "A,0,0\nB b,3,0\nC,3,4", ",A,B b,C\nA,0,3,5\nB b,3,0,4\nC,5,4,0"],
)
def test_names_are_kept(read, text):
    problem = read(text)
    assert problem.names == ("A", "B b", "C")
    np.testing.assert_array_equal(problem.distances, RECTANGLE[:3, :3])


def test_latitude_and_longitude_give_kilometres_on_the_globe(read):
    problem = read("name,Latitude,Longitude\npole,90,0\nwest,0,179\neast,0,-179")
    assert problem.distances[1] == pytest.approx([10007.6, 0, 222.4], abs=0.1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PLAIN.replace("4 0 4\n", ""), "line 8: .* 3 cities"),
        (PLAIN.replace("4 0 4\n", "4 0"), "line 9: '4 0'"),
        (PLAIN + "5 1 1", "line 10: .* 5 cities"),
        (PLAIN.replace("2 3 0", "2 x 0"), "line 7: '2 x 0'"),
        (PLAIN.replace("2 3 0", "2 nan 0"), "line 7: '2 nan 0'"),
        (PLAIN.replace("2 3 0", "1 3 0"), "line 7: city 1 is listed twice"),
        (PLAIN.replace(": 4", ": 1000000000"), "line 3: .*1,000,000,000 cities"),
        (PLAIN.replace(": 4", ": four"), "line 3: DIMENSION is 'four'"),
        (PLAIN.replace("DIMENSION: 4\n", ""), "line 8: .* no DIMENSION"),
        (PLAIN.replace("EUC_2D", "SPECIAL"), "line 4: unknown EDGE_WEIGHT_TYPE"),
        (PLAIN.replace("TSP", "CVRP"), "line 2: unknown TYPE"),
        (PLAIN + "FIXED_EDGES_SECTION\n1 2\n-1", "line 10: .*FIXED_EDGES_SECTION"),
        (PLAIN + PLAIN, "line 10: NAME was given on line 1"),
        (EXPLICIT.format("UPPER_ROW", "1 2 3\n4 5"), "line 6: .* 5 distances .* 6"),
        (EXPLICIT.format("UPPER_ROW", "1 2 3\n4 -5 6"), "line 6: .*negative"),
        ("0,0\n1,1\n2,\n3,1", "line 3"),
        ("0,1,7\n0,2,5\n1,2,4\n1,3,4", "head the coordinates"),
        ("lat,lon\n0,0\n120,1\n2,2", "latitude 120"),
        ("0,1,inf\n1,0,1\n1,1,0", r"distances\[0\]\[2\] is inf"),
    ],
)
def test_a_bad_file_is_refused_with_its_place(read, text, message):
    with pytest.raises(InputError, match=f"cities.txt: .*{message}"):
        read(text)


def test_a_design_takes_a_file_coordinates_or_distances(read):
    read(PLAIN, "r.tsp")
    head = '[problem]\nkind = "tsp"\nanneal = 50\nnames = ["a", "b", "c", "d"]\n'
    for line in (
        'cities = "r.tsp"',
        "cities = [[0, 0], [3, 0], [3, 4], [0, 4]]",
        f"distances = {RECTANGLE.tolist()}",
    ):
        problem = read(head + line, "d.toml")
        np.testing.assert_array_equal(problem.distances, RECTANGLE)
        assert (problem.anneal, problem.names) == (50, ("a", "b", "c", "d"))
    with pytest.raises(InputError, match=r"\[problem\]: give either cities"):
        read(head, "d.toml")


def test_a_name_of_two_lines(samples):
    assert read_tsp(samples / "two_line_name.csv").names == ("North Gate", "Mill", "Ford", "Hill")


def test_a_name_with_an_accent(command, samples):
    result = command("tsp", samples / "accents.csv", "--engine", "ode")
    assert (result["names"][0], result["best"]["length"]) == ("Zoëville", 4)
