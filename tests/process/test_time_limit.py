"""One time limit, for every run of ngspice."""

import json
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import pytest

import hopfield_vlsi as hv
from hopfield_vlsi.cli.app import COMMANDS, run
from hopfield_vlsi.spice import runner

pytestmark = pytest.mark.ngspice
LINES = [
    "demo",
    "doctor",
    "netlist own.toml",
    "signoff own.toml",
    "characterize own.toml",
    "simulate two_neurons.toml --engine ngspice",
    "verify two_neurons.toml",
    "verify two_neurons.toml --method open-loop",
    "audit drawn.toml drawn.cir",
    "audit drawn.cir",
    "yield yield.toml --chips 2 --engine ode --replay 1",
    "yield yield.toml --chips 4 --engine ngspice",
    "sweep yield.toml resistor_sigma=0.1,0.2 --chips 4 --engine ngspice",
    "budget yield.toml --engine ngspice",
    "tsp tsp10.toml --engine ngspice",
    "maxcut petersen.txt --engine ngspice",
    "qubo qubo.toml --engine ngspice",
    "recall tiles.txt --engine ngspice",
    "adc --bits 2 --engine ngspice",
    "lp lp.toml --engine ngspice",
]


def test_every_command_is_tried():
    assert {line.split()[0] for line in LINES} == set(COMMANDS)


@pytest.mark.parametrize("line", LINES)
def test_a_command_holds_ngspice_to_its_timeout(simulators, capsys, line):
    # No other test has measured this neuron, so no model of it is remembered.
    Path("own.toml").write_text(Path("cmos_memory.toml").read_text().replace("1.8V", "1.7931V"))
    assert run([*line.split(), "--timeout", "0.1", "--json"]) == 4
    printed = json.loads(capsys.readouterr().out)
    assert (printed.get("error") or printed["problem"]).startswith(
        "ngspice was stopped at its time limit of 0.1 s"
    )
    assert not any(simulators.scratch.iterdir())


@pytest.mark.parametrize("seconds", ["0", "-1", "nan", "soon"])
def test_a_bad_timeout_is_refused(capsys, seconds):
    assert run(["adc", "--timeout", seconds]) == 2
    assert "--timeout" in capsys.readouterr().err


@pytest.mark.parametrize("seconds", [0, -1, float("nan"), "5"])
def test_a_bad_timeout_is_refused_in_python(seconds):
    with pytest.raises(hv.InputError, match="positive number of seconds"):
        hv.simulate(hv.Network(0.5), "ngspice", timeout=seconds)


@pytest.mark.parametrize(
    "call",
    [
        lambda **limit: hv.verify(hv.load("two_neurons.toml"), **limit),
        lambda **limit: hv.audit(hv.load("drawn.toml"), "drawn.cir", **limit),
        lambda **limit: hv.extract("drawn.cir", **limit),
    ],
    ids=["verify", "audit", "extract"],
)
def test_a_calls_own_timeout_comes_before_the_blocks(simulators, call):
    with hv.ngspice_timeout(0.2):
        with pytest.raises(hv.SimulatorTimeoutError, match=r"of 0\.1 s"):
            call(timeout=0.1)
        with pytest.raises(hv.SimulatorTimeoutError, match=r"of 0\.2 s"):
            call()


@pytest.mark.parametrize(
    "pool", [ThreadPoolExecutor, partial(ProcessPoolExecutor, mp_context=get_context("spawn"))]
)
def test_the_limit_follows_a_study_onto_an_executor(simulators, pool):
    with pool(1) as executor:
        options = hv.StudyOptions(engine="ngspice", executor=executor)
        with hv.ngspice_timeout(0.1), pytest.raises(hv.SimulatorTimeoutError, match=r"of 0\.1 s"):
            hv.estimate_yield(hv.load("yield.toml"), 2, options=options)


def test_a_stalled_chip_is_not_a_bad_chip_and_the_study_resumes(simulators, monkeypatch):
    design, options = hv.load("yield.toml"), hv.StudyOptions(engine="ngspice", checkpoint="saved.json")
    last = next(line for line in hv.netlist(design, chip=3).text.splitlines() if line.startswith("R0_1 "))
    simulators.hang(f"grep -qF '{last}' deck.cir")
    with monkeypatch.context() as patch, pytest.raises(hv.SimulatorTimeoutError, match="no progress"):
        patch.setattr(runner, "PATIENCE", 1.0)
        hv.estimate_yield(design, 4, options=options)
    assert '"good"' in Path("saved.json").read_text()
    simulators.hang("false")
    whole = hv.estimate_yield(design, 4, options=hv.StudyOptions(engine="ngspice"))
    assert hv.estimate_yield(design, 4, options=options).summary() == whole.summary()


def test_an_optional_run_may_fail_but_may_not_pass_the_users_limit():
    with runner.if_ngspice_can():
        raise hv.SimulatorTimeoutError("stalled")
    with hv.ngspice_timeout(5):
        with runner.if_ngspice_can():
            raise hv.SimulatorError("timestep too small")
        with pytest.raises(hv.SimulatorTimeoutError), runner.if_ngspice_can():
            raise hv.SimulatorTimeoutError("out of time")
