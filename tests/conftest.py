import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data():
    """The folder of public instances and device models."""
    if "HOPFIELD_DATA" not in os.environ:
        pytest.skip("set HOPFIELD_DATA to the folder of public test data")
    return Path(os.environ["HOPFIELD_DATA"])


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Keep models and checkpoints out of the user's own cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOPFIELD_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield
