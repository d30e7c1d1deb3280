"""`fit` on data frames, and its agreement with the command."""

import datetime
import pickle

import cluster_rs
import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

pytestmark = pytest.mark.filterwarnings("ignore::cluster_rs.ClusterWarning")


def flags(options):
    return [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]


def assert_same_rows(found, path):
    expected = pd.read_csv(path, dtype={"also": str, "flags": str}, float_precision="round_trip")
    assert list(found.columns) == list(expected.columns)
    for name in found.columns[list(found.columns).index("cluster") :]:
        if pd.api.types.is_numeric_dtype(found[name]):
            assert_allclose(found[name].to_numpy(float, na_value=np.nan), expected[name], atol=1e-5)
        else:
            assert (
                found[name].astype(object).fillna("").tolist() == expected[name].fillna("").tolist()
            )


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("penguins", dict(truth="species", ignore="year")),
        ("penguins", dict(method="kprototypes", by="year", rank="body_mass_g", log="body_mass_g")),
        ("penguins", dict(method="di-wifcm", ignore="species,island,sex,year", neighbors=4)),
        ("penguins_raw", dict(truth="Species")),
        ("iris", dict(truth="species", runs=5, scale="minmax", precision="f32")),
        ("iris", dict(truth="species", method="fcm", fuzziness=1.5, distance="mahalanobis")),
    ],
)
def test_fit_gives_the_rows_and_the_model_of_the_command(name, options, cluster, root, tmp_path):
    data, rows, model = (
        root / f"datasets/{name}.csv",
        tmp_path / "rows.csv",
        tmp_path / "model.json",
    )
    outputs = ["-o", rows, "--memberships", "--model", model]
    summary = cluster("fit", data, "-k", 3, "--seed", 5, *flags(options), *outputs)
    frame = pd.read_csv(data, float_precision="round_trip")
    fitted = cluster_rs.fit(frame, 3, seed=5, memberships=True, **options)
    assert_same_rows(fitted.rows, rows)
    assert fitted.summary.keys() == summary.keys()
    assert fitted.summary.get("scores") == summary.get("scores")
    in_polars = cluster_rs.fit(pl.read_csv(data, null_values="NA"), 3, seed=5, **options)
    assert_array_equal(in_polars.labels, fitted.labels)

    fitted.model.save(tmp_path / "ours.json")
    cluster("predict", tmp_path / "ours.json", data, "-o", rows)
    assert_same_rows(cluster_rs.load(model).predict(frame), rows)


@pytest.mark.parametrize("seed", [0, 7])
@pytest.mark.parametrize(
    ("name", "method"),
    [
        ("KMeans", "kmeans"),
        ("ThreeWayKMeans", "three-way"),
        ("FuzzyCMeans", "fcm"),
        ("IntervalFuzzyCMeans", "ifcm"),
        ("DIWIFCM", "di-wifcm"),
        ("KPrototypes", "kprototypes"),
        ("WFKP", "wfkp"),
    ],
)
def test_an_estimator_gives_the_labels_of_the_command(name, method, seed, cluster, tmp_path):
    # With no structure, the labels depend on the seed and on every setting.
    random = np.random.default_rng(1)
    frame = pd.DataFrame(random.random((500, 3)), columns=["a_lo", "b", "c"])
    frame.loc[::9, "b"] = np.nan
    frame["a_hi"] = frame["a_lo"] + random.random(500)
    if method in ("kprototypes", "wfkp"):
        frame.insert(0, "kind", random.choice(["z", "y", "x"], 500))
    data, rows = tmp_path / "data.csv", tmp_path / "rows.csv"
    frame.to_csv(data, index=False)
    options = dict(method=method, seed=seed, scale="none", scores="none")
    summary = cluster("fit", data, "-k", 6, *flags(options), "-o", rows)
    fitted = getattr(cluster_rs, name)(6, random_state=seed).fit(frame)
    assert_array_equal(fitted.labels_, pd.read_csv(rows)["cluster"])
    assert (fitted.n_iter_, fitted.inertia_) == pytest.approx(
        (summary["iterations"], summary["objective"])
    )


