"""k-prototypes and WFKP, for numbers and categories."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import check_array

from . import _native
from ._arrays import Doubles, Matrix, unmasked
from ._coding import Coding
from ._estimator import Seed, SoftClusterer
from ._frames import is_frame, kind, split
from ._parameters import auto_or_fixed, one_of, real, refuse


def as_table(X: Any) -> Any:
    """A frame as it is, and anything else as a matrix whose cells keep their types."""
    if is_frame(X):
        if 0 in X.shape:
            raise ValueError(f"X has the shape {X.shape}; give at least one row and one column")
        return X
    if isinstance(X, list | tuple) and np.asarray(X).dtype.kind in "SU":
        X = np.array(X, dtype=object)
    return check_array(unmasked(X), dtype=None, ensure_all_finite=False, input_name="X")


class KPrototypes(SoftClusterer):
    """k-prototypes: hard clusters of rows with numbers and categories, and gaps in either.

    The numbers are never scaled. Levels match by equality, and one that training did not have
    matches no cluster's.

    Parameters
    ----------
    categorical_features : "from_dtype", list of names or indices, or boolean mask
        "from_dtype" takes the columns of strings, booleans, categories and enums.
    gamma : "auto" or float
        The weight of a mismatch. "auto" balances it against the variance of the numbers.
    feature_weights : array or None
        The caller's own weight for each column.
    init : "k-means++", "random", or rows like those of X
    n_init : "auto" or int
        "auto" is 10.
    tol : float
        The share by which the objective must still move.
    n_clusters, max_iter, random_state
        As in `KMeans`, whose attributes it has too.

    Attributes
    ----------
    cluster_centers_ : the columns of X, holding means and most frequent levels.
    is_categorical_, gamma_, feature_weights_ : as they were used.
    """

    _method = "kprototypes"

    gamma_: float
    feature_weights_: Doubles
    is_categorical_: NDArray[np.bool_]

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        categorical_features: ArrayLike | None = "from_dtype",
        gamma: float | Literal["auto"] = "auto",
        feature_weights: ArrayLike | None = None,
        init: ArrayLike = "k-means++",
        n_init: int | Literal["auto"] = "auto",
        max_iter: int = 300,
        tol: float = 1e-7,
        random_state: Seed = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.categorical_features = categorical_features
        self.gamma = gamma
        self.feature_weights = feature_weights
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def _categorical(self, columns: list[Any]) -> list[int]:
        name = "categorical_features"
        given: Any = [] if self.categorical_features is None else self.categorical_features
        if isinstance(given, str) or not np.iterable(given):
            one_of(name, given, {"from_dtype": None}, "a list of columns")
            given = [kind(column) in ("text", "categories", "booleans") for column in columns]
        if np.asarray(given).dtype != bool:
            return sorted({self._position(name, column) for column in given})
        if np.shape(given) != (len(columns),):
            raise refuse(name, given, f"a mask with a value for each of {len(columns)} columns")
        return [int(column) for column in np.flatnonzero(given)]

    def _cells(self, X: Any, *, reset: bool) -> Matrix:
        table = as_table(X)
        self._check_columns(table, reset=reset)
        columns = split(table)
        if reset:
            names = list(getattr(self, "feature_names_in_", range(len(columns))))
            unlearned = Coding(names, {column: [] for column in self._categorical(columns)})
            self._coding = unlearned.learn(columns)
        return self._coding.encode(columns)

    def _source_columns(self) -> list[int]:
        return self._coding.order

    def _encode_centers(self, centers: Any) -> Matrix:
        return self._coding.encode(split(as_table(centers)))

    def _decode_centers(self, centers: Matrix) -> NDArray[Any]:
        return self._coding.decode(centers)

    def _changes(self) -> dict[str, Any]:
        changes: dict[str, Any] = {"/gamma": auto_or_fixed("gamma", self.gamma, "balanced")}
        if self.feature_weights is not None:
            given = np.asarray(self.feature_weights)
            if given.shape != (self.n_features_in_,):
                raise refuse("feature_weights", self.feature_weights, "one number for each column")
            weights = given[self._coding.order].tolist()
            changes["/column_weights"] = [real("a feature weight", weight) for weight in weights]
        return changes

    def _build(
        self, k: int, changes: dict[str, Any], centers: Doubles | None, **more: Any
    ) -> _native.Settings:
        return super()._build(k, changes, centers, numeric=len(self._coding.numeric))

    def _adopt(self, model: _native.Model) -> None:
        self.gamma_, weights = model.gamma_and_weights()
        self.feature_weights_ = np.array(weights)[np.argsort(self._coding.order)]
        self.is_categorical_ = np.isin(range(self.n_features_in_), list(self._coding.levels))


class WFKP(KPrototypes):
    """Feature-weighted fuzzy k-prototypes: memberships, and a learned weight for each column.

    Parameters
    ----------
    fuzziness : "auto" or float
        The fuzzifier m, above 1; `fuzziness_` tells which was used.
    others
        As in `KPrototypes`. `feature_weights_` holds the learned weights times the given ones.
    """

    _method = "wfkp"

    fuzziness_: float | None

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        categorical_features: ArrayLike | None = "from_dtype",
        fuzziness: float | Literal["auto"] = "auto",
        gamma: float | Literal["auto"] = "auto",
        feature_weights: ArrayLike | None = None,
        init: ArrayLike = "k-means++",
        n_init: int | Literal["auto"] = "auto",
        max_iter: int = 300,
        tol: float = 1e-7,
        random_state: Seed = None,
    ) -> None:
        super().__init__(
            n_clusters,
            categorical_features=categorical_features,
            gamma=gamma,
            feature_weights=feature_weights,
            init=init,
            n_init=n_init,
            max_iter=max_iter,
            tol=tol,
            random_state=random_state,
        )
        self.fuzziness = fuzziness

    def _changes(self) -> dict[str, Any]:
        return {**super()._changes(), "/fuzziness": auto_or_fixed("fuzziness", self.fuzziness)}

    def _adopt(self, model: _native.Model) -> None:
        super()._adopt(model)
        self.fuzziness_ = model.fuzziness()
