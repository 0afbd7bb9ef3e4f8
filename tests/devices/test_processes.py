"""Neurons on a foundry's library: fingers, multipliers, least lengths and compiled models."""

import re
from pathlib import Path

import numpy as np
import pytest

from hopfield_vlsi.core.neuron import Neuron
from hopfield_vlsi.devices import cell
from hopfield_vlsi.devices.benches import Benches
from hopfield_vlsi.devices.cell import cell_of
from hopfield_vlsi.devices.characterize import characterize
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.spice import runner
from hopfield_vlsi.spice.raw import read_plot
from hopfield_vlsi.verification.verify import verify

pytestmark = pytest.mark.ngspice

PINS = ("input", "inverse", "supply", "ground")
NFET, PFET = "out in vss vss sky130_fd_pr__nfet_01v8", "out in vdd vdd sky130_fd_pr__pfet_01v8"
XSCHEM = (
    "ad='int((nf+1)/2) * W/nf * 0.29' as='int((nf+2)/2) * W/nf * 0.29' "
    "pd='2*int((nf+1)/2) * (W/nf + 0.29)' ps='2*int((nf+2)/2) * (W/nf + 0.29)' "
    "nrd='0.29 / W' nrs='0.29 / W' sa=0 sb=0 sd=0"
)
FINGERS = f"""\
.subckt inv in out vdd vss
XM1 {NFET} L=0.15 W=10 nf=10 {XSCHEM} mult=1 m=1
XM2 {PFET} L=0.15 W=20 nf=20 {XSCHEM} mult=1 m=1
.ends
"""
MULTIPLIED = f"""\
.subckt inv in out vdd vss
X1 in out vss down m=3
X2 in out vdd up m=1
XM3 {PFET} L=0.5 W=2 mult=4
.ends
.subckt down in out vss
XM1 {NFET} L=0.15 W=4 nf=2 {XSCHEM} mult=2 m=2
R1 out vss 900k
.ends
.subckt up in out vdd copies=4
XM2 {PFET} L=0.15 W=150 nf=30 {XSCHEM} m='copies / 2'
.ends
"""


@pytest.fixture
def sky130(data, monkeypatch):
    monkeypatch.setenv("SKY130_LIB", str(path := data / "sky130" / "sky130_01v8.lib"))
    return path


@pytest.fixture
def coarse(tmp_path):
    """The manual's recipe, on a synthetic process whose models begin at 0.28 and 0.6 micrometres."""
    generic = (Path(cell.__file__).with_name("cells") / "generic.lib").read_text()
    text = generic.partition(".lib devices\n.model")[2].replace(".endl", "")
    text = re.sub(r"(nmos18) nmos", r"\1.0 nmos lmin=0.28u lmax=50u wmin=0.22u wmax=100u", text)
    text = re.sub(r"(pmos18) pmos", r"\1.0 pmos lmin=0.6u lmax=50u wmin=0.22u wmax=100u", text)
    (tmp_path / "coarse.lib").write_text(f".param nshift=0 pshift=0\n.model{text}")
    return tmp_path / "coarse.lib"


@pytest.mark.parametrize("text", [FINGERS, MULTIPLIED], ids=["fingers", "multiplied"])
def test_devices_behave_as_under_the_settings_of_the_pdk(own, sky130, text):
    bench = "X1 in out vdd 0 inv\nVdd vdd 0 1.8\nVin in 0 0\nVmid mid 0 0.9\nRload out mid 100k"
    analysis = ".options filetype=binary reltol=1e-6\n.dc Vin 0.5 1.3 0.1\n.end\n"
    witness = f'* witness\n.lib "{sky130}" tt\n{text}{bench}\n{analysis}'
    with runner.finished_run(witness, "-D", "ngbehavior=hsa", "-r", "out.raw") as folder:
        volts, amperes = read_plot(folder / "out.raw").vectors(["out", "i(vdd)"]).T
    benches = Benches(cell_of(own(text, PINS, subckt="inv", library="sky130")), 27.0)
    ours = benches.statics(np.linspace(-0.4, 0.4, 9), np.zeros((1, 2)))
    assert ours.outputs[0, :, 1] + 0.9 == pytest.approx(volts, abs=1e-4)
    assert ours.amperes[0, :, 0] == pytest.approx(-amperes, rel=1e-3)


def test_a_neuron_of_many_fingers_verifies(own, sky130, lopsided):
    neuron = own(FINGERS, PINS, library="sky130")
    assert characterize(neuron).gain > 10
    assert verify(lopsided(neuron)).spice_matches_model == "pass"


@pytest.mark.parametrize("subckt", ["differential-pair", "inverter"])
def test_the_shipped_neurons_grow_to_the_least_length_of_a_process(coarse, lopsided, subckt):
    neuron = Neuron(subckt=subckt, library=coarse, supply=3.3)
    sizes = set(re.findall(r"([np]fet) w=\d+ l=([\d.]+)$", cell_of(neuron).library.text, re.MULTILINE))
    assert sizes == {("nfet", "0.28"), ("nfet", "0.5"), ("pfet", "0.6")}
    assert verify(lopsided(neuron)).spice_matches_model == "pass"


def test_a_size_that_has_no_bin_is_named(own, coarse):
    text = ".subckt inv in out vdd vss\nXshort out in vss vss nfet w=2 l=0.18\nR1 out vdd 9k\n.ends"
    with pytest.raises(InputError, match=r"nmos18 has no bin for .*xshort.* 180 nm long.* 280 nm to 50 um"):
        cell_of(own(text, PINS, library=coarse))


@pytest.mark.parametrize("line", [".model lv psp103va type=1", "Nlv d g s b lv w=1u l=1u"])
def test_a_process_of_compiled_models_is_refused_for_that(tmp_path, line):
    (tmp_path / "psp.lib").write_text(f".subckt nfet d g s b w=1 l=1\n{line}\n.ends\n")
    with pytest.raises(InputError, match=r"psp\.lib, line 2: .*\(OSDI\) models are never loaded"):
        characterize(Neuron(library=tmp_path / "psp.lib"))


def test_a_file_cannot_have_ngspice_load_a_shared_object(own):
    commands = "*# osdi psp.osdi\n.control\npre_osdi psp.osdi\ncodemodel psp.cm\n.endc\n"
    assert "psp" not in cell_of(own(own.text.replace(".ends", commands + ".ends"))).library.text
    with pytest.raises(InputError, match=r"'\.osdi' is not among the statements"):
        cell_of(own(".osdi psp.osdi\n" + own.text))
