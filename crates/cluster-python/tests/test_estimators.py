"""What the estimators add to scikit-learn's conventions."""

import pickle

import cluster_rs
import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.exceptions import NotFittedError

pytestmark = pytest.mark.filterwarnings("ignore::cluster_rs.ClusterWarning")


def unaligned(X):
    records = np.zeros(len(X), dtype=[("pad", "u1"), ("cells", X.dtype, X.shape[1])])
    records["cells"] = X
    return records["cells"]


def read_only(X):
    X = X.copy()
    X.flags.writeable = False
    return X


LAYOUTS = {
    "fortran": np.asfortranarray,
    "strided": lambda X: X.repeat(2, axis=0).repeat(3, axis=1)[::2, ::3],
    "reversed": lambda X: X[::-1, ::-1].copy()[::-1, ::-1],
    "big-endian": lambda X: X.astype(X.dtype.newbyteorder(">")),
    "unaligned": unaligned,
    "read-only": read_only,
    "pandas": pd.DataFrame,
    "polars": pl.from_numpy,
}


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_layout_gives_the_same_bits(blobs, layout, dtype):
    X = blobs.astype(dtype)
    plain = cluster_rs.KMeans(4, random_state=1).fit(X)
    laid_out = LAYOUTS[layout](X)
    other = cluster_rs.KMeans(4, random_state=1).fit(laid_out)
    assert other.cluster_centers_.dtype == dtype
    assert_array_equal(other.cluster_centers_, plain.cluster_centers_)
    assert_array_equal(other.predict(laid_out), plain.labels_)
    assert_array_equal(laid_out, X)


def test_masked_and_nullable_cells_are_missing():
    X = np.array([[0, 0], [1, 99], [2, 2], [20, 20], [22, 22]])
    for gappy in np.ma.masked_equal(X, 99), pd.DataFrame(X, dtype="Int64").replace(99, pd.NA):
        assert_array_equal(cluster_rs.KMeans(2).fit(gappy).cluster_centers_, [[1, 1], [21, 21]])


def test_fuzzy_results_follow_the_formulas(blobs):
    fitted = cluster_rs.FuzzyCMeans(4, fuzziness=2, tol=1e-20, random_state=0).fit(blobs)
    squares = cdist(blobs, fitted.cluster_centers_, "sqeuclidean")
    shares = 1 / squares / (1 / squares).sum(axis=1, keepdims=True)
    assert_allclose(fitted.predict_proba(blobs), shares, atol=1e-12)
    assert_allclose(fitted.transform(blobs) ** 2, squares)
    assert_allclose(fitted.confidence_, shares.max(axis=1))
    assert_allclose(fitted.predict_confidence(blobs), shares.max(axis=1))
    assert_allclose(
        fitted.cluster_centers_, (shares**2).T @ blobs / (shares**2).sum(axis=0)[:, None]
    )
    assert [fitted.inertia_, -fitted.score(blobs)] == pytest.approx(
        [(shares**2 * squares).sum()] * 2
    )


def test_three_way_votes_by_named_groups():
    X = pd.DataFrame({"a": [0, 0, 0, 9, 9], "b": [0, 0, 0, 9, 9], "c": [0, 0, 0, 9, 9]})
    fitted = cluster_rs.ThreeWayKMeans(2, attributes=[["a"], ["b"], [2]]).fit(X)
    new = pd.DataFrame([[0, 0, 0], [0, 0, 9], [np.nan] * 3], columns=X.columns)
    assert_allclose(fitted.predict_proba(new), [[1, 0], [2 / 3, 1 / 3], [0.5, 0.5]])
    assert_array_equal(fitted.predict_regions(new[:2]), [[2, 0], [1, 1]])
    assert fitted.core_mask_.all()


def test_intervals_pair_up_by_name_or_place():
    X = pd.DataFrame({"x_hi": [2.0, 2, 12], "exact": [0.0, 0, 3], "x_lo": [0.0, 0, 10]})
    fitted = cluster_rs.IntervalFuzzyCMeans(2).fit(X)
    assert_allclose(fitted.cluster_centers_, [[2, 0, 0], [12, 3, 10]])
    assert_allclose(fitted.transform(X[:1]) ** 2, [[0, 100 + 100 + 2 * 9]])
    with pytest.raises(ValueError, match="row 1 of X, the lower end 5.0 in column 2 is above"):
        fitted.predict(X.assign(x_lo=[0, 5, 0]))
    with pytest.raises(ValueError, match="row 0 of X, the lower end 2.0 in column 0 is above"):
        cluster_rs.IntervalFuzzyCMeans(2, intervals="halves").fit(X[["x_hi", "x_lo"]].to_numpy())
    with pytest.raises(ValueError, match="even number"):
        cluster_rs.IntervalFuzzyCMeans(2, intervals="halves").fit(X)


def test_diwifcm_keeps_training_rows_only_when_asked(blobs):
    blobs[::7, 1] = np.nan
    forgetful = cluster_rs.DIWIFCM(4, random_state=0).fit(blobs)
    keeping = cluster_rs.DIWIFCM(4, keep_neighbors=True, random_state=0).fit(blobs)
    per_row = forgetful.labels_.nbytes + forgetful.confidence_.nbytes + forgetful.core_mask_.nbytes
    assert len(pickle.dumps(forgetful)) < per_row + 3000
    assert_array_equal(pickle.loads(pickle.dumps(keeping)).predict(blobs), forgetful.labels_)


