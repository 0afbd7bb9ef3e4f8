import pytest

from hopfield_vlsi.errors import InputError
from hopfield_vlsi.spice import runner
from hopfield_vlsi.spice.deck import Deck
from hopfield_vlsi.spice.dialects import spelled, translated
from hopfield_vlsi.spice.listing import flatten

pytestmark = pytest.mark.ngspice

DEFINITIONS = [
    ".param k=2k",
    ".temp 77",
    ".model poly r rsh=100 narrow=0.1u short=0.2u tc1=1m",
    *(".subckt unit p n r=1", "R1 p n {r} m=3", ".ends"),
]


def amperes(lines):
    deck = translated(Deck([*lines, "V1 a 0 1"]))
    return -runner.run(deck.with_analysis(".options filetype=binary\n.op")).vectors(["i(v1)"]).item()


@pytest.mark.parametrize(
    "part",
    [
        "R1 a 0 1M",
        "R1 a 0 4.7MEGohm",
        "R1 A GND {k*2} m=4",
        "R1 a 0 r='k' tc1=0.0 tc2=0 temp=30",
        "X1 a 0 unit r=5k",
        "X1 a 0 unit r=5k m=2",
    ],
)
def test_listed_resistors_are_what_ngspice_simulates(part):
    (resistor,) = flatten(Deck([*DEFINITIONS, part])).elements
    assert resistor.nodes == ("a", "0")
    assert resistor.copies / resistor.value == pytest.approx(amperes([*DEFINITIONS, part]))


@pytest.mark.parametrize(
    "part", ["R1 a 0 1k tc1=1m", "R1 a 0 poly l=10u w=1u", "R1 a 0 1k poly", "R1 a 0 1 scale=2"]
)
def test_a_value_that_only_ngspice_knows_is_not_guessed(part):
    assert [each.value for each in flatten(Deck([*DEFINITIONS, part])).elements] == [None]


def test_a_zero_is_listed_as_a_near_short():
    """ngspice 39 and 41 make it a milliohm, and 46 a picoohm."""
    (resistor,) = flatten(Deck(["R1 a 0 0"])).elements
    assert resistor.value == 1e-3
    assert amperes(["R1 a 0 0"]) in (pytest.approx(1e3), pytest.approx(1e12))


def test_devices_list_their_pins_and_what_they_sense():
    cell = [".subckt s i o", "B1 o 0 v=tanh(v(i,x))", "Q1 o i x n", ".model n npn", ".ends", "X1 a b s"]
    assert [(part.name, part.instance, part.nodes) for part in flatten(Deck(cell)).elements] == [
        ("b.x1.b1", "x1", ("b", "0", "a", "x1.x")),
        ("q.x1.q1", "x1", ("b", "a", "x1.x")),
    ]


def test_a_deck_that_ngspice_cannot_read_is_bad_input():
    with pytest.raises(InputError, match="no such function 'foo'"):
        flatten(Deck(["B1 a 0 v=foo(1)"]))


@pytest.mark.parametrize(
    ("part", "expected"),
    [
        ("R1 a 0 4k7", 1 / 4700),
        ("R1 a 0 2R2 tol=1", 1 / 2.2),
        ("R1 a 0 1k\N{OHM SIGN}", 1e-3),
        ("I1 a 0 2\N{GREEK SMALL LETTER MU}", 2e-6),
        ("B1 a 0 I=table(2*V(a), -1,-1, 1,3)", 3),
        ("G1 a 0 a 0 table=(0 0 4 1)", 0.25),
        ("I1 a 0 0.002A", 2e-3),
        ("I1 a 0 DC 2Adc AC 1Aac", 2),
        ("I1 a 0 1m load", 1e-3),
        ("R1 a 0 1k TC=0.01,0.001\n.temp 37", 1 / 1200),
        ('R1 a 0 1k noiseless tol=1 pwr=0.1 mfg="Acme, Inc" pn="A 1"', 1e-3),
        ("R$1 a 0 bulk 500 RES3 L=2U W=1U", 2e-3),
        ("R1 a $N_0001 1k\nR2 $N_0001 0 1k", 5e-4),
        ("V2 a b 0.5 Rser=100\nR1 b 0 400", 1e-3),
        ("C1 a 0 1n V=50 Irms=1m Rser=10 Lser=1m Rpar=2k Cpar=1p m=2", 1e-3),
        ("L1 a 0 1m Ipk=1 Rser=4 Rpar=4", 0.5),
        (".subckt s p\nR1 p $G_REF {r}\n.ends\nX1 a s r=1k\nR2 $G_REF 0 1k", 5e-4),
    ],
)
def test_other_dialects_mean_what_their_editors_mean(part, expected):
    assert amperes(part.splitlines()) == pytest.approx(expected)


def test_names_that_ngspice_would_cut_or_merge_stay_apart():
    assert spelled("v(Net-(U1-Pad2))") == "v(Net-_U1-Pad2_)"
    assert spelled("n\N{LATIN SMALL LETTER E WITH ACUTE}") != spelled("n\N{LATIN SMALL LETTER E WITH GRAVE}")
