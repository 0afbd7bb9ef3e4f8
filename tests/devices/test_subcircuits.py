"""Users' and vendors' files, as they come."""

import subprocess

import pytest

from hopfield_vlsi.core.neuron import Neuron
from hopfield_vlsi.devices.cell import cell_of
from hopfield_vlsi.devices.characterize import characterize
from hopfield_vlsi.devices.library import used_part
from hopfield_vlsi.engines.calls import netlist
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.spice import process
from hopfield_vlsi.spice.deck import Deck
from hopfield_vlsi.spice.raw import read_plot
from hopfield_vlsi.verification.verify import verify

OPAMP = ("plus", "minus", "supply", "ground", "output")
# Synthetic, in a vendor's manner: another pin order, a slash, parameters, Latin-1 and a final Ctrl-Z.
PSPICE = """\
* 50 \xb5A at 25 \xb0C
.SUBCKT AMP/X 1 2 3 4 5 PARAMS: G=1e4
G1 0 a VALUE={LIMIT(1m*V(2,1),-50u,50u)}
R1 a 0 RM {G/1m}
C1 a 0 2p
G2 a 0 VALUE={IF(V(a,4)>-0.5,1m*(V(a,4)+0.5),0)}
G3 a 0 TABLE {V(a,5)} = (-9.5,-10m) (0.5,0) (20,0)
X1 a 3 BUFFER
S1 4 5 4 5 SW
.MODEL RM RES (R=1)
.MODEL SW VSWITCH (RON=10k ROFF=1e9 VON=1 VOFF=0)
.ENDS
.SUBCKT BUFFER i o
E1 b 0 POLY(1) i 0 0 1
R1 b o 50
.ENDS
\x1a""".replace("\n", "\r\n").encode("latin-1")
PSPICE_KEYS = {
    "pins": ("-in", "+in", "out", "V+", "V-"),
    "subckt": "amp/x",
    "supply": 5,
    "negative_supply": -5,
}


@pytest.mark.ngspice
@pytest.mark.parametrize(
    ("file", "keys"),
    [
        ("LM741.MOD", {"pins": OPAMP, "supply": 15, "negative_supply": -15}),
        ("LM741.MOD", {"pins": OPAMP, "supply": 15, "negative_supply": -15, "dialect": "pspice"}),
        ("Lm358.mod", {"pins": OPAMP, "supply": 5}),
        ("LMV981.MOD", {"pins": (*OPAMP, "supply"), "supply": 3.3}),
    ],
)
def test_vendors_opamps_verify(data, lopsided, file, keys):
    neuron = Neuron(file=data / "opamps" / file, gain=25, **keys)
    assert characterize(neuron).gain == pytest.approx(25, rel=2e-3)
    result = verify(lopsided(neuron, tau=2e-3))
    assert (result.spice_matches_model, result.max_error < 0.01) == ("pass", True)


@pytest.mark.ngspice
def test_a_pspice_model_gives_a_deck_that_runs_with_no_switch(own, lopsided, tmp_path):
    neuron = own(PSPICE, dialect="pspice", **PSPICE_KEYS)
    model = characterize(neuron)
    assert model.gain == pytest.approx(30 / (1 + 30 / 1e4), rel=2e-3)
    assert model.transfer[-1, 0] == pytest.approx(4.55, abs=0.02)
    assert model.idle_current.mean() == pytest.approx(2 * 10 / 10e3, rel=1e-3)
    (tmp_path / "deck.cir").write_text(netlist(lopsided(neuron, tau=1e-4)).text)
    command = [process.executable(), "-n", "-b", "-r", "out.raw", "deck.cir"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=60)
    assert read_plot(tmp_path / "out.raw").sweep[-1] == pytest.approx(12e-4)


@pytest.mark.ngspice
def test_the_pspice_dialect_is_recognised_or_else_suggested(own):
    limited = own.text.replace("0.8*tanh(50*(v(in,mid)-0.02))", "limit(0.9*tanh(40*v(in,mid)),-0.8,0.8)")
    assert characterize(own(limited)).transfer[-1, 0] == pytest.approx(0.8 / 1.1, rel=1e-3)
    with pytest.raises(InputError, match='dialect = "pspice"'):
        characterize(own(own.text.replace("0.8*tanh(", "stp(1)*tanh(")))


