"""The one policy for compiling kernels.

Kernels are serial and release the GIL, so that threads can share the work: numba's own
``parallel=True`` survives neither a fork nor being called from several threads.
"""

import gc
import hashlib
import re
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import numba
from llvmlite import binding as llvm
from numba.core import event
from numba.core.caching import CompileResultCacheImpl, FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.runtime import rtsys
from numba.core.targetconfig import ConfigStack
from numba.extending import register_jitable

_PACKAGE = Path(__file__).parent
_IMPORT = re.compile(rb"^from skmanifoldcheck\.([\w.]+) import", re.MULTILINE)


class _KernelCode(JITCodeLibrary):
    """Code that is optimised once. numba's two earlier rounds are for reference counts."""

    unroll = True

    def add_linking_library(self, library: Any) -> None:
        for each in library, *getattr(library, "parts", ()):
            super().add_linking_library(each)

    def _optimize_functions(self, module: Any) -> None:
        pass

    def _optimize_final_module(self) -> None:
        tuning = llvm.create_pipeline_tuning_options(speed_level=3)
        tuning.loop_vectorization, tuning.slp_vectorization = True, False
        tuning.loop_unrolling = tuning.loop_interleaving = self.unroll
        builder = llvm.create_pass_builder(self._codegen._tm, tuning)
        builder.getModulePassManager().run(self._final_module, builder)


class _PartCode(_KernelCode):
    """Code that is only linked into kernels, and so is not optimised or assembled on its own."""

    parts: tuple[Any, ...] = ()  # all that it calls, which the kernel links too

    def add_linking_library(self, library: Any) -> None:
        self.parts = tuple(dict.fromkeys([*self.parts, library, *getattr(library, "parts", ())]))

    def _verify_declare_only_symbols(self) -> None:
        pass

    def _optimize_final_module(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # keeps a copy, with the functions' bodies
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"


class _Compiler(Compiler):
    def __init__(self, *arguments: Any, unroll: bool) -> None:
        super().__init__(*arguments)
        state = self.state
        code = _PartCode if state.flags.no_cpython_wrapper else _KernelCode
        state.library = code(state.targetctx.codegen(), "kernel")
        state.library.unroll = unroll
        state.library.enable_object_caching()

    def define_pipelines(self) -> Any:
        # numba compiles a part anew for each set of flags that its callers have.
        inherited = ConfigStack().top()
        inherited.no_cpython_wrapper = inherited.forceinline = inherited.release_gil = True
        return super().define_pipelines()


def _options(unroll: bool = True, **options: Any) -> dict[str, Any]:
    # The short cuts rest on numba's internals, so a version that was not tried goes without.
    is_tried = (0, 62) <= numba.version_info.short <= (0, 68)
    return {
        "error_model": "numpy",
        "pipeline_class": partial(_Compiler, unroll=unroll) if is_tried else Compiler,
        "no_cfunc_wrapper": True,  # no kernel is passed as a value
        "no_rewrites": True,  # nor holds an array expression
        "_nrt": False,  # no kernel allocates, so no array's references are counted
    } | options


def subroutine(**options: Any) -> Any:
    """Mark a part of kernels, which is compiled with the first kernel that needs it."""
    return register_jitable(**_options(forceinline=False) | options)


inlined = subroutine(forceinline=True)  # as are all parts but the largest


def kernel(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """Compile a function on its first call, and cache it on disk wherever numba can write.

    The caller allocates every array, and gets its results in them or as numbers. The options are
    numba's, and ``unroll=False``, under which many short loops compile and run sooner.
    """
    if function is None:
        return partial(kernel, **options)
    dispatcher = numba.njit(nogil=True, **_options(**options))(function)
    if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        return dispatcher
    with suppress(RuntimeError, OSError):  # a read-only install with no writable home has no cache
        dispatcher._cache = _KernelCache(function)
    dispatcher.compile = _interruptible()(_uncollected()(dispatcher.compile))
    return dispatcher


@cache
def _source(path: Path) -> tuple[bytes, list[Path]]:
    """A file's digest, and the package's modules that it imports."""
    text = path.read_bytes()
    modules = (_PACKAGE.joinpath(*name.decode().split(".")) for name in _IMPORT.findall(text))
    files = [m / "__init__.py" if m.is_dir() else m.with_suffix(".py") for m in modules]
    return hashlib.sha256(text).digest(), files


def _fingerprint(path: Path) -> str:
    """A digest of a file and of all that it imports from the package, directly or not."""
    files = [path]
    for file in files:
        files += [other for other in _source(file)[1] if other not in files]
    return hashlib.sha256(b"".join(_source(file)[0] for file in files)).hexdigest()[:12]


class _KernelFiles(CompileResultCacheImpl):
    """Names a kernel's files by its sources. numba alone misses a change in another file's helper.

    With the digest in the name, and not in the index, no version ever opens another's files.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self.fingerprint = _fingerprint(Path(function.__code__.co_filename))
        super().__init__(function)

    def get_filename_base(self, fullname: str, abiflags: str) -> str:
        self.pattern = f"{fullname}-*.nb[ic]"
        return f"{super().get_filename_base(fullname, abiflags)}.{self.fingerprint}"


class _KernelCache(FunctionCache):
    """A cache that only ever saves time: if it cannot be read or written, the kernel compiles."""

    _impl_class = _KernelFiles

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # Loading needs numba's runtime, but not the compiler's tables, which are slow to fill.
        rtsys.initialize(target_context)
        try:
            return self._load_overload(sig, target_context)
        except Exception:  # unpickling a damaged file can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):
            for file in Path(self.cache_path).glob(self._impl.pattern):
                if self._impl.fingerprint not in file.name:
                    file.unlink()
        with suppress(Exception):
            super().save_overload(sig, data)


class _OnStart(event.Listener):
    def __init__(self, callback: Callable[[], object]) -> None:
        self._callback = callback

    def on_start(self, event: event.Event) -> None:
        self._callback()

    def on_end(self, event: event.Event) -> None:
        pass


@contextmanager
def _uncollected() -> Iterator[None]:
    """Pause the garbage collector, which would scan the compiler's objects over and over."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@contextmanager
def _interruptible() -> Iterator[None]:
    """Hold Ctrl-C until the compiler's next pass: LLVM's callbacks and destructors swallow it."""
    handler, main = signal.getsignal(signal.SIGINT), threading.main_thread()
    if threading.current_thread() is not main or not callable(handler):
        yield
        return
    held: list[Any] = []

    def deliver() -> None:
        if held and threading.current_thread() is main:
            handler(*held.pop())

    signal.signal(signal.SIGINT, lambda *arguments: held.append(arguments))
    try:
        with event.install_listener("numba:run_pass", _OnStart(deliver)):
            yield
    finally:
        signal.signal(signal.SIGINT, handler)
    deliver()


@contextmanager
def on_compile(callback: Callable[[], object]) -> Iterator[None]:
    """Call ``callback`` once, when the first kernel that is not cached starts to compile."""
    with event.install_listener("numba:compile", _OnStart(cache(callback))):
        yield
