"""Fuzzy c-means for numbers, for intervals, and with gaps filled from neighbours."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import Doubles, Matrix
from ._estimator import Seed, SoftClusterer
from ._parameters import auto_or_fixed, one_of, refuse, whole

_STRATEGIES = {name: name for name in ("pds", "wds", "ocs", "nps")}


class _Fuzzy(SoftClusterer):
    _method = "fcm"

    fuzziness: float | str
    fuzziness_: float | None

    def _changes(self) -> dict[str, Any]:
        return {"/fuzziness": auto_or_fixed("fuzziness", self.fuzziness)}

    def _adopt(self, model: _native.Model) -> None:
        self.fuzziness_ = model.fuzziness()


class FuzzyCMeans(_Fuzzy):
    """Fuzzy c-means: each row belongs to every cluster, as `predict_proba` shows.

    Parameters
    ----------
    fuzziness : "auto" or float
        The fuzzifier m, above 1. "auto" takes the first of 2, 1.5, 1.25... at which the centres
        stay apart, and `fuzziness_` tells which.
    missing_strategy : "pds", "wds", "ocs" or "nps"
        For incomplete rows: partial distances, whole data, optimal completion or nearest prototype.
    init, n_init
        Those of the k-means that gives the start. Given centres are the start themselves.
    tol : float
        The squared moves of the centres, as a share of the objective per cell.
    n_clusters, max_iter, random_state
        As in `KMeans`, whose attributes it has too. `inertia_` is the fuzzy objective.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        fuzziness: float | Literal["auto"] = "auto",
        missing_strategy: Literal["pds", "wds", "ocs", "nps"] = "pds",
        init: ArrayLike = "k-means++",
        n_init: int | Literal["auto"] = "auto",
        max_iter: int = 1000,
        tol: float = 1e-8,
        random_state: Seed = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.fuzziness = fuzziness
        self.missing_strategy = missing_strategy
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def _changes(self) -> dict[str, Any]:
        strategy = one_of("missing_strategy", self.missing_strategy, _STRATEGIES)
        return {**super()._changes(), "/strategy": strategy}


class IntervalFuzzyCMeans(FuzzyCMeans):
    """Fuzzy c-means on intervals: a distance sums over the lower ends and the upper ends.

    The ends are columns of X, and `cluster_centers_` has the same columns.

    Parameters
    ----------
    intervals : "auto", "halves" or list of (lower, upper) columns
        "auto" pairs the columns `NAME_lo` and `NAME_hi`. "halves" takes all lower ends followed by
        all upper ends. A lower end above its upper end is an error, and a column outside every pair
        counts as both ends. With no pair at all, each column is one end, and nothing is checked.
    others
        As in `FuzzyCMeans`.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        intervals: Literal["auto", "halves"] | Sequence[tuple[int | str, int | str]] = "auto",
        fuzziness: float | Literal["auto"] = "auto",
        missing_strategy: Literal["pds", "wds", "ocs", "nps"] = "pds",
        init: ArrayLike = "k-means++",
        n_init: int | Literal["auto"] = "auto",
        max_iter: int = 1000,
        tol: float = 1e-8,
        random_state: Seed = None,
    ) -> None:
        super().__init__(
            n_clusters,
            fuzziness=fuzziness,
            missing_strategy=missing_strategy,
            init=init,
            n_init=n_init,
            max_iter=max_iter,
            tol=tol,
            random_state=random_state,
        )
        self.intervals = intervals

    def _pairs(self) -> list[tuple[int, int]]:
        count, given = self.n_features_in_, self.intervals
        if not isinstance(given, str):
            if np.shape(given)[1:] != (2,):
                raise refuse("intervals", given, "'auto', 'halves' or a list of (lower, upper)")
            return [
                (self._position("intervals", a), self._position("intervals", b)) for a, b in given
            ]
        if one_of("intervals", given, {"auto": False, "halves": True}, "a list of (lower, upper)"):
            if count % 2:
                raise ValueError(
                    f"X has {count} columns, but intervals='halves' needs an even number"
                )
            return [(column, count // 2 + column) for column in range(count // 2)]
        names = {name.lower(): at for at, name in enumerate(getattr(self, "feature_names_in_", []))}
        stems = [name[:-3] for name in names if name.endswith("_lo") and f"{name[:-3]}_hi" in names]
        return [(names[f"{stem}_lo"], names[f"{stem}_hi"]) for stem in stems]

    def _cells(self, X: Any, *, reset: bool) -> Matrix:
        cells = super()._cells(X, reset=reset)
        if reset:
            pairs = self._pairs()
            paired = {column for pair in pairs for column in pair}
            exact = [(at, at) for at in range(self.n_features_in_) if pairs and at not in paired]
            self._ends = [pair[end] for end in (0, 1) for pair in sorted(pairs + exact)]
        return self._in_order(cells, "X")

    def _in_order(self, cells: Matrix, name: str) -> Matrix:
        """The lower ends and then the upper ends."""
        if not self._ends:
            return cells
        ends = cells[:, self._ends]
        lower, upper = np.hsplit(ends, 2)
        for row, pair in np.argwhere(lower > upper)[:1]:
            raise ValueError(
                f"in row {row} of {name}, the lower end {lower[row, pair]} in column "
                f"{self._ends[pair]} is above the upper end {upper[row, pair]}; swap them"
            )
        return ends

    def _source_columns(self) -> list[int]:
        return self._ends or super()._source_columns()

    def _encode_centers(self, centers: Any) -> Matrix:
        return self._in_order(super()._encode_centers(centers), "init")

    def _decode_centers(self, centers: Matrix) -> NDArray[Any]:
        return centers[:, np.unique(self._source_columns(), return_index=True)[1]]


class DIWIFCM(_Fuzzy):
    """Fuzzy c-means that fills each gap with an interval from similar rows, and weighs rows by the
    density around them.

    Parameters
    ----------
    n_neighbors : int
        The rows that fill a gap.
    keep_neighbors : bool
        True keeps up to 20,000 training rows in the estimator, and so in its pickle, to fill the
        gaps of new rows. Without them an incomplete row is predicted by partial distance, which can
        differ from `labels_`.
    others
        As in `FuzzyCMeans`. `inertia_` includes the density weights, and `score` does not.
    """

    _method = "di-wifcm"

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        n_neighbors: int = 6,
        keep_neighbors: bool = False,
        fuzziness: float | Literal["auto"] = "auto",
        init: ArrayLike = "k-means++",
        n_init: int | Literal["auto"] = "auto",
        max_iter: int = 1000,
        tol: float = 1e-8,
        random_state: Seed = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.n_neighbors = n_neighbors
        self.keep_neighbors = keep_neighbors
        self.fuzziness = fuzziness
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def _build(
        self, k: int, changes: dict[str, Any], centers: Doubles | None, **more: Any
    ) -> _native.Settings:
        if not isinstance(self.keep_neighbors, bool | np.bool_):
            raise refuse("keep_neighbors", self.keep_neighbors, "True or False")
        changes = {f"/fuzzy{pointer}": value for pointer, value in changes.items()}
        changes["/intervals/neighbors"] = whole("n_neighbors", self.n_neighbors, most=1000)
        return super()._build(k, changes, centers, keep_neighbors=bool(self.keep_neighbors))
