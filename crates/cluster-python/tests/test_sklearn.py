"""scikit-learn's own checks, and KMeans in the place of its KMeans."""

import cluster_rs
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import sklearn.cluster
import sklearn.datasets
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks

NAMES = ["KMeans", "ThreeWayKMeans", "FuzzyCMeans", "IntervalFuzzyCMeans", "DIWIFCM"]
NAMES += ["KPrototypes", "WFKP"]

# scikit-learn's KMeans fails these two as well. From given centres the equivalence holds: see
# test_a_weight_of_two_is_a_repeated_row.
RANDOM_STARTS = "a weighted row and its copies lead to different random starts"
EXPECTED_FAILURES = {
    "check_sample_weight_equivalence_on_dense_data": RANDOM_STARTS,
    "check_sample_weight_equivalence_on_sparse_data": RANDOM_STARTS,
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", NAMES)
def test_check_estimator(name):
    estimator = getattr(cluster_rs, name)()
    results = estimator_checks.check_estimator(
        estimator, expected_failed_checks=EXPECTED_FAILURES, on_fail=None
    )
    failures = {own["check_name"]: own["exception"] for own in results if own["status"] == "failed"}
    assert failures == {}
    assert sum(own["status"] == "passed" for own in results) > 50


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_dataframe_column_names_consistency,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
        estimator_checks.check_set_output_transform_pandas,
    ],
)
def test_the_checks_for_frames_which_check_estimator_leaves_out(name, check):
    check(name, getattr(cluster_rs, name)(3))


@pytest.mark.parametrize("name", NAMES)
def test_a_grid_search_over_a_pipeline_finds_the_three_groups(name):
    X, y = sklearn.datasets.make_blobs(150, centers=[[0, 0], [9, 18], [18, 9]], random_state=0)
    pipeline = make_pipeline(StandardScaler(), getattr(cluster_rs, name)(random_state=0))
    grid = {f"{name.lower()}__n_clusters": [2, 3, 5]}
    search = GridSearchCV(pipeline, grid, scoring="adjusted_rand_score", cv=KFold(3)).fit(X, y)
    assert list(search.best_params_.values()) == [3]
    assert search.best_score_ == 1


@pytest.mark.filterwarnings("ignore::cluster_rs.ClusterWarning")
@pytest.mark.parametrize("name", NAMES[:-1])
def test_a_weight_of_two_is_a_repeated_row(name, blobs):
    X, weights = blobs[:300], np.arange(300) % 3
    estimator = getattr(cluster_rs, name)(4, init=X[1:5], random_state=0)
    weighted = estimator.fit(X, sample_weight=weights).cluster_centers_
    assert_allclose(weighted, estimator.fit(X.repeat(weights, axis=0)).cluster_centers_, atol=1e-9)


@pytest.mark.parametrize("tol", [0, 1e-4, 1e-3, 1e-2])
def test_kmeans_follows_scikit_learn_from_the_same_start(blobs, tol):
    settings = dict(n_clusters=4, init=blobs[:4], n_init=1, tol=tol)
    ours, theirs = cluster_rs.KMeans(**settings), sklearn.cluster.KMeans(**settings)
    assert_array_equal(ours.fit_predict(blobs), theirs.fit_predict(blobs))
    assert ours.n_iter_ == theirs.n_iter_
    assert_allclose(ours.cluster_centers_, theirs.cluster_centers_, atol=1e-10)
    assert ours.inertia_ == pytest.approx(theirs.inertia_, rel=1e-10)
    new, weights = blobs[:50] + 0.5, np.arange(50.0)
    assert_array_equal(ours.predict(new), theirs.predict(new))
    assert_allclose(ours.transform(new), theirs.transform(new), atol=1e-9)
    expected = theirs.score(new, sample_weight=weights)
    assert ours.score(new, sample_weight=weights) == pytest.approx(expected, rel=1e-10)
    assert ours.labels_.dtype == theirs.labels_.dtype


def test_kmeans_takes_every_parameter_of_scikit_learn(blobs):
    theirs = sklearn.cluster.KMeans(4, n_init=10, algorithm="elkan", random_state=0).fit(blobs)
    ours = cluster_rs.KMeans(**theirs.get_params()).fit(blobs)
    assert ours.get_params() == theirs.get_params()
    assert ours.inertia_ <= theirs.inertia_ * 1.0001


def test_kmeans_takes_a_callable_start_and_sparse_rows(blobs):
    def first_rows(X, k, random_state):
        return X[:k].copy()

    theirs = sklearn.cluster.KMeans(4, init=first_rows, n_init=2, tol=0).fit(blobs)
    ours = cluster_rs.KMeans(4, init=first_rows, n_init=2, tol=0)
    assert_array_equal(ours.fit(scipy.sparse.csr_array(blobs)).labels_, theirs.labels_)
    with pytest.raises(ValueError, match="sparse, and would take 7.5 GiB.*TruncatedSVD"):
        ours.fit(scipy.sparse.csr_array((100_000, 10_000)))


def test_changed_centres_are_followed_or_refused(blobs):
    kmeans, fuzzy = cluster_rs.KMeans(4).fit(blobs), cluster_rs.FuzzyCMeans(4).fit(blobs)
    kmeans.cluster_centers_ = kmeans.cluster_centers_[::-1]
    assert_array_equal(kmeans.predict(blobs), 3 - kmeans.labels_)
    fuzzy.cluster_centers_[0] += 1
    with pytest.raises(ValueError, match="cluster_centers_ has been changed"):
        fuzzy.predict(blobs)


def test_too_few_distinct_rows_leave_clusters_empty_as_in_scikit_learn():
    X = np.array([[0.0], [0.0], [0.0], [3.0]])
    with pytest.warns(ConvergenceWarning, match="only 2 distinct rows"):
        fitted = cluster_rs.FuzzyCMeans(3).fit(X)
    assert_array_equal(fitted.cluster_centers_, [[0], [3], [0]])
    assert_array_equal(fitted.transform([[1.0]]), [[1, 2, 1]])
    assert_allclose(fitted.predict_proba([[1.0]]), [[0.8, 0.2, 0]])


def test_pandas_output_keeps_the_index(iris):
    X = iris.iloc[::-1, :4]
    distances = cluster_rs.KMeans(2).set_output(transform="pandas").fit_transform(X)
    assert isinstance(distances, pd.DataFrame)
    assert list(distances.columns) == ["kmeans0", "kmeans1"]
    assert distances.index.equals(X.index)
