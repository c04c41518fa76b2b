"""The one policy for compiling kernels.

Kernels are serial and release the GIL, so that threads can share the work: numba's own
``parallel=True`` survives neither a fork nor being called from several threads.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import numba
from numba.core import event
from numba.extending import register_jitable

# Parts of kernels, compiled with the first kernel that needs them. A call counts references to
# each array, which costs more than most parts do, so all but the largest are inlined.
inlined = register_jitable(forceinline=True, error_model="numpy")
subroutine = register_jitable(error_model="numpy")


def kernel(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """Compile a function on its first call, and cache it on disk wherever numba can write."""
    if function is None:
        return partial(kernel, **options)
    jit = partial(numba.njit, nogil=True, error_model="numpy", **options)
    with suppress(RuntimeError):  # a read-only install with no writable home has no cache
        return jit(cache=True)(function)
    return jit()(function)


class _FirstCompile(event.Listener):
    def __init__(self, callback: Callable[[], object]) -> None:
        self._pending = [callback]

    def on_start(self, event: event.Event) -> None:
        if self._pending:
            self._pending.pop()()

    def on_end(self, event: event.Event) -> None:
        pass


@contextmanager
def on_compile(callback: Callable[[], object]) -> Iterator[None]:
    """Call ``callback`` once, when the first kernel that is not cached starts to compile."""
    with event.install_listener("numba:compile", _FirstCompile(callback)):
        yield