def roles(fitted):
    return {own["name"]: (own["role"], own["missing"]) for own in fitted.summary["columns"]}


CELLS = {
    "count": [1, 2, None, 20, 21, 23],
    "mass": [1.5, None, 1.0, 9.0, 9.5, 8.0],
    "ripe": [True, True, None, False, False, False],
    "grade": ["1", "1", "1", None, "2", "2"],
    "day": [datetime.datetime(2020, 1, day) for day in range(1, 6)] + [None],
    "wait": [datetime.timedelta(seconds=own) for own in (1, 2, 3, 60, 61)] + [None],
}
ROLES = dict(count="numeric", mass="numeric", ripe="categorical", grade="categorical")
ROLES |= dict(day="ignored", wait="numeric")


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame(CELLS),
        pd.DataFrame(CELLS).convert_dtypes().astype({"grade": "category"}),
        pd.DataFrame(CELLS).convert_dtypes(dtype_backend="pyarrow"),
        pl.DataFrame(CELLS),
        pl.DataFrame(CELLS).cast(
            {"grade": pl.Enum(["2", "1"]), "mass": pl.Float32, "day": pl.Date}
        ),
        pl.LazyFrame(CELLS).cast({"grade": pl.Categorical, "count": pl.UInt64}),
    ],
)
def test_types_decide_the_roles(frame):
    fitted = cluster_rs.fit(frame, 2, method="kprototypes", scale="standard")
    assert roles(fitted) == {name: (role, 1) for name, role in ROLES.items()}
    assert fitted.labels.tolist() == [0, 0, 0, 1, 1, 1]
    assert fitted.summary["centers"][0] == pytest.approx(
        dict(count=1.5, mass=1.25, ripe="true", grade="1", wait=2)
    )


def test_the_index_is_kept_and_an_empty_row_has_no_cluster():
    cells = {"x": [0.5, 1, None, 9, 9.5, 10], "Region": [None] * 6}
    frame = pd.DataFrame(cells, index=["a", "a", "b", "c", "d", "e"])
    fitted = cluster_rs.fit(frame, 2)
    assert list(frame.columns) == ["x", "Region"]
    assert fitted.rows.index.equals(frame.index)
    assert fitted.labels.tolist() == [1, 1, -1, 0, 0, 0]
    assert fitted.rows.loc["b", ["cluster", "confidence", "region_2"]].isna().all()
    assert fitted.rows.loc["b", "flags"] == "empty"
    row = cluster_rs.fit(pl.DataFrame(cells), 2).rows.row(2, named=True)
    assert [row[name] for name in ("cluster", "confidence", "region_2")] == [None] * 3


def test_k_is_chosen_and_a_start_numbers_the_clusters():
    offsets = np.random.default_rng(0).random(90)
    frame = pd.DataFrame({"x": np.repeat([0, 50, 100], 30) + offsets})
    assert cluster_rs.fit(frame).summary["k"] == 3
    assert cluster_rs.fit(frame, range(4, 6)).summary["k"] in (4, 5)
    fitted = cluster_rs.fit(frame, init=pd.DataFrame({"x": [100, 0, 50]}))
    assert_array_equal(fitted.labels, np.repeat([1, 2, 0], 30))


def test_ordinal_levels_and_column_weights_take_dicts():
    frame = pd.DataFrame({"size": ["s", "s", "l", "l", "m"], "x": [0.5, 0, 9, 9, 8]})
    fitted = cluster_rs.fit(frame, 2, ordinal={"size": ["s", "m", "l"]}, column_weight={"x": 3})
    assert [(own["role"], own["weight"]) for own in fitted.summary["columns"]] == [
        ("numeric", 1),
        ("numeric", 3),
    ]


def test_the_report_and_the_result_survive_pickling(iris, tmp_path):
    fitted = cluster_rs.fit(iris, 3, truth="species", method="kmeans")
    copy = pickle.loads(pickle.dumps(fitted))
    page = copy.report(tmp_path / "report.html")
    assert "<svg" in page and "cluster_rs.fit(frame, k=3" in page
    assert (tmp_path / "report.html").read_text(encoding="utf-8") == page
    assert_array_equal(copy.model.predict(iris.iloc[:, ::-1])["cluster"], fitted.labels)
    assert "silhouette" in str(copy)


