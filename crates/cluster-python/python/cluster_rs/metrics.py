"""Scores for clusterings, under scikit-learn's names.

Labels may be of any type: only the grouping counts. X may have missing cells. A score that has no
value is a `ValueError`, never NaN.
"""

from __future__ import annotations

from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state

from . import _native
from ._arrays import Doubles, densified, doubles, matrix
from ._frames import Codes, factorize, is_series, kind
from ._parameters import one_of, real, refuse, whole

__all__ = [
    "adjusted_mutual_info_score",
    "adjusted_rand_score",
    "calinski_harabasz_score",
    "completeness_score",
    "core_accuracy_score",
    "davies_bouldin_score",
    "fowlkes_mallows_score",
    "fuzzy_silhouette_score",
    "homogeneity_completeness_v_measure",
    "homogeneity_score",
    "matched_accuracy_score",
    "mutual_info_score",
    "normalized_mutual_info_score",
    "partition_coefficient",
    "partition_entropy",
    "purity_score",
    "rand_score",
    "silhouette_samples",
    "silhouette_score",
    "v_measure_score",
    "xie_beni_score",
]


def _codes(labels: Any, name: str) -> Codes:
    if not is_series(labels) or kind(labels) == "integers":
        labels = np.asarray(labels)
        if labels.ndim != 1:
            raise ValueError(f"{name} has the shape {labels.shape}; give one label for each row")
        if labels.dtype.kind in "biu":
            return np.require(labels, np.int64, ["A", "C"])
    codes = factorize(labels)[0]
    for row in np.flatnonzero(codes < 0)[:1]:
        raise ValueError(f"{name} is missing in row {row} (counting from 0); drop such rows")
    return np.require(codes, requirements=["A", "C"])


def _table(labels_true: ArrayLike, labels_pred: ArrayLike) -> _native.Contingency:
    return _native.Contingency(
        _codes(labels_true, "labels_true"), _codes(labels_pred, "labels_pred")
    )


def rand_score(labels_true: ArrayLike, labels_pred: ArrayLike) -> float:
    """The share of pairs of rows on which the two labellings agree."""
    return _table(labels_true, labels_pred).score("rand")


def adjusted_rand_score(labels_true: ArrayLike, labels_pred: ArrayLike) -> float:
    """The Rand index corrected for chance: 0 is chance, and 1 the same grouping."""
    return _table(labels_true, labels_pred).score("adjusted_rand")


def fowlkes_mallows_score(labels_true: ArrayLike, labels_pred: ArrayLike) -> float:
    """The geometric mean of precision and recall over pairs of rows."""
    return _table(labels_true, labels_pred).score("fowlkes_mallows")


def homogeneity_completeness_v_measure(
    labels_true: ArrayLike, labels_pred: ArrayLike, *, beta: float = 1.0
) -> tuple[float, float, float]:
    """All three. A `beta` above 1 weighs completeness more in the last."""
    if real("beta", beta) < 0:
        raise refuse("beta", beta, "0 or more")
    table = _table(labels_true, labels_pred)
    h, c = table.score("homogeneity"), table.score("completeness")
    return h, c, (1 + beta) * h * c / (beta * h + c) if h * c > 0 else 0.0


def homogeneity_score(labels_true: ArrayLike, labels_pred: ArrayLike) -> float:
    """How nearly each cluster holds a single class."""
    return _table(labels_true, labels_pred).score("homogeneity")


def completeness_score(labels_true: ArrayLike, labels_pred: ArrayLike) -> float:
    """How nearly each class lies in a single cluster."""
    return _table(labels_true, labels_pred).score("completeness")


def v_measure_score(labels_true: ArrayLike, labels_pred: ArrayLike, *, beta: float = 1.0) -> float:
    """The harmonic mean of homogeneity and completeness."""
    return homogeneity_completeness_v_measure(labels_true, labels_pred, beta=beta)[2]


def mutual_info_score(labels_true: ArrayLike, labels_pred: ArrayLike) -> float:
    """What either labelling tells about the other, in nats."""
    return _table(labels_true, labels_pred).score("mutual_information")


def normalized_mutual_info_score(
    labels_true: ArrayLike,
    labels_pred: ArrayLike,
    *,
    average_method: Literal["arithmetic"] = "arithmetic",
) -> float:
    """Mutual information over the arithmetic mean of the two entropies."""
    score = one_of(
        "average_method", average_method, {"arithmetic": "normalized_mutual_information"}
    )
    return _table(labels_true, labels_pred).score(score)


def adjusted_mutual_info_score(
    labels_true: ArrayLike,
    labels_pred: ArrayLike,
    *,
    average_method: Literal["arithmetic"] = "arithmetic",
) -> float:
    """Normalised mutual information corrected for chance."""
    score = one_of("average_method", average_method, {"arithmetic": "adjusted_mutual_information"})
    return _table(labels_true, labels_pred).score(score)


def purity_score(labels_true: ArrayLike, labels_pred: ArrayLike) -> float:
    """The share of rows that are in their cluster's commonest class."""
    return _table(labels_true, labels_pred).score("purity")


def matched_accuracy_score(labels_true: ArrayLike, labels_pred: ArrayLike) -> float:
    """Accuracy under the best one-to-one matching of clusters to classes."""
    return _table(labels_true, labels_pred).score("accuracy")


def core_accuracy_score(
    labels_true: ArrayLike, labels_pred: ArrayLike, core_mask: ArrayLike
) -> float:
    """Matched accuracy of the core rows alone."""
    core = np.asarray(core_mask)
    if core.dtype != bool or core.ndim != 1:
        raise ValueError("core_mask must hold True or False for each row, as `core_mask_` does")
    truth, labels = _codes(labels_true, "labels_true"), _codes(labels_pred, "labels_pred")
    return _native.core_accuracy(truth, labels, np.ascontiguousarray(core))


def silhouette_samples(
    X: ArrayLike, labels: ArrayLike, *, metric: Literal["euclidean"] = "euclidean"
) -> Doubles:
    """Each row's silhouette, from -1 to 1. It takes no n by n matrix."""
    one_of("metric", metric, {"euclidean": None})
    return _native.silhouette_samples(matrix(densified(X)), _codes(labels, "labels"))


def silhouette_score(
    X: ArrayLike,
    labels: ArrayLike,
    *,
    metric: Literal["euclidean"] = "euclidean",
    sample_size: int | None = None,
    random_state: int | np.random.RandomState | None = None,
) -> float:
    """The mean silhouette, of all rows or of the sample that scikit-learn would draw."""
    cells, codes = matrix(densified(X)), _codes(labels, "labels")
    if sample_size is not None and len(cells) == len(codes):
        order = check_random_state(random_state).permutation(len(cells))
        drawn = order[: whole("sample_size", sample_size)]
        cells, codes = cells[drawn], codes[drawn]
    return float(silhouette_samples(cells, codes, metric=metric).mean())


def calinski_harabasz_score(X: ArrayLike, labels: ArrayLike) -> float:
    """The variance between clusters over that within them. Higher is better."""
    return _native.internal_score("calinski_harabasz", matrix(X), _codes(labels, "labels"))


def davies_bouldin_score(X: ArrayLike, labels: ArrayLike) -> float:
    """The mean likeness of each cluster to the one most like it. Lower is better."""
    return _native.internal_score("davies_bouldin", matrix(X), _codes(labels, "labels"))


def partition_coefficient(memberships: ArrayLike) -> float:
    """1 for crisp memberships, and 1/k for even ones."""
    return _native.fuzzy_score("partition_coefficient", doubles(memberships, "memberships"))


def partition_entropy(memberships: ArrayLike) -> float:
    """0 for crisp memberships, and ln k for even ones."""
    return _native.fuzzy_score("partition_entropy", doubles(memberships, "memberships"))


def fuzzy_silhouette_score(X: ArrayLike, memberships: ArrayLike) -> float:
    """The mean silhouette, with each row weighted by its top membership less its second."""
    shares = doubles(memberships, "memberships")
    return _native.fuzzy_score("fuzzy_silhouette", shares, doubles(X, "X"))


def xie_beni_score(
    X: ArrayLike, memberships: ArrayLike, centers: ArrayLike, *, fuzziness: float = 2.0
) -> float:
    """The fuzzy objective per row over the nearest centres' squared distance. Lower is better."""
    shares, m = doubles(memberships, "memberships"), real("fuzziness", fuzziness)
    return _native.fuzzy_score("xie_beni", shares, doubles(X, "X"), doubles(centers, "centers"), m)
