import re
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.designs import FAULTS, SYNAPSE, dense, memory, random_design, with_fault
from hopfield_vlsi import Design, Hardware, InputError, Network, SimulatorError, Transient, netlist, verify
from hopfield_vlsi.cells import behavioural
from hopfield_vlsi.spice import parts, process, runner
from hopfield_vlsi.testing import assert_chip_works, assert_spice_matches_ode
from hopfield_vlsi.verification.result import AGREEMENT

pytestmark = pytest.mark.ngspice
each_method = pytest.mark.parametrize("method", ["closed-loop", "open-loop"])
each_topology = pytest.mark.parametrize("topology", ["passive", "virtual-ground"])


def blamed(result):
    assert result.verdict == "fail"
    return [finding.element for finding in result.findings]


def scaled(name, factor):
    return lambda deck: re.sub(
        rf"^({name} \S+ \S+) (\S+)", lambda m: f"{m[1]} {float(m[2]) * factor}", deck, flags=re.M
    )


def test_healthy_random_designs_pass():
    results = [verify(random_design(seed), seed=seed) for seed in range(9, 33)]
    assert {result.verdict for result in results} == {"pass"}
    assert np.median([result.max_error for result in results]) < 1e-5
    assert max(result.max_error for result in results) < 1e-4
    assert {result.energy_fell for result in results} == {True, None}


@each_topology
@each_method
@pytest.mark.parametrize("fault", FAULTS)
def test_a_faulty_resistor_is_named(check, fault, topology, method):
    design = memory(topology=topology)
    names = [line[0] for line in SYNAPSE.findall(netlist(design).text)]
    for name in np.random.default_rng(len(fault)).choice(names, 4):
        result = check(design, lambda deck, name=name: with_fault(deck, name, fault), method=method)
        assert blamed(result) == [name]
        assert fault.replace("1% off", "1.0% high") in result.reason


@each_topology
@pytest.mark.parametrize(
    ("edit", "element"),
    [
        (scaled("C2", 1.01), "C2"),
        (scaled("Rleak1", 0.99), "Rleak1"),
        (scaled("Ibias3", 1.01), "Ibias3"),
        (lambda deck: re.sub(r"(Xn2 .* gain=)\S+", r"\g<1>7", deck), "Xn2"),
        (lambda deck: re.sub(r"\.ic v\(([us])1\)=\S+", r".ic v(\g<1>1)=0", deck), "u1"),
    ],
)
def test_other_parts_are_named_and_no_innocent_resistor(check, topology, edit, element):
    assert blamed(check(dense(5, topology=topology), edit)) == [element]


def test_an_extra_resistor_is_named(check):
    result = check(memory(), lambda deck: deck.replace("* Starting", "Rstray v3 u3 10Meg\n* Starting"))
    assert blamed(result) == ["R3_3"]
    assert "extra 10 MOhm" in result.reason


def test_two_faults_in_a_row_are_named_or_else_called_ambiguous(check):
    result = check(memory(), lambda deck: scaled("R4_9", 1.05)(scaled("R4_1", 1.05)(deck)))
    assert blamed(result) == ["R4_1", "R4_9"]
    result = check(memory(), lambda deck: deck.replace("* Starting", "B4 u4 0 i=1u*v(v1)*v(u9)\n* Starting"))
    assert blamed(result) == ["u4"]
    assert "ambiguous" in result.reason


@pytest.mark.parametrize(
    "hardware", [{"output_resistance": 500, "amplifier_bandwidth": 1e7}, {"wire_resistance": 2}]
)
def test_a_fault_is_named_on_imperfect_hardware(check, hardware):
    assert blamed(check(dense(6, **hardware), scaled("R2_4", 1.01))) == ["R2_4"]


def test_harmless_edits_pass_and_commands_never_run(check, tmp_path):
    extra = f".options method=gear interp\n.save v(u0)\n.control\nshell touch {tmp_path}/ran\n.endc\n.END\n"
    result = check(memory(), lambda deck: deck.upper().replace("\n.END\n", " UIC\n" + extra))
    assert result.verdict == "pass"
    assert ".control" in result.notes[0]
    assert not (tmp_path / "ran").exists()


def test_a_deck_with_other_names_is_sent_to_audit(check):
    with pytest.raises(InputError, match=r"no node u0.*audit"):
        check(dense(2), lambda deck: deck.replace("u0", "sum0"))


