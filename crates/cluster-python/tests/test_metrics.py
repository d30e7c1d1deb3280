import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn.metrics
from cluster_rs import metrics
from numpy.testing import assert_allclose

EXTERNAL = ["rand_score", "adjusted_rand_score", "fowlkes_mallows_score", "homogeneity_score"]
EXTERNAL += ["completeness_score", "v_measure_score", "homogeneity_completeness_v_measure"]
EXTERNAL += ["mutual_info_score", "normalized_mutual_info_score", "adjusted_mutual_info_score"]
INTERNAL = ["silhouette_score", "silhouette_samples"]
INTERNAL += ["calinski_harabasz_score", "davies_bouldin_score"]
RANDOM = np.random.default_rng(0)
TRUTH = RANDOM.integers(5, size=400)
LABELS = np.where(RANDOM.random(400) < 0.6, TRUTH % 3, RANDOM.integers(-1, 4, size=400))


@pytest.mark.parametrize("name", EXTERNAL)
@pytest.mark.parametrize("labels", [LABELS, LABELS.astype(str), np.zeros(400, dtype=np.uint8)])
def test_external_scores_match_scikit_learn(name, labels):
    expected = getattr(sklearn.metrics, name)(TRUTH, labels)
    assert_allclose(getattr(metrics, name)(TRUTH, labels), expected, atol=1e-12)


@pytest.mark.parametrize("name", INTERNAL)
def test_internal_scores_match_scikit_learn(name, blobs):
    expected = getattr(sklearn.metrics, name)(blobs[:400], LABELS)
    assert_allclose(getattr(metrics, name)(blobs[:400], LABELS), expected, atol=1e-9)


def test_options_match_scikit_learn(blobs):
    for name, data, options in [
        ("v_measure_score", TRUTH, dict(beta=3)),
        ("silhouette_score", blobs[:400], dict(sample_size=50, random_state=4)),
    ]:
        expected = getattr(sklearn.metrics, name)(data, LABELS, **options)
        assert getattr(metrics, name)(data, LABELS, **options) == pytest.approx(expected)


@pytest.mark.parametrize(
    "container", [list, pd.Series, pd.Categorical, pl.Series, lambda own: np.array(own, object)]
)
def test_accuracy_and_purity_by_counting(container):
    truth, labels = container(["a", "a", "a", "a", "b"]), [7, 7, 1, 2, 2]
    assert metrics.matched_accuracy_score(truth, labels) == 3 / 5
    assert metrics.purity_score(truth, labels) == 4 / 5
    assert metrics.core_accuracy_score(truth, labels, [True, True, True, False, True]) == 3 / 4


def test_fuzzy_scores_by_their_formulas():
    X, shares = [[0], [1], [4], [5]], [[1, 0], [0.5, 0.5], [0, 1], [0, 1]]
    assert metrics.partition_coefficient(shares) == 3.5 / 4
    assert metrics.partition_entropy(shares) == pytest.approx(np.log(2) / 4)
    assert metrics.xie_beni_score(X, shares, [[0], [4]]) == pytest.approx((2.5 + 1) / (4 * 16))
    expected = sklearn.metrics.silhouette_samples(X, [0, 0, 1, 1])[[0, 2, 3]].mean()
    assert metrics.fuzzy_silhouette_score(X, shares) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: metrics.rand_score([0, 1], [0]), "the truth has 2 rows but the labels have 1"),
        (lambda: metrics.rand_score([0, np.nan], [0, 1]), "labels_true is missing in row 1"),
        (lambda: metrics.rand_score([0, 1], [[0], [1]]), r"labels_pred has the shape \(2, 1\)"),
        (lambda: metrics.silhouette_score([[0], [1]], [0, 0]), "only one cluster"),
        (lambda: metrics.silhouette_score([[0], [1]], [0, 1], metric="cosine"), "'euclidean'"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()
