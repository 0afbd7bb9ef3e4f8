"""A macromodel whose supply currents no real part could have gives no figure of power."""

import json

import pytest

from hopfield_vlsi import Design, Network, Neuron, Transient, characterize, signoff, verify, write_report
from hopfield_vlsi.cli.app import run

pytestmark = pytest.mark.ngspice
OPAMP = ("plus", "minus", "supply", "ground", "output")
# Synthetic. It idles at 0.2 mA, and its clamps pour the gain stage's current into the rails.
CLAMPED = """\
.subckt clamped p n vp vn o
Rin p n 1e9
G1 0 x p n 10m
R1 x 0 10Meg
C1 x 0 1n
D1 x a DX
V1 vp a 2
D2 b x DX
V2 b vn 2
E1 y 0 x 0 1
Ro y o 50
Iq vp vn 0.2m
.model DX D(Is=1e-14)
.ends
"""
DESIGN = f"""
[network]
weights = [[0, 1.5], [1.5, 0]]
gain = 5
tau = "2ms"
[transient]
initial = [0.02, 0.01]
[neuron]
file = "amplifier.lib"
pins = {list(OPAMP)}
supply = "12V"
negative_supply = "-12V"
load = "20k"
"""
FIGURES = "static_power", "peak_power", "energy_per_solution"


def test_no_command_shows_the_power_of_clamps_that_feed_the_rails(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "amplifier.lib").write_text(CLAMPED)
    (tmp_path / "d.toml").write_text(DESIGN)

    def printed(*arguments):
        assert run([*arguments, "d.toml"]) == 0
        return capsys.readouterr().out

    signed, verified = json.loads(printed("signoff", "--json")), json.loads(printed("verify", "--json"))
    assert [signed[name] for name in FIGURES] == [None] * 3
    assert "back into a supply" in signed["power_includes"]
    assert signed["settling_time"] > 0
    assert verified["neuron_model"]["supply_power"] is None
    assert json.loads(printed("characterize", "--json"))["supply_current"] is None
    assert "not physical" in printed("characterize")
    for text in printed("verify", "--report", "r.html"), (tmp_path / "r.html").read_text():
        assert "no figure" in text
        assert "static power" not in text.lower()
        assert " mW" not in text


def test_the_same_model_has_its_idle_power_in_a_run_that_never_clips(own):
    neuron = own(CLAMPED, OPAMP, supply=12, negative_supply=-12, load=2e4)
    fading = Design(Network([[0, 0.1], [0.1, 0]], gain=5, tau=2e-3), Transient([0.02, 0.01]), neuron=neuron)
    assert signoff(fading).figures["static_power"] == pytest.approx(4 * 24 * 0.2e-3, rel=1e-3)


def test_a_model_that_drives_its_load_from_no_supply_has_no_figure(own, lopsided, tmp_path):
    result = signoff(lopsided(own(own.text.replace("18k", "1e9"))))
    assert [result.figures[name] for name in FIGURES] == [None] * 3
    write_report(result, tmp_path / "r.html")
    assert "more power than it draws" in (tmp_path / "r.html").read_text()


@pytest.mark.parametrize(
    ("file", "pins", "low", "high"),
    [
        ("Lm358.mod", OPAMP, -12, 12),
        ("LM741.MOD", OPAMP, -12, 12),
        ("LMV981.MOD", (*OPAMP, "supply"), 0, 3.3),
    ],
)
def test_vendors_models_keep_their_figures(data, file, pins, low, high):
    neuron = Neuron(file=data / "opamps" / file, pins=pins, supply=high, negative_supply=low, load=2e4)
    assert min(characterize(neuron).summary()["supply_current"]) > 0
    result = verify(Design(Network([[0, 1.5], [1.5, 0]], gain=5, tau=1e-3), neuron=neuron))
    assert result.signoff.figures["static_power"] == pytest.approx(result.allowance.supply_power, rel=0.01)
