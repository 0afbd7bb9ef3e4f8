from itertools import product

import numpy as np
import pytest

from hopfield_vlsi.engines.solve import solve
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.problems.adc import ADC

STATES = np.array(list(product([0, 1], repeat=4)))[:, ::-1]


def test_the_energy_is_the_squared_error_on_every_state():
    adc = ADC(4, 6.3)
    energy = adc.network.energy((STATES - 0.5) * 1e-3, control=1e15) - STATES @ adc.transient.added_bias(0.0)
    np.testing.assert_allclose(energy + 6.3**2 / 2, (6.3 - np.arange(16)) ** 2 / 2, atol=1e-9)


@pytest.mark.ngspice
def test_all_sixteen_codes_in_ngspice():
    assert [solve(case, "ngspice").best.code for case in ADC(4).stimuli()] == list(range(16))


@pytest.mark.parametrize("bits", [1, 3, 8, 10])
def test_either_side_of_the_hardest_carry(bits):
    carry = max(2**bits // 4, 1)
    assert [solve(ADC(bits, carry - 0.5 + side), "ode").best.code for side in (-0.02, 0.02)] == [
        carry - 1,
        carry,
    ]


@pytest.mark.parametrize(("level", "code"), [(-3, 0), (40, 15)])
def test_inputs_out_of_range_clip(level, code):
    adc = ADC(4, level)
    answer = solve(adc, "ode").best
    assert (answer.code, adc.is_right(answer)) == (code, True)


def test_only_the_nearest_code_is_accepted():
    adc = ADC(4, 6.3)
    assert np.flatnonzero(adc.accepts(STATES, None, 0.0)).tolist() == [6]
    assert np.flatnonzero(adc.accepts(STATES, None, 1 / 16)).tolist() == [5, 6, 7]
    assert [adc.is_right(adc.decode(STATES[k], settled)) for k, settled in [(7, True), (6, False)]] == [
        False
    ] * 2


@pytest.mark.parametrize("arguments", [(0,), (11,), (2.5,), (4, np.nan)])
def test_bad_converters_are_refused(arguments):
    with pytest.raises(InputError):
        ADC(*arguments)
