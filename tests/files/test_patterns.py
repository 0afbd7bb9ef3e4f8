import numpy as np
import pytest
from PIL import Image
from scipy.io import loadmat

from hopfield_vlsi.errors import InputError
from hopfield_vlsi.files.patterns import read_cues, read_patterns

PICTURES = np.array([[[1, 1, 1], [0, 1, 0]], [[1, 0, 0], [1, 0, 1]]])
ROWS = PICTURES.reshape(2, 6)


def read(tmp_path, text, layout=None):
    (tmp_path / "given.txt").write_text(text, encoding="utf-8")
    return read_patterns(tmp_path / "given.txt", layout)


@pytest.mark.parametrize(
    "text",
    [
        "###\n.#.\n\n#..\n#.#\n",
        "# two shapes\n\nT\nXXX\n-X-\n\n\nX\nX--\nX-X",
        "###\n #\n\n#\n# #\n",
        "  # # #\n  . # .\n\n  # . .\n  # . #\n",
        "111\n010\n\n100\n101\n",
        "+++\n-+-\n\n+--\n+-+\n",
        "███\n·█·\n\n█··\n█·█\n",
    ],
)
def test_text_art(tmp_path, text):
    np.testing.assert_array_equal(read(tmp_path, text), PICTURES)


@pytest.mark.parametrize(
    ("text", "layout", "expected"),
    [
        ("1,1,1,0,1,0\n1,0,0,1,0,1\n", None, ROWS),
        ("###\n# shapes\n###\n1,1,1,0,1,0\n1,0,0,1,0,1\n", None, ROWS),
        ("name a b c d e f\nT 1 1 1 -1 1 -1\n\nU 1 -1 -1 1 -1 1\n", None, 2 * ROWS - 1),
        ("111010\n100101\n", None, ROWS),
        ("1,1\n1,0\n1,0\n0,1\n1,0\n0,1\n", "columns", ROWS),
        ("1 1 1\n0 1 0\n\n1 0 0\n1 0 1\n", "pictures", PICTURES),
    ],
)
def test_tables(tmp_path, text, layout, expected):
    np.testing.assert_array_equal(read(tmp_path, text, layout), expected)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,1\n1,0\n1,0\n0,1\n", 'layout to "columns"'),
        ("1 1 1\n0 1 0\n\n1 0 0\n1 0 1\n", "2 pictures of 2 x 3 or 4 patterns"),
        ("###\n.#.\n\n#..\n#.\n", "line 5 has 2 pixels"),
        ("###\n.#.\n\n#..\n", "line 4 has 1 rows"),
        ("###\n.#k\n", "line 2 holds 'k'"),
        ("##k\n.#.\n", "line 1 holds 'k'"),
    ],
)
def test_doubtful_files_are_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


def test_images_are_dark_on_light(tmp_path):
    Image.fromarray(np.where(PICTURES[0], 90, 120).astype(np.uint8)).save(tmp_path / "a.bmp")
    ink_on_nothing = np.dstack([np.zeros((2, 3, 3)), 255 * PICTURES[1]])
    Image.fromarray(ink_on_nothing.astype(np.uint8)).save(tmp_path / "b.png")
    np.testing.assert_array_equal(read_patterns(tmp_path), PICTURES)


def test_bad_images_are_refused(tmp_path):
    Image.new("1", (100, 100)).save(tmp_path / "large.png")
    (tmp_path / "cut.png").write_bytes((tmp_path / "large.png").read_bytes()[:20])
    for name, message in ("large.png", "10,000 pixels"), ("cut.png", "not a readable image"):
        with pytest.raises(InputError, match=message):
            read_patterns(tmp_path / name)


def test_a_stack_of_unsigned_pictures(tmp_path):
    np.save(tmp_path / "stack.npy", PICTURES.astype(np.uint8))
    np.testing.assert_array_equal(read_patterns(tmp_path / "stack.npy"), PICTURES)


@pytest.mark.parametrize("text", ["1,1,1,0,1,0", "1\n1\n1\n0\n1\n0", "1 1 1\n0 1 0", "111\n010", "###\n.#."])
@pytest.mark.parametrize("shape", [(6,), (2, 3)])
def test_the_patterns_settle_a_cues_layout(tmp_path, text, shape):
    (tmp_path / "cue.txt").write_text(text)
    cues = read_cues(tmp_path / "cue.txt", shape)
    np.testing.assert_array_equal(cues.reshape(len(cues), -1), ROWS[:1])


@pytest.mark.parametrize(
    "text", ["0,1,2,3\n1,0,0,1\n0,1,1,1\n1,1,0,0\n", "0,1,0,0,1\n1,0,1,1,1\n2,1,1,0,0\n"]
)
def test_numbered_rows_and_columns_are_no_pixels(write, text):
    assert read_patterns(write(text)).tolist() == [[1, 0, 0, 1], [0, 1, 1, 1], [1, 1, 0, 0]]


def test_one_square_picture_a_file(command, samples):
    files = [samples / "picture0.mat", samples / "picture1.mat"]
    assert np.array_equal(read_patterns(files), [loadmat(file)["p"] for file in files])
    assert command("recall", *files, "--noise", 0)["recall_rate"] == 1
    with pytest.raises(InputError, match="may be one picture"):
        read_patterns(files[0])


def test_other_pictures_in_files_of_their_own_are_asked_about(write):
    files = [write("1,0,1,0,1,1\n0,1,1,0,0,1\n", name) for name in ("a.csv", "b.csv")]
    with pytest.raises(InputError, match="may be one picture"):
        read_patterns(files)
    assert read_patterns(files, "pictures").shape == (2, 2, 6)
    assert read_patterns(files, "rows").shape == (4, 6)


def test_pictures_of_ones_and_spaces(samples):
    rows = ["10101", "01010", "10101", "01010", "11001", "11001", "00110", "10011"]
    expected = np.array([list(map(int, row)) for row in rows]).reshape(2, 4, 5)
    np.testing.assert_array_equal(read_patterns(samples / "ones_and_spaces.txt"), expected)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1\n111\n\n1\n1 1\n", [[[1, 0, 0], [1, 1, 1]], [[1, 0, 0], [1, 0, 1]]]),
        ("1 1\n 1\n1 1\n", [[[1, 0, 1], [0, 1, 0], [1, 0, 1]]]),
        ("11\n  \n11\n\n1 \n1 \n  \n", [[[1, 1], [0, 0], [1, 1]], [[1, 0], [1, 0], [0, 0]]]),
        ("1 1 1\n", [[1, 1, 1]]),
    ],
)
def test_spaces_are_pixels(tmp_path, text, expected):
    assert read(tmp_path, text).tolist() == expected


def test_a_line_of_spaces_that_may_be_a_row_is_refused(tmp_path):
    with pytest.raises(InputError, match="line 2 holds only spaces"):
        read(tmp_path, "111\n   \n1 1\n")
