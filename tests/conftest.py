import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data():
    """The folder of public instances and device models."""
    if "HOPFIELD_DATA" not in os.environ:
        pytest.skip("set HOPFIELD_DATA to the folder of public test data")
    return Path(os.environ["HOPFIELD_DATA"])
