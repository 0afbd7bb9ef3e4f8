"""One page in all its views, for results and problems that the package has never heard of."""

import json
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure

import hopfield_vlsi as hv
from hopfield_vlsi.cli.shared import Output
from hopfield_vlsi.core.problem import Answer, Problem
from hopfield_vlsi.pages.terminal import show

CIRCUITS = Path(__file__).parents[2] / "circuits"


@dataclass
class Margin(hv.Result):
    """`paid` lists the costly things that have been asked of it."""

    paid: list = field(default_factory=list)

    def summary(self):
        return {"margin": 0.08}

    def page(self):
        def draw():
            self.paid.append("picture")
            return Figure()

        def sections():
            self.paid.append("sections")
            facts = {"margin": "80 mV", "absent": None, "gain": 2.5}
            picture = hv.Picture("The margin.", draw)
            yield hv.Section(tiles={"margin": "80 mV"}, picture=picture, facts=facts, notes=["a note"])
            yield hv.Section("Corners", tables=[hv.Table(["corner", "mV"], [["hot", 71]])])

        def appendix():
            self.paid.append("appendix")
            yield hv.Section("Method", listing="swept by hand")

        return hv.Page("Noise margin", "latch", "too little", sections(), appendix(), "fail")


def test_the_terminal_leads_with_the_verdict_and_lines_its_columns_up(capsys):
    assert Output().emit(Margin(), 0) == 1
    lines = [
        "latch: FAIL",
        "margin  80 mV",
        "gain    2.5",
        "",
        "Corners",
        "corner  mV",
        "hot     71",
        "a note",
    ]
    assert capsys.readouterr().out.splitlines() == lines


def test_a_new_result_has_every_other_view_too(tmp_path, capsys):
    assert repr(Margin()) == "<Margin 'latch': FAIL; too little>"
    assert hv.figure(Margin()).get_suptitle() == "latch: FAIL"
    Output(json=True, figure=tmp_path / "a.png", report=tmp_path / "a.html").emit(Margin(), 0)
    assert json.loads(capsys.readouterr().out)["margin"] == 0.08
    html = (tmp_path / "a.html").read_text(encoding="utf-8")
    counts = {text: html.count(text) for text in ("80 mV", "<img", ">hot<", "swept by hand", "absent")}
    assert counts == {"80 mV": 1, "<img": 1, ">hot<": 1, "swept by hand": 1, "absent": 0}


@pytest.mark.parametrize(
    ("view", "paid"),
    [
        (repr, []),
        (lambda result: Output(json=True).emit(result, 0), []),
        (lambda result: Output().emit(result, 0), ["sections"]),
        (hv.figure, ["sections", "picture"]),
        (Margin._repr_html_, ["sections", "picture"]),
    ],
)
def test_a_view_pays_only_for_what_it_shows(view, paid):
    view(result := Margin())
    assert result.paid == paid


def test_a_page_can_be_read_again():
    page = Margin().page()
    assert [each.title for each in page.sections] == [each.title for each in page.sections] == ["", "Corners"]


def test_the_terminal_obeys_nothing_in_a_users_text(capsys):
    text = "[red]a\x1b[2J:smile:"
    show(hv.Page("", text, "", [hv.Section(text, tables=[hv.Table([text], [[text]])], notes=[text])]))
    assert capsys.readouterr().out.count("[red]a [2J:smile:") == 5


class Latch(Problem):
    network = hv.Network([[1.0]], gain=5, leak=0.5)
    transient = hv.Transient(initial=0.1)

    def decode(self, outputs, settled=True):
        return Answer(valid=settled, cost=-outputs[0])

    def is_right(self, answer):
        return answer.cost < 0


class Lamp(Latch):
    def facts(self, trials):
        return {"lamp": "on" if trials.outputs[trials.shown, 0] > 0 else "off"}

    def figure(self, trials):
        return Figure(figsize=(1, 2))


def test_a_users_problem_is_drawn_as_its_outputs():
    solution = hv.solve(Latch(), "ode")
    (bar,) = hv.figure(solution).axes[0].collections[0].get_segments()
    assert bar[1, 1] == solution.outcomes.outputs[0, 0] > 0.99


def test_a_users_problem_may_bring_its_own_facts_and_picture():
    solution = hv.solve(Lamp(), "ode")
    assert repr(solution) == "<Solution 'design': lamp: on>"
    (answer,) = (each for each in hv.signoff(Lamp()).page().appendix if each.title == "Answer")
    for drawn in hv.figure(solution), answer.picture.draw():
        assert drawn.get_size_inches().tolist() == [1, 2]


def test_a_feasible_region_is_drawn_where_the_constraints_hold():
    problem = hv.LinearProgram([-1, -2], [[1, 1]], [4], bounds=[(0, None), (1, 3)])
    (region,) = hv.figure(hv.solve(problem, "ode")).axes[0].collections[0].get_paths()
    inside = region.contains_points(np.array([[1, 2], [-0.5, 2], [1, 0.5], [0.3, 3.4], [1.5, 2.8]]))
    assert inside.tolist() == [True, False, False, False, False]


@pytest.mark.ngspice
def test_the_terminal_loads_no_drawing_library(tmp_path):
    lines = "netlist two_neurons.toml", "simulate two_neurons.toml", "verify two_neurons.toml", "lp lp.toml"
    commands = [[word, str(CIRCUITS / file)] for word, file in map(str.split, lines)]
    script = (
        f"import sys; from hopfield_vlsi.cli.app import run; assert not any(map(run, {commands})); "
        "assert not {'matplotlib', 'schemdraw', 'jinja2', 'numba'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
