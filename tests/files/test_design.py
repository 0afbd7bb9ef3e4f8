import subprocess
import sys
from contextlib import suppress
from dataclasses import fields, replace

import numpy as np
import pytest
import tomli_w
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hopfield_vlsi.core.activation import Population
from hopfield_vlsi.core.hardware import Hardware
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.files.design import load
from hopfield_vlsi.hardware import presets

NETWORK = "[network]\nweights = [[0, 1], [-2, 0]]\n"
CIRCUIT = '[circuit]\nconductance = [[0, "10uS"], ["-20u", 0]]\ncapacitance = "10pF"\n'


@pytest.fixture
def design(write):
    return lambda text: load(write(text, "chip.toml"))


def test_a_network_with_files_beside_it(design, write):
    write("0;1,5\n-2;0", "2 neurons.csv")
    write("0,1\n-0,2", "b.csv")
    loaded = design(
        '[network]\nweights = "2 neurons.csv"\nbias = "b.csv"\ngain = 5\ntau = ["1us", 2e-6]\nleak = 0\n'
        'activation = "Piecewise linear"\n[transient]\ninitial = [0.01, -0.02]\nstop = "8us"'
    )
    network, run = loaded.model, loaded.transient
    assert network.weights.tolist() == [[0, 1.5], [-2, 0]]
    assert np.array([network.bias, network.gain, network.tau, network.leak]).tolist() == [
        [0.1, -0.2], [5, 5], [1e-6, 2e-6], [0, 0]
    ]  # fmt: skip
    assert network.activation.populations[0].law.name == "piecewise-linear"
    assert (run.initial.tolist(), run.stop, run.jitter, loaded.name) == ([0.01, -0.02], 8e-6, 0, "chip")


def test_a_circuit(design):
    circuit = design(CIRCUIT + 'leak_resistance = ["4k7", "inf"]\nbias_current = "1uA"\nswing = "0.5V"').model
    assert circuit.conductance.toarray().tolist() == [[0, 1e-5], [-2e-5, 0]]
    assert circuit.leak_resistance.tolist() == [4700, np.inf]
    assert (circuit.capacitance[1], circuit.bias_current[1], circuit.swing) == (1e-11, 1e-6, 0.5)
    assert np.isinf(design(CIRCUIT).model.leak_resistance).all()
    assert design(CIRCUIT + '[hardware]\ntopology = "Virtual ground"').model.topology == "virtual-ground"


@pytest.mark.parametrize(
    ("rest", "size"),
    [
        ("", 1),
        ("bias = [1, 2, 3]", 3),
        ("populations = [{size = 2}]", 2),
        ("[transient]\ninitial = [1, 2]", 2),
    ],
)
def test_one_number_fills_the_matrix(design, rest, size):
    assert design(f"[network]\nweights = -0.5\n{rest}").model.weights.tolist() == [[-0.5] * size] * size


def test_populations(design):
    text = NETWORK + 'populations = [{size = 1}, {size = 1, activation = "one-sided", scheduled = false}]'
    assert design(text).model.activation.populations == (
        Population("tanh", 1),
        Population("one-sided", 1, False),
    )


@pytest.mark.parametrize(
    "written",
    [
        '[[0, 1], ["2us", 4]]',
        '{times = [0, "2us"], values = [1, 4]}',
        '"ramp.csv"',
        '{from = 1, to = 4, duration = "2us"}',
    ],
)
def test_each_form_of_a_schedule(design, write, written):
    write("time,gain\n0,1\n2e-6,4", "ramp.csv")
    gain = design(f"{NETWORK}[transient]\ngain = {written}").transient.gain
    assert gain(np.array([0, 1e-6, 2e-6])) == pytest.approx([1, 2 if "from" in written else 2.5, 4])


def test_a_circuits_schedules_are_in_amperes(design):
    run = design(
        CIRCUIT
        + '[transient]\nbias = [[0, 0, "1uA"], ["1us", "2uA", 0]]\nnoise = "1nA"\nnoise_interval = "1ns"'
    ).transient
    assert run.bias.values.tolist() == [[0, 1e-6], [2e-6, 0]]
    assert run.noise(1.0) == 1e-9


def test_keys_override_a_problems_own_run_and_keep_its_topology(design):
    problem = '[problem]\nkind = "maxcut"\ngraph = [[0, 1], [1, 0]]\n'
    own, changed = design(problem), design(problem + "[transient]\nstop = 1\n[hardware]\nrail = 2")
    assert changed.transient.stop == 1 != own.transient.stop
    assert (
        np.array_equal(changed.transient.breakpoints, own.transient.breakpoints)
        and len(own.transient.breakpoints) > 1
    )
    assert changed.hardware == replace(own.hardware, rail=2)


