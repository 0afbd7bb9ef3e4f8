"""Every public object says what it is for, and shows an example that runs."""

import doctest
import inspect
import shutil
from annotationlib import Format, get_annotations
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
import pytest

import hopfield_vlsi as hv
from hopfield_vlsi import digital, testing

TABLES = {
    "hopfield_vlsi.PRESETS": "hopfield_vlsi.hardware.presets",
    "hopfield_vlsi.digital.ACTIVATIONS": "hopfield_vlsi.digital.neuron",
}
"""A dictionary cannot have a docstring, so its module describes it."""
PUBLIC = [f"{module.__name__}.{name}" for module in (hv, digital, testing) for name in module.__all__]


def described(name):
    return resolve_name(TABLES.get(name, name))


@pytest.mark.parametrize("name", PUBLIC)
def test_a_public_object_has_a_summary_and_an_example(name):
    found = described(name)
    summary, _, rest = inspect.cleandoc(found.__doc__ or "").partition("\n\n")
    assert summary.endswith(".") and "\n" not in summary
    assert "Examples\n--------\n" in rest and ">>> " in rest
    if inspect.isfunction(found) and get_annotations(found, format=Format.STRING)["return"] != "None":
        assert "Returns\n-------\n" in rest


@pytest.mark.ngspice
@pytest.mark.parametrize("name", PUBLIC)
def test_the_examples_run(name, tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).parents[1] / "circuits", tmp_path / "circuits")
    monkeypatch.chdir(tmp_path)
    runner, report = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS), []
    for test in doctest.DocTestFinder().find(
        described(name), name, globs={"hv": hv, "np": np, "digital": digital}
    ):
        runner.run(test, out=report.append)
    assert not runner.failures, "".join(report)
