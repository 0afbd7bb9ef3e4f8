import re

import pytest

from hopfield_vlsi import load, netlist, verify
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
