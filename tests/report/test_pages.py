import re
import tomllib
from base64 import b64decode
from dataclasses import replace
from hashlib import sha256
from html import unescape
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import hopfield_vlsi as hv
from hopfield_vlsi.cli.app import run
from hopfield_vlsi.core.problem import Answer, Problem
from hopfield_vlsi.core.trajectory import Outcomes
from hopfield_vlsi.pages.html import MOST_ROWS

CIRCUITS = Path(__file__).parents[2] / "circuits"
THREE = CIRCUITS / "three_neurons.toml"


class Report:
    def __init__(self, path):
        self.html = path.read_text(encoding="utf-8")
        self.size = path.stat().st_size
        self.headings = [each.strip() for each in self.all(r"<h2>([^<]*)")]
        self.headlines = [
            self.plain(each) for each in re.findall(r'(?s)<p class="headline.*?</p>', self.html)
        ]
        self.facts = dict(zip(self.all("<dt>(.*?)</dt>"), self.all("(?s)<dd>(.*?)</dd>"), strict=True))

    def all(self, pattern):
        return [unescape(each) for each in re.findall(pattern, self.html)]

    @staticmethod
    def plain(html):
        return " ".join(unescape(re.sub("<[^>]*>", "", html)).split())

    def labels(self, heading):
        """The text in a section's drawing."""
        drawn = re.search(rf'(?s)<h2>{heading}.*?src="data:image/svg\+xml;base64,(.*?)"', self.html)[1]
        return [text.strip() for text in ElementTree.fromstring(b64decode(drawn)).itertext()]


@pytest.fixture
def report(tmp_path):
    return lambda result: Report(hv.write_report(result, tmp_path / "report.html"))


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(CIRCUITS)

    def command(line, status=0):
        assert run([*line.split(), "--report", str(tmp_path / "report.html")]) == status
        return Report(tmp_path / "report.html")

    return command


@pytest.fixture
def faulty_deck(tmp_path):
    deck = tmp_path / "faulty.cir"
    deck.write_text(re.sub(r"(?m)^(R1_2 .*) 40000$", r"\1 47000", hv.netlist(hv.load(THREE)).text))
    return deck


@pytest.mark.ngspice
def test_a_verification_opens_with_its_verdict_and_ends_with_how_to_repeat_it(command, tmp_path):
    page = command(f"verify integrated_memory.toml --seed 3 --chip 7 --save-netlist {tmp_path}/deck.cir")
    assert page.headlines[0].startswith("pass ") and len(page.headlines) == 1
    assert page.headings == [
        *("The check", "The circuit", "Answer", "Conductances", "Schematic"),
        *("To repeat this run", "Made with"),
    ]
    assert {"ngspice", "ODE", "error / peak", "Lyapunov"} <= set(page.labels("The check"))
    assert page.facts["seed and chip"] == "seed 3, chip 7"
    assert page.facts["netlist SHA-256"] == sha256((tmp_path / "deck.cir").read_bytes()).hexdigest()
    assert page.facts["command"].startswith("hopfield-vlsi verify integrated_memory.toml --seed 3 --chip 7")
    assert re.match(rf"hopfield_vlsi {hv.__version__}, ngspice \d+", page.facts["versions"])


@pytest.mark.ngspice
def test_a_wrong_part_is_named_and_marked(report, faulty_deck):
    page = report(hv.verify(hv.load(THREE), faulty_deck))
    assert page.headlines[0].startswith("fail R1_2")
    assert page.all("<caption>(.*?)</caption>") == ["Findings"]
    assert "R1_2" in page.labels("Conductances")


@pytest.mark.ngspice
def test_an_audit_draws_the_values_of_the_netlist(command, faulty_deck):
    page = command(f"audit three_neurons.toml {faulty_deck} --seed 5", status=1)
    labels = [text for text in page.labels("Schematic") if text]
    assert labels[labels.index("R1_2") + 1] == "47 kΩ"
    assert page.facts["netlist SHA-256"] == sha256(faulty_deck.read_bytes()).hexdigest()
    assert page.facts["seed and chip"] == "seed 5, chip 0"


@pytest.mark.ngspice
def test_a_pass_does_not_hide_a_chip_that_does_not_work(report):
    latch = hv.Network([[1.0]], gain=5)
    design = hv.Design(latch, hv.Transient(initial=0.01), hv.Hardware(offset=-0.1))
    wrong = "the chip ends on bits 0 and its ideal design on bits 1; look at neuron 0"
    assert report(hv.verify(design)).headlines == [f"fail {wrong}"]
    result = hv.verify(design, model_only=True)
    verdict, caution = report(result).headlines
    assert verdict.startswith("pass")
    assert caution == f"but {wrong}"
    assert wrong in repr(result)


