"""A library that draws random values is refused, and one that has them switched off is not."""

from dataclasses import replace

import pytest

from hopfield_vlsi import Design, Network, Transient, UnsupportedError, budget, estimate_yield, sweep
from hopfield_vlsi.core.neuron import Neuron

pytestmark = pytest.mark.ngspice

LATCH = Design(Network([[0, 1], [1, 0]], gain=5), Transient(0.5))
AMPLIFIER = """
.subckt amp in out ref
B1 x ref v=0.8*tanh(30*(v(in,ref)+{shift}))
R1 x out 100
C1 in ref {farads}
.ends
"""


def own(folder, parameters, **settings):
    (folder / "amp.sub").write_text(AMPLIFIER)
    corners = (
        f".lib {name}\n.param on={on}\n.param {parameters}\n.endl\n" for name, on in (("tt", 0), ("mc", 1))
    )
    (folder / "models.lib").write_text("".join(corners))
    files = {"file": folder / "amp.sub", "library": folder / "models.lib"}
    return replace(LATCH, neuron=Neuron(**files, pins=("in", "out", "ref"), corner="tt", **settings))


def at(design, corner):
    return replace(design, neuron=replace(design.neuron, corner=corner))


@pytest.mark.parametrize(
    ("parameters", "dialect"),
    [
        ("shift={on*agauss(0,0.01,1)} farads=1f", "ngspice"),
        ("shift={on*limit(0,0.01)} farads=1f", "ngspice"),
        ("shift=0 farads={1f+on*UNIF(1f,0.5)}", "ngspice"),
        ("shift={on*agauss(0,0.01,1)} farads=1f", "pspice"),
    ],
)
def test_a_random_corner_is_refused_and_a_fixed_one_is_not(tmp_path, parameters, dialect):
    design = own(tmp_path, parameters, dialect=dialect)
    assert estimate_yield(design, 10, replay=0).share == 1
    with pytest.raises(UnsupportedError, match=r"random parameters.*corner mc.*offset_sigma"):
        estimate_yield(at(design, "mc"), 10, replay=0)


def test_a_sweep_and_a_budget_refuse_it_too(tmp_path):
    design = own(tmp_path, "shift={on*agauss(0,0.01,1)} farads=1f")
    with pytest.raises(UnsupportedError, match="corner mc"):
        sweep(design, {"neuron.corner": "tt,mc"})
    with pytest.raises(UnsupportedError, match="corner mc"):
        budget(at(design, "mc"))


def test_sky130_s_mismatch_corner_is_refused(data, tmp_path, monkeypatch):
    folder = data / "sky130"
    typical = (folder / "sky130_01v8.lib").read_text().replace('.include "', f'.include "{folder}/')
    mismatch = typical[typical.index("\n.lib tt") : typical.index(".endl tt")].replace(
        ".lib tt", ".lib tt_mm"
    )
    (library := tmp_path / "sky130.lib").write_text(
        typical + mismatch.replace("mc_mm_switch=0", "mc_mm_switch=1") + ".endl\n"
    )
    monkeypatch.setenv("SKY130_LIB", str(library))
    design = replace(LATCH, neuron=Neuron(library="sky130"))
    assert estimate_yield(design, 10, replay=0).share == 1
    with pytest.raises(UnsupportedError, match="corner tt_mm of sky130"):
        estimate_yield(at(design, "tt_mm"), 10, replay=0)
