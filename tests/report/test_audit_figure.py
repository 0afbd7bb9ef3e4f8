import numpy as np
import pytest
from scipy import sparse

from hopfield_vlsi import figure
from hopfield_vlsi.auditing.audit import audit
from hopfield_vlsi.engines.conductances import draw_conductances
from hopfield_vlsi.pages.style import new_figure
from tests.auditing.drawing import Drawing, random_network, scaled_by_hand


@pytest.mark.ngspice
def test_suspect_parts_are_marked_where_they_are(tmp_path):
    network = random_network(6)
    circuit = scaled_by_hand(network)
    path = Drawing(circuit, faults={"Rs1_4": 1.01, "Cm3": 2}).write(tmp_path / "a.cir")
    found, designed, *_ = figure(audit(network, path)).axes
    assert found.collections[-1].get_offsets().tolist() == [[4, 1]]
    assert [box.get_y() for box in found.patches] == [2.5]
    assert {label.get_text() for label in found.texts} == {"rs1_4", "cm3"}
    assert np.asarray(designed.images[0].get_array()) == pytest.approx(circuit.conductance.toarray())


def test_a_large_map_is_drawn_with_few_cells():
    axes = new_figure().subplots()
    draw_conductances(axes, sparse.eye_array(50_000, format="csr"))
    assert axes.images[0].get_array().shape == (1000, 1000)