@pytest.mark.ngspice
def test_the_pspice_dialect_goes_with_a_library_corner(own, tmp_path):
    (tmp_path / "corners.lib").write_text(".lib tt\n.param k=50\n.endl\n.lib ss\n.param k=25\n.endl\n")
    text = own.text.replace("tanh(50*", "tanh({k}*")
    slow = own(text, library=tmp_path / "corners.lib", corner="ss", dialect="pspice")
    assert characterize(slow).gain == pytest.approx(20 / 1.1, rel=1e-3)


@pytest.mark.ngspice
def test_extra_pins_take_their_biases(own):
    text = own.text.replace("mid vss\n", "mid vss level bias spare\nRb bias 0 100k\n").replace(
        "0.8*tanh(50*", "v(level)*tanh(50*v(bias)*"
    )
    neuron = own(text, ("supply", "output", "input", "reference", "ground", "0.4V", "20uA", "open"))
    assert characterize(neuron).gain == pytest.approx(0.4 * 100 / 1.1, rel=1e-3)


@pytest.mark.ngspice
def test_a_file_never_runs_commands(own, lopsided, tmp_path):
    marker = tmp_path / "ran"
    commands = f"*# shell touch {marker}\n.control\nshell touch {marker}\n.endc\n"
    neuron = own(commands + own.text.replace(".ends", commands + ".ends"))
    result = verify(lopsided(neuron))
    assert (result.verdict, marker.exists(), "shell" in result.deck) == ("pass", False, False)


@pytest.mark.parametrize(
    ("change", "keys", "message"),
    [
        (lambda text: "R1 a b 1k", {}, "holds no .subckt"),
        (lambda text: text, {"subckt": "know"}, "unknown subcircuit 'know'; did you mean 'known'"),
        (lambda text: text + text.replace("known", "other"), {}, "known, other; choose one with subckt"),
        (
            lambda text: text,
            {"pins": ("input", "output")},
            "has the 5 pins vdd out in mid vss, but pins lists 2",
        ),
        (lambda text: text.replace("known", "NFET"), {"library": "generic"}, "library both define nfet"),
        (lambda text: text.replace(".ends", ""), {}, "has no .ends"),
        (
            lambda text: text,
            {"library": "generic", "corner": "xx"},
            "no .lib section 'xx'; it has tt, ss, ff",
        ),
    ],
)
def test_a_wrong_subcircuit_is_named(own, change, keys, message):
    with pytest.raises(InputError, match=message):
        cell_of(own(change(own.text), **keys))


def test_a_missing_file_or_pdk_is_named(tmp_path, monkeypatch):
    monkeypatch.delenv("SKY130_LIB", raising=False)
    with pytest.raises(InputError, match=r"absent\.cir: no such file"):
        cell_of(Neuron(file=tmp_path / "absent.cir", pins=OPAMP))
    with pytest.raises(InputError, match="SKY130_LIB is not set"):
        cell_of(Neuron(library="sky130"))
    (tmp_path / "bare.lib").write_text(".model nch nmos\n")
    with pytest.raises(InputError, match="lacks the subcircuits nfet and pfet"):
        cell_of(Neuron(library=tmp_path / "bare.lib"))


def test_only_what_is_used_is_kept():
    used = [".options scale=1u", ".param a=1", ".param b={2*a}", ".model n.1 nmos vto={b}"]
    used += [".subckt cell x", "M1 x x 0 0 n", ".ends"]
    unused = [".param c=3", ".model p pmos", "V1 x 0 1", ".temp 80", ".subckt spare x", "R1 x 0 {c}", ".ends"]
    assert used_part("X1 y CELL", Deck(unused + used)).lines == used
    assert used_part("", Deck([".options temp=80 tnom=25"])).lines == [".options tnom=25"]
