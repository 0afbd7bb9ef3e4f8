"""Ctrl-C, SIGTERM and SIGKILL. Whatever is stopped would otherwise take far longer than a test waits."""

import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

pytestmark = pytest.mark.ngspice
MAIN = "from hopfield_vlsi.cli.app import main; main()"
PATIENCE = 15  # seconds, short of the 20 after which a silent run is stopped anyway


@contextmanager
def started(script, *arguments):
    # The tests themselves may be a background job, which ignores Ctrl-C.
    script = f"import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n{script}"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script, *arguments], **pipes) as child:
        try:
            yield child
        finally:
            child.kill()


def stopped(child, number):
    child.send_signal(number)
    printed, errors = child.communicate(timeout=PATIENCE)
    return child.returncode, printed, errors


@pytest.mark.parametrize(
    ("line", "hanging", "number"),
    [
        ("verify memory.toml --method open-loop", "true", signal.SIGINT),
        ("audit drawn.toml drawn.cir", "grep -q maxord deck.cir", signal.SIGTERM),
        ("maxcut petersen.txt --engine ngspice", "true", signal.SIGTERM),
        ("characterize cmos_memory.toml", "true", signal.SIGINT),
    ],
)
def test_a_signal_ends_a_command_and_its_simulators(simulators, line, hanging, number):
    simulators.hang(hanging)
    with started(MAIN, *line.split()) as child:
        simulators.until(simulators.hung)
        assert stopped(child, number) == (128 + number, "", "")
    simulators.assert_gone()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_study_stopped_in_its_replays_keeps_its_chips(simulators, number):
    never_due = f"from hopfield_vlsi.studies import checkpoint; checkpoint.SAVE_SECONDS = 1e9\n{MAIN}"
    with started(never_due, "yield", "yield.toml", "--chips", "5", "--engine", "ode") as child:
        simulators.until(simulators.hung)
        assert stopped(child, number) == (128 + number, "", "stopped; repeat the command to resume\n")
    simulators.assert_gone()
    (saved,) = Path("cache/studies").glob("*.json")
    assert '"good"' in saved.read_text()


@pytest.mark.parametrize(
    "prefix",
    ["", f"exec {sys.executable} -c 'import os, sys; os.setpgid(0, 0); os.system(sys.argv[3])'"],
    ids=["a wrapper's child", "a wrapper with its own group"],
)
def test_no_simulator_outlives_sigkill(simulators, prefix):
    simulators.hang(prefix=prefix)
    with started(MAIN, "maxcut", "petersen.txt", "--engine", "ngspice") as child:
        simulators.until(simulators.hung)
        assert simulators.running()
        assert stopped(child, signal.SIGKILL)[0] == -signal.SIGKILL
    simulators.assert_gone()


@pytest.mark.parametrize(
    "stuck",
    [
        "hashlib.pbkdf2_hmac('sha512', b'', b'', 2**31 - 1)",
        "try: time.sleep(120)\n    except BaseException: raise ImportError from None",
        "try: type('Slow', (), {'__del__': lambda _: time.sleep(120)})(); time.sleep(120)\n"
        "    finally: print('tidied')",
    ],
    ids=["in compiled code", "turned into another error", "dropped in a destructor"],
)
def test_a_command_ends_even_if_the_interrupt_does_not_get_through(stuck):
    script = f"""
import hashlib, threading, time
from hopfield_vlsi.cli import app
def run(_):
    threading.Timer(0.2, print, ["stuck"], dict(flush=True)).start()
    {stuck}
app.run = run
app.main()
"""
    with started(script) as child:
        assert child.stdout.readline() == "stuck\n"
        assert stopped(child, signal.SIGINT) == (130, "tidied\n" * ("tidied" in stuck), "")


def test_a_command_is_killed_in_a_call_that_holds_the_gil():
    script = """
import ctypes
from hopfield_vlsi.cli import app
endless = b"echo stuck; exec >&- 2>&-; while kill -0 $PPID; do sleep 1; done"
app.run = lambda _: ctypes.PyDLL(None).system(endless)
app.main()
"""
    with started(script) as child:
        assert child.stdout.readline() == "stuck\n"
        assert stopped(child, signal.SIGTERM) == (-signal.SIGKILL, "", "")


@pytest.mark.parametrize(
    "call",
    [
        "hv.run_trials(design, 'ngspice', 8)",
        "hv.estimate_yield(design, 8, options=hv.StudyOptions(engine='ngspice', executor=own))",
    ],
    ids=["our threads", "the caller's threads"],
)
def test_a_script_carries_on_after_ctrl_c(simulators, call):
    script = f"""
import os, hopfield_vlsi as hv
from concurrent.futures import ThreadPoolExecutor
design, own = hv.load("yield.toml"), ThreadPoolExecutor(2)
try:
    {call}
except KeyboardInterrupt:
    os.environ["HOPFIELD_NGSPICE"] = {simulators.real!r}
    print(bool({call}), hv.verify(hv.load("two_neurons.toml")).verdict)
"""
    with started(script) as child:
        simulators.until(simulators.hung)
        assert stopped(child, signal.SIGINT) == (0, "True pass\n", "")
    simulators.assert_gone()


def test_a_script_can_interrupt_a_long_anneal():
    script = """
import threading, numpy as np, hopfield_vlsi as hv
from hopfield_vlsi.digital import BoltzmannMachine, anneal
network = hv.Network(np.eye(500) - 1)
anneal(BoltzmannMachine(sweeps=2), network)
threading.Timer(0.5, print, ["running"], dict(flush=True)).start()
try:
    anneal(BoltzmannMachine(sweeps=10**6), network, 128)
except KeyboardInterrupt:
    print("stopped")
"""
    with started(script) as child:
        assert child.stdout.readline() == "running\n"
        assert stopped(child, signal.SIGINT) == (0, "stopped\n", "")
