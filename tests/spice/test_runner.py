"""Stand-ins for a simulator that misbehaves: none may be read as an answer."""

import subprocess
import tempfile
from pathlib import Path

import pytest

from benchmarks.designs import dense
from hopfield_vlsi import SimulatorError, netlist, simulate, verify
from hopfield_vlsi.spice import process, runner

pytestmark = pytest.mark.ngspice
NAN = r"\377" * 8


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    real = process.executable()
    (tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "scratch"))

    def install(script):
        path = tmp_path / "ngspice"
        path.write_text(f'#!/bin/sh\nreal() {{ "{real}" -n -b -r out.raw deck.cir; }}\n{script}\n')
        path.chmod(0o755)
        monkeypatch.setenv("HOPFIELD_NGSPICE", str(path))

    yield install
    assert not list((tmp_path / "scratch").iterdir())


def edited(expression):
    return f"sed -e '{expression}' deck.cir > edited && mv edited deck.cir; real"


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("exit 0", "wrote no results"),
        ("echo 'Error: no luck'; exit 1", "status 1; Error: no luck"),
        ("real; kill -SEGV $$", "crashed"),
        ("real; head -c 5000 out.raw > cut; mv cut out.raw", "cut short"),
        ("real; cat out.raw out.raw > twice; mv twice out.raw", "more than one analysis"),
        (
            f"real; head -c $(($(wc -c < out.raw) - 8)) out.raw > x; printf '{NAN}' >> x; mv x out.raw",
            "not finite",
        ),
        (edited("s/ 1e-05 0 / 5e-06 0 /"), "stopped at 5e-06 s of 1e-05 s"),
        (edited("s/^.tran.*/.op/"), "not a transient"),
        (edited("s/^.tran/.save v(u0)\\n&/"), "no .*u1"),
    ],
)
@pytest.mark.parametrize(
    "job", [verify, lambda design: simulate(design, "ngspice")], ids=["verify", "simulate"]
)
def test_a_broken_run_is_refused(stand_in, script, message, job):
    stand_in(script)
    with pytest.raises(SimulatorError, match=message):
        job(dense(2))


def test_a_wrong_first_row_is_refused(stand_in):
    stand_in(edited("/^.ic v(u1)/d"))
    with pytest.raises(SimulatorError, match="did not start neuron 1"):
        simulate(dense(2), "ngspice")


@pytest.mark.parametrize("timeout", [0.5, None])
def test_a_hang_is_stopped_with_its_children(stand_in, tmp_path, monkeypatch, timeout):
    stand_in(f"sleep 300 & echo $! > {tmp_path}/child; wait")
    monkeypatch.setattr(runner, "PATIENCE", 0.5)
    with pytest.raises(SimulatorError, match="time limit" if timeout else "no progress"):
        simulate(dense(2), "ngspice", timeout=timeout)
    child = (tmp_path / "child").read_text().strip()
    assert subprocess.run(["ps", "-o", "stat=", "-p", child], capture_output=True).stdout[:1] in (b"", b"Z")


def test_endless_output_is_stopped(stand_in, monkeypatch):
    stand_in("while :; do head -c 100000 /dev/zero >> out.raw; sleep 0.01; done")
    monkeypatch.setattr(process, "MAX_OUTPUT_BYTES", 10**6)
    with pytest.raises(SimulatorError, match="was stopped"):
        simulate(dense(2), "ngspice")


def test_without_ngspice_the_rest_still_works(monkeypatch):
    monkeypatch.setenv("HOPFIELD_NGSPICE", str(Path("nowhere", "ngspice")))
    assert "R0_1" in netlist(dense(2)).text
    assert simulate(dense(2)).t[-1] == 1e-5
    with pytest.raises(SimulatorError, match="apt install ngspice"):
        verify(dense(2))
