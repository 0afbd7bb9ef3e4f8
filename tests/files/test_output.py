import pytest

from hopfield_vlsi.errors import InputError
from hopfield_vlsi.files.output import replacing, write_text


def test_a_failed_write_leaves_the_old_file_and_nothing_else(write):
    path = write("old")
    with pytest.raises(InputError, match="No space"), replacing(path) as scratch:
        scratch.write_text("half")
        raise OSError(28, "No space left on device")
    assert path.read_text() == "old"
    assert list(path.parent.iterdir()) == [path]


def test_a_link_and_the_permissions_survive(write):
    path = write("old")
    path.chmod(0o600)
    link = path.with_name("link.csv")
    link.symlink_to(path)
    write_text(link, "new")
    assert (link.is_symlink(), path.read_text(), path.stat().st_mode & 0o777) == (True, "new", 0o600)


def test_a_folder_is_not_replaced(tmp_path):
    with pytest.raises(InputError, match="not a regular file"):
        write_text(tmp_path, "text")
