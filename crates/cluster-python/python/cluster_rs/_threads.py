"""How many threads a call uses."""

from . import _native
from ._parameters import whole


def get_num_threads() -> int:
    """The threads that a call uses. Results are the same on any number."""
    return _native.get_num_threads()


def set_num_threads(threads: int | None) -> None:
    """Set the threads of later calls in this process.

    None restores the default: `RAYON_NUM_THREADS`, else `OMP_NUM_THREADS`, else every core.
    """
    _native.set_num_threads(0 if threads is None else whole("threads", threads, most=1024))
