import json
from pathlib import Path

import pytest
from PIL import Image

from hopfield_vlsi.cli.app import run

CIRCUITS = Path(__file__).parents[2] / "circuits"


@pytest.fixture
def command(capsys, monkeypatch):
    monkeypatch.chdir(CIRCUITS)

    def result(line, *files, status=0):
        assert run([*line.split(), *map(str, files), "--json"]) == status
        return json.loads(capsys.readouterr().out)

    return result


def test_maxcut_reports_the_cut_of_its_sides(command):
    result = command("maxcut petersen.txt --trials 5")
    edges = [line.split() for line in (CIRCUITS / "petersen.txt").read_text().splitlines()[1:]]
    for trial in result["trials"]:
        assert trial["cut"] == sum(
            trial["sides"][int(i) - 1] != trial["sides"][int(j) - 1] for i, j, _ in edges
        )
    assert (len(result["trials"]), result["best"]["cut"], result["chance_of_optimum"]["target"]) == (
        5,
        12,
        12,
    )


@pytest.mark.parametrize(
    ("flag", "field", "best"),
    [("--maximize", "objective", 5), ("--minimize", "objective", -2), ("--ising", "energy", -7)],
)
def test_qubo_senses(command, tmp_path, flag, field, best):
    (tmp_path / "q.txt").write_text("2 3\n1 1 5\n1 2 -3\n2 2 -1\n")
    assert command(f"qubo {flag}", tmp_path / "q.txt")["best"][field] == best


def test_sides_come_with_the_names_of_their_nodes(command, tmp_path):
    (tmp_path / "star.csv").write_text("source,target\nleft,hub\nhub,right\nup,hub\n")
    result = command("maxcut", tmp_path / "star.csv")
    sides = dict(zip(result["names"], result["best"]["sides"], strict=True))
    assert sides["left"] == sides["right"] == sides["up"] != sides["hub"]


def test_recall_fails_on_a_cue_that_leads_nowhere(command):
    assert command("recall letters.txt")["recall_rate"] == 1
    assert command("recall letters.txt --noise 1", status=1)["recall_rate"] == 0


def test_curves_come_as_json(command):
    assert command("adc --bits 2")["codes"] == [0, 1, 2, 3]
    assert [rates[0] for rates in command("recall letters.txt --curves --trials 3")["rates"]] == [1, 1, 1]


def test_lp_gives_no_point_where_there_is_no_optimum(command, tmp_path):
    (tmp_path / "lp.csv").write_text("x,y,limit\n3,2,0\n1,-1,4\n")
    assert command("lp", tmp_path / "lp.csv")["objective"] == pytest.approx(0, abs=1e-6)
    result = command("lp --maximize", tmp_path / "lp.csv")
    assert (result["status"], result["x"]) == ("unbounded", None)
    assert command("lp --maximize --duration 0.1", tmp_path / "lp.csv", status=3)["valid"] is False


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("maxcut adc.toml", "not of this command's kind"),
        ("maxcut maxcut.toml --optimum 3", "set optimum in its [problem]"),
        ("maxcut letters.txt", "letters.txt"),
        ("maxcut petersen.txt --engine tcnn --anneal 5", "--anneal shapes the circuit"),
        ("qubo petersen.txt --engine discrete --noise 0", "--noise shapes the circuit"),
        ("tsp tsp10.toml --engine tcnn --formulation annealed", "--formulation shapes the circuit"),
        ("maxcut petersen.txt --anneal 1e9", "give at most 10,000,000"),
        ("recall letters.txt --trials 5", "--curves"),
        ("recall recall.toml letters.txt", "design"),
        ("adc petersen.txt", "not a design"),
        ("lp petersen.txt", "petersen.txt"),
    ],
)
def test_bad_input_exits_2(command, line, message):
    assert message in command(line, status=2)["error"]


@pytest.mark.parametrize(
    ("line", "printed"),
    [
        ("maxcut maxcut.toml", "simulated time to 99%"),
        ("qubo qubo.toml", "[1 0 1 0 1 1]"),
        ("qubo assignment.toml --trials 2", "[1 3 2 0]"),
        ("recall recall.toml", "1 of 1 cues recalled"),
        ("recall letters.txt --curves --trials 2", "50% noise"),
        ("adc --bits 2", "4 of 4"),
        ("adc adc.toml --input 3.3", "yes"),
        ("lp lp.toml", "[5 5]"),
    ],
)
def test_each_command_prints_and_draws(capsys, monkeypatch, tmp_path, line, printed):
    monkeypatch.chdir(CIRCUITS)
    assert run([*line.split(), "--figure", str(tmp_path / "figure.png")]) == 0
    assert printed in capsys.readouterr().out
    assert len(Image.open(tmp_path / "figure.png").convert("L").getcolors()) > 20


@pytest.mark.ngspice
@pytest.mark.parametrize("name", ["maxcut", "qubo", "assignment", "recall", "adc", "lp"])
def test_each_example_verifies(command, name):
    assert command(f"verify {name}.toml")["verdict"] == "pass"
