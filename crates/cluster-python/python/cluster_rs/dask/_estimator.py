"""What turns an estimator into one for Dask collections."""

from __future__ import annotations

import copy
from functools import partial
from typing import Any, TypeVar

import numpy as np

from .._arrays import Doubles, Matrix, row_weights
from .._coding import Coding
from .._estimator import Clusterer
from .._frames import split
from .._mixed import KPrototypes
from .._parameters import whole
from ._partitions import (
    Shard,
    compute,
    example,
    guarded,
    in_whole_rows,
    is_array,
    is_lazy,
    partitions,
    persist,
    tasks,
    weight_partitions,
)

Self = TypeVar("Self", bound="OnDask")

_SAMPLE = 100_000


class OnDask(Clusterer):
    def fit(self: Self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Cluster the rows of a Dask array or frame. The workers hold them until the fit ends."""
        if not is_lazy(X):
            return super().fit(X, y, sample_weight)
        self._forget()
        X = in_whole_rows(X)
        made_up = self._cells(example(X), reset=True)
        parts = partitions(X)
        if isinstance(self, KPrototypes) and self._coding.levels:
            self._coding = self._coding.merge(compute(tasks(partial(_levels, self._coding), parts)))
        shard = partial(_shard, self._light(), made_up[:0])
        numbers = range(len(parts))
        shards = persist(tasks(shard, numbers, parts, weight_partitions(sample_weight, X)))
        self._fit_shards(shards, made_up.dtype)
        self.labels_ = self.predict(X)
        return self

    def _fit_shards(self, shards: list[Any], dtype: np.dtype[Any]) -> None:
        raise NotImplementedError

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Minus the method's objective on X, so that higher is better."""
        if not is_lazy(X):
            return super().score(X, y, sample_weight)
        self._current_model()
        X = in_whole_rows(X)
        weights = weight_partitions(sample_weight, X)
        return float(sum(compute(tasks(partial(_score, self._light()), partitions(X), weights))))

    def _measure(self, what: str, X: Any) -> Any:
        """An array gives a lazy array, and a frame a lazy series or frame with the same index."""
        if not is_lazy(X):
            return super()._measure(what, X)
        X = in_whole_rows(X)
        empty = super()._measure(what, example(X))[:0]
        measure = partial(guarded, _measure, self._light(), what, empty)
        if not is_array(X):
            return X.map_partitions(measure, meta=measure(X._meta))
        if empty.ndim == 1:
            return X.map_blocks(measure, meta=empty, drop_axis=1)
        return X.map_blocks(measure, meta=empty, chunks=(X.chunks[0], empty.shape[1:]))

    def _light(self: Self) -> Self:
        """A copy for tasks to carry, which a later fit cannot change."""
        light = copy.copy(self)
        for name in ("labels_", "confidence_", "core_mask_"):
            if hasattr(light, name):
                delattr(light, name)
        return light

    def __getstate__(self) -> dict[str, Any]:
        """Lazy labels are left out: their graph can hold the training rows."""
        state = super().__getstate__()
        return {name: value for name, value in state.items() if not is_lazy(value)}


class OnEveryRow(OnDask):
    def _fit_shards(self, shards: list[Any], dtype: np.dtype[Any]) -> None:
        def ask(request: bytes) -> list[bytes]:
            return compute(tasks(Shard.answer, shards, [request] * len(shards)))

        with self._explained():
            settings = self._settings(whole("n_clusters", self.n_clusters), self.init)
            model, report = settings.fit_remote(ask, dtype == np.float32)
        self._conclude(model, report, dtype)


class OnSample(OnDask):
    def _fit_shards(self, shards: list[Any], dtype: np.dtype[Any]) -> None:
        chance = _SAMPLE / max(1, sum(compute(tasks(_count, shards))))
        cells, weights = zip(
            *compute(tasks(partial(_draw, chance, self._seed()), shards)), strict=True
        )
        is_weighted = any(own is not None for own in weights)
        self._fit_cells(np.concatenate(cells), np.concatenate(weights) if is_weighted else None)
        with self._explained():
            self.inertia_ = sum(compute(tasks(partial(_objective, self._model), shards)))


# What the workers run. Any partition may be empty.


def _levels(coding: Coding, part: Any) -> Coding:
    return coding.learn(split(part))


def _shard(estimator: OnDask, empty: Matrix, number: int, part: Any, weights: Any) -> Shard:
    try:
        cells = estimator._cells(part, reset=False) if len(part) else empty
        return Shard(
            number, cells.astype(empty.dtype, copy=False), row_weights(weights, len(cells))
        )
    except ValueError as error:
        raise ValueError(f"partition {number}: {error}") from None


def _count(shard: Shard) -> int:
    return len(shard.cells) if shard.weights is None else int(np.count_nonzero(shard.weights))


def _draw(chance: float, seed: int, shard: Shard) -> tuple[Matrix, Doubles | None]:
    drawn = np.random.default_rng([seed, shard.number]).random(len(shard.cells)) < chance
    if shard.weights is None:
        return shard.cells[drawn], None
    drawn &= shard.weights != 0
    return shard.cells[drawn], shard.weights[drawn]


def _objective(model: Any, shard: Shard) -> float:
    return float(model.objective(shard.cells, shard.weights)) if len(shard.cells) else 0.0


def _score(estimator: OnDask, part: Any, weights: Any) -> float:
    return estimator.score(part, sample_weight=weights) if len(part) else 0.0


def _measure(estimator: OnDask, what: str, empty: Any, part: Any) -> Any:
    result = estimator._measure(what, part) if len(part) else empty
    if not hasattr(part, "index"):
        return result
    import pandas

    if result.ndim == 1:
        return pandas.Series(result, part.index, name="cluster" if what == "labels" else what)
    return pandas.DataFrame(result, part.index)
