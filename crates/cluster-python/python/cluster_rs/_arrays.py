"""Array-likes as the arrays that the compiled half reads, copied only where they must be."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.utils import check_array

from ._frames import is_frame, is_polars_frame, kind, split

Matrix: TypeAlias = NDArray[np.floating[Any]]
Doubles: TypeAlias = NDArray[np.float64]

_DENSE_LIMIT = 2 << 30


def densified(X: Any) -> Any:
    """A sparse matrix as an array, if that takes at most 2 GiB. Anything else as it is."""
    if not issparse(X):
        return X
    size = np.prod(X.shape, dtype=float) * (4 if X.dtype == np.float32 else 8)
    if size > _DENSE_LIMIT:
        raise ValueError(
            f"X is sparse, and would take {size / 2**30:.1f} GiB as the dense array that a fit "
            "needs; reduce its columns first (with TruncatedSVD, say), or pass X.toarray()"
        )
    return X.toarray()


def unmasked(X: Any) -> Any:
    """A masked cell is a missing one."""
    if not isinstance(X, np.ma.MaskedArray):
        return X
    dtype = object if X.dtype.kind in "OSU" else np.result_type(X, 0.0)
    return np.ma.filled(X.astype(dtype), np.nan)


def matrix(X: Any, name: str = "X") -> Matrix:
    """float32 and float64 stay as they are. Infinity is found later, with its place."""
    dtypes = [np.float64, np.float32]
    is_ready = type(X) is np.ndarray and X.ndim == 2 and X.size > 0 and X.dtype in dtypes
    if not is_ready:
        try:
            X = _converted(X, dtypes, name)
        except (TypeError, ValueError):
            _blame_a_column(X, name)
            raise
    return np.require(np.asarray(X), requirements="A")


def _converted(X: Any, dtypes: list[Any], name: str) -> Any:
    # check_array would widen the float32 of a polars frame, or of the other byte order.
    X = X.to_numpy() if is_polars_frame(X) else unmasked(X)
    if isinstance(X, np.ndarray):
        X = X.astype(X.dtype.newbyteorder("="), copy=False)
    return check_array(X, dtype=dtypes, ensure_all_finite=False, input_name=name)


def _blame_a_column(X: Any, name: str) -> None:
    for label, column in zip(X.columns, split(X), strict=True) if is_frame(X) else ():
        if kind(column) not in ("numbers", "integers", "booleans"):
            raise ValueError(
                f"column {label!r} of {name} holds {kind(column)}, and not numbers; leave it out, "
                "or for categories use KPrototypes, WFKP or cluster_rs.fit"
            ) from None


def doubles(X: Any, name: str) -> Doubles:
    return matrix(X, name).astype(np.float64, copy=False)


def row_weights(sample_weight: Any, rows: int) -> Doubles | None:
    """Negative and infinite weights are found later, with their row."""
    if sample_weight is None:
        return None
    weights = np.require(np.asarray(sample_weight, dtype=np.float64), requirements="A")
    if weights.ndim == 0:
        return np.full(rows, weights)
    if weights.shape != (rows,):
        raise ValueError(
            f"sample_weight has the shape {weights.shape}, but X has {rows} rows; "
            "give one weight for each"
        )
    return weights
