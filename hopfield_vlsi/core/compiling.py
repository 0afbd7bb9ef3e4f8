"""The decorator that every kernel is compiled with, and the cache that keeps its machine code.

Numba's own cache watches only the file that defines a kernel, but the code holds helpers and constants from
all over the package. This one keeps Numba's folders and format, and names its files after all the sources.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from hashlib import sha256
from pathlib import Path
from threading import current_thread, main_thread
from typing import Any

import numba
from numba.core.caching import CompileResultCacheImpl, FunctionCache

from hopfield_vlsi import _IMPORTED_AT
from hopfield_vlsi.core.workers import Workers, result_of

_PACKAGE = Path(__file__).parents[1]
_OURS = "hopfield_vlsi-"


def compiled(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Return ``numba.njit(**options)``, cached until any source file of the package changes.

    A kernel releases the GIL, so that a command can be ended while it runs.
    """

    def decorate(function: Callable[..., Any]) -> Any:
        kernel: Any = numba.njit(nogil=True, **options)(function)
        if kernel is not function:  # as it is under NUMBA_DISABLE_JIT
            kernel._compile_for_args = partial(_aside, kernel._compile_for_args)
            with suppress(RuntimeError, OSError):  # no folder is writable, so each process compiles
                kernel._cache = _Cache(function)
        return kernel

    return decorate


def _aside(compile_for: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """Compile off the main thread, where Ctrl-C would wait for LLVM or leave the compiler half set up."""
    if current_thread() is not main_thread():
        return compile_for(*args, **kwargs)
    with Workers(threads=1) as pool:
        return result_of(pool.submit(compile_for, *args, **kwargs))


def _sources() -> list[Path]:
    return sorted(_PACKAGE.rglob("[!.]*.py"))


@cache
def _prefix() -> str:
    digests = [(path.relative_to(_PACKAGE), sha256(path.read_bytes()).digest()) for path in _sources()]
    return f"{_OURS}{sha256(repr(digests).encode()).hexdigest()[:16]}-"


class _Naming(CompileResultCacheImpl):
    def get_filename_base(self, fullname: str, abiflags: str) -> str:
        return _prefix() + super().get_filename_base(fullname, abiflags)


class _Cache(FunctionCache):
    """A file that cannot be read or written costs a compilation and nothing more."""

    _impl_class: Any = _Naming

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        with suppress(OSError):
            return super().load_overload(sig, target_context)

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):
            # A process that has lived through an upgrade may hold modules of both versions.
            if all(path.stat().st_ctime < _IMPORTED_AT for path in _sources()):
                for path in Path(self.cache_path).glob(f"{_OURS}*.nb[ic]*"):
                    if not path.name.startswith(_prefix()):
                        path.unlink(missing_ok=True)
                super().save_overload(sig, data)
