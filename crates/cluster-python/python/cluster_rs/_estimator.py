"""What all estimators share: scikit-learn's conventions around a compiled fit and model."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, ClassVar, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    ClusterMixin,
    TransformerMixin,
)
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _native
from ._arrays import Doubles, Matrix, matrix, row_weights
from ._parameters import is_auto, one_of, position, real, whole
from ._warnings import ClusterWarning, warn

Seed: TypeAlias = "int | np.random.RandomState | np.random.Generator | None"
#: Labels, confidence and the mask of the cores.
Rows: TypeAlias = tuple[NDArray[np.int32], Doubles, NDArray[np.bool_]]
#: A model, its rows, and its report as JSON.
Run: TypeAlias = tuple[_native.Model, Rows, str]
Self = TypeVar("Self", bound="Clusterer")


class _ConvergenceWarning(ClusterWarning, ConvergenceWarning):  # type: ignore[misc]
    """For the cases in which scripts filter scikit-learn's own warning."""


class Clusterer(
    ClassNamePrefixFeaturesOutMixin,  # type: ignore[misc]
    TransformerMixin,  # type: ignore[misc]
    ClusterMixin,  # type: ignore[misc]
    BaseEstimator,  # type: ignore[misc]
):
    """A subclass names its method, stores its parameters, and turns its own into settings."""

    _method: ClassVar[str]

    n_clusters: int
    init: Any
    n_init: int | str
    max_iter: int
    tol: float | None
    random_state: Seed

    labels_: NDArray[np.int32]
    confidence_: Doubles
    core_mask_: NDArray[np.bool_]
    cluster_centers_: NDArray[Any]
    inertia_: float
    n_iter_: int
    n_features_in_: int

    def fit(self: Self, X: Any, y: Any = None, sample_weight: ArrayLike | None = None) -> Self:
        """Cluster the rows of X, which is never changed or scaled. NaN is a missing cell.

        From the same start, a weight of 2 equals a repeated row. `y` is ignored.
        """
        self._forget()
        cells = self._cells(X, reset=True)
        weights = row_weights(sample_weight, len(cells))
        if weights is not None and not weights.any():
            raise ValueError("every sample_weight is zero; give some rows a weight above 0")
        self.labels_, self.confidence_, self.core_mask_ = self._fit_cells(cells, weights)
        return self

    def fit_predict(
        self, X: Any, y: Any = None, sample_weight: ArrayLike | None = None
    ) -> NDArray[np.int32]:
        """Fit, and return `labels_`."""
        return self.fit(X, sample_weight=sample_weight).labels_

    def fit_transform(self, X: Any, y: Any = None, sample_weight: ArrayLike | None = None) -> Any:
        """Fit, and transform the same rows."""
        return self.fit(X, sample_weight=sample_weight).transform(X)

    def predict(self, X: Any) -> NDArray[np.int32]:
        """The cluster of each row."""
        labels: NDArray[np.int32] = self._measure("labels", X)
        return labels

    def predict_confidence(self, X: Any) -> Doubles:
        """How sure each row's cluster is, from 0 to 1."""
        confidence: Doubles = self._measure("confidence", X)
        return confidence

    def predict_regions(self, X: Any) -> NDArray[np.uint8]:
        """Rows by clusters: 2 in the core, 1 in the boundary, and 0 outside."""
        regions: NDArray[np.uint8] = self._measure("regions", X)
        return regions

    def transform(self, X: Any) -> Any:
        """Rows by clusters: the distance to each centre, over the row's observed columns."""
        return self._measure("distances", X)

    def score(self, X: Any, y: Any = None, sample_weight: ArrayLike | None = None) -> float:
        """Minus the method's objective on X, so that higher is better."""
        model, cells = self._current_model(), self._cells(X, reset=False)
        with self._explained():
            return -model.objective(cells, row_weights(sample_weight, len(cells)))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    # What a subclass may change.

    def _cells(self, X: Any, *, reset: bool) -> Matrix:
        """The matrix that the method works on. With `reset`, X defines the columns."""
        cells = matrix(X)
        self._check_columns(X if hasattr(X, "columns") else cells, reset=reset)
        return cells

    def _source_columns(self) -> list[int]:
        """For each column of `_cells`, the column of X that it comes from."""
        return list(range(self.n_features_in_))

    def _encode_centers(self, centers: Any) -> Matrix:
        return matrix(centers, "init")

    def _decode_centers(self, centers: Matrix) -> NDArray[Any]:
        return centers

    def _changes(self) -> dict[str, Any]:
        """The method's own settings, by their JSON pointers in the library's settings."""
        return {}

    def _build(
        self, k: int, changes: dict[str, Any], centers: Doubles | None, **more: Any
    ) -> _native.Settings:
        return _native.Settings(self._method, k, json.dumps(changes), centers, **more)

    def _adopt(self, model: _native.Model) -> None:
        """Set the method's own fitted attributes."""

    def _model_for_changed_centers(self) -> _native.Model:
        raise ValueError("cluster_centers_ has been changed; fit again with those centres as init")

    # The course of a fit.

    def _forget(self) -> None:
        """A fit that fails must not leave the last one's model beside its own columns."""
        for name in [name for name in vars(self) if name == "_model" or name.endswith("_")]:
            delattr(self, name)

    def _check_columns(self, X: Any, *, reset: bool) -> None:
        is_known = not reset and not hasattr(self, "feature_names_in_")
        if not (is_known and type(X) is np.ndarray and X.shape[1] == self.n_features_in_):
            validate_data(self, X, reset=reset, skip_check_array=True)

    def _position(self, parameter: str, column: Any) -> int:
        names = list(getattr(self, "feature_names_in_", []))
        return position(parameter, column, names, self.n_features_in_)

    def _fit_cells(self, cells: Matrix, weights: Doubles | None) -> Rows:
        k = whole("n_clusters", self.n_clusters)
        if len(cells) < k:
            raise ValueError(
                f"n_samples={len(cells)} should be >= n_clusters={k}; lower n_clusters"
            )
        with self._explained():
            try:
                model, rows, report = self._run(k, cells, weights)
            except _native.TooFewRows as error:
                if error.distinct == 0:
                    raise
                # As in scikit-learn, this is a warning, and the spare clusters stay empty.
                model, rows, report = self._settings(error.distinct, "k-means++").fit(
                    cells, weights
                )
                message = f"X has only {error.distinct} distinct rows, so the other clusters of "
                self._warn("empty-cluster", f"{message}n_clusters={k} are empty; lower n_clusters")
        self._conclude(model, report, cells.dtype)
        return rows

    def _run(self, k: int, cells: Matrix, weights: Doubles | None) -> Run:
        return self._settings(k, self.init).fit(cells, weights)

    def _seed(self) -> int:
        state = self.random_state
        if isinstance(state, np.random.Generator):
            return int(state.integers(2**31))
        if state is None or isinstance(state, np.random.RandomState):
            return int(check_random_state(state).randint(2**31 - 1))
        return whole("random_state", state, least=0, most=2**64 - 1)

    def _settings(self, k: int, init: Any) -> _native.Settings:
        changes = self._changes()
        changes |= {"/seed": self._seed(), "/max_iter": whole("max_iter", self.max_iter)}
        if self.tol is not None:
            changes["/tol"] = real("tol", self.tol)
        if not is_auto(self.n_init):
            changes["/n_init"] = whole("n_init", self.n_init)
        if isinstance(init, str) or init is None or callable(init):
            starts: dict[str, Any] = {"k-means++": "plus-plus", "random": "random"}
            changes["/start"] = one_of("init", init, starts, "an array of centres")
            return self._build(k, changes, None)
        if not is_auto(self.n_init) and changes.pop("/n_init") > 1 and init is self.init:
            warn(
                RuntimeWarning(f"init gives the centres, so there is one run and not {self.n_init}")
            )
        if np.shape(init) != (k, self.n_features_in_):
            raise ValueError(
                f"init has the shape {np.shape(init)}, but it must be {(k, self.n_features_in_)}: "
                "a row for each cluster, with the columns of X"
            )
        return self._build(k, changes, self._encode_centers(init).astype(np.float64))

    def _conclude(self, model: _native.Model, report_json: str, dtype: np.dtype[Any]) -> None:
        report, centers = json.loads(report_json), model.centers().astype(dtype, copy=False)
        self._model, self._spare = model, int(self.n_clusters) - len(centers)
        self._centers = self._decode_centers(np.concatenate([centers, centers[[0] * self._spare]]))
        self.cluster_centers_ = self._centers.copy()
        self.inertia_, self.n_iter_ = report["objective"], report["iterations"]
        self._adopt(model)
        for warning in report["warnings"]:
            self._warn(warning["code"], warning["message"])

    def _warn(self, code: str, message: str) -> None:
        is_familiar = code in ("not-converged", "empty-cluster")
        message = self._in_own_terms(message)
        warn((_ConvergenceWarning if is_familiar else ClusterWarning)(message, code))

    def _in_own_terms(self, message: str) -> str:
        """A message of the library, with the caller's columns and names of parameters."""

        def renumbered(match: re.Match[str]) -> str:
            column = self._source_columns()[int(match[1])]
            names = getattr(self, "feature_names_in_", None)
            return f"column {column}" + ("" if names is None else f" {names[column]!r}")

        message = re.sub(r"\bk\b(?!-)", "n_clusters", message)
        return re.sub(r"column (\d+)(?=,? \(?counting from 0\))", renumbered, message)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            if "counting from 0)" in str(error) or re.search(r"\bk (=|is) ", str(error)):
                raise ValueError(self._in_own_terms(str(error))) from None
            raise

    # Predictions.

    @property
    def _n_features_out(self) -> int:
        return len(self.cluster_centers_)

    def _current_model(self) -> _native.Model:
        if not hasattr(self, "_model"):
            check_is_fitted(self)
        is_unchanged = np.array_equal(self.cluster_centers_, self._centers)
        return self._model if is_unchanged else self._model_for_changed_centers()

    def _measure(self, what: str, X: Any) -> Any:
        model, cells = self._current_model(), self._cells(X, reset=False)
        with self._explained():
            result = getattr(model, what)(cells)
        if result.ndim == 2 and self._spare and model is self._model:
            # A spare cluster lies on the first, and loses every tie with it.
            spare = result[:, [0] * self._spare]
            result = np.hstack([result, spare if what == "distances" else np.zeros_like(spare)])
        return result.astype(cells.dtype, copy=False) if what == "distances" else result


class SoftClusterer(Clusterer):
    """An estimator that shares each row among the clusters."""

    def predict_proba(self, X: Any) -> Doubles:
        """Rows by clusters: the memberships, or shares of the votes. Each row sums to 1."""
        memberships: Doubles = self._measure("memberships", X)
        return memberships
