"""`PRESETS`: starting points for ``[hardware]``. The figures are assumptions, not measurements.

Examples
--------
>>> hv.PRESETS["breadboard"].resistor_series
'E96'
"""

from hopfield_vlsi.core.hardware import Hardware

PRESETS = frozendict(
    {
        # General-purpose op-amps on +-5 V, 1% metal-film resistors (3 sigma) and 5% film capacitors.
        "breadboard": Hardware(
            swing=3.0,
            open_loop_gain=1e5,
            amplifier_bandwidth=1e6,
            slew_rate=1e7,
            rail=3.5,
            output_resistance=1.0,
            input_capacitance=1e-11,
            resistor_series="E96",
            min_resistance=1e4,
            max_resistance=1e7,
            resistor_sigma=0.0033,
            capacitor_sigma=0.017,
            bias_sigma=0.0033,
            offset_sigma=1e-3,
            quiescent_power=1.5e-2,
        ),
        # A 1.8 V CMOS process with polysilicon resistors and small two-stage amplifiers.
        "integrated": Hardware(
            swing=0.5,
            open_loop_gain=1e3,
            amplifier_bandwidth=1e8,
            slew_rate=2e8,
            rail=0.8,
            output_resistance=50.0,
            input_capacitance=2e-14,
            min_resistance=1e5,
            max_resistance=1e7,
            resistor_sigma=0.01,
            die_sigma=0.05,
            capacitor_sigma=0.005,
            bias_sigma=0.01,
            offset_sigma=2e-3,
            quiescent_power=1e-4,
        ),
        # Programmed cells of 16 levels behind CMOS integrators, read at a low voltage a day after writing.
        "resistive-memory": Hardware(
            topology="virtual-ground",
            swing=0.2,
            open_loop_gain=1e3,
            amplifier_bandwidth=2e8,
            conductance_bits=4,
            min_resistance=2e4,
            max_resistance=1e6,
            resistor_sigma=0.05,
            drift_exponent=0.005,
            age=86400.0,
            stuck_open=1e-3,
            stuck_short=1e-4,
            wire_resistance=1.0,
            offset_sigma=5e-4,
            quiescent_power=1e-4,
        ),
    }
)