def test_a_saved_model_holds_training_rows_only_when_asked(blobs, tmp_path):
    frame, sizes = pd.DataFrame(blobs), []
    for options in {}, {"keep_neighbors": True}:
        fitted = cluster_rs.fit(frame, 2, method="di-wifcm", scores="none", **options)
        fitted.model.save(tmp_path / "model.json")
        sizes.append((tmp_path / "model.json").stat().st_size)
    assert sizes[0] < 2 * len(frame) and sizes[1] > blobs.nbytes


def test_a_model_of_the_command_keeps_its_marks_of_a_missing_cell(cluster, tmp_path):
    frame = pd.DataFrame({"a": [0.0, 1, 10, 11, -999], "b": [0.0, 1, 10, 11, 10]})
    frame.to_csv(tmp_path / "t.csv", index=False)
    cluster("fit", tmp_path / "t.csv", "-k", 2, "--missing=-999", "--model", tmp_path / "m.json")
    rows = cluster_rs.load(tmp_path / "m.json").predict(frame)
    assert rows["cluster"].tolist() == [1, 1, 0, 0, 0] and rows["flags"][4] == "incomplete"


def test_results_keep_the_index_and_the_attributes_of_a_frame(iris):
    frame = iris.set_index("species").rename_axis(columns="measure")
    frame.attrs["source"] = "Fisher"
    rows = cluster_rs.fit(frame, 3).rows
    assert rows.index.equals(frame.index) and rows["cluster"].notna().all()
    assert (rows.attrs, rows.columns.name) == ({"source": "Fisher"}, "measure")


def test_compare_gives_the_scores_of_the_command(iris, cluster):
    expected = cluster("compare", "datasets/iris.csv", "-k", 3, "--truth", "species")["methods"]
    found = cluster_rs.compare(iris, 3, truth="species").summary["methods"]
    assert [own["scores"] for own in found] == [own["scores"] for own in expected]


def test_predict_warns_of_an_unseen_level(penguins):
    model = cluster_rs.fit(penguins, 3, scores="none").model
    with pytest.warns(cluster_rs.ClusterWarning, match='never saw, first "Atlantis"'):
        rows = model.predict(penguins[:1].assign(island="Atlantis"))
    assert rows["flags"].tolist() == ["unseen-level"]


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        (
            dict(method="kmeans"),
            ValueError,
            'use method="wfkp", or leave the column out with ignore=',
        ),
        (dict(method="best"), ValueError, 'method is "best": unknown variant'),
        (dict(seed=-1), ValueError, "seed is -1"),
        (dict(k="many"), ValueError, "k is many; use a number"),
        (dict(truth="specie"), ValueError, 'did you mean "species"'),
        (dict(n_clusters=3), TypeError, "there is no option 'n_clusters'"),
    ],
)
def test_an_error_speaks_of_keywords(iris, options, error, message):
    with pytest.raises(error, match=message):
        cluster_rs.fit(iris, **options)


def test_bad_frames_and_files_are_refused(iris, tmp_path):
    with pytest.raises(TypeError, match="ndarray, but it must be a pandas or polars DataFrame"):
        cluster_rs.fit(np.zeros((3, 2)))
    for empty in iris[:0], pd.DataFrame(), pl.DataFrame():
        with pytest.raises(ValueError, match="the frame"):
            cluster_rs.fit(empty)
    with pytest.raises(ValueError, match='row 2, column "x".*infinite.*make it a missing cell'):
        cluster_rs.fit(pd.DataFrame({"x": [0.5, np.inf, 2]}), 2)
    with pytest.raises(FileNotFoundError):
        cluster_rs.load(tmp_path / "model.json")
    (tmp_path / "model.json").write_text("{}")
    with pytest.raises(ValueError, match="model.json"):
        cluster_rs.load(tmp_path / "model.json")
