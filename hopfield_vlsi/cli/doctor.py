"""The ``doctor`` command."""

import platform
from importlib.metadata import PackageNotFoundError, version

from hopfield_vlsi.cli.shared import Json
from hopfield_vlsi.core.network import Network
from hopfield_vlsi.core.workers import current_timeout
from hopfield_vlsi.engines.calls import simulate
from hopfield_vlsi.errors import SimulatorError
from hopfield_vlsi.files.results import to_json
from hopfield_vlsi.pages.page import Page, Section
from hopfield_vlsi.pages.terminal import show
from hopfield_vlsi.spice import process

_LIBRARIES = (
    "hopfield_vlsi",
    "numpy",
    "scipy",
    "PySpice",
    "numba",
    "matplotlib",
    "scikit-learn",
    "distributed",
)


def doctor(*, json: Json = False) -> int:
    """Show which simulator and libraries were found, and try a one-neuron circuit."""
    path = problem = None
    try:
        path = process.executable()
        simulate(Network(0.5), "ngspice", timeout=current_timeout() or 10)
    except SimulatorError as error:
        problem = str(error)
    libraries = {"python": platform.python_version()} | {name: _installed(name) for name in _LIBRARIES}
    if json:
        found = {"ok": problem is None, "ngspice_path": path, "problem": problem, "libraries": libraries}
        print(to_json(found, None))
    else:
        simulator = problem or f"version {process.version()} at {path}; it ran a test circuit"
        facts = {"ngspice": simulator} | {name: each or "not installed" for name, each in libraries.items()}
        show(Page("Installation", "", simulator, [Section(facts=facts)]))
    return SimulatorError.exit_status if problem else 0


def _installed(name: str) -> str | None:
    try:
        return version(name)
    except PackageNotFoundError:
        return None