@each_method
def test_planted_bug_synthesis_forgets_the_loading(monkeypatch, method):
    def forgetful(network, hardware, synthesize=behavioural.synthesize):
        circuit, scales = synthesize(network, hardware)
        return replace(circuit, leak_resistance=1 / circuit.node_conductance), scales

    monkeypatch.setattr(behavioural, "synthesize", forgetful)
    for design in dense(4), dense(4, output_resistance=10):
        result = verify(design, method=method)
        assert result.verdict == "fail"
        assert "miss its weights' dynamics" in result.reason
        assert result.local_error < 1e-8


@each_method
def test_planted_bug_netlist_transposed(monkeypatch, method):
    def transposed(circuit, synapses=parts.synapses):
        return synapses(replace(circuit, conductance=circuit.conductance.T))

    monkeypatch.setattr(parts, "synapses", transposed)
    assert verify(dense(4), method=method).verdict == "fail"


@each_method
@pytest.mark.parametrize("start", [0.0, 0.957504])
def test_a_run_in_which_nothing_moves_is_inconclusive(start, method):
    result = verify(Design(Network([[0, 1], [1, 0]], gain=2), Transient(start, 5e-6)), method=method)
    assert result.verdict == "inconclusive"
    assert "nothing moves" in result.reason


def test_rounding_error_is_no_fault():
    assert verify(dense(6, stop=1e-13)).verdict == "inconclusive"
    assert verify(dense(6, wire_resistance=1e-5, output_resistance=1e-4)).verdict == "pass"


def test_chaos_is_inconclusive_and_not_a_failure():
    weights = [[1.25, -3.2, -3.2], [-3.2, 1.1, -4.4], [-3.2, 4.4, 1.0]]
    result = verify(Design(Network(weights, activation="piecewise linear"), Transient(0.1, 250e-6)))
    assert (result.verdict, result.findings) == ("inconclusive", [])
    assert result.max_error > 1000 * result.numerical_floor


def test_a_large_circuit_opens_the_loop_and_still_names_a_fault(check):
    design = dense(80)
    healthy = verify(design)
    assert (healthy.verdict, healthy.method) == ("pass", "open-loop")
    assert "stability" in healthy.notes[0]
    assert blamed(check(design, scaled("R71_13", 1.05))) == ["R71_13"]


def test_a_coarse_drive_is_refined_and_a_hopeless_one_is_inconclusive(monkeypatch):
    coarse = verify(dense(6), method="open-loop").max_error
    monkeypatch.setitem(AGREEMENT, "open-loop", coarse / 1.5)
    assert verify(dense(6), method="open-loop").verdict == "pass"
    monkeypatch.setitem(AGREEMENT, "open-loop", 1e-12)
    assert verify(dense(6), method="open-loop").verdict == "inconclusive"


def test_a_failure_of_klu_falls_back_on_the_ordinary_solver(monkeypatch):
    decks = []

    def fragile(deck, *arguments, run=runner.run):
        decks.append(deck)
        if " klu" in deck:
            raise SimulatorError("timestep too small")
        return run(deck, *arguments)

    monkeypatch.setattr(runner, "run", fragile)
    monkeypatch.setattr(process, "has_klu", lambda: True)
    assert verify(dense(46)).verdict == "pass"
    assert [" klu" in deck for deck in decks] == [True, False]


def test_assertions_say_which_neuron_when_and_by_how_much(tmp_path):
    assert assert_spice_matches_ode(memory(), max_error=1e-4).verdict == "pass"
    (tmp_path / "bad.cir").write_text(with_fault(netlist(memory()).text, "R5_2", "missing"))
    with pytest.raises(AssertionError, match=r"R5_2.* is missing\nneuron 5 at t = .*s is off by .*V"):
        assert_spice_matches_ode(memory(), tmp_path / "bad.cir")
    with pytest.raises(AssertionError, match="the limit is 1e-12"):
        assert_spice_matches_ode(memory(), max_error=1e-12)
    assert assert_chip_works(memory(offset=1e-3)).works
    with pytest.raises(AssertionError, match=r"change the answer\? yes"):
        assert_chip_works(replace(memory(), hardware=Hardware(offset=0.9)))
