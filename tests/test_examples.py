import json
import re
from dataclasses import replace

import numpy as np
import pytest

from hopfield_vlsi import PRESETS, Design, Network, load, netlist, verify
from scripts.record_results import record_of, results
from scripts.write_netlists import ROOT, examples, kept_deck

NUMBER = re.compile(r"(?<![\w.])-?\d+\.?\d*(?:e[-+]?\d+)?")
each_example = pytest.mark.parametrize("design", examples(), ids=lambda path: path.stem)


def test_no_deck_is_left_over():
    assert set((ROOT / "netlists").iterdir()) == set(map(kept_deck, examples()))


@each_example
def test_the_kept_deck_is_the_generated_one(design):
    """After a deliberate change, run `make netlists`."""
    kept, fresh = kept_deck(design).read_text(), netlist(load(design)).text
    assert NUMBER.sub("#", fresh) == NUMBER.sub("#", kept)
    # Eigenvalues and single-precision draws may round differently on another processor.
    expected = [float(number) for number in NUMBER.findall(kept)]
    assert [float(number) for number in NUMBER.findall(fresh)] == pytest.approx(expected, rel=1e-6, abs=0)


@pytest.mark.ngspice
@each_example
def test_the_kept_deck_verifies(design):
    assert verify(load(design), kept_deck(design)).verdict == "pass"


def flattened(value, path=""):
    if not isinstance(value, dict | list):
        return {path: value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {key: leaf for name, item in items for key, leaf in flattened(item, f"{path}/{name}").items()}


@pytest.mark.ngspice
@each_example
def test_the_results_are_the_recorded_ones(design):
    """After a deliberate change, run `make records`. New keys may come."""
    fresh = flattened(results(design))
    for key, kept in flattened(json.loads(record_of(design).read_text())).items():
        # Times are read from a solver's steps.
        rel, absolute = (0.1 if key.endswith(("time", "stop")) else 2e-3), 2e-3 * ("outputs" in key)
        expected = pytest.approx(kept, rel=rel, abs=absolute) if isinstance(kept, float) else kept
        assert (key, fresh[key]) == (key, expected)


@pytest.mark.parametrize("record", json.loads((ROOT / "tests/records/release/chips.json").read_text()))
def test_chip_k_of_seed_s_is_the_chip_of_the_first_release(record):
    network = Network([[0, 1, -0.5], [0.7, 0, 0.3], [-0.2, 0.9, 0.4]], bias=[0.1, 0.2, -0.1], gain=4)
    hardware = replace(PRESETS[record["preset"]], stuck_open=0.1, stuck_short=0.1)
    chip = netlist(Design(network, hardware=hardware), record["seed"], record["chip"]).circuit
    parts = {name: getattr(chip, name) for name in record["parts"]} | {
        "conductance": chip.conductance.toarray()
    }
    for name, values in record["parts"].items():
        assert parts[name] == pytest.approx(np.array(values), rel=1e-6, abs=0)