@pytest.mark.ngspice
def test_many_designs_are_listed_worst_first(command):
    page = command("verify two_neurons.toml absent.toml", status=2)
    assert page.headlines == ["error 1 of 2 designs pass"]
    assert page.all(r"<tr>\s*<td[^>]*>(.*?)</td>") == ["absent.toml", "two_neurons.toml"]


@pytest.mark.parametrize(
    ("line", "status", "said"),
    [
        ("simulate two_neurons.toml", 0, "bits 11"),
        ("signoff adc.toml", 0, "code 10"),
        ("yield yield.toml --chips 100 --target 99.9% --replay 0", 3, "on 100 chips; the target is 99.9%"),
        ("sweep yield.toml resistor_sigma=0.01,0.4 --chips 50", 0, "resistor_sigma = 0.4"),
        ("budget yield.toml --target 80% --chips 50 --keys resistor_sigma", 0, "with resistor_sigma"),
        ("tsp tsp10.toml --trials 4", 0, "4 of 4 trials valid"),
        ("maxcut petersen.txt --engine boltzmann", 0, "best cut: 12"),
        ("qubo qubo.toml", 0, "best objective: -17"),
        ("recall recall.toml", 0, "pass 1 of 1 cues"),
        ("recall letters.txt --curves --trials 2", 0, "3 patterns in 25 neurons"),
        ("adc --bits 2", 0, "pass 4 of 4 inputs"),
        ("adc --input 5.2", 0, "code: 5"),
        ("lp lp.toml", 0, "objective: 10"),
        pytest.param("characterize cmos_maxcut.toml", 0, "generic tt", marks=pytest.mark.ngspice),
    ],
)
def test_every_command_leads_with_its_result(command, line, status, said):
    page = command(line, status)
    assert said in page.headlines[0]
    assert "<img" in page.html and page.size < 400_000


def test_the_listed_hardware_is_a_design_files_section(report, tmp_path):
    design = hv.load(CIRCUITS / "integrated_memory.toml")
    design = replace(design, hardware=replace(design.hardware, resistor_series="E96", offset=1.23456789e-3))
    (listing,) = report(hv.signoff(design)).all("(?s)<pre>(.*?)</pre>")
    assert tomllib.loads(listing)["hardware"]["amplifier_bandwidth"] == "100 MHz"
    (tmp_path / "again.toml").write_text(f"[network]\nweights = [[0]]\n{listing}")
    assert hv.load(tmp_path / "again.toml").hardware == design.hardware


def test_ten_thousand_trials_of_900_neurons_make_a_small_page(report):
    rng = np.random.default_rng(0)
    problem = hv.TSP(rng.random((30, 2)))
    tours = np.eye(30, dtype=np.float32)[rng.permuted(np.tile(np.arange(30), (10_000, 1)), axis=1)]
    status = np.zeros(10_000, np.int8)
    status[:3] = 1
    outcomes = Outcomes(tours.reshape(-1, 900), status, np.full(10_000, 1e-4))
    page = report(hv.Solution(hv.Design(problem), problem, "fast", 0, outcomes))
    assert "9,997 of 10,000 trials valid" in page.headlines[0]
    assert page.size < 400_000
    assert any(re.fullmatch(r"6 of its \d+ synapses", text) for text in page.labels("Schematic"))


def test_a_busy_figure_becomes_pixels(report):
    noise = np.random.default_rng(0).standard_normal((3000, 4))
    page = report(hv.Trajectory(np.linspace(0, 1e-6, 3000), noise, noise, None))
    assert page.all('src="data:image/(.*?);') == ["png"]


def test_a_long_table_says_what_it_leaves_out(report):
    memory = hv.Memory([[1, -1, 1, -1]], cue=np.tile([1, -1, 1, -1], (MOST_ROWS + 5, 1)))
    page = report(hv.recall(memory, "discrete"))
    assert len(page.all(r"<tr>\s*<td")) == MOST_ROWS
    assert f"The first {MOST_ROWS} of {MOST_ROWS + 5} rows" in page.html


class Latch(Problem):
    network = hv.Network([[1.0]], gain=5, leak=0.5)
    transient = hv.Transient(initial=0.1)

    def decode(self, outputs, settled=True):
        return Answer(valid=bool(outputs[0] < 0), reason="it latched high")

    def is_right(self, answer):
        return answer.valid


def test_a_users_own_problem_has_a_page_and_no_valid_trial_is_a_failure(report):
    page = report(hv.solve(Latch(), "ode"))
    assert page.headlines == ["fail result: no valid trial"]
    assert page.facts["first invalid trial"] == "it latched high"


def test_what_is_no_result_is_refused_and_the_old_page_kept(tmp_path):
    path = tmp_path / "report.html"
    path.write_text("old")
    with pytest.raises(hv.InputError, match="no report of a Design"):
        hv.write_report(hv.load(THREE), path)
    assert path.read_text() == "old"
