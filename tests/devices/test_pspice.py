"""PSpice macromodels as vendors publish them."""

import subprocess

import numpy as np
import pytest

from hopfield_vlsi.devices.characterize import characterize
from hopfield_vlsi.devices.pspice import from_pspice
from hopfield_vlsi.engines.calls import netlist
from hopfield_vlsi.errors import InputError, SimulatorError
from hopfield_vlsi.files.design import load
from hopfield_vlsi.spice import process, runner
from hopfield_vlsi.spice.deck import Deck
from hopfield_vlsi.spice.raw import read_plot
from hopfield_vlsi.verification.signoff import signoff
from hopfield_vlsi.verification.verify import verify

pytestmark = pytest.mark.ngspice

OPA1662 = """\
[network]
weights = [[0, 1.5], [1.5, 0]]
gain = 5
tau = "2ms"
[neuron]
file = "$OPAMP_MODELS/OPA1662.lib"
subckt = "OPA1662"
dialect = "pspice"
pins = ["minus", "plus", "ground", "supply", "output"]
supply = "12V"
negative_supply = "-12V"
load = "20k"
"""
SENSE = "VS X S 0; RS S 0 1"
DIVIDER = "V1 TOP 0 1; RL Y 0 1K"


def switched(control, on, off):
    """The divider's output, by the formula in PSpice's reference manual, for RON=10 and ROFF=1MEG."""
    mean, ratio, width = np.log(np.sqrt(10 * 1e6)), np.log(10 / 1e6), on - off
    v = np.clip(control, min(on, off), max(on, off)) - (on + off) / 2
    return 1e3 / (1e3 + np.exp(mean + 3 * ratio * v / (2 * width) - 2 * ratio * v**3 / width**3))


def translated(parts):
    return from_pspice(Deck([".SUBCKT PART X Y", *parts.split("; "), ".ENDS"]), "PART", 2)


def swept(parts):
    """Drive X from -2 to 2 V, two subcircuits deep as in a netlist, and return X and Y."""
    bench = ".subckt outer x y\nX1 x y PART\n.ends\nX1 x y outer\nVx x 0 0\n.dc Vx -2.01 2 0.07\n.end\n"
    options = ".options filetype=binary reltol=1e-7 vntol=1e-9 itl2=500\n.temp 77"
    return runner.run(f"* bench\n{translated(parts).text}\n{options}\n{bench}").vectors(["x", "y"]).T


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        (
            f"{DIVIDER}; S1 TOP Y X 0 SM; .MODEL SM VSWITCH (RON=10 ROFF=1MEG VON=1.5 VOFF=-500M)",
            lambda x: switched(x, 1.5, -0.5),
        ),
        (
            f"{DIVIDER}; S1 TOP Y X 0 SM; .MODEL SM VSWITCH RON=10 VON=-1 VOFF=1",
            lambda x: switched(x, -1, 1),
        ),
        (f"{DIVIDER}; S1 TOP Y X 0 SM; .MODEL SM VSWITCH(RON=10)", lambda x: switched(x, 1, 0)),
        (
            f"{DIVIDER}; {SENSE}; W1 TOP Y VS WM; .MODEL WM ISWITCH (RON=10 ROFF=1MEG ION=1 IOFF=0.2)",
            lambda x: switched(x, 1, 0.2),
        ),
        (
            "E1 Y 0 TABLE {V(X)} ((-1,-1n)((0,0)(1m,1))(1.5,3))",
            lambda x: np.interp(x, [-1, 0, 1e-3, 1.5], [-1e-9, 0, 1, 3]),
        ),
        (
            ".PARAM TOP=2; G+ 0 Y TABLE {ABS(V(X,0))} = (0, 1) (1, {TOP}); R1 Y 0 1",
            lambda x: np.interp(abs(x), [0, 1], [1, 2]),
        ),
        ("E1 Y 0 TABLE {V(X)} = (0,0) (0,5)", lambda x: 5.0 * (x > 0)),
        ("E1 Y 0 VALUE={2*TABLE(V(X),-1,0,1,3)}", lambda x: np.interp(x, [-1, 1], [0, 6])),
        ("E1 Y 0 VALUE {LIMIT(3*V(X),1,-2)}", lambda x: np.clip(3 * x, -2, 1)),
        (
            "E1 Y 0 VALUE={LIMIT(3*MIN(MAX(V(X),-0.3),1),-ABS(V(X)),2)}",
            lambda x: np.clip(3 * np.clip(x, -0.3, 1), -abs(x), 2),
        ),
        ("E1 Y 0 VALUE={MAX(MIN(V(X),1)*2,-1)}", lambda x: np.maximum(np.minimum(x, 1) * 2, -1)),
        (
            "E1 Y 0 VALUE={IF(V(X)<=-1,7,IF(V(X)>0.5,V(X)*V(X),0))}",
            lambda x: np.select([x <= -1, x > 0.5], [7, x * x]),
        ),
        ("E1 Y 0 VALUE={IF((V(X)>1 | V(X)<-0.5),2,-1)}", lambda x: np.where((x > 1) | (x < -0.5), 2, -1)),
        ("E1 Y 0 VALUE={IF(V(X)<1 & V(X)>0,2,-1)}", lambda x: np.where((x < 1) & (x > 0), 2, -1)),
        ("E1 Y 0 VALUE={IF(V(X)>1-V(X),2,-1)}", lambda x: np.where(x > 0.5, 2, -1)),
        (
            "V2 B 0 3; E1 Y 0 POLY(2) (X,0) (B,0) 1 2 3 4 5 6 7",
            lambda x: 1 + 2 * x + 3 * 3 + 4 * x * x + 5 * x * 3 + 6 * 9 + 7 * x**3,
        ),
        (
            f"{SENSE}; VT X T 0; RT T 0 2; F1 0 Y POLY(2) VS VT 0 1 -4; R1 Y 0 1",
            lambda x: x - 4 * x / 2,
        ),
        (".PARAM K={INT(-2.5)}; E1 Y 0 VALUE={K*INT(V(X))}", lambda x: -2 * np.trunc(x)),
        ("G1 0 Y X 0 1; R1 Y 0 1 TC 2M 10U", lambda x: x * (1 + 2e-3 * 50 + 1e-5 * 50**2)),
    ],
)
def test_each_part_does_what_pspice_defines(parts, expected):
    x, y = swept(parts)
    assert y == pytest.approx(expected(x), rel=1e-5, abs=1e-11)


