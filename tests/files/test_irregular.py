import numpy as np
import pytest

from hopfield_vlsi import InputError, read_tsp
from hopfield_vlsi.files.tables import read_matrix, read_vector

MATRIX = [[0, 7, 2], [5, 0, 4], [8, 3, 0]]


@pytest.mark.parametrize(
    "text",
    [
        ",7,2\n5,,4\n8,3,",
        "\t7\t2\n5\t\t4\n8\t3\t",
        "Road distances\n-,7,2\n5,-,4\n8,3,-",
        "A B C\nA - 7 2\nB 5 - 4\nC 8 3 -",
        ";A;B;C\nA;x;7,0;2\nB;5;x;4\nC;8;3;x",
        ",0,1,2\n0,,7,2\n1,5,,4\n2,8,3,",
        ",1,2,3\n1,-,7,2\n2,5,-,4\n3,8,3,-",
        "A,B,C,city\n,7,2,A\n5,,4,B\n8,3,,C",
        "n0,n1,n2,neuron\n0,7,2,0\n5,0,4,1\n8,3,0,2",
        "1,2,3,city\n0,7,2,1\n5,0,4,2\n8,3,0,3",
        "A,F,M\n0,7,2\n5,0,4\n8,3,0",
    ],
)
def test_a_diagonal_left_out_and_row_numbers_that_come_last(write, text):
    assert read_matrix(write(text)).tolist() == MATRIX
    assert read_tsp(write(text)).distances.tolist() == MATRIX


@pytest.mark.parametrize(
    "text",
    [
        "0,7,2\n5,,4\n8,3,",
        "0,7,2,1\n5,,4,1\n8,3,,1\n6,6,6,",
        ",7,2\n5,,\n8,3,",
        "?,7,2\n5,?,4\n8,3,?",
        ",1,2,3\n1,,1,2\n2,1,,1\n3,2,1,",  # four cities in a line, or three that are numbered
        "1.5,2,1\n3,4,2\n7,1,3\n9,9,4\n4,4,5",  # heights, or the cities' numbers
    ],
)
def test_other_gaps_and_doubtful_numbering_are_refused(write, text):
    with pytest.raises(InputError, match=r"line \d, column \d|head the coordinates"):
        read_tsp(write(text))


def test_numbered_columns_are_put_in_the_order_of_numbered_rows(write):
    assert read_matrix(write("n2,n1,n0,neuron\n2,7,0,0\n4,0,5,1\n0,3,8,2")).tolist() == MATRIX


@pytest.mark.parametrize("units", [",-,-", ",deg,deg", ",°N,°E", ",[degrees],[degrees]"])
def test_a_row_of_units_leaves_latitudes_on_the_globe(write, units):
    cities = read_tsp(write(f"city,latitude,longitude\n{units}\na,0,0\nb,0,90\nc,90,0"))
    assert cities.length(range(3)) == pytest.approx(1.5 * np.pi * 6371, rel=2e-3)


def test_a_column_is_chosen_by_the_name_over_its_unit(write):
    path = write("id,R,C\n,kOhm,pF\n0,1,2\n1,3,4")
    assert read_vector(f"{path}:R", "Ohm").tolist() == [1e3, 3e3]
    assert read_vector(f"{path}:C", "F").tolist() == [2e-12, 4e-12]
