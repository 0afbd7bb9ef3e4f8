from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from hopfield_vlsi.core.circuit import Circuit
from hopfield_vlsi.core.hardware import Hardware
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.hardware.variation import NEURON_PARTS, OFFSET, draw_neurons, sigmas_of, varied

SIZE = 200
SIGMAS = {
    "resistor_sigma": 0.05,
    "die_sigma": 0.1,
    "capacitor_sigma": 0.02,
    "bias_sigma": 0.03,
    "offset_sigma": 1e-3,
}


@pytest.fixture(scope="module")
def nominal():
    siemens = 1e-5 * np.random.default_rng(0).uniform(-1, 1, (SIZE, SIZE))
    np.fill_diagonal(siemens, 0)
    return Circuit(siemens, 1e-11, 1e5, bias_current=-1e-6, offset=2e-3)


def log_normal(sigma):
    """The distribution of mean 1 and standard deviation `sigma`."""
    distribution = stats.lognorm(np.sqrt(np.log1p(sigma**2)), scale=(1 + sigma**2) ** -0.5)
    assert (distribution.mean(), distribution.std()) == pytest.approx((1, sigma))
    return distribution


def offsets(chips, size):
    spread, draws = sigmas_of(Hardware(offset_sigma=1), 0, 0), np.empty((NEURON_PARTS, size), np.float32)
    for chip in range(chips):
        draw_neurons(spread, chip, np.zeros_like(draws), draws)
        yield draws[OFFSET].astype(float)


@pytest.mark.parametrize("sigma", [0.001, 0.05, 2.0])
def test_resistances_are_log_normal_and_keep_their_signs(nominal, sigma):
    chip = varied(nominal, Hardware(resistor_sigma=sigma), seed=1)
    assert np.array_equal(chip.conductance.indices, nominal.conductance.indices)
    ohms = nominal.conductance.data / chip.conductance.data
    assert stats.kstest(ohms, log_normal(sigma).cdf).pvalue > 1e-3


@pytest.mark.parametrize(
    ("key", "part"),
    [
        ("resistor_sigma", "leak_resistance"),
        ("capacitor_sigma", "capacitance"),
        ("bias_sigma", "bias_current"),
    ],
)
def test_each_neurons_parts_are_log_normal(nominal, key, part):
    chips = [varied(nominal, Hardware(**{key: 0.2}), 0, k) for k in range(20)]
    factors = np.concatenate([getattr(chip, part) / getattr(nominal, part) for chip in chips])
    assert stats.kstest(factors, log_normal(0.2).cdf).pvalue > 1e-3


def test_offsets_add_to_the_nominal_one(nominal):
    volts = np.concatenate([varied(nominal, Hardware(offset_sigma=1e-3), 0, k).offset for k in range(20)])
    assert stats.kstest(volts, stats.norm(2e-3, 1e-3).cdf).pvalue > 1e-3


def test_opamps_draw_offsets_of_their_own(nominal):
    hardware = Hardware(offset_sigma=1e-3)
    assert np.array_equal(varied(nominal, hardware).bias_current, nominal.bias_current)
    chip = varied(replace(nominal, topology="virtual-ground"), hardware)
    volts = (chip.bias_current - nominal.bias_current) / chip.node_conductance
    assert stats.kstest(volts, stats.norm(0, 1e-3).cdf).pvalue > 1e-3
    assert abs(np.corrcoef(volts, chip.offset)[0, 1]) < 0.25


def test_a_die_moves_all_its_resistors_together():
    nominal = Circuit([[0, 1e-5], [-2e-5, 0]], 1e-11, [1e5, np.inf])
    chips = [varied(nominal, Hardware(die_sigma=0.2), 0, k) for k in range(400)]
    factors = np.array([chip.leak_resistance[0] / 1e5 for chip in chips])
    synapses = np.array([nominal.conductance.data / chip.conductance.data for chip in chips])
    assert synapses == pytest.approx(np.column_stack([factors, factors]), rel=1e-6)
    assert stats.kstest(factors, log_normal(0.2).cdf).pvalue > 1e-3
    assert chips[0].leak_resistance[1] == np.inf


@pytest.mark.parametrize("ohms", [None, 1e3])
def test_faults_strike_at_their_rates(nominal, ohms):
    chip = varied(nominal, Hardware(stuck_open=0.1, stuck_short=0.02, short_resistance=ohms))
    before, after = nominal.conductance.toarray(), chip.conductance.toarray()
    opened, shorted = (before != 0) & (after == 0), (after != 0) & (after != before)
    assert stats.binomtest(opened.sum(), nominal.conductance.nnz, 0.1).pvalue > 1e-3
    assert stats.binomtest(shorted.sum(), nominal.conductance.nnz, 0.02).pvalue > 1e-3
    assert after[shorted] == pytest.approx(
        np.sign(before[shorted]) * (1 / ohms if ohms else abs(before).max())
    )


def test_normal_draws_have_their_moments_and_tails():
    chips, size, levels = 40, 500_000, np.array([1, 2, 3, 4, 4.5])
    above, below, powers = 0, 0, 0
    for z in offsets(chips, size):
        above += (z > levels[:, None]).sum(axis=1)
        below += (z < -levels[:, None]).sum(axis=1)
        powers += np.array([z.mean(), z @ z / size, (z * z) @ (z * z) / size]) / chips
    expected = chips * size * stats.norm.sf(levels)
    assert np.abs((np.array([above, below]) - expected) / np.sqrt(expected)).max() < 4
    assert np.abs((powers - [0, 1, 3]) / np.sqrt(np.array([1, 2, 96]) / (chips * size))).max() < 4


def test_draws_are_unrelated_to_their_neighbours_and_to_the_next_chip():
    first, second = offsets(2, 200_000)
    for a, b in (first[1:], first[:-1]), (first, second), (first[1:], second[:-1]), (first**2, second**2):
        assert abs(np.corrcoef(a, b)[0, 1]) < 4 / np.sqrt(len(a))


def test_a_chip_depends_on_its_seed_and_number_alone(nominal):
    hardware = Hardware(**SIGMAS)
    cases = (3, 7), (3, 8), (4, 7), (2**70, 2**62), (3, 7)
    draws = [varied(nominal, hardware, *case).conductance.data.tobytes() for case in cases]
    assert draws[0] == draws[-1]
    assert len(set(draws)) == 4


def test_one_effect_does_not_redraw_another(nominal):
    together = varied(nominal, Hardware(**SIGMAS, stuck_open=0.1))
    for key, part in (
        ("capacitor_sigma", "capacitance"),
        ("bias_sigma", "bias_current"),
        ("offset_sigma", "offset"),
    ):
        alone = varied(nominal, Hardware(**{key: SIGMAS[key]}))
        assert np.array_equal(getattr(alone, part), getattr(together, part))
    faulty, whole = together.conductance.toarray(), varied(nominal, Hardware(**SIGMAS)).conductance.toarray()
    assert np.array_equal(faulty[faulty != 0], whole[faulty != 0])


@pytest.mark.parametrize(
    ("hardware", "chip", "message"),
    [
        (Hardware(resistor_sigma=1e6), 0, "resistor_sigma"),
        (Hardware(), -1, "chip"),
        (Hardware(), 2**63, "chip"),
    ],
)
def test_absurd_requests_are_refused(nominal, hardware, chip, message):
    with pytest.raises(InputError, match=message):
        varied(nominal, hardware, 0, chip)
