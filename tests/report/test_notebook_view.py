import subprocess
import sys
from pathlib import Path

import pytest
from IPython.core.formatters import DisplayFormatter

import hopfield_vlsi as hv

CIRCUITS = Path(__file__).parents[2] / "circuits"
TWO, CUT = (hv.load(CIRCUITS / f"{name}.toml") for name in ("two_neurons", "maxcut"))
RESULTS = {
    "Verification 'two_neurons': PASS": lambda: hv.verify(TWO),
    "SignOff 'two_neurons': bits 11": lambda: hv.signoff(TWO),
    "Trajectory: 2 neurons": lambda: hv.simulate(TWO, "ode"),
    "Netlist 'two_neurons': 4 resistors": lambda: hv.netlist(TWO),
    "Solution 'maxcut': best cut: 12": lambda: hv.solve(CUT, trials=16),
    "Comparison 'maxcut': reached": lambda: hv.compare(CUT, "boltzmann", trials=2),
    "Yield 'two_neurons': yield 100%": lambda: hv.estimate_yield(TWO, 10, replay=0),
    "Extraction 'drawn.cir': 3 neurons": lambda: hv.extract(CIRCUITS / "drawn.cir"),
}


@pytest.mark.ngspice
@pytest.mark.parametrize("opening", RESULTS)
def test_a_result_shows_as_one_line_and_as_the_top_of_its_report(opening):
    shown, _ = DisplayFormatter().format(RESULTS[opening]())
    assert shown["text/plain"].startswith(f"<{opening}") and len(shown["text/plain"]) < 200
    assert 'class="headline' in shown["text/html"] and shown["text/html"].count("<img") <= 1


def test_printing_a_result_loads_no_drawing_library():
    script = (
        "import sys, hopfield_vlsi as hv; print(hv.signoff(hv.Network([[2.0]]))); "
        "assert not {'matplotlib', 'schemdraw', 'numba'} & set(sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).startswith("<SignOff 'design'")
