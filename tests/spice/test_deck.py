from pathlib import Path

import numpy as np
import pytest

from hopfield_vlsi import Design, Hardware, Network, Neuron, Transient, load, netlist
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.spice.blocks import can_open
from hopfield_vlsi.spice.deck import Bulk, Deck, Remark
from hopfield_vlsi.spice.foreign import read_deck, read_library

NESTED = [
    *(".subckt unit a", "R1 a 0 1", ".ends"),
    *(".SUBCKT Pair a", ".subckt unit p n", "R2 p n 2", ".ends", "X1 a 0 UNIT", ".ENDS Pair"),
    *("X1 n unit", "X2 n pair"),
]


def dense(size, **more):
    weights = np.random.default_rng(0).standard_normal((size, size))
    return Design(Network(weights, gain=3), Transient(stop=1e-6), **more)


def test_an_instance_calls_the_nearest_definition():
    deck = Deck(NESTED)
    assert list(deck.subcircuits) == ["unit", "pair"]
    calls = [scope.called(statement) for scope, statement in deck.walk() if statement.kind == "x"]
    assert [called.pins for called in calls] == [["p", "n"], ["a"], ["a"]]
    assert [part.name for part in deck.parts()] == ["x1", "x2"]
    assert deck.text == "\n".join(NESTED)


def test_a_flat_name_leads_through_its_instances():
    deck = Deck(NESTED)
    pair = deck.subcircuits["pair"]
    assert list(deck.makers("r.x2.x1.r2")) == [(deck, "x2"), (pair, "x1"), (pair.subcircuits["unit"], "r2")]


@pytest.mark.parametrize(
    ("header", "pins"),
    [
        (".subckt amp 1 2 PARAMS: g=1", ["1", "2"]),
        (".subckt amp(1,2) g = 1", ["1", "2"]),
        (".subckt amp ( 1 2 ) OPTIONAL: vcc=$G_VCC", ["1", "2"]),
        (".subckt amp Net-(U1-Pad2) d<0>", ["Net-(U1-Pad2)", "d<0>"]),
    ],
)
def test_pins_are_read_in_each_spelling(header, pins):
    assert Deck([header, ".ends"]).subcircuits["amp"].pins == pins


def test_statements_keep_their_file_and_line_when_rewritten(tmp_path):
    top, inner = tmp_path / "top.cir", tmp_path / "cell.inc"
    inner.write_text(".subckt s a\n* remark\nR1 a 0\n+ 1\n.ends\n")
    top.write_text("title\n.include cell.inc\n\nX1 a s\n.tran 1 2 uic\n")
    deck = read_deck(top).rewritten(str.upper)
    assert [(each.file, each.line) for _, each in deck.walk()] == [
        (inner, 1),
        (inner, 3),
        (inner, 5),
        (top, 4),
    ]
    assert (deck.removed, deck.uic) == ({".tran"}, True)


def test_a_library_may_have_an_ends_too_many(tmp_path):
    (tmp_path / "a.lib").write_text(".subckt a p\n.ends\n.ends\n.subckt b p\n.ends\n")
    assert list(read_library(tmp_path / "a.lib").subcircuits) == ["a", "b"]


def test_definitions_nested_without_end_are_refused():
    with pytest.raises(InputError, match="nested over 100 deep"):
        Deck([".subckt s a"] * 5000 + [".ends"] * 5000)


def test_remarks_never_reach_a_copy_and_bulk_is_checked():
    assert Deck([Remark(".control"), "R1 a 0 1"]).checked(".op") == "* checked copy\nR1 a 0 1\n.op\n.end\n"
    with pytest.raises(InputError, match="N parts"):
        Deck([Bulk("R1 a 0 1\nN1 a 0 m")]).checked(".op")


@pytest.mark.parametrize(
    "design",
    [
        dense(4, hardware=Hardware(wire_resistance=1.0, wire_capacitance=1e-16)),
        load(Path(__file__).parents[2] / "circuits" / "lp.toml"),
        pytest.param(dense(4, neuron=Neuron()), marks=pytest.mark.ngspice),
    ],
)
def test_our_own_deck_holds_what_a_reader_finds_in_its_text(tmp_path, design):
    ours = netlist(design)
    (tmp_path / "own.cir").write_text(ours.text)
    read = read_deck(tmp_path / "own.cir")
    assert [line.replace("\n+", " ") for line in ours.deck.lines] == read.lines
    assert list(ours.deck.subcircuits) == list(read.subcircuits)


def test_synapses_are_kept_in_bulk():
    deck = netlist(dense(100)).deck
    assert len(deck.items) < 1000 < 100**2 < len(deck.lines)


def test_the_loop_opens_only_at_the_top_level():
    deck = netlist(dense(3)).deck
    assert can_open(deck, 3)
    assert not can_open(Deck([".subckt chip", deck, ".ends", "X1 chip"]), 3)
