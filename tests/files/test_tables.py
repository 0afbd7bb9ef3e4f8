import pickle
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from hopfield_vlsi.errors import InputError
from hopfield_vlsi.files.table import counts
from hopfield_vlsi.files.tables import read_matrix, read_table, read_vector
from hopfield_vlsi.files.text import read_text

quick = settings(derandomize=True, deadline=None, max_examples=150, suppress_health_check=list(HealthCheck))
MATRIX = [[0, -1.5, 2], [0.25, 0, 1200.5], [3, -4, 0]]
ROWS = "0,-1.5,2\n0.25,0,1200.5\n3,-4,0\n"
CITIES = [[100, 200], [300, 450], [7, 500]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "latin-1"])
@pytest.mark.parametrize("text", ["µ", "Köln,1,2\r\n", "1,2\r3,4", ""])
def test_text_in_each_encoding(write, encoding, text):
    assert read_text(write(text.encode(encoding))) == text.replace("\r\n", "\n").replace("\r", "\n")


@pytest.mark.parametrize(
    "text",
    [
        ROWS,
        "0;-1,5;2\r\n0,25;0;1.200,5\r\n3;-4;0\r\n",
        "sep=;\n0;-1,5;2;\n0,25;0;1200,5;\n3;-4;0;\n",
        "  0  -1,5  2\n0,25 0 1200,5\n3 -4 0",
        '0,"-1,5",2\n"0,25",0,"1200,5"\n3,-4,0',
        "0\t\N{MINUS SIGN}1.5\t2\n0.25\t0\t1,200.5\n3\t-4\t0",
        "0 -1.5D0 2;\n0.25 0 1.2005D+03;\n3 -4 0;",
        "Weights of run 7,,\n,,\n" + ROWS + ",,\n",
        "Weights for 3 neurons\n" + ROWS.replace(",", " ") + "EOF\n",
        "Date: 2024-05-01\nGain,5\nn0,n1,n2\n" + ROWS,
        "# made by savetxt\n% or MATLAB\n0,-1.5,2 # first\n\n0.25,0,1200.5\n3,-4,0",
        "3\n" + ROWS,
        "3 3\n" + ROWS.replace(",", " "),
        "3,3,\n" + ROWS,
        "0,1,2\n" + ROWS,
        "1,0,-1.5,2\n2,0.25,0,1200.5\n3,3,-4,0",
        ",0,1,2\n0,0,-1.5,2\n1,0.25,0,1200.5\n2,3,-4,0",
        "to/from,1,2,3\n1,0,-1.5,2\n2,0.25,0,1200.5\n3,3,-4,0",
        "   0 1 2\n0  0 -1.5 2\n1 0.25 0 1200.5\n2 3 -4 0",
        '"V1" "V2" "V3"\n"1" 0 -1.5 2\n"2" 0.25 0 1200.5\n"3" 3 -4 0',
        ",0,1,2\nn0,0,-1.5,2\nn1,0.25,0,1200.5\nn2,3,-4,0",
        ",c,a,b\na,2,0,-1.5\nb,1200.5,0.25,0\nc,0,3,-4\nTotal,1202.5,3.25,-5.5",
        ",,,\n,0,-1.5,2\n,0.25,0,1200.5\n,3,-4,0",
        "W = [0 -1.5 2; 0.25 0 1200.5; 3 -4 0];",
        str(np.array(MATRIX)),
        repr(np.array(MATRIX)),
    ],
)
def test_matrices_as_people_save_them(write, text):
    assert read_matrix(write(text)).tolist() == MATRIX