def test_hardware_keys_override_a_preset(design, monkeypatch):
    bench = Hardware(rail=2, slew_rate=1e6, resistor_sigma=0.05)
    monkeypatch.setattr("hopfield_vlsi.files.design.PRESETS", presets.PRESETS | {"bench": bench})
    text = '[hardware]\npreset = "bench"\nresistor_sigma = "1%"\nrail = "none"\n'
    text += 'resistor_series = "e96"\nconductance_bits = 6\nthermal_noise = true'
    assert design(NETWORK + text).hardware == Hardware(
        slew_rate=1e6, resistor_sigma=0.01, resistor_series="E96", conductance_bits=6, thermal_noise=True
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[network]\nwieghts = 1", r"\[network\]: unknown key 'wieghts'; did you mean 'weights'"),
        ("[netwrok]\nweights = 1", "unknown section 'netwrok'; did you mean 'network'"),
        (NETWORK + "[hardware]\nresistor_sgima = 1", "did you mean 'resistor_sigma'"),
        (
            NETWORK + "[transient]\ngain = {tiems = [0], values = [1]}",
            r"\[transient.gain\].*did you mean 'times'",
        ),
        ("[network]\ngain = 1", r"\[network\]: weights is missing"),
        ("[circuit]\nconductance = 1", r"\[circuit\]: capacitance is missing"),
        ("", "exactly one of"),
        (NETWORK + CIRCUIT, "exactly one of"),
        ("network = 3", r"give a \[network\] section"),
        (NETWORK + "tau = 1us", "not valid TOML.*line 3"),
        ("format_version = 2\n[future]", "upgrade"),
        ('[network]\nweights = "absent.csv"', r"\[network\] weights: .*absent.csv: no such file"),
        ("[network]\nweights = [[0, nan], [1, 0]]", r"weights: entry \[0\]\[1\]: nan"),
        ("[network]\nweights = [[0, 1], [1]]", "row 1 has 1 values"),
        ("[network]\nweights = [[0, 1, 2], [1, 0, 3]]", "2 x 3; give a square"),
        ("[network]\nweights = 1\npopulations = [{size = 1000000000}]", "past the limit"),
        (NETWORK + "bias = [1, 2, 3]", "bias has 3 values for 2 neurons"),
        (NETWORK + "gain = true", "gain: True is not a pure number"),
        (NETWORK + 'tau = "1uF"', r"\[network\] tau: '1uF' is not a quantity in s"),
        (CIRCUIT + "leak_resistance = 0", "leak_resistance is 0; give a positive"),
        (NETWORK + "[transient]\nstop = -1", r"\[transient\]: stop is -1"),
        (NETWORK + "[transient]\ninitial = [1, 2, 3]", r"\[transient\]: initial has 3"),
        (NETWORK + '[transient]\ngain = "slow.csv"', "heading says uA"),
        (NETWORK + '[hardware]\nthermal_noise = "no"', "true or false"),
        (NETWORK + '[hardware]\ntopology = "pasive"', "did you mean 'passive'"),
    ],
)
def test_errors_give_the_place_and_the_remedy(design, write, text, message):
    write("time (us),gain (uA)\n0,1\n2,4", "slow.csv")
    with pytest.raises(InputError, match=rf"^\S*chip\.toml.*{message}"):
        design(text)


KEYS = {
    "network": ["weights", "bias", "gain", "tau", "leak", "activation", "populations"],
    "circuit": ["conductance", "capacitance", "leak_resistance", "swing", "offset"],
    "transient": ["initial", "stop", "jitter", "gain", "bias", "noise", "noise_interval"],
    "hardware": ["preset", *(key.name for key in fields(Hardware)[::4])],
}
VALUES = st.recursive(
    st.integers(-1, 3)
    | st.floats()
    | st.booleans()
    | st.dates()
    | st.sampled_from(["1k", "", "x", ".", "inf"]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(
            st.sampled_from(["times", "values", "from", "to", "duration", "size"]), inner, max_size=3
        )
    ),
    max_leaves=4,
)


@settings(derandomize=True, deadline=None, max_examples=400, suppress_health_check=list(HealthCheck))
@given(st.sampled_from([(section, key) for section in KEYS for key in KEYS[section]]), VALUES)
def test_any_value_under_any_key_loads_or_is_refused(design, place, value):
    section, key = place
    document = (
        {"circuit": {"conductance": 1, "capacitance": 1}}
        if section == "circuit"
        else {"network": {"weights": 1}}
    )
    document.setdefault(section, {})[key] = value
    with suppress(InputError):
        assert design(tomli_w.dumps(document)).model.size >= 1


def test_a_plain_design_loads_no_heavy_library(write):
    write("0,1\n1,0", "w.csv")
    path = write('[network]\nweights = "w.csv"', "chip.toml")
    script = "import sys; from hopfield_vlsi.files.design import load; load(sys.argv[1]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script, path], text=True).split()
    assert not {"openpyxl", "scipy.io", "numba", "matplotlib", "sklearn"} & set(loaded)


@pytest.mark.parametrize(
    ("weights", "rows"),
    [
        ("0,0,0\n" * 3, "2,30\n0,10\n1,20"),
        ("0,0,0\n" * 3, "3,30\n1,10\n2,20"),
        (",a,b,c\na,0,0,0\nb,0,0,0\nc,0,0,0", "c,30\na,10\nb,20"),
        ("id,x,y,z\n2,0,0,0\n0,0,0,0\n1,0,0,0", "0,20\n1,30\n2,10"),
        ("0,0,0\n" * 3, "c,10\na,20\nb,30"),
    ],
)
def test_a_vector_follows_the_neurons_by_number_or_name(write, weights, rows):
    write(weights, "w.csv")
    write(f"neuron,value\n{rows}", "v.csv")
    loaded = load(
        write('[network]\nweights = "w.csv"\nbias = "v.csv"\n[transient]\ninitial = "v.csv"', "d.toml")
    )
    assert loaded.model.bias.tolist() == loaded.transient.initial.tolist() == [10, 20, 30]
