import json

import numpy as np
import pytest

from hopfield_vlsi import InputError, read_graph, read_tsp
from hopfield_vlsi.files.tables import read_matrix, read_table, read_vector

W = [[0, 1.5, 7], [2.5, 0, 8], [3, 5.5, 0]]


def orients(rows, columns, index):
    """What `DataFrame.to_json` writes in each orient, and with ``lines`` or without ``index``."""
    records = [dict(zip(map(str, columns), row, strict=True)) for row in rows]
    fields = [{"name": name} for name in columns]
    documents = {
        "split": {"columns": columns, "index": index, "data": rows},
        "split, no index": {"columns": columns, "data": rows},
        "records": records,
        "index": dict(zip(index, records, strict=True)),
        "columns": {
            name: {at: row[k] for at, row in zip(index, rows, strict=True)} for k, name in enumerate(columns)
        },
        "values": rows,
        "table": {
            "schema": {"fields": [{"name": "index"}, *fields], "primaryKey": ["index"]},
            "data": [{"index": at} | record for at, record in zip(index, records, strict=True)],
        },
        "table, no index": {"schema": {"fields": fields}, "data": records},
    }
    texts = {orient: json.dumps(document) for orient, document in documents.items()}
    return texts | {"lines": "".join(json.dumps(record) + "\n" for record in records)}


@pytest.mark.parametrize("name", ["records.json", "frame.json"])
def test_what_pandas_wrote(samples, name):
    assert read_matrix(samples / name).tolist() == W


@pytest.mark.parametrize("labels", [[0, 1, 2], ["a", "b", "c"]])
def test_a_matrix_in_every_orient(write, labels):
    for orient, text in orients(W, labels, labels).items():
        assert read_matrix(f"{write(text, 'w.json')}{':index' * (orient == 'index')}").tolist() == W, orient


def test_cities_in_every_orient(write):
    rows = [["A", 1, 2], ["B", 3, 4], ["C", 5, 7]]
    for orient, text in orients(rows, ["name", "x", "y"], [0, 1, 2]).items():
        cities = read_tsp(write(text, "cities.json"))
        assert (cities.coordinates.tolist(), cities.names) == ([[1, 2], [3, 4], [5, 7]], tuple("ABC")), orient


def test_columns_and_edges_in_every_orient_that_names_them(write):
    texts = orients([[0, 1, 2.5], [1, 2, 4], [0, 3, 1]], ["source", "target", "weight"], [0, 1, 2])
    with pytest.raises(InputError, match=r"e\.json:index or e\.json:columns"):
        read_graph(write(texts["index"], "e.json"))
    assert read_graph(f"{write(texts.pop('index'), 'e.json')}:index")[2, 1] == 4
    del texts["values"]
    for orient, text in texts.items():
        assert read_graph(path := write(text, "e.json"))[2, 1] == 4, orient
        assert read_vector(f"{path}:weight").tolist() == [2.5, 4, 1], orient


@pytest.mark.parametrize(
    "series",
    [
        {"0": 0.5, "1": -1, "2": 2},
        {"name": "bias", "index": [0, 1, 2], "data": [0.5, -1, 2]},
        {"name": None, "index": [0, 1, 2], "data": [0.5, -1, 2]},
        {"bias": {"0": 0.5, "1": -1, "2": 2}},
        [{"0": 0.5}, {"0": -1}, {"0": 2}],
    ],
)
def test_a_series(write, series):
    assert read_vector(write(json.dumps(series), "b.json")).tolist() == [0.5, -1, 2]


def test_keys_sorted_as_text_keep_their_order_as_numbers(write):
    matrix = np.arange(144).reshape(12, 12).tolist()
    for orient in "columns", "records":
        text = json.dumps(json.loads(orients(matrix, [*range(12)], [*range(12)])[orient]), sort_keys=True)
        assert read_matrix(write(text, "w.json")).tolist() == matrix


def test_numbered_keys_may_come_in_any_order(write):
    assert read_matrix(write('[{"1": 2, "0": 1}, {"1": 4, "0": 3}]', "w.json")).tolist() == [[1, 2], [3, 4]]


def test_a_frame_beside_other_arrays(write):
    frame = json.loads(orients(W, [0, 1, 2], [0, 1, 2])["columns"])
    path = write(json.dumps({"W": frame, "b": [1, 2, 3]}), "net.json")
    assert read_matrix(f"{path}:W").tolist() == W
    assert read_matrix(f"{path}:W/index").T.tolist() == W


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"0":{"0":0,"1":null},"1":{"0":1,"1":0}}', "row 2, column '0' holds null"),
        ('[{"a":1,"b":2},{"a":3}]', "row 2, column 'b' holds null"),
        ('[{"a":1},{"a":3,"b":2},{"a":3}]', "row 1, column 'b' holds null"),
        ('[{"a":1,"b":"n/a"},{"a":3,"b":"n/a"}]', "row 1, column 'b' holds \"n/a\""),
        ('{"columns":[0,1],"data":[[1,2],[3]]}', "differ in length"),
        ("{}", "no numbers"),
        ("", "no numbers"),
    ],
)
def test_gaps_are_named(write, text, message):
    with pytest.raises(InputError, match=message):
        read_table(write(text, "w.json"))