ROWS = [["red", 0.0, True], ["red", 1.0, True], [None, 2.0, True], ["blue", 10.0, False]]
ROWS += [["blue", None, False]]
COLUMNS = ["colour", "size", "ripe"]
TABLES = {
    "list": lambda rows: rows,
    "pandas": lambda rows: pd.DataFrame(rows, columns=COLUMNS),
    "nullable": lambda rows: pd.DataFrame(rows, columns=COLUMNS).convert_dtypes(),
    "category": lambda rows: pd.DataFrame(rows, columns=COLUMNS).astype({"colour": "category"}),
    "polars": lambda rows: pl.DataFrame(rows, COLUMNS, orient="row"),
    "enum": lambda rows: pl.DataFrame(rows, COLUMNS, orient="row").cast(
        {"colour": pl.Enum(["green", "blue", "red"])}
    ),
}


@pytest.mark.parametrize("table", TABLES)
def test_mixed_rows_keep_their_columns_and_levels(table):
    fitted = cluster_rs.KPrototypes(2, gamma=3, random_state=0).fit(TABLES[table](ROWS))
    assert fitted.cluster_centers_.tolist() == [["red", 1, True], ["blue", 10, False]]
    assert fitted.is_categorical_.tolist() == [True, False, True]
    new = TABLES[table]([["blue", 2.0, True], ["green", 10.0, False]])
    assert_allclose(fitted.transform(new) ** 2, [[3 + 1, 64 + 3], [3 + 81 + 3, 3]])
    assert fitted.score(new) == pytest.approx(-7)


def test_codes_weights_and_starts_are_in_the_order_of_the_columns():
    X = np.array([[7, 0], [7, 2], [3, 10], [np.nan, 12]])
    settings = dict(categorical_features=[0], gamma=1, feature_weights=[5, 2])
    fitted = cluster_rs.KPrototypes(2, init=[[3, 9], [7, 0]], **settings).fit(X)
    assert fitted.cluster_centers_.tolist() == [[3, 11], [7, 1]]
    assert fitted.feature_weights_.tolist() == [5, 2]
    assert_allclose(fitted.transform([[7, 11]]) ** 2, [[5, 200]])


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (cluster_rs.KMeans(2.5), "n_clusters is 2.5, but it must be a whole number"),
        (cluster_rs.KMeans(9), "n_samples=3 should be >= n_clusters=9"),
        (cluster_rs.KMeans(2, init="best"), "init is 'best', but it must be 'k-means"),
        (cluster_rs.KMeans(2, init=[[0, 0]]), r"init has the shape \(1, 2\)"),
        (cluster_rs.KMeans(2, tol=-1), "tol is -1"),
        (cluster_rs.KMeans(2, random_state=-1), "random_state is -1"),
        (cluster_rs.FuzzyCMeans(2, fuzziness=1), "fuzziness is 1, but it must be .* above 1"),
        (cluster_rs.ThreeWayKMeans(2, attributes=[["c"]]), "names the column 'c', which X lacks"),
        (cluster_rs.WFKP(2, gamma=float("nan")), "gamma is nan"),
        (cluster_rs.WFKP(2, categorical_features=[True]), "a mask with a value for each of 2"),
    ],
)
def test_a_bad_parameter_is_named(estimator, message):
    with pytest.raises(ValueError, match=message):
        estimator.fit(pd.DataFrame({"a": [0, 1, 2], "b": [0, 1, 5]}))


def test_a_bad_cell_is_named_and_the_failed_fit_leaves_no_model():
    X = pd.DataFrame({"kind": ["a", "b", "a"], "mass": [0, 1, 2.0]})
    fitted = cluster_rs.KPrototypes(2).fit(X)
    with pytest.raises(ValueError, match=r"row 2, column 1 'mass' \(counting from 0\) is infinite"):
        fitted.fit(X.assign(mass=[0, 1, np.inf]))
    with pytest.raises(NotFittedError):
        fitted.predict(X)
    with pytest.raises(ValueError, match="weight of row 1 .* is -1"):
        fitted.fit(X, sample_weight=[1, -1, 1])
    with pytest.raises(ValueError, match="column 'kind' is not numeric.*categorical_features"):
        fitted.set_params(categorical_features=["mass"]).fit(X)


@pytest.mark.parametrize("table", ["pandas", "polars"])
def test_a_method_for_numbers_names_a_column_of_text(table):
    with pytest.raises(ValueError, match="column 'colour' of X holds text.*KPrototypes"):
        cluster_rs.KMeans(2).fit(TABLES[table](ROWS))


def test_a_warning_has_a_code_and_points_at_the_caller(blobs):
    with pytest.warns(cluster_rs.ClusterWarning, match="iteration limit of 1") as caught:
        cluster_rs.KMeans(4, init=blobs[:4], max_iter=1).fit(blobs)
    assert (caught[0].message.code, caught[0].filename) == ("not-converged", __file__)
