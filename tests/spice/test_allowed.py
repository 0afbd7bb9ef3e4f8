"""Nothing in another's file makes ngspice open a file or run a program. All files here are the test's own."""

import shlex
from dataclasses import replace
from pathlib import Path

import pytest

from hopfield_vlsi.cli.app import run
from hopfield_vlsi.core.neuron import Neuron
from hopfield_vlsi.devices.characterize import characterize
from hopfield_vlsi.devices.neuron_model import NeuronModel
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.spice import process, runner
from hopfield_vlsi.spice.deck import Deck
from hopfield_vlsi.spice.dialects import translated
from hopfield_vlsi.spice.foreign import read_deck, read_library
from hopfield_vlsi.spice.listing import flatten

CIRCUITS = Path(__file__).parents[2] / "circuits"
OPERATING_POINT = ".options filetype=binary\n.op"


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def written(text, name="top.cir"):
    Path(name).write_text(text, "utf-8")
    return name


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        *(
            (f".model m {kind}", f"'{kind}' is not among the model types")
            for kind in ("d_process", "d_cosim", "d_source", "d_state", "filesource", "table2d", "table3d")
        ),
        *(
            (f".model m {kind}", "model types")
            for kind in ("xfer", "numd", "numos", "ndev", "not_yet_written")
        ),
        (".MODEL\tm\n* between\n+XFER", "'xfer' is not among"),
        (".model m \\\\\nxfer", "'xfer' is not among"),
        (".model m;d\r+ xfer", "'xfer' is not among"),
        (".model m $d\n+ xfer", "'xfer' is not among"),
        (".model( m d_process", "NAME TYPE"),
        (".model=m d_process", "NAME TYPE"),
        (".model m,xfer d", "NAME TYPE"),
        (".model m =xfer d", "NAME TYPE"),
        (".model {name} d", "NAME TYPE"),
        (".model m d{rest}", "NAME TYPE"),
        (".model vdmosfilesource d", "NAME TYPE"),
        (".model m d ako:gate d_and(family=x)", "NAME TYPE"),
        (".model,m xfer", "not among the statements"),
        (".models m xfer", "'.models' is not among the statements"),
        (".cmodel m xfer", "not among the statements"),
        (".osdi marker.osdi", "not among the statements"),
        (".hdl marker.va", "not among the statements"),
        (".loadbias marker", "not among the statements"),
        (".alter", "not among the statements"),
        (".subckt", "NAME PINS"),
        ("N1 a b m", "N parts"),
        ("U1 inv p g a b timing io", "RC line"),
        ("Xa,xfer a cell", "a part's name"),
        ("Xa =xfer a cell", "a part's name"),
        ("X{name} a cell", "a part's name"),
        ("@ a b", "not a SPICE statement"),
        ("E1 a 0 FREQ {v(b)} = (1,0,0)] file marker table=[1 0 0", "FREQ table"),
        ("G1 a 0 freq\n+ 'v(b)' (1,0,0)", "FREQ table"),
        ('.model m d_and(rise_delay=1n family="marker")', "only its delays and loads"),
        (".model m d_inverter family marker", "only its delays and loads"),
        ('.param family="marker"', "not text"),
        ('.subckt cell a family="marker"\n.ends', "not text"),
        ('X1 a cell family = "marker"', "not text"),
        ('.func f(x) {"marker"}', "not text"),
        ('.model m gain(file="marker")', "file= opens a file"),
        ("V1 a 0 PWL FILE = marker", "FILE= opens a file"),
        ("D1 a 0 m ic.file=marker", "ic.file= opens a file"),
        (".options reltol=1m measoutfile=marker", "the option 'measoutfile'"),
        (".opt editor = `marker`", "the option 'editor'"),
        (".options scale=$marker", "each with a number"),
        (".options temp={hot}", "each with a number"),
    ],
)
@pytest.mark.parametrize("included", [False, True])
def test_what_is_not_allowed_is_refused_by_file_line_and_cause(text, cause, included):
    written(f".lib tt\n{text}\n.endl\n", "inner.lib")
    written("title\n" + (".lib inner.lib tt" if included else text) + "\nR1 a 0 1\n")
    with pytest.raises(InputError, match=f"^{'inner.lib' if included else 'top.cir'}, line 2: ") as error:
        read_deck("top.cir")
    assert cause in str(error.value)


