import io
import json
import tracemalloc
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pytest
from openpyxl import Workbook
from scipy import sparse
from scipy.io import mmwrite, savemat

from hopfield_vlsi.errors import InputError
from hopfield_vlsi.files import containers, limits
from hopfield_vlsi.files.tables import read_matrix, read_table, read_vector

W = np.array([[0, -1.5, 2], [0.25, 0, 0], [3, -4, 0]])
B = np.array([0.5, -1, 2])


def save_book(path, **sheets):
    book = Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)


WRITERS = {
    "w.npy": lambda path: np.save(path, np.asfortranarray(W, "<f4")),
    "w.npz": lambda path: np.savez_compressed(path, W),
    "sparse.npz": lambda path: sparse.save_npz(path, sparse.csc_array(W)),
    "w.mat": lambda path: savemat(path, {"W": W, "note": "text"}),
    "sparse.mat": lambda path: savemat(path, {"W": sparse.csc_array(W)}),
    "w.mtx": lambda path: mmwrite(path, W),
    "sparse.mtx": lambda path: mmwrite(path, sparse.coo_array(W)),
    "w.json": lambda path: path.write_text(json.dumps({"size": 3, "weights": W.tolist()})),
    "W.XLSX": lambda path: save_book(
        path, Data=[["Weights"], [], [None, None, 1, 2, 3], *([None, k + 1, *row] for k, row in enumerate(W))]
    ),
}
PAIRS = {
    "n.npz": lambda path: np.savez(path, W=W, b=B),
    "n.mat": lambda path: savemat(path, {"W": W, "b": B}),
    "n.json": lambda path: path.write_text(json.dumps({"W": W.tolist(), "b": B.tolist()})),
    "n.xlsx": lambda path: save_book(path, W=W.tolist(), b=[["bias"], ["0,5"], [-1], [2]]),
}


@pytest.mark.parametrize("name", WRITERS)
def test_each_format_gives_the_matrix_and_keeps_it_sparse(tmp_path, name):
    WRITERS[name](tmp_path / name)
    assert sparse.issparse(read_matrix(tmp_path / name)) == name.startswith("sparse")
    assert np.array_equal(read_table(tmp_path / name).values, W)


@pytest.mark.parametrize("name", PAIRS)
def test_several_arrays_need_a_choice(tmp_path, name):
    path = tmp_path / name
    PAIRS[name](path)
    with pytest.raises(InputError, match=rf"\(W, b\); choose one as {name}:W"):
        read_matrix(path)
    with pytest.raises(InputError, match="choose from W, b"):
        read_matrix(f"{path}:gain")
    assert np.array_equal(read_matrix(f"{path}:W"), W)
    assert np.array_equal(read_vector(f"{path}:b"), B)


@pytest.mark.parametrize("name", WRITERS)
def test_a_file_cut_short_is_refused(tmp_path, name):
    path = tmp_path / name
    WRITERS[name](path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(InputError, match=name):
        read_matrix(path)


@pytest.mark.parametrize(
    "cities",
    [
        [{"name": "A", "x": 1, "y": 2}, {"y": 4, "x": 3, "name": "B"}, {"name": "C", "x": 5, "y": 6}],
        {"name": ["A", "B", "C"], "x": [1, 3, 5], "y": [2, 4, 6]},
        {"A": [1, 2], "B": [3, 4], "C": [5, 6]},
        {"cities": [["A", 1, 2], ["B", 3, 4], ["C", 5, 6]]},
    ],
)
def test_cities_in_json(write, cities):
    table = read_table(write(json.dumps(cities), "cities.json"))
    assert (table.values.tolist(), table.row_labels) == ([[1, 2], [3, 4], [5, 6]], ("A", "B", "C"))


@pytest.mark.parametrize("dtype", [np.uint8, bool])
def test_unsigned_patterns_become_floats(tmp_path, dtype):
    np.save(tmp_path / "p.npy", np.array([[0, 1]], dtype))
    assert (2 * read_table(tmp_path / "p.npy").values - 1).tolist() == [[-1, 1]]


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.array([{}]), "pickled"),
        (W * 1j, "real numbers"),
        (np.ones((2, 2, 2)), "reshape"),
        (np.ones((0, 0)), "empty"),
        (np.array([[1, np.nan]]), r"\[0\]\[1\] is nan"),
    ],
)
def test_arrays_that_are_no_table(tmp_path, array, message):
    np.save(tmp_path / "a.npy", array)
    with pytest.raises(InputError, match=message):
        read_table(tmp_path / "a.npy")


def npy_header(*shape):
    stream = io.BytesIO()
    np.lib.format.write_array_header_1_0(stream, {"descr": "<f8", "fortran_order": False, "shape": shape})
    return stream.getvalue()


def zipped(member, content):
    stream = io.BytesIO()
    with ZipFile(stream, "w", ZIP_DEFLATED) as archive:
        archive.writestr(member, content)
    return stream.getvalue()


HUGE = {
    "a.npy": npy_header(10**9, 10**9),
    "a.npz": zipped("W.npy", npy_header(10**5, 10**5)),
    "dense.mtx": "%%MatrixMarket matrix array real general\n100000 100000\n1\n",
    "wide.mtx": "%%MatrixMarket matrix coordinate real general\n1000000000 1000000000 1\n1 1 1\n",
    "full.mtx": "%%MatrixMarket matrix coordinate real general\n9 9 1000000000\n1 1 1\n",
    "as-table.mtx": "%%MatrixMarket matrix coordinate real general\n100000 100000 1\n1 1 1\n",
    "a.mat": np.array([0, 10**5, 10**5, 0, 2], "<i4").tobytes() + b"W\0" + bytes(8),
    "long.csv": "0\n" * (limits.MAX_SIDE + 1),
}


@pytest.mark.parametrize("name", HUGE)
def test_a_size_past_the_limit_is_refused_in_little_memory(write, name):
    path = write(HUGE[name], name)
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="past the limit"):
            read_table(path)
        assert tracemalloc.get_traced_memory()[1] < 50e6
    finally:
        tracemalloc.stop()


def test_a_large_file_is_refused_unread(tmp_path):
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(limits.MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="bytes are past the limit"):
        read_table(tmp_path / "big.csv")


def test_a_workbook_is_measured_unpacked(write, monkeypatch):
    monkeypatch.setattr(containers, "MAX_FILE_BYTES", 10_000)
    with pytest.raises(InputError, match="unpacked bytes"):
        read_table(write(zipped("xl/worksheets/sheet1.xml", bytes(20_000)), "book.xlsx"))
