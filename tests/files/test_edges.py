import numpy as np
import pytest
from scipy import io, sparse

from hopfield_vlsi.errors import InputError
from hopfield_vlsi.files.edges import read_graph, read_named_graph, read_qubo

PATH = np.diag([2, -1, 3, 1], k=1) + np.diag([2, -1, 3, 1], k=-1)
EDGES = "1 2 2\n2 3 -1\n3 4 3\n4 5 1\n"
OR_LIBRARY = "2\n2 2\n1 1 5\n1 2 -3\n3 2\n1 3 4\n2 2 7\n"


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "given.txt").write_text(text)
        return tmp_path / "given.txt"

    return save


def dense(matrix):
    return sparse.csr_array(matrix).toarray()


@pytest.mark.parametrize(
    "text",
    [
        "5 4\n" + EDGES,
        "# a path\n\n5 4 \n\n" + EDGES + "\n\n",
        "5;4;\n" + EDGES.replace(" ", ";"),
        EDGES,
        "source,target,weight\n0,1,2\n2,1,-1\n2,3,3\n3,4,1\n",
        "Weight,Source,Target\n2,1,2\n-1,2,3\n3,3,4\n1,4,5\n",
        "node,neighbour,weight\n1,2,2\n2,3,-1\n3,4,3\n4,5,1\n",
        "Source,Target,Type,Id,Weight\n1,2,U,0,2\n2,3,U,1,-1\n3,4,U,2,3\n4,5,U,3,1\n",
        "5 4\n0 1 2\n1 2 -1\n2 3 3\n3 4 1\n",
        EDGES + "2 1 2\n3 2 -1\n4 3 3\n5 4 1\n",
        "1 2 1\n2 1 1\n2 3 -1\n3 4 3\n4 5 1\n",
        "c a path\np edge 5 4\ne 1 2 2\ne 2 3 -1\ne 3 4 3\ne 4 5 1\n",
        "0 1 {'weight': 2}\n1 2 {'weight': -1}\n2 3 {'weight': 3}\n3 4 {}\n",
        "\n".join(",".join(map(str, row)) for row in PATH),
        "5 5\n" + "\n".join(" ".join(map(str, row)) for row in PATH),
    ],
)
def test_one_graph_in_many_forms(saved, text):
    np.testing.assert_array_equal(dense(read_graph(saved(text))), PATH)


@pytest.mark.parametrize(
    "text",
    [
        "vdd u 2\nu v -1\nv n7 3\nn7 out 1\n",
        "Nets of the chip\n\nleft;right;ohms\nvdd;u;2,0\nu;v;-1\nv;n7;3\nn7;out;1\n",
        'Source,Target,Type,Weight\n"vdd",u,U,2\nu,v,U,-1\n# ground\nv,n7,U,3\nn7,out,U,1\n',
        "weight,from,to\n2,vdd,u\n-1,u,v\n3,v,n7\n1,n7,out\n",
        "vdd u {'weight': 2}\nu v {'weight': -1}\nv n7 {'weight': 3}\nn7 out {}\n",
    ],
)
def test_named_nodes_are_numbered_as_they_first_appear(saved, text):
    matrix, names = read_named_graph(saved(text))
    assert (dense(matrix).tolist(), names) == (PATH.tolist(), ("vdd", "u", "v", "n7", "out"))


@pytest.mark.parametrize("text", ["u v\nv w\nw u\n", "source,target\nNew York,Rio\nRio,7\n7,New York\n"])
def test_named_edges_need_no_weights(saved, text):
    np.testing.assert_array_equal(dense(read_graph(saved(text))), 1 - np.eye(3))


def test_three_entries_of_a_qubo_need_a_header(saved):
    entries = "0,0,1\n0,1,-2\n1,1,3\n"
    assert dense(read_qubo(saved("i,j,q\n" + entries))[0]).tolist() == [[1, -2], [0, 3]]
    with pytest.raises(InputError, match="3 x 3 matrix or the entries"):
        read_qubo(saved(entries))


def test_graphs_in_containers(tmp_path):
    np.save(tmp_path / "matrix.npy", PATH)
    np.save(tmp_path / "edges.npy", np.loadtxt(EDGES.splitlines()))
    io.mmwrite(tmp_path / "matrix.mtx", sparse.coo_array(PATH))
    for file in tmp_path.iterdir():
        np.testing.assert_array_equal(dense(read_graph(file)), PATH)


