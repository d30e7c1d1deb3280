"""What every timed job shares."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np

Job = dict[str, Any]
Timings = dict[str, dict[str, float]]

TYPES = {"f32": np.float32, "f64": np.float64, "i64": np.int64}


def array(shared: dict[str, Any]) -> Any:
    """An array that the Rust side wrote."""
    return np.fromfile(shared["path"], TYPES[shared["type"]]).reshape(shared["shape"])


def timed(work: Callable[[], Any], answer: Callable[[Any], Any] = float) -> dict[str, float]:
    """The best of up to five runs in about three seconds, as on the Rust side."""
    began, best = time.perf_counter(), float("inf")
    for _ in range(5):
        start = time.perf_counter()
        result = work()
        best = min(best, time.perf_counter() - start)
        if time.perf_counter() - began >= 3:
            break
    return {"seconds": best, "answer": float(answer(result))}
