"""Assertions for users' own pytest suites."""

from pathlib import Path

from hopfield_vlsi.core.design import Design, Subject
from hopfield_vlsi.files.design import load
from hopfield_vlsi.verification.result import Verification
from hopfield_vlsi.verification.verify import verify

__all__ = ["assert_chip_works", "assert_spice_matches_ode"]


def assert_spice_matches_ode(
    design: Design | Subject | str | Path,
    netlist: str | Path | None = None,
    *,
    max_error: float | None = None,
    seed: int = 0,
    chip: int = 0,
) -> Verification:
    """Fail unless SPICE matches the model, saying which neuron is furthest off, when, and by how much.

    `design` may be the path of a design file. `max_error` also bounds the whole-waveform error, as a share
    of the peak node voltage.

    Returns
    -------
    Verification
        The result, for further checks. A failure raises AssertionError.

    Examples
    --------
    >>> from hopfield_vlsi.testing import assert_spice_matches_ode
    >>> assert_spice_matches_ode("circuits/two_neurons.toml", max_error=1e-3).verdict
    'pass'
    """
    __tracebackhide__ = True
    if isinstance(design, str | Path):
        design = load(design)
    result = verify(design, netlist, seed=seed, chip=chip, model_only=True)
    if result.verdict != "pass":
        others = [finding.message for finding in result.findings[1:10]]
        raise AssertionError("\n".join([f"{result.verdict}: {result.reason}", str(result.worst), *others]))
    if max_error is not None and result.max_error > max_error:
        raise AssertionError(f"{result.worst}; the limit is {max_error:g}")
    return result


def assert_chip_works(design: Design | Subject | str | Path, *, seed: int = 0, chip: int = 0) -> Verification:
    """Fail unless SPICE matches the model and settles, on the ideal design's answer, which is not wrong.

    Returns
    -------
    Verification
        The result, for further checks. A failure raises AssertionError.

    Examples
    --------
    >>> from hopfield_vlsi.testing import assert_chip_works
    >>> assert_chip_works("circuits/two_neurons.toml").works
    True
    """
    __tracebackhide__ = True
    result = assert_spice_matches_ode(design, seed=seed, chip=chip)
    if not result.works:
        lines = [f"{question} {answer}" for question, answer in result.answers().items()]
        raise AssertionError("\n".join([result.reading.describe(), *lines]))
    return result