@pytest.mark.parametrize(
    "text",
    [
        "0.5\n-1\n2.25",
        "0.5, -1, 2.25",
        "0,5\n-1\n2,25",
        "bias\n0,5\n-1,0\n2,25",
        "0,5;-1;2,25",
        "3\n0.5\n-1\n2.25",
        "3\n0.5 -1 2.25",
        "Bias of run 7\n0.5\n-1\n2.25",
        ",0\n0,0.5\n1,-1\n2,2.25",
        "0,0.5\n1,-1\n2,2.25",
        "i,bias\n1,0.5\n2,-1\n3,2.25",
        "a,b,c\n0.5,-1,2.25",
        "0,1,2\n0.5,-1,2.25",
        "bias,0.5,-1,2.25",
        "a,0.5\nb,-1\nc,2.25",
    ],
)
def test_vectors_as_people_save_them(write, text):
    assert read_vector(write(text), size=3).tolist() == [0.5, -1, 2.25]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("100 200\n300 450\n7 500", None),
        ("Depots, north\n100 200\n300 450\n7 500", None),
        ("Survey of 2024\n100\t200\n300 450\n7 500", None),
        ("3\n100 200\n300 450\n7 500", None),
        ("3 2\nx y\n100 200\n300 450\n7 500", None),
        ("id;x;y\n11;100;200\n5;300;450\n8;7;500", ("11", "5", "8")),
        ("Tour of 3 cities\nNew York 100 200\nOslo 300 450\nRio 7 500", ("New York", "Oslo", "Rio")),
        ('#,city,x,y\n1,"Paris, TX",100,200\n2,B,300,450\n3,End,7,500', ("Paris, TX", "B", "End")),
        ("x,y,name\n100,200,A\n300,450,B\n7,500,C\n\nSource: survey", ("A", "B", "C")),
        ("name,x,y\nA,100,200\n1984,300,450\nC,7,500", ("A", "1984", "C")),
    ],
)
def test_city_lists(write, text, names):
    table = read_table(write(text))
    assert (table.values.tolist(), table.row_labels) == (CITIES, names)


def test_a_column_that_counts_stays_until_the_caller_drops_it(write):
    table = read_table(write("1 5 6\n2 7 8\n3 9 9"))
    assert table.values.shape == (3, 3)
    assert table.without_index().values.tolist() == [[5, 6], [7, 8], [9, 9]]


def test_cells_may_be_quantities_and_a_column_may_be_chosen(write):
    assert read_vector(write("4.7 pF\n10 nF"), "F").tolist() == [4.7e-12, 1e-8]
    path = write("neuron,C,R\n0,1p,4k7\n1,2p,inf")
    assert read_vector(
        write("neuron,bias,gain\n0,0.1,5\n1,0.2,6", "n.csv").with_name("n.csv:Gain")
    ).tolist() == [5, 6]
    assert read_vector(f"{path}:R", "Ohm").tolist() == [4700, np.inf]


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (read_matrix, "0,1\n,0", "line 2, column 1 is empty"),
        (read_matrix, ",1\n1,0", "line 1, column 1 is empty"),
        (read_matrix, "0,nan\n1,0", "line 1, column 2 holds 'nan'"),
        (read_matrix, "#N/A,1\n1,0", "line 1, column 1 holds '#N/A'"),
        (read_matrix, "0,inf\n1,0", r"\[0\]\[1\] is inf"),
        (read_matrix, "0,1,2\n1,0,3", "2 x 3 values; give a square"),
        (read_matrix, "0,1\n1,0\n1,1", "3 x 2 values; give a square"),
        (read_matrix, "1,2,3\n4,5,6\n7,8,9\n10,11,12", "4 x 3 values"),
        (read_matrix, "1 2 3\n4 5 6\n7 8 9 1", "line 3 has 4 numbers"),
        (read_matrix, "5\n1 2\n3 4", "line 1"),
        (read_matrix, "1,000\t2\n3\t4", "decimals or thousands"),
        (read_matrix, "0,5;1.234\n0,25;1", "line 1, column 2 holds '1.234'"),
        (read_matrix, "a,b\n", "no numbers"),
        (read_matrix, "", "no numbers"),
        (read_matrix, pickle.dumps(np.eye(2)), "not a text file"),
        (read_table, "10.5 20.5 1\n1,2,3\n4,5,6", "line 2, column 1"),
        (read_table, "1.5 2 1\n10,20,30\n40,50,60", "line 1, column 1"),
        (read_table, "A,n/a,2\nB,3,4\nC,5,6", "line 1, column 2"),
        (read_table, "name,x,y\nA,?,?\nB,3,4\nC,5,6", "line 2, column 2"),
        (read_table, "A,1,2\nB,3,4\nC,,", "line 3, column 2 is empty"),
        (read_table, "1,2,3x\n4,5,6x", "line 1, column 3"),
        (read_table, "2 2\n1 5\n3 4", "data or the table's size"),
        (read_vector, "a,b\n5,2\n3,4", "choose a column as table.csv:b"),
        (lambda path: read_vector(path, size=2), "0\n0.1\n0.2", "3 x 1 values"),
        (lambda path: read_vector(path, size=4), "0,5\n1,25\n2,5\n3,75", "decimals or part two columns"),
        (lambda path: read_vector(path, size=2), '"10,000"\n"4,700"', "decimals or thousands"),
        (lambda path: read_vector(path, "F"), "4.7,pF\n10,pF", "apart from its number"),
        (lambda path: read_vector(path, "F"), "4.7 kOhm\n10 kOhm", "numbers in F, not '10 kOhm'"),
    ],
)
def test_faults_and_ambiguities_are_named(write, read, text, message):
    with pytest.raises(InputError, match=rf"^\S*table\.csv: .*{message}"):
        read(write(text))


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf_16_needs_no_mark(write, encoding):
    assert read_matrix(write(ROWS.encode(encoding))).tolist() == MATRIX


