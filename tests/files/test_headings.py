import pytest
from openpyxl import Workbook

from hopfield_vlsi.errors import InputError
from hopfield_vlsi.files.design import load
from hopfield_vlsi.files.tables import read_matrix, read_vector


@pytest.mark.parametrize(
    "text",
    [
        "bias (µA)\n1\n-2\n4",
        "bias [uA]\n1\n-2\n4",
        "bias \uff08uA\uff09\n\uff11.0\n-2\n4",
        "bias uA\n1\n-2\n4",
        "bias_ua\n1\n-2\n4",
        "I / nA\n1000\n-2000\n4000",
        "bias\nuA\n1\n-2\n4",
        "# bias in uA\n1\n-2\n4",
        "Currents (uA), run 7\nneuron,bias\n0,1\n1,-2\n2,4",
        "bias (uA),1,-2,4",
        "bias (uA)\n1\n-2uA\n4000nA",
        "a (uA),b (nA),c (A)\n1,-2000,4e-6",
        "PA,NA,MA\n1e-6,-2e-6,4e-6",
        "b[n]\n1e-6\n-2e-6\n4e-6",
    ],
)
def test_a_heading_gives_bare_numbers_their_unit(write, text):
    assert read_vector(write(text), "A", 3).tolist() == [1e-6, -2e-6, 4e-6]


def test_each_column_has_its_own_unit(write):
    path = write("neuron,C (pF),R (k),gain (dB)\n0,10,4.7,20\n1,22,1Meg,40")
    assert read_vector(f"{path}:C", "F").tolist() == [10e-12, 22e-12]
    assert read_vector(f"{path}:R (k)", "Ohm").tolist() == [4700, 1e6]
    assert read_vector(f"{path}:gain", "").tolist() == [10, 100]


@pytest.mark.parametrize("text", ["# G in uS\n0 2\n3 4", "G (uS),a,b\na,0,2\nb,3,4", "(uS)\n2\n0 2\n3 4"])
def test_a_matrix_takes_its_unit_from_a_title_or_its_corner(write, text):
    assert read_matrix(write(text), "S").tolist() == [[0, 2e-6], [3e-6, 4e-6]]


@pytest.mark.parametrize(
    "title",
    [
        "%",
        "%%%%%%",
        "% weights %",
        "# 5 %",
        "# sparsity (%): 20",
        "Sparsity (%),20,",
        "# tau (us) = 1",
        "Weights (W)",
    ],
)
def test_other_words_above_a_matrix_do_not_scale_it(write, title):
    assert read_matrix(write(f"{title}\n0,2,1\n3,4,1\n5,5,5"), "").tolist() == [
        [0, 2, 1],
        [3, 4, 1],
        [5, 5, 5],
    ]


def test_a_schedule_has_a_unit_for_time_and_one_for_its_values(write):
    write("t (ns),I (uA)\n0,1\n5,2", "ramp.csv")
    design = write('[circuit]\nconductance = 0\ncapacitance = "1p"\n[transient]\nbias = "ramp.csv"', "d.toml")
    bias = load(design).transient.bias
    assert (bias.times.tolist(), bias.values.tolist()) == ([0, 5e-9], [1e-6, 2e-6])


@pytest.mark.parametrize(
    ("heading", "unit", "message"),
    [
        ("R (kOhm)", "S", "says kOhm, but these values must be in S"),
        ("bias (uA)", "", "must be pure numbers"),
        ("bias (x1e-6)", "A", "cannot tell whether x1e-6"),
        ("# from values in uS to S", "S", "cannot tell whether uS"),
        ("# bias (uA): 2", "A", "cannot tell whether uA"),
        ("# (mA)\n# (uA)", "A", "say mA and uA"),
        ("bias (MA)", "A", "milli to SPICE"),
    ],
)
def test_a_wrong_or_unclear_unit_is_refused(write, heading, unit, message):
    with pytest.raises(InputError, match=rf"table\.csv: .*{message}"):
        read_vector(write(f"{heading}\n1\n2"), unit)


def test_a_column_of_the_only_sheet_can_be_chosen(tmp_path):
    book = Workbook()
    for row in ["neuron", "C (pF)", "R (kOhm)"], [0, 10, 100], [1, 22, 47]:
        book.active.append(row)
    book.save(tmp_path / "parts.xlsx")
    assert read_vector(tmp_path / "parts.xlsx:R", "Ohm").tolist() == [100e3, 47e3]
