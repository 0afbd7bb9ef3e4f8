"""The values that a budget tries for each tolerance, from the tightest to the loosest."""

import numpy as np

from hopfield_vlsi.core.design import Design
lazy from hopfield_vlsi.chips.build import build

DEFAULT_KEYS = (
    "resistor_sigma",
    "offset_sigma",
    "conductance_bits",
    "amplifier_bandwidth",
    "wire_resistance",
)
OTHER_KEYS = ("die_sigma", "capacitor_sigma", "bias_sigma", "stuck_open", "stuck_short")
_DECADE = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8)


def ladder(design: Design, key: str) -> list[float]:
    """Ten round values a decade, over a span that follows the design's own scales."""
    if key == "conductance_bits":
        return list(range(16, 0, -1))
    if key == "amplifier_bandwidth":
        corners = 1 / (2 * np.pi * build(design).ideal.time_constants)
        return _between(0.01 * corners.min(), 1e5 * corners.max())[::-1]
    if key == "wire_resistance":
        ohms = 1 / (np.abs(build(design).ideal.conductance.data).max(initial=0) or 1e-5)
        return _between(1e-5 * ohms / design.model.size, ohms)
    return (
        _between(1e-6, 1.0) if key in ("offset_sigma", "stuck_open", "stuck_short") else _between(1e-4, 0.5)
    )


def is_coarse(value: float) -> bool:
    """Whether a scan tries this value on its first pass: every bit count, and otherwise 1, 2 and 5."""
    return isinstance(value, int) or f"{value:.1e}"[:3] in ("1.0", "2.0", "5.0")


def _between(low: float, high: float) -> list[float]:
    powers = range(int(np.floor(np.log10(low))), int(np.ceil(np.log10(high))) + 1)
    values = [
        value for power in powers for step in _DECADE if low <= (value := float(f"{step}e{power}")) <= high
    ]
    ends = [k for k, value in enumerate(values) if is_coarse(value)]
    return values[ends[0] : ends[-1] + 1]