def test_a_missing_file_and_a_folder(tmp_path):
    with pytest.raises(InputError, match=r"absent\.csv: no such file"):
        read_table(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="not a regular file"):
        read_text(tmp_path)


@quick
@given(
    matrix=st.integers(2, 5).flatmap(
        lambda n: arrays(float, (n, n), elements=st.integers(-3, 3) | st.floats(-1e30, 1e30))
    ),
    marks=st.sampled_from([",.", ";.", ";,", "\t.", "\t,", " .", " ,"]),
    top=st.sampled_from(["", "Weights, final\n\n", "# comment 1 2\n", "{n}\n"]),
    header=st.booleans(),
    labels=st.booleans(),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    newline=st.sampled_from(["\n", "\r\n", "\r", "\n\n"]),
)
def test_any_matrix_survives_any_dress(write, matrix, marks, top, header, labels, encoding, newline):
    # Over a column of 1, 2, 3, two words and a comma are how R heads two columns.
    assume("," not in top or not counts(matrix[:, 0]))
    names = [f"é{k}" for k in range(len(matrix))]
    rows = [[f"{value:.17e}".replace(".", marks[1]) for value in row] for row in matrix]
    rows = [names] * header + rows
    if labels:
        rows = [[name, *row] for name, row in zip(["neuron"] * header + names, rows, strict=True)]
    text = top.format(n=len(matrix)) + newline.join(map(marks[0].join, rows))
    assert np.array_equal(read_matrix(write(text.encode(encoding))), matrix)


@quick
@given(
    cells=arrays(int, st.tuples(st.integers(3, 5), st.integers(2, 4)), elements=st.integers(10, 999)),
    data=st.data(),
    damage=st.sampled_from(["", "nan", "n/a", "#REF!", "1.2.3", "12x"]),
    labels=st.booleans(),
)
def test_one_damaged_cell_is_never_passed_over(write, cells, data, damage, labels):
    rows = cells.astype(str).tolist()
    rows[data.draw(st.integers(0, len(rows) - 1))][data.draw(st.integers(0, len(rows[0]) - 1))] = damage
    with pytest.raises(InputError, match="line"):
        read_table(write("\n".join(",".join(["city"] * labels + row) for row in rows)))


@quick
@given(st.text('0123 ,;.\t\n"#-ea[]', max_size=30) | st.binary(max_size=30))
def test_any_file_gives_numbers_or_an_input_error(write, content):
    for read in (lambda path: read_table(path).values, read_matrix, lambda path: read_vector(path, "F", 2)):
        with suppress(InputError):
            values = read(write(content))
            assert values.size and not np.isnan(values).any()


def test_rows_past_the_size_line_are_named(samples):
    with pytest.raises(InputError, match="line 1 announces 3 rows, but more follow in lines 5 and 6"):
        read_matrix(samples / "size_line_then_vectors.txt")


def test_a_quoted_cell_may_take_two_lines(write):
    assert read_vector(write('id,"bias\n(uA)"\n"a\n""b""",1\nc,2'), "A").tolist() == [1e-6, 2e-6]
    assert read_table(write('6" pipe,1,2\n8" pipe,3,4')).values.tolist() == [[1, 2], [3, 4]]
    with pytest.raises(InputError, match="line 4, column 3 is empty"):
        read_table(write('"North\nGate",0,0\nMill,1,0\nFord,1,\nHill,0,1'))
