import pytest


@pytest.fixture
def write(tmp_path):
    """Write text or bytes, exactly as given, and return the path."""

    def written(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return written
