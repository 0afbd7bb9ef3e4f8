"""Compiled code is reused while the sources stand, and never after."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import hopfield_vlsi

PACKAGE = Path(hopfield_vlsi.__file__).parent
KERNEL = """
from hopfield_vlsi.helper import VALUE
from hopfield_vlsi.core.compiling import compiled

@compiled()
def kernel(x):
    return x + VALUE
"""
CALL = "from hopfield_vlsi.small import kernel; print(kernel(0), len(kernel.stats.cache_hits))"


@pytest.fixture
def copy(tmp_path):
    copy = shutil.copytree(PACKAGE, tmp_path / PACKAGE.name, ignore=shutil.ignore_patterns("__pycache__"))
    (copy / "small.py").write_text(KERNEL)
    (copy / "helper.py").write_text("VALUE = 1")
    return copy


def printed(copy, script=CALL, **settings):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
    done = subprocess.run(
        [sys.executable, "-B", "-c", script],
        cwd=copy.parent,
        env=environment | settings,
        capture_output=True,
        text=True,
        timeout=100,
    )
    assert done.stderr == ""
    return done.stdout.strip()


def test_the_cache_follows_the_contents_of_every_source(copy):
    helper = copy / "helper.py"
    assert printed(copy) == "1 0"
    first = set(copy.rglob("*.nb?"))
    helper.touch()
    assert printed(copy) == "1 1"
    before = helper.stat()
    helper.write_text("VALUE = 2")
    os.utime(helper, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert printed(copy) == "2 0"
    second = set(copy.rglob("*.nb?"))
    assert len(first) == len(second) == 2
    assert not first & second


def test_a_process_that_lives_through_an_upgrade_spoils_nothing(copy):
    upgrade = f"import hopfield_vlsi.helper as old; open(old.__file__, 'w').write('VALUE = 2'); {CALL}"
    assert printed(copy, upgrade) == "1 0"
    assert printed(copy) == "2 0"


def test_a_read_only_installation_works(copy, tmp_path):
    # Permissions do not bind root, so files stand where the folders would be made.
    (copy / "__pycache__").touch()
    home = {"HOME": str(tmp_path / "home"), "XDG_CACHE_HOME": str(tmp_path / "home/cache")}
    assert [printed(copy, **home), printed(copy, **home)] == ["1 0", "1 1"]
    shutil.rmtree(tmp_path / "home")
    (tmp_path / "home").touch()
    assert printed(copy, **home) == "1 0"


def test_the_users_own_functions_and_settings_are_left_alone(copy, tmp_path):
    (tmp_path / "own.py").write_text("import numba\n@numba.njit(cache=True)\ndef own(): return 7")
    script = f"{CALL}; from own import own; print(own(), len(own.stats.cache_hits))"
    assert printed(copy, script, NUMBA_CACHE_DIR=str(tmp_path / "chosen")) == "1 0\n7 0"
    (copy / "helper.py").write_text("VALUE = 2")
    assert printed(copy, script, NUMBA_CACHE_DIR=str(tmp_path / "chosen")) == "2 0\n7 1"
    assert len(list((tmp_path / "chosen").rglob("*.nb?"))) == len(list(tmp_path.rglob("*.nb?"))) == 4


def test_ctrl_c_in_a_compilation_leaves_the_kernel_usable(copy):
    script = """
import os, signal, threading
from numba.core import event
from hopfield_vlsi.small import kernel
signal.signal(signal.SIGINT, signal.default_int_handler)
seen = threading.Event()

class Interrupter(event.Listener):
    def on_start(self, _):
        if not seen.is_set():
            os.kill(os.getpid(), signal.SIGINT)
            seen.wait()
    def on_end(self, _): pass

event.register("numba:run_pass", Interrupter())
try:
    kernel(0)
except KeyboardInterrupt:
    seen.set()
    print(kernel(0), kernel.stats.cache_misses.total())
"""
    assert printed(copy, script) == "1 1"  # and the compilation was not begun again


def test_no_kernel_uses_numbas_own_cache():
    assert [path.name for path in PACKAGE.rglob("*.py") if "cache=True" in path.read_text()] == []