@pytest.mark.parametrize(
    "text", ["3 3\n1 2\n2 3\n1 3\n", "1 2\n2 3\n3 1\n", "0 1 1\n1 0 1\n1 1 0\n", "0 1 1\n1 2 1\n2 0 1\n"]
)
def test_a_triangle_in_forms_that_look_alike(saved, text):
    np.testing.assert_array_equal(dense(read_graph(saved(text))), 1 - np.eye(3))


def test_a_size_line_keeps_nodes_without_edges(saved):
    assert read_graph(saved("9 4\n" + EDGES)).shape == (9, 9)
    assert read_graph(saved("3 0\n")).shape == (3, 3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("5 6\n" + EDGES, "line 1 announces 6 entries, but there are 4, ending at line 5"),
        ("5 3\n" + EDGES, "line 1 announces 3 entries, but there are 4"),
        ("60 885\n1 2\n1 3\n", "line 1 announces 885 entries"),
        ("60 885\n", "line 1 announces 885 entries"),
        ("5 4\n" + EDGES[:-3], "line 5"),
        ("5 4\n" + EDGES.replace("-1", "x"), "line 3"),
        ("5 4\n" + EDGES.replace("2 3", "x 3"), "line 3"),
        ("4 4\n\n" + EDGES, "line 6 names node 5"),
        ("5 4\n" + EDGES.replace("3 4", "3 0"), "line 4 names node 0"),
        (EDGES.replace("3 4", "3 4.5"), "line 3 names node 4.5"),
        (EDGES.replace("-1", "inf"), "line 2 has the value inf"),
        ("9999999999 1\n1 2 1\n", "line 1 announces 9,999,999,999 nodes"),
        ("1 9999999999 1\n", "line 1 names node 9999999999"),
        ("a,b,1\nb,c\nc,d,2\n", "line 2 is not an edge"),
        ("a,b\nb,c,1\nc,d,2\n", "line 1 is not an edge"),
        ("a,b,1\nb,c,x\nc,d,2\n", "line 2"),
        ("a,b,1\nb,c,2,3\n", "line 2 has 4 cells"),
        ("vdd,b\nb,c\nc,VDD\n", "one node or two"),
        ("left,right\na,b\nb,c\n", "line 1 may be an edge or a heading"),
        ("", "no numbers"),
    ],
)
def test_a_damaged_graph_is_refused_with_its_line(saved, text, message):
    with pytest.raises(InputError, match=f"given.txt.*{message}"):
        read_graph(saved(text))


def test_or_library_entries_are_mirrored_and_maximised(saved):
    first, maximize = read_qubo(saved(OR_LIBRARY))
    assert (dense(first).tolist(), maximize) == ([[5, -3], [-3, 0]], True)
    assert dense(read_qubo(saved(OR_LIBRARY), 2)[0]).tolist() == [[0, 0, 4], [0, 7, 0], [4, 0, 0]]


@pytest.mark.parametrize(
    "text", ["1 -2 0\n0 3 4\n0 0 0\n", "3\n1 -2 0\n0 3 4\n0 0 0", "0 0 1\n0 1 -2\n1 1 3\n1 2 4\n"]
)
def test_other_qubos_are_read_as_written_and_minimised(saved, text):
    matrix, maximize = read_qubo(saved(text))
    assert (dense(matrix).tolist(), maximize) == ([[1, -2, 0], [0, 3, 4], [0, 0, 0]], False)


@pytest.mark.parametrize(
    ("text", "index", "message"),
    [
        (OR_LIBRARY[:-6], 1, "line 5 announces 2 entries, but there are 1"),
        (OR_LIBRARY[:19], 1, "ends at line 4"),
        (OR_LIBRARY.replace("1 2 -3\n", ""), 1, "line 4"),
        (OR_LIBRARY, 3, "index is 3; give from 1 to 2"),
    ],
)
def test_a_damaged_qubo_is_refused_with_its_line(saved, text, index, message):
    with pytest.raises(InputError, match=message):
        read_qubo(saved(text), index)
