"""Ideal parts that realise a network exactly, and the network that given parts realise."""

import numpy as np
from scipy import sparse

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.circuit import AmplifierSpec, Circuit, Wires
from hopfield_vlsi.core.hardware import Hardware
from hopfield_vlsi.core.network import Network
from hopfield_vlsi.core.synapse import Synapse
from hopfield_vlsi.core.weights import as_sparse, synapse_count
from hopfield_vlsi.errors import UnsupportedError
from hopfield_vlsi.hardware.scales import Scales

MAX_SYNAPSES = 5_000_000
CAPACITANCE_RANGE = (1e-16, 1.0)
LARGEST_RESISTANCE = 1e100
HEADROOM = 1.1
_INTEGRATOR_LEAK = 0.1


def synthesize(network: Network, hardware: Hardware | None = None) -> tuple[Circuit, Scales]:
    """Choose ideal parts whose dynamics are the network's, time constants included.

    With node voltage ``s u`` and ``k`` siemens per unit weight: ``G = k W``, ``I = k swing bias``,
    ``C = k swing tau / s`` and the amplifier's gain is ``gain / s``. The node must leak
    ``k swing leak / s`` siemens; on a passive node the synapses supply part of that and a resistor the rest.
    Each population shares one s and one k.

    Returns
    -------
    circuit : Circuit
        The parts, in SI units.
    scales : Scales
        Each neuron's s and k.

    Examples
    --------
    >>> circuit, scales = hv.synthesize(hv.Network([[0, 1], [-0.5, 0]]), hv.Hardware(unit_resistance=1e5))
    >>> 1 / circuit.conductance.data.round(12)
    array([ 100000., -200000.])
    """
    hardware = hardware or Hardware()
    passive = hardware.topology == "passive"
    check_realisable(network, passive)
    weights = as_sparse(network.weights)
    load = abs(weights).sum(axis=1)
    volts, siemens = np.empty(network.size), np.empty(network.size)
    for _, neurons in network.activation.groups:
        leak = network.leak[neurons] if passive else np.maximum(network.leak[neurons], _INTEGRATOR_LEAK)
        peak = np.max((load[neurons] + np.abs(network.bias[neurons])) / leak)
        volts[neurons] = two_digits_below(hardware.swing / max(HEADROOM * peak, 1.0))
        magnitudes = np.abs(weights[neurons].data) if load[neurons].any() else np.ones(1)
        ohm_farads = hardware.swing * network.tau[neurons] / volts[neurons] / magnitudes.max()
        siemens[neurons] = 1 / (magnitudes.max() * _unit_resistance(hardware, magnitudes, ohm_farads))
    amperes = siemens * hardware.swing
    conductance = sparse.diags_array(siemens) @ weights
    capacitance = amperes * network.tau / volts
    check_parts(conductance, capacitance)
    with np.errstate(divide="ignore"):
        leak_resistance = 1 / (amperes * network.leak / volts - passive * siemens * load)
    circuit = Circuit(
        conductance,
        capacitance,
        leak_resistance,
        bias_current=amperes * network.bias,
        gain=network.gain / volts,
        swing=hardware.swing,
        activation=network.activation,
        topology=hardware.topology,
    )
    return circuit, Scales(volts, amperes, hardware.swing)


def equivalent_network(circuit: Circuit) -> Network:
    """Return the network of a circuit's ideal parts: bias in amperes, and v in units of the swing.

    Its state is what the amplifiers see, ``u + offset``, in volts.
    """
    loading = abs(circuit.conductance).sum(axis=1) if circuit.topology == "passive" else 0.0
    leak = 1 / circuit.leak_resistance + loading
    return Network(
        circuit.conductance * circuit.swing,
        bias=circuit.bias_current + leak * circuit.offset,
        gain=circuit.gain,
        tau=circuit.capacitance,
        leak=leak,
        activation=circuit.activation,
    )


def two_digits_below(value: float) -> float:
    step = 10.0 ** (np.floor(np.log10(value)) - 1)
    return float(f"{np.floor(value / step + 1e-9) * step:.2g}")


def _unit_resistance(hardware: Hardware, magnitudes: Array, ohm_farads: Array) -> float:
    """Ohms of the strongest synapse: as asked, else the decade nearest 100k that gives 1 pF to 1 uF."""
    if asked := hardware.unit_resistance or hardware.min_resistance:
        return asked
    decade = min(
        max(5, np.ceil(np.log10(ohm_farads.max() / 1e-6))), np.floor(np.log10(ohm_farads.min() / 1e-12))
    )
    ohms = 10.0 ** np.clip(decade, 3, 7)
    if hardware.max_resistance:
        ohms = min(ohms, hardware.max_resistance * max(magnitudes.min() / magnitudes.max(), 1e-3))
    return float(ohms)


def check_given_parts(circuit: Circuit, hardware: Hardware) -> None:
    if (circuit.amplifier, circuit.wires, circuit.synapse) != (AmplifierSpec(), Wires(), Synapse()):
        raise UnsupportedError("a design's circuit has ideal parts; put their imperfections in Hardware")
    if circuit.topology != hardware.topology:
        raise UnsupportedError('these parts are for virtual ground; set topology = "virtual-ground"')
    if hardware.unit_resistance:
        raise UnsupportedError("[circuit] parts are used as given; remove unit_resistance from [hardware]")
    if hardware.swing not in (Hardware.swing, circuit.swing):
        raise UnsupportedError(
            f"[circuit] parts are used as given, with a swing of {circuit.swing:g} V, but [hardware] or its "
            f"preset has {hardware.swing:g} V; give both the same swing"
        )


def check_realisable(network: Network, passive: bool) -> None:
    if (count := synapse_count(network.weights)) > MAX_SYNAPSES:
        raise UnsupportedError(
            f"the circuit would have {count:,} synapses and the limit is {MAX_SYNAPSES:,}; "
            "run it on ideal hardware with the ode or fast engine"
        )
    if passive and not network.leak.all():
        raise UnsupportedError(
            f"neuron {np.argmin(network.leak)} has no leak, but synapses always drain a passive node; "
            'set topology = "virtual-ground" in [hardware], or give it a leak'
        )


def check_parts(conductance: sparse.csr_array, capacitance: Array) -> None:
    least, most = CAPACITANCE_RANGE
    for i in np.flatnonzero(~((least <= capacitance) & (capacitance <= most)))[:1]:
        raise UnsupportedError(
            f"neuron {i} would need {capacitance[i]:.3g} F, outside {least:g} to {most:g} F; "
            "change tau, or unit_resistance in [hardware]"
        )
    entries = conductance.tocoo()
    for k in np.flatnonzero(np.abs(entries.data) < 1 / LARGEST_RESISTANCE)[:1]:
        raise UnsupportedError(
            f"weights[{entries.row[k]}][{entries.col[k]}] would need over {LARGEST_RESISTANCE:g} ohms; "
            "set it to 0"
        )
