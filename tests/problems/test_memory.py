import numpy as np
import pytest

from hopfield_vlsi.engines.solve import solve
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.problems.memory import Memory, corrupt, hebb, projection

PATTERNS = np.random.default_rng(0).choice([-1, 1], (3, 36))


@pytest.mark.parametrize("dtype", [np.uint8, np.int8, bool, float])
def test_hebb_gives_the_textbook_matrix(dtype):
    assert hebb(np.array([[1, 0, 1], [0, 1, 0]], dtype)).tolist() == [[0, -2, 2], [-2, 0, -2], [2, -2, 0]]


def test_both_spellings_store_the_same():
    np.testing.assert_array_equal(hebb(PATTERNS), hebb(PATTERNS > 0))


def test_projection_holds_similar_patterns_where_hebb_cannot():
    similar = corrupt(np.ones((6, 30)), 0.1, np.random.default_rng(0))
    similar = np.vstack([similar, similar[:1]])
    assert (np.sign(similar @ projection(similar)) == similar).all()
    assert not (np.sign(similar @ hebb(similar)) == similar).all()


@pytest.mark.parametrize("rule", ["hebb", "projection"])
def test_every_noisy_pattern_is_recalled(rule):
    memory = Memory(PATTERNS.reshape(3, 6, 6), rule=rule, noise=0.2)
    for k, case in enumerate(memory.stimuli()):
        answer = solve(case, "ode").best
        assert case.network is memory.network
        assert (case.cue != PATTERNS[k]).sum() == 7
        assert (answer.pattern, answer.state.shape, case.is_right(answer)) == (k, (6, 6), True)


@pytest.mark.parametrize(("known", "unknown"), [(PATTERNS[1], 0), (PATTERNS[1] > 0, np.nan)])
def test_half_a_pattern_is_completed(known, unknown):
    memory = Memory(PATTERNS, np.where(np.arange(36) < 18, known, unknown))
    assert not memory.cue[18:].any()
    assert solve(memory, "ode").best.pattern == 1


def test_only_the_nearest_pattern_is_right():
    memory = Memory(PATTERNS, PATTERNS[0])
    one_off = PATTERNS[0] * np.where(np.arange(36), 1, -1)
    outputs = np.array([PATTERNS[0], PATTERNS[1], -PATTERNS[0], one_off])
    answers = list(map(memory.decode, outputs))
    assert [answer.valid for answer in answers] == [True, True, False, False]
    assert list(map(memory.is_right, answers)) == [True, False, False, False]
    assert memory.accepts(outputs, answers[0], 0.0).tolist() == [True, False, False, False]
    assert memory.accepts(outputs, answers[0], 0.05).tolist() == [True, False, False, True]
    assert not memory.decode(PATTERNS[0], settled=False).valid


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([[1, 0, 255]],), r"patterns\[0\]\[2\] is 255"),
        (([[1, 0, -1]],), r"patterns\[0\]\[1\] is 0"),
        (([],), "no patterns"),
        ((np.ones((1, 5000)),), "limit is 4,096"),
        ((PATTERNS, [1, 0]), "the cue is 2 and a pattern 36"),
        ((PATTERNS, None, "heb"), "did you mean 'hebb'"),
        ((PATTERNS, None, "hebb", 10), "noise is 10"),
        ((PATTERNS, None, "hebb", 0.1, -1), "seed is -1"),
    ],
)
def test_bad_memories_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        Memory(*arguments)
