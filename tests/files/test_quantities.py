import math
from contextlib import suppress
from dataclasses import fields

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hopfield_vlsi.core.hardware import Hardware
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.files.quantities import quantity

RIGHT = {
    "Ohm": {"10k": 1e4, "10 K": 1e4, "1Meg": 1e6, "1MEG": 1e6, "1M": 1e6, "1 MΩ": 1e6, "1m": 1e-3,
            "4k7": 4700, "4R7": 4.7, "2M2 ohm": 2.2e6, "1,5k": 1500, "0,125k": 125, "1e3 Ohms": 1e3,
            "inf": math.inf},
    "F": {"4.7 pF": 4.7e-12, "10PF": 1e-11, "4n7": 4.7e-9, "1\N{MICRO SIGN}F": 1e-6, "10f": 1e-14, "1 F": 1,
          "1\N{GREEK SMALL LETTER MU}F": 1e-6, "5aF": 5e-18},
    "s": {"1us": 1e-6, "1m": 1e-3, "2 msec": 2e-3, "1 min": 60, "10 years": 315_576_000},
    "S": {"10uS": 1e-5, "-2.5m": -2.5e-3},
    "Hz": {"100MHz": 1e8, "1 GHz": 1e9, "1mHz": 1e-3},
    "A": {"\N{MINUS SIGN}1 uA": -1e-6, "2A": 2},
    "V/s": {"10 V/us": 1e7, "0.5V/ns": 5e8, "20 mV/ms": 20, "1e6": 1e6},
    "/K": {"100ppm/K": 1e-4, "-50 ppm/°C": -5e-5, "0.1%/K": 1e-3},
    "C": {"85": 85, "-40 °C": -40, "300K": 26.85},
    "A/rtHz": {"2pA/√Hz": 2e-12, "1 pA/sqrt(Hz)": 1e-12},
    "/V": {"50": 50, "50/V": 50},
    "": {"1%": 0.01, "0,5 %": 0.005, "80 dB": 1e4, "100k": 1e5, 3: 3.0},
}  # fmt: skip
REFUSED = {
    "Ohm": [
        "10pF",
        "1,500",
        "1,500k",
        "1.000,5",
        "4k7k",
        "k",
        "",
        "10 000",
        "1%",
        "1e999",
        "nan",
        "10³",
        "1k 2k",
    ],
    "F": ["1M", "1MF", "10k ohm", "1e-12f", "10 uH"],
    "s": ["1uS", "1Ms", "1MHz"],
    "S": ["1us", "10 kOhm"],
    "A": ["1a", "1mV"],
    "Hz": ["100mhz", "1us"],
    "V/s": ["10 V", "10 V/uF", "1 V/Ms"],
    "C": ["80 F", "1k"],
    "": ["1V", "1/3", "0x10", True, None, [1], math.nan, 10**400, "9999dB"],
}


@pytest.mark.parametrize("unit", RIGHT)
def test_spellings_give_the_exact_value(unit):
    assert {text: quantity(text, unit) for text in RIGHT[unit]} == RIGHT[unit]


@pytest.mark.parametrize(
    ("unit", "value"),
    [(unit, value) for unit in REFUSED for value in REFUSED[unit]],
    ids=lambda x: repr(x)[:20],
)
def test_wrong_units_and_doubtful_spellings_are_refused(unit, value):
    with pytest.raises(InputError):
        quantity(value, unit)


def test_every_unit_of_the_hardware_can_be_written_out():
    for key in (key for key in fields(Hardware) if "unit" in key.metadata):
        assert quantity(f"2 {key.metadata['unit']}", key.metadata["unit"]) == 2


@settings(derandomize=True, deadline=None)
@given(st.integers(0, 999), st.integers(0, 99), st.sampled_from([("G", 9), ("k", 3), ("m", -3), ("p", -12)]))
def test_point_comma_and_prefix_as_point_agree(whole, part, prefix):
    letter, power = prefix
    spellings = f"{whole}.{part}{letter}", f"{whole},{part} {letter}Ohm", f"{whole}{letter}{part}"
    assert {quantity(text, "Ohm") for text in spellings} == {float(f"{whole}.{part}e{power}")}


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text("0123456789.,eE+- kMmuµRFsV/%²dB", max_size=8), st.sampled_from(list(RIGHT)))
def test_any_text_is_a_finite_number_or_refused(text, unit):
    with suppress(InputError):
        assert math.isfinite(quantity(text, unit))
