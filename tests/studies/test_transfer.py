import numpy as np
import pytest

from hopfield_vlsi.core.design import Design
from hopfield_vlsi.core.hardware import Hardware
from hopfield_vlsi.problems.adc import ADC
from hopfield_vlsi.studies.transfer import transfer_curve


@pytest.mark.parametrize("engine", ["ode", "fast", pytest.param("ngspice", marks=pytest.mark.ngspice)])
def test_hysteresis_appears_only_without_a_reset(engine):
    curve = transfer_curve(ADC(3), engine)
    assert curve.codes.tolist() == list(range(8))
    # The top bit's input is x - 2 - (the lower bits): it holds code 3 up to x = 5, and code 4 down to x = 2.
    np.testing.assert_array_equal(curve.rising >= 4, curve.swept > 5)
    np.testing.assert_array_equal(curve.falling >= 4, curve.swept > 2)
    assert curve.hysteresis >= 2


def test_an_offset_shows_as_wrong_codes():
    curve = transfer_curve(Design(ADC(2), hardware=Hardware(offset=5.0)), hysteresis=False)
    assert (curve.wrong.tolist(), curve.hysteresis) == ([0, 1, 2], None)