def test_a_switch_that_is_its_own_control_clamps():
    x, y = swept("R1 X Y 1K; S1 Y 0 Y 0 SM; .MODEL SM VSWITCH (RON=10 ROFF=1MEG VON=10M VOFF=0)")
    assert y == pytest.approx(x * (1 - switched(y, 0.01, 0)), rel=1e-5)


@pytest.mark.parametrize(
    "stage", ["VALUE={LIMIT(1E5*V(X,Y),-1,1)}", "TABLE {V(X,Y)} = (-10U,-1) (10U,1)"], ids=["limit", "table"]
)
def test_a_steep_limit_in_a_loop_needs_no_help_to_converge(stage):
    """From one limit, plain Newton's method leaps to the other and back."""
    parts = translated(f"G1 0 Y {stage}; R1 Y 0 1K").text
    bench = "X1 x y PART\nVx x 0 0\n.options filetype=binary\n.dc Vx -1500 1500 1000\n.end\n"
    with runner.finished_run(f"* bench\n{parts}\n{bench}", "-r", "out.raw") as folder:
        assert "stepping" not in process.log_of(folder)
        assert read_plot(folder / "out.raw").vectors(["y"])[:, 0] == pytest.approx([-1e3, -500, 500, 1e3])


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ("E1 Y 0 LAPLACE {V(X)} = {1/(1+S)}", "no LAPLACE source"),
        ("E7 Y 0 TABLE {V(X)} = (1,0) (0,1)", "table .*e7 needs .* the inputs rising"),
        ("S7 X Y X 0 SM; .MODEL SM VSWITCH (VON=1 VOFF=1)", "switch .*s7 needs .* two different levels"),
    ],
)
def test_a_part_that_cannot_be_translated_is_named(parts, message):
    with pytest.raises(InputError, match=message):
        translated(parts)


def test_a_model_that_does_not_converge_is_blamed_and_not_its_pins(own):
    broken = own.text.replace("Ridle vdd vss 18k", "V1 vdd vss 1")
    with pytest.raises(SimulatorError, match=r"known does not converge.*Its equations") as caught:
        characterize(own(broken))
    assert "pins" not in str(caught.value)
    with pytest.raises(InputError, match="gives its pin vdd the role 'ground'"):
        characterize(own(broken, ("ground", "output", "input", "reference", "supply")))


def test_a_current_vendor_model_goes_from_measurement_to_signoff(data, monkeypatch, tmp_path):
    monkeypatch.setenv("OPAMP_MODELS", str(data / "opamps"))
    (tmp_path / "opa1662.toml").write_text(OPA1662)
    design = load(tmp_path / "opa1662.toml")
    model = characterize(design)
    assert model.gain == pytest.approx(30, rel=1e-3)
    # The file keeps the output 0.4 V and 40 ohms from each rail, and draws 1.485 mA an amplifier.
    assert model.transfer[-1, 0] == pytest.approx(11.6 / (1 + 40 * 3 / 20e3), abs=0.02)
    assert model.idle_current.min() == pytest.approx(2 * 1.485e-3, rel=0.05)
    result = verify(design)
    assert (result.verdict, result.max_error < 0.01) == ("pass", True)
    assert signoff(design).summary()["static_power"] > 24 * 4 * 1.485e-3
    deck = netlist(design)
    (tmp_path / "deck.cir").write_text(deck.text)
    command = [process.executable(), "-n", "-b", "-r", "out.raw", "deck.cir"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=120)
    assert read_plot(tmp_path / "out.raw").sweep[-1] == pytest.approx(deck.stop)
