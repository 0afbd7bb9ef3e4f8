from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import hopfield_vlsi as hv
from hopfield_vlsi.pages.style import VERDICT_COLOURS
from hopfield_vlsi.spice.schematic import MOST_SYNAPSES, schematic

DESIGN = hv.load(Path(__file__).parents[2] / "circuits/three_neurons.toml")


def labels(drawing):
    """Each label's text, x and colour, in the order drawn."""
    texts = ElementTree.fromstring(drawing.get_imagedata("svg")).findall(".//{*}text")
    return [("".join(text.itertext()), float(text.get("x")), text.get("fill")) for text in texts]


def values(drawing):
    words = [text for text, _, _ in labels(drawing)]
    return dict(pairwise(words))


def test_the_values_are_those_of_the_design_file():
    shown = values(schematic(DESIGN.model, range(3)))
    expected = {"R0_1": "50 kΩ", "R1_0": "200 kΩ", "Rleak1": "220 kΩ", "C2": "47 pF", "Ibias1": "-2 uA"}
    assert expected.items() <= shown.items()
    assert "Ibias2" not in shown and "R0_0" not in shown


@pytest.mark.parametrize(
    ("topology", "nets"), [("passive", ["v1", "vn2"]), ("virtual-ground", ["vn1", "v2"])]
)
def test_each_synapse_hangs_on_the_output_that_gives_its_sign(topology, nets):
    circuit = hv.build(replace(DESIGN, hardware=hv.Hardware(topology=topology))).nominal
    places = {text: x for text, x, _ in labels(schematic(circuit, [0]))}
    assert places[nets[0]] < places["R0_1"] < places[nets[1]] < places["R0_2"]
    assert ("s0" in places) == (topology == "virtual-ground")


def test_a_suspect_is_drawn_in_red_however_weak_it_is():
    circuit = hv.Circuit(np.tile(np.arange(1, 21) * 1e-6, (20, 1)), 1e-12)
    drawn = labels(schematic(circuit, [4], ["R4_0"]))
    synapses = [text for text, _, _ in drawn if text.startswith("R4_")]
    assert synapses == ["R4_0", *(f"R4_{j}" for j in range(21 - MOST_SYNAPSES, 20))]
    assert [text for text, _, colour in drawn if colour == VERDICT_COLOURS["fail"]] == ["R4_0", "1 MΩ"]
    assert f"{MOST_SYNAPSES} of its 20 synapses" in [text for text, _, _ in drawn]


@pytest.mark.parametrize("topology", ["passive", "virtual-ground"])
def test_a_lone_capacitor_with_a_measured_neuron(topology):
    words = " ".join(values(schematic(hv.Circuit([[0]], 1e-12, topology=topology), [0], measured=True)))
    assert "C0 1 pF" in words and "measured neuron" in words and "Rleak" not in words
