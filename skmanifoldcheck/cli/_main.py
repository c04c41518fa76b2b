"""The entry point: every way in which the command can end."""

import atexit
import gc
import os
import sys
import warnings
from io import TextIOWrapper
from pathlib import Path

from skmanifoldcheck.cli._arguments import parse_arguments
from skmanifoldcheck.cli._outputs import check_outputs


def main(argv: list[str] | None = None) -> int:
    """Run the command and return its exit status: 0, 2 for bad input, or 130 after Ctrl-C."""
    # The collector would rescan the libraries over and over as they load, and again at exit.
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        arguments = parse_arguments(argv)
        maps = [Path(name) for names in arguments.map for name in names]
        inputs = [arguments.table, *maps] if arguments.table else maps
        check_outputs(inputs, page=arguments.output, rows=arguments.save_rows)
        from skmanifoldcheck.cli._run import run, say  # slow to import

        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: say(f"Warning: {message}")
            run(arguments)
    except KeyboardInterrupt:
        return _fail("Stopped.", 130)
    except BrokenPipeError:  # whoever read the output has enough; keep the last flush quiet too
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except MemoryError:
        return _fail("The table does not fit in memory; give a sample of its rows or columns.", 2)
    except (OSError, ValueError) as error:
        if isinstance(error, OSError) and error.filename:
            return _fail(f"{error.strerror}: {str(error.filename)!r}.", 2)
        return _fail(" ".join(str(error).split()), 2)
    return 0


def _fail(sentence: str, status: int) -> int:
    print(f"skmanifoldcheck: {sentence}", file=sys.stderr)
    return status