def test_the_first_line_is_checked_unless_it_is_dropped_as_the_title():
    with pytest.raises(InputError, match="line 1: write it as"):
        read_deck(written(".model( m xfer\nR1 a 0 1\n"))
    with pytest.raises(InputError, match="line 1: N parts"):
        read_library(written("N1 a b m\n"))
    assert read_deck(written("N1 a b m\nR1 a 0 1\n")).lines == ["R1 a 0 1"]


def test_only_what_would_be_read_is_checked():
    written(".lib rf\n.model m xfer\n.endl\n.lib tt\nR2 a 0 1\n.endl\n", "inner.lib")
    text = "t\n.lib inner.lib tt\n* .osdi x\n.control\nnoise `x`\n.endc\n.meas `x`\n.end\n.model m xfer\n"
    assert read_deck(written(text)).lines == ["R2 a 0 1"]


@pytest.mark.parametrize("space", ["\xa0", "\x85", "\x0b", "\x1c", "\u2003", "\u2028", "\u3000"])
def test_ngspice_gets_the_spaces_that_the_check_saw(space):
    assert read_library(written(f"* \N{OHM SIGN}\n.model m{space}d xfer\n")).lines == [".model m d xfer"]


@pytest.mark.parametrize(
    "text", [".model noiseless d xfer r_i=1", ".model \N{SECTION SIGN} d xfer", "Xa noiseless =xfer cell"]
)
def test_respelling_makes_no_statement_that_is_not_allowed(text):
    deck = read_library(written(f"R1 a 0 1\n{text}\n"))
    with pytest.raises(InputError, match=r"^top\.cir, line 2: "):
        translated(deck)


@pytest.mark.parametrize(
    "line", [".model m xfer", ".control", "*# echo", "+ xfer", "V1 a 0\n+ 1\n.control", "R1 a 0 \\\\"]
)
@pytest.mark.parametrize("use", [flatten, lambda deck: deck.with_analysis(".op")])
def test_lines_are_checked_again_on_their_way_to_ngspice(line, use):
    with pytest.raises(InputError) as error:
        use(Deck(["R2 a 0 1", line]))
    assert str(error.value).startswith(repr(line))


@pytest.mark.ngspice
@pytest.mark.parametrize(
    "text",
    [
        "A1 a b m\n.MODEL m gain(gain = 2)",
        "A1 a b xfer_1\n.model xfer_1 pwl (x_array=[0 4] y_array=[0 8])",
        "E1 b 0 freq 0 2\nR1 a freq 1",
        ".param freq=2\nE1 b 0 value={ freq * v(a) }",
        "E1 b 0 table {v(a)} = (0,0) (4,8)",
        ".subckt cell p profile=1 file=1\nV1 p 0 {profile*file}\n.ends\nX1 b cell profile=1 file=2",
        'I1 0 b 1\nR1 b 0 m l=2 w=1\n.model m r rsh={"3-2"}',
        "E1 c 0 a 0 2\nU1 c b 0 m l=1m n=3\n.model m urc rperl=1k cperl=1p",
        ".param t=1n\nA1 [a] [d] in\nA2 d e buf\nA3 [e] [b] out\n"
        ".model in adc_bridge(in_low=0.3 in_high=0.6)\n"
        ".model buf d_buffer(rise_delay = {t} fall_delay=1e-9)\n.model out dac_bridge(out_high=2)",
        "V1 b 0 2\n.option savecurrents method=gear gmin={1p} temp = 27\n.temp=27\n.step param x 1 2 1",
    ],
)
def test_what_is_allowed_still_simulates(text):
    deck = read_deck(written(f"title\nVin a 0 1\n{text}\n"))
    assert runner.run(deck.with_analysis(OPERATING_POINT)).vectors(["b"]).item() == pytest.approx(2)


