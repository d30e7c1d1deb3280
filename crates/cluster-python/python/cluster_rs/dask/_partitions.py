"""A Dask collection as partitions of whole rows."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import dask
import dask.array
import numpy as np

from .. import _native
from .._arrays import Doubles, Matrix

# Dask annotates these only in part.
da: Any = dask.array
_dask: Any = dask


def is_lazy(X: Any) -> bool:
    return bool(_dask.is_dask_collection(X))


def is_array(X: Any) -> bool:
    return isinstance(X, da.Array)


def in_whole_rows(X: Any) -> Any:
    if getattr(X, "ndim", None) != 2:
        raise ValueError("X must be a Dask array with two dimensions, or a Dask DataFrame")
    return X.rechunk({1: -1}) if is_array(X) and X.numblocks[1] > 1 else X


def example(X: Any) -> Any:
    """One made-up row with the columns and the types of X."""
    if is_array(X):
        return np.zeros((1, X.shape[1]), dtype=X.dtype)
    return X._meta_nonempty.head(1)


def partitions(X: Any) -> list[Any]:
    return list(X.to_delayed().flat if is_array(X) else X.to_delayed())


def weight_partitions(weights: Any, X: Any) -> list[Any]:
    """The weights, cut where X is."""
    if weights is None or np.isscalar(weights):
        return [weights] * X.npartitions
    lengths = X.chunks[0] if is_array(X) else (np.nan,)
    is_unknown = bool(np.isnan(lengths).any())
    if is_lazy(weights) and weights.npartitions == X.npartitions and is_unknown:
        return partitions(weights)
    if is_unknown:
        lengths = tuple(compute(tasks(len, partitions(X))))
    if is_lazy(weights) and not is_array(weights):
        weights = weights.to_dask_array(lengths=True)
    weights = weights if is_lazy(weights) else da.from_array(np.asarray(weights))
    if weights.shape != (sum(lengths),):
        raise ValueError(
            f"sample_weight has the shape {weights.shape}, but X has {sum(lengths)} rows; "
            "give one weight for each"
        )
    return partitions(weights.rechunk((lengths,)))


def guarded(function: Callable[..., Any], *arguments: Any) -> Any:
    """A Rust panic is no `Exception`, and a Dask client that is sent one waits for ever."""
    try:
        return function(*arguments)
    except BaseException as error:
        if type(error).__name__ == "PanicException":
            raise RuntimeError(f"cluster_rs failed on a worker: {error}") from None
        raise


def tasks(function: Callable[..., Any], *arguments: Iterable[Any]) -> list[Any]:
    """A task for each set of arguments, as `map` would make a call."""
    task = _dask.delayed(partial(guarded, function), name="cluster-rs", pure=False)
    return [task(*own) for own in zip(*arguments, strict=True)]


def compute(lazy: list[Any]) -> list[Any]:
    return list(_dask.compute(*lazy, optimize_graph=False))


def persist(lazy: list[Any]) -> list[Any]:
    """Keeps the results on the workers. Dask rebuilds any that are lost from their tasks."""
    return list(_dask.persist(*lazy))


class Shard:
    """One partition during a fit. Only its packed copy is left behind when it is moved."""

    def __init__(self, number: int, cells: Matrix, weights: Doubles | None) -> None:
        # An array that has come from another worker can start at any byte of the message.
        self.number, self.cells = number, np.require(cells, requirements="A")
        self.weights = None if weights is None else np.require(weights, requirements="A")
        self._packed = _native.Shard(number)

    def answer(self, request: bytes) -> bytes:
        try:
            return self._packed.answer(request, self.cells, self.weights)
        except ValueError as error:
            raise ValueError(f"partition {self.number}: {error}") from None

    def __reduce__(self) -> tuple[Any, ...]:
        return Shard, (self.number, self.cells, self.weights)

    def __sizeof__(self) -> int:
        """Dask goes by this to keep work where the rows are."""
        return 2 * (self.cells.nbytes + (0 if self.weights is None else self.weights.nbytes))
