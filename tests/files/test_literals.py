from contextlib import suppress

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from hopfield_vlsi import InputError, read_patterns
from hopfield_vlsi.files.tables import read_matrix, read_table, read_vector

quick = settings(derandomize=True, deadline=None, max_examples=150, suppress_health_check=list(HealthCheck))
W = [[0, 1.5], [-1.25, 0]]
ROWS = "[[ 0.0000,  1.5000],\n        [-1.2500,  0.0000]]"


def test_a_printed_tensor(samples):
    assert read_matrix(samples / "tensor.txt").tolist() == W


@pytest.mark.parametrize(
    "text",
    [
        f"tensor({ROWS}, device='cuda:0', dtype=torch.float64,\n       grad_fn=<MmBackward0>)",
        f"Parameter containing:\ntensor({ROWS}, requires_grad=True)\n",
        f"Weights after 10 epochs\ntensor({ROWS}, names=('to', 'from'))",
        f">>> net.weight\ntensor({ROWS})\n>>> ",
        f"In [3]: W\nOut[3]: \narray({ROWS}, shape=(2, 2), dtype=float32)",
        f"W: tf.Tensor(\n{ROWS}, shape=(2, 2), dtype=float32)",
        f"import numpy as np\nn = 2\nW = np.array({ROWS}, np.float32)  # final\n",
        f"matrix({ROWS})",
        "[[np.float64(0.0), np.float64(1.5)], [np.float64(-1.25), np.float64(0.0)]]",
        "[0, 1.5]\n[-1.25, 0]\n",
        "tensor([0.0000, 1.5000])\ntensor([-1.2500,  0.0000])\n",
        "W = [0 1.5\n     -1.25 0]",
        "W = [0, 1.5,\n     -1.25, 0]",
        "% weights\nW = [0 ...\n 1.5; % first\n -1.25 0];",
        "W = 1e-2 * [0 150; -125 0];",
        "W = [0 -125; 150 0]' * 0.01;",
        "single([0 1.5;-1.25 0])",
        "Range: [low, high]\n0 1.5\n-1.25 0\n",
        "[1,]  0.00  1.5\n[2,] -1.25  0.0\n",
    ],
)
def test_one_matrix_in_many_brackets(write, text):
    assert read_matrix(write(text)).tolist() == W


def test_a_script_with_several_arrays_needs_a_choice(write):
    path = write("% in uS\nG = [0 1; 2 0];\nb = [3; 4];\n", "net.m")
    with pytest.raises(InputError, match=r"\(G, b\); choose one as net.m:G"):
        read_matrix(path)
    assert read_matrix(f"{path}:G", "S").tolist() == [[0, 1e-6], [2e-6, 0]]
    assert read_vector(f"{path}:b").tolist() == [3, 4]


@quick
@given(
    st.tuples(st.integers(1, 3), st.integers(2, 40)).flatmap(
        lambda shape: arrays(
            st.sampled_from([float, np.float32, np.int16, bool]), shape, elements=st.integers(0, 1)
        )
    ),
    st.sampled_from([1, -7, 1.2345678, 1.2345678e-9]),
    st.sampled_from([str, repr, lambda array: str(array.tolist())]),
)
def test_whatever_numpy_prints_is_read_back(write, array, factor, printed):
    array = array if factor == 1 else array * factor
    np.testing.assert_allclose(read_table(write(printed(array))).values, array, rtol=1e-6)
    np.testing.assert_allclose(read_vector(write(printed(array[0]))), array[0], rtol=1e-6)


def test_a_printed_stack_is_pictures(write):
    pictures = np.arange(12).reshape(2, 2, 3) % 5 < 2
    assert np.array_equal(read_patterns(write(repr(pictures))), pictures)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (str(np.ones((40, 40))), "left out"),
        (repr(np.ones((600, 2))), "left out"),
        (str(np.arange(2000.0)), "left out"),
        (f"b = {np.full(2000, 1.23456789e-120)}", "left out"),
        ("   0   1  ...  8   9\n0  1.5 2.5 ... 3.5 4.5\n1  1.5 2.5 ... 3.5 4.5\n", "left out at line 2"),
        (f"tensor({ROWS[:-1]}", "never closed"),
        ("[[0, 1], [2]]", "line 1 has 1 numbers"),
        ("[[0, 1], 5, [2, 3]]", "not rows of equal length"),
        ("[[0, 1],\n [nan, 3]]", "line 2 holds 'nan'"),
        ("[[0, 1],\n [2,, 3]]", "line 2 has an empty cell"),
        (repr(np.eye(2) * 1j), "real number"),
        ("W = [0,5 1,5; 2,5 0,0]", "decimals"),
        ("W = [0 1; 1 0];\nW(1,2) = 5;", "line 2 holds more than an array"),
        ("W = [0 1; 1 0] / 4;", "line 1 holds more than an array"),
        ("W = np.array([[0, 1], [1, 0]]) - 1", "line 1 holds more than an array"),
        ("W = diag([1 2; 3 4]);", "line 1"),
        ("W = -[0 1; 1 0];", "line 1"),
        (
            "tensor(indices=tensor([[0, 1],\n    [1, 0]]),\n  values=tensor([3., 4.]), nnz=2)",
            "line 1",
        ),
    ],
)
def test_what_is_not_all_there_is_refused(write, text, message):
    with pytest.raises(InputError, match=message):
        read_table(write(text))


@quick
@given(st.lists(st.sampled_from([*"[[]]1 ,;\n)'", "W =", "tensor(", "...", "2.5", "1e999 *"]), max_size=14))
def test_any_brackets_give_numbers_or_an_input_error(write, pieces):
    with suppress(InputError):
        assert read_table(write("[" + "".join(pieces))).values.size
