"""A Dask cluster as an executor for studies."""

import logging
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager

lazy from distributed import Client, KilledWorker
lazy from distributed.client import ClosedClientError

from hopfield_vlsi.errors import InputError, SimulatorError


@contextmanager
def dask_executor(address: str, timeout: float = 10.0) -> Iterator[Executor]:
    """Spread a study over a Dask cluster, for the length of a ``with`` block.

    Connect to a running scheduler within `timeout` seconds. Dask reruns the work of a worker that dies.

    Returns
    -------
    context manager of concurrent.futures.Executor
        For `StudyOptions`.

    Examples
    --------
    >>> with hv.dask_executor("tcp://scheduler:8786") as cluster:  # doctest: +SKIP
    ...     hv.estimate_yield(hv.load("circuits/yield.toml"), options=hv.StudyOptions(executor=cluster))
    """
    try:
        client = Client(address, timeout=timeout, set_as_default=False)
    except ImportError:
        raise InputError("a scheduler needs Dask; pip install 'hopfield_vlsi[dask]'") from None
    except (OSError, ValueError) as error:
        raise InputError(
            f"no Dask scheduler answers at {address} ({error}); give its address, as tcp://HOST:8786"
        ) from None
    with client:
        if not client.nthreads():
            # A cluster that scales on demand has none until it is given work.
            logging.getLogger(__name__).warning("the scheduler at %s has no workers yet; waiting", address)
        try:
            yield client.get_executor(pure=False)
        except (KilledWorker, ClosedClientError) as error:
            raise SimulatorError(f"the cluster gave up ({error}); start it again and resume") from None
