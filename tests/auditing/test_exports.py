"""Right circuits in other tools' spellings pass, and what ngspice cannot run is named by its line."""

import re
from pathlib import Path

import pytest

import hopfield_vlsi as hv
from hopfield_vlsi.errors import InputError, SimulatorError

pytestmark = pytest.mark.ngspice

CASES = Path(__file__).with_name("cases")
THREE = Path(__file__).parents[2] / "circuits" / "three_neurons.toml"
PLAIN = (CASES / "net_plain.cir").read_text()


def respelled(*pairs):
    text = PLAIN
    for pattern, replacement in zip(pairs[::2], pairs[1::2], strict=True):
        text, count = re.subn(pattern, replacement, text, flags=re.M)
        assert count
    return text


def audited(tmp_path, text):
    (tmp_path / "net.cir").write_text(text)
    return hv.audit(hv.load(CASES / "net.toml"), tmp_path / "net.cir", "s{i}")


# Synthetic, after each tool's writer or manual.
SPELLINGS = {
    "OrCAD": respelled(
        *(r"^([RCVI])(\d)(.*)", r"\1_\1\2\3", r"^[RC]_.*", r"\g<0>  TC=0,0", "vcc 0 5", "$G_VCC 0 5Vdc"),
        *("s1 1u", "s1 DC 1uAdc AC 1Aac", r"\bm1\b", "$N_0001"),
        r"^\.tran.*",
        '.lib "nom.lib"\n.OPTIONS ADVCONV\n.PROBE64 V(alias(*))\n.EXTERNAL OUTPUT o1\n'
        ".ALIASES\nR_R1 R1(1=o2 2=s1 ) CN @X.SCHEMATIC1(sch_1):INS1@ANALOG.R.Normal(chips)\n.ENDALIASES",
    ),
    "OrCAD breakouts": respelled(
        r"^(R\d \S+ \S+) (.*)", r"\1 Rbreak \2", r"^\.tran.*", ".model Rbreak RES R=1"
    ),
    "LTspice bias through a supply's resistance": respelled(
        *("vcc 0 5", "vcc 0 1000 Rser=0.1 Cpar=1u", "I1 0 s1 1u", "Rb vcc s1 1G")
    ),
    "OrCAD capacitors": respelled(r"^(C\d \S+ \S+)", r"\1 Cbreak", r"^\.tran.*", ".model Cbreak CAP C=1"),
    "LTspice diodes": respelled(r"^\.tran.*", "D1 0 vcc X\n.model X D(Is=2n Vpk=75 mfg=Acme type=silicon)"),
    "a maker's capacitors": respelled(
        *(r"^(C\d \S+ \S+) 100p", r"X\1 chip", r"^\.tran.*"),
        ".subckt chip a b\nL1 a m 1n\nR1 m n 0.2\nC1 n b 100p\nR2 n b 1T\n.ends",
    ),
    "LTspice lossy capacitors": respelled(r"^R[789].*\n", "", "100p", "100p Rser=5 Lser=2n Rpar=100k"),
    "KiCad": respelled(
        r"\b([os]\d)", r"/\1", "vcc", "+5V", "m1", "a{slash}b", r"^\.tran.*", "J1 __J1\nH1 __H1\n.probe alli"
    ),
    "Qucs-S": respelled(
        *(
            r"^R\d.*",
            r"\g<0> tc1=0.0 tc2=0.0",
            r"V=tanh",
            "V = step(1)*limexp(0)*tanh",
            r"\bm(\d)",
            r"_net\1",
        ),
        *(r"^\.tran.*", '.INCLUDE "/usr/local/share/qucs-s/xspice_cmlib/include/ngspice_mathfunc.inc"'),
    ),
    "xschem": respelled(r"^[RC]\d.*", r"\g<0> m=1", r"(\d) 0 1", r"\1 GND 1", r"^\.tran.*", ".GLOBAL GND"),
    "a source named as a node": respelled(r"\bo(\d)", r"v\1"),
    "magic": respelled(
        r"^\.tran.*",
        "C10 s1 a_12_n40# 0.3fF\nC11 a_12_n40# VSUBS 2fF $ **FLOATING\nC12 m1_0_0# o2 120aF ; **FLOATING\n"
        "C13 s2 VSUBS 1.1f **FLOATING\nR20 li_3_4# li_3_4.t0 12.5\nC14 li_3_4.t0 s3 0.2f",
    ),
    "KLayout": respelled(
        *(r"^R(\d \S+ \S+) (\d+)k", r"R$\1 \\$9 \g<2>000 RES3 L=10U W=0.5U", r"\bm(\d)", r"\\$\1"),
        *(r"^C(\d \S+ \S+) 100p", r"C$\1 1e-10 MIM A=100P P=40U"),
    ),
}


@pytest.mark.parametrize("path", sorted(CASES.glob("net_*.cir")), ids=lambda path: path.stem)
def test_exports_pass(path):
    assert hv.audit(hv.load(CASES / "net.toml"), path, "s{i}").verdict == "pass"


@pytest.mark.parametrize("tool", SPELLINGS)
def test_a_spelling_passes_and_hides_no_fault(tmp_path, tool):
    assert audited(tmp_path, SPELLINGS[tool]).verdict == "pass"
    (finding,) = audited(tmp_path, re.sub("250(k|000)", "253k", SPELLINGS[tool], count=1)).findings
    assert (finding.element[-1], finding.neuron, finding.source) == ("4", 1, 2)


@pytest.mark.parametrize("path", sorted(CASES.glob("three_*.cir")), ids=lambda path: path.stem)
def test_each_spelling_of_one_circuit_passes(path, monkeypatch):
    monkeypatch.setenv("MYLIB", "lib")
    assert hv.audit(hv.load(THREE), path).verdict == "pass"
    # These two are 0.005% from the design, which an audit allows and verify does not.
    slightly_off = path.stem in ("three_atto", "three_tce")
    assert hv.verify(hv.load(THREE), path).verdict == ("fail" if slightly_off else "pass")


def test_a_kicad_export_passes():
    assert hv.audit(hv.load(CASES / "kicad.toml"), CASES / "kicad.cir").verdict == "pass"


def test_a_board_from_xschem_gets_a_verdict_on_its_parts(data, monkeypatch):
    """Its capacitors are E24, and its biases are resistors rounded to E96, which the design does not have."""
    monkeypatch.setenv("OPAMP_MODELS", str(data / "opamps"))
    arguments = hv.load(CASES / "board.toml"), CASES / "board_xschem.spice", "u{i},v{i},vn{i}"
    named = {finding.element for finding in hv.audit(*arguments).findings}
    assert named == {"c0", "c1", "c2", "c3", "rbu0", "rbu3"}
    assert hv.audit(*arguments, tolerances=hv.Tolerances(0.03)).verdict == "pass"


@pytest.mark.parametrize("check", [hv.audit, hv.verify])
@pytest.mark.parametrize(
    ("part", "cause"),
    [
        ("Rx u0 0 1k colour=3", "unknown parameter"),
        ("Rx u0 0 {nowhere}", "nowhere"),
        ("Bx x 0 v=foo(1)", "no such function"),
        ("T1 a 0 b 0", "z0 must be given"),
        ("Vx x 0 1\nVy x 0 2", "singular matrix"),
    ],
)
def test_what_ngspice_cannot_run_is_bad_input_with_its_line(tmp_path, check, part, cause):
    title, rest = THREE.with_name("three_neurons_by_hand.cir").read_text().split("\n", 1)
    (tmp_path / "bad.cir").write_text(f"{title}\n* a remark\n\n{part}\n{rest}")
    with pytest.raises(InputError, match=rf"bad\.cir, line [45]: ngspice cannot .*{cause}"):
        check(hv.load(THREE), tmp_path / "bad.cir")


@pytest.mark.parametrize("check", [hv.audit, hv.verify])
def test_a_broken_simulator_is_not_the_netlists_fault(tmp_path, monkeypatch, check):
    (tmp_path / "ngspice").write_text("#!/bin/sh\necho 'Error on line 2: out of order'\nexit 1\n")
    (tmp_path / "ngspice").chmod(0o755)
    monkeypatch.setenv("HOPFIELD_NGSPICE", str(tmp_path / "ngspice"))
    with pytest.raises(SimulatorError, match="out of order"):
        check(hv.load(THREE), THREE.with_name("three_neurons_by_hand.cir"))


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        (("V1 vcc 0 5", "M1 o1 s1 vss vss n\n.model n nmos"), "no source powers m1"),
        ((" 0(?= )", " VSS"), "no part is on ground"),
        (("100p", "100p Lser=1u"), "has a resistor or inductor in series"),
        (
            ("C2 s2 0 100p", "M2 0 s2 0 0 n w=1m l=1m\n.model n nmos"),
            "m2, the capacitor of s2, is a transistor",
        ),
    ],
)
def test_what_cannot_be_judged_is_refused_and_not_blamed(tmp_path, changes, words):
    with pytest.raises(InputError, match=words):
        audited(tmp_path, respelled(*changes))
