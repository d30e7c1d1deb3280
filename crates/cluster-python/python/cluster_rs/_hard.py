"""k-means, and the three-way ensemble of it."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable
from typing import Any, Literal

from numpy.typing import ArrayLike
from sklearn.utils import check_random_state

from . import _native
from ._arrays import Doubles, Matrix, densified, doubles
from ._estimator import Clusterer, Run, Seed, SoftClusterer
from ._parameters import is_auto, one_of, real, whole


class KMeans(Clusterer):
    """k-means that can stand in for scikit-learn's, and also takes missing cells.

    Parameters
    ----------
    n_clusters : int
    init : "k-means++", "random", array of centres, or callable
        Clusters are numbered by falling size, or in the order of given centres. A callable gets
        `(X, n_clusters, random_state=...)` and returns centres.
    n_init : "auto" or int
        "auto" makes one start and then searches for a better optimum. A number keeps the best of so
        many plain runs.
    max_iter : int
    tol : float or None
        A number means what it does in scikit-learn: a run stops when the squared moves of its
        centres add up to `tol` times the mean variance of the columns. None takes 1e-4 of the
        variance within clusters, which one distant group cannot inflate.
    random_state : int, RandomState, Generator or None
    verbose, copy_x, algorithm
        Accepted as in scikit-learn, to no effect.

    Attributes
    ----------
    labels_, confidence_, core_mask_ : for each row: its cluster, how sure that is, and whether it
        is in the core.
    cluster_centers_, inertia_, n_iter_, n_features_in_, feature_names_in_
    """

    _method = "kmeans"

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        init: ArrayLike | Callable[..., ArrayLike] = "k-means++",
        n_init: int | Literal["auto"] = "auto",
        max_iter: int = 300,
        tol: float | None = None,
        verbose: int = 0,
        random_state: Seed = None,
        copy_x: bool = True,
        algorithm: Literal["lloyd", "elkan"] = "lloyd",
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.verbose = verbose
        self.random_state = random_state
        self.copy_x = copy_x
        self.algorithm = algorithm

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _cells(self, X: Any, *, reset: bool) -> Matrix:
        return super()._cells(densified(X), reset=reset)

    def _changes(self) -> dict[str, Any]:
        one_of("algorithm", self.algorithm, {"lloyd": None, "elkan": None})
        return {} if self.tol is None else {"/variance": "whole-table"}

    def _run(self, k: int, cells: Matrix, weights: Doubles | None) -> Run:
        if not callable(self.init):
            return super()._run(k, cells, weights)
        state = check_random_state(self._seed() % 2**32)
        runs = 10 if is_auto(self.n_init) else whole("n_init", self.n_init)
        starts = (self.init(cells, k, random_state=state) for _ in range(runs))
        fits = (self._settings(k, start).fit(cells, weights) for start in starts)
        return min(fits, key=lambda fit: json.loads(fit[2])["objective"])

    def _model_for_changed_centers(self) -> _native.Model:
        # Scripts for scikit-learn sort or replace the centres, and expect `predict` to follow.
        return _native.Model.of_centers(doubles(self.cluster_centers_, "cluster_centers_"))


class ThreeWayKMeans(SoftClusterer):
    """Three-way clustering: k-means runs on subsets of the columns vote on each row.

    A row is in its cluster's core if enough runs agree, and otherwise in the boundary of each
    cluster that it might belong to: see `core_mask_` and `predict_regions`. `predict_proba` gives
    the shares of the votes.

    Parameters
    ----------
    n_runs : int or None
        None is 10, or one for each group of columns.
    attributes : float or list of lists of columns
        The share of the columns that each run draws, or the groups that the runs take in turn.
    core : float
        The share of the votes that a core row needs.
    n_init : "auto" or int
        The starts of each run; "auto" is 3.
    tol : float
        A share of the variance within clusters.
    n_clusters, init, max_iter, random_state
        As in `KMeans`, whose attributes it has too.
    """

    _method = "three-way"

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        n_runs: int | None = None,
        attributes: float | Iterable[Iterable[int | str]] = 0.8,
        core: float = 0.8,
        init: ArrayLike = "k-means++",
        n_init: int | Literal["auto"] = "auto",
        max_iter: int = 300,
        tol: float = 1e-4,
        random_state: Seed = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.n_runs = n_runs
        self.attributes = attributes
        self.core = core
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def _changes(self) -> dict[str, Any]:
        runs = None if self.n_runs is None else whole("n_runs", self.n_runs, most=1000)
        return {"/runs": runs, "/core": real("core", self.core), "/columns": self._columns()}

    def _columns(self) -> dict[str, Any]:
        groups: Any = self.attributes
        if isinstance(groups, Iterable) and all(
            isinstance(own, list | tuple | range) for own in groups
        ):
            return {"groups": [[self._position("attributes", at) for at in own] for own in groups]}
        return {"share": real("attributes", groups, "a share, or a list of lists of columns")}
