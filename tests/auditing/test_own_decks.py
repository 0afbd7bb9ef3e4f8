"""Every deck that we write passes its own audit."""

from pathlib import Path

import pytest

import hopfield_vlsi as hv
from tests.auditing.random_designs import opamp, random_deck

pytestmark = pytest.mark.ngspice

# Clipping rails, one-sided laws behind an output resistance, and input capacitance above the integrator's.
HARD_SEEDS = [17, 41, 44, 86, 109, 119]


def findings(tmp_path, design, chip, text):
    (tmp_path / "own.cir").write_text(text)
    result = hv.audit(design, tmp_path / "own.cir", chip=chip)
    return [] if result.verdict == "pass" else [result.reason, *result.findings]


@pytest.mark.parametrize("seed", [*range(12), *HARD_SEEDS])
def test_behavioural_amplifiers(tmp_path, seed):
    assert findings(tmp_path, *random_deck(seed)) == []


@pytest.mark.parametrize(("subckt", "seed"), [("differential-pair", 60), ("inverter", 80)])
def test_shipped_neurons(tmp_path, subckt, seed):
    assert findings(tmp_path, *random_deck(seed, hv.Neuron(subckt=subckt))) == []


@pytest.mark.parametrize(("model", "seed"), [("Lm358.mod", 4), ("LM741.MOD", 20), ("LMV981.MOD", 40)])
def test_vendor_opamps(tmp_path, data, model, seed):
    assert findings(tmp_path, *random_deck(seed, opamp(data / "opamps", model), tau=2e-3)) == []


@pytest.mark.parametrize("name", ["lm358", "lm741", "lmv981"])
def test_an_opamps_input_stage_is_no_synapse_and_hides_no_fault(tmp_path, data, monkeypatch, name):
    monkeypatch.setenv("OPAMP_MODELS", str(data / "opamps"))
    design = hv.load(Path(__file__).with_name("cases") / f"{name}.toml")
    text = str(hv.netlist(design))
    assert findings(tmp_path, design, 0, text) == []
    faulty = text.replace("* Neurons\n", "Rx v0 u0 500k\nIx ref u1 1u\n")
    assert {each.element for each in findings(tmp_path, design, 0, faulty)[1:]} == {"rx", "ix"}