@pytest.mark.ngspice
@pytest.mark.parametrize(
    "text",
    [
        "R1 a 0 1k $remark\n+ m=2",
        "R1 a 0 1k//remark\n+ m=2",
        "R1 a 0 1k ; remark\n\n* remark\n  + m=2",
        "R1 a 0 \\\\\n\n1k \\\\ \nm=2",
        "* a remark \\\\\nr1 A 0 500",
    ],
)
def test_the_copy_means_what_ngspice_makes_of_the_original(text):
    original = f"title\nV1 a 0 1\n{text}\n{OPERATING_POINT}\n.end\n"
    for deck in original, read_deck(written(original)).with_analysis(OPERATING_POINT):
        assert runner.run(deck).vectors(["i(v1)"]).item() == pytest.approx(-2e-3)


def script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


@pytest.mark.ngspice
@pytest.mark.parametrize(
    "command",
    [
        "verify three.toml --netlist drawn.cir",
        "audit three.toml drawn.cir",
        "audit drawn.cir",
        "characterize file.toml",
        "characterize library.toml",
        "characterize sky130.toml",
        "characterize pspice.toml",
        "verify file.toml",
        "netlist library.toml",
    ],
)
@pytest.mark.parametrize(
    "parts",
    [
        '.model( m d_process (process_file="{}")\nAm [d1] d2 null [d3] m',
        '.model m xfer (file="{}")\nAm n1 n2 m',
    ],
)
def test_no_command_hands_it_to_ngspice(tmp_path, monkeypatch, capsys, command, parts):
    marker, seen = tmp_path / "ran", tmp_path / "seen"
    parts = parts.format(script(tmp_path / "mark", f"touch {shlex.quote(str(marker))}"))
    spy = f'cat deck.cir >>{shlex.quote(str(seen))}\nexec {shlex.quote(process.executable())} "$@"'
    monkeypatch.setenv("HOPFIELD_NGSPICE", str(script(tmp_path / "spy", spy)))
    monkeypatch.setenv("SKY130_LIB", "corners.lib")
    seen.touch()
    written(f"* parts\n{parts}\n", "parts.inc")
    written(".lib tt\n.include parts.inc\n.endl\n", "corners.lib")
    written(".subckt cell i o\nE1 o 0 i 0 9\n.include parts.inc\n.ends\n", "cell.cir")
    by_hand = (CIRCUITS / "three_neurons_by_hand.cir").read_text()
    written(by_hand.replace("\n", "\n.include parts.inc\n", 1), "drawn.cir")
    written((CIRCUITS / "three_neurons.toml").read_text(), "three.toml")
    own = 'file = "cell.cir"\npins = ["input", "output"]'
    for name, keys in {
        "file": own,
        "pspice": f'{own}\ndialect = "pspice"',
        "library": 'library = "corners.lib"\ncorner = "tt"',
        "sky130": 'library = "sky130"',
    }.items():
        written(f"[network]\nweights = [[0, 1], [1, 0]]\n[neuron]\n{keys}\n", f"{name}.toml")
    assert run(command.split()) == 2
    assert "parts.inc,line2:" in "".join(capsys.readouterr().err.split())
    assert (marker.exists(), "/mark" in seen.read_text()) == (False, False)


@pytest.mark.ngspice
def test_a_saved_model_brings_no_statement_in_its_name():
    Path("saved.npz").write_bytes(replace(characterize(Neuron()), name="pair\n.control").to_bytes())
    with pytest.raises(InputError, match="its name is not one line of text"):
        NeuronModel.load_file("saved.npz")
