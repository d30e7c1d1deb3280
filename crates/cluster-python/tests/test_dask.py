"""A fit on workers must be the fit in one process."""

import os
import pickle
import signal

import cluster_rs
import cluster_rs.dask
import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from cluster_rs.dask import _estimator, _partitions
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose, assert_array_equal

pytestmark = pytest.mark.filterwarnings("ignore::cluster_rs.ClusterWarning")


@pytest.fixture(scope="module")
def two_workers():
    settings = dict(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with (
        LocalCluster(scheduler_kwargs={"dashboard": False}, **settings) as workers,
        Client(workers, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def client(two_workers):
    two_workers.wait_for_workers(2, timeout=300)
    with dask.config.set(scheduler=two_workers), two_workers.as_current():
        yield two_workers


def case(name, blobs):
    """Rows with gaps, in memory and in partitions, and a start whose last cluster is empty."""
    frame = pd.DataFrame(blobs, columns=["a", "b", "c"])
    if name == "KPrototypes":
        frame.insert(1, "kind", np.where(blobs[:, 0] > np.roll(blobs[:, 1], 1), "high", "low"))
        frame.loc[2990:, "kind"] = "only in the last partition"
    start = frame[1:5].copy()
    start.loc[4, "a"] = 6 if name == "FuzzyCMeans" else 1e4
    frame.loc[::11, "b"] = np.nan
    if name == "KPrototypes":
        return frame, dd.from_pandas(frame, npartitions=5), start
    X = frame.to_numpy()
    return X, da.from_array(X, chunks=((700, 0, 1, 1299, 1000), (2, 1))), start.to_numpy()


def assert_same_fit(found, expected):
    centres = [pd.DataFrame(own.cluster_centers_).infer_objects() for own in (found, expected)]
    pd.testing.assert_frame_equal(*centres, rtol=0, atol=1e-9)
    assert_array_equal(found.labels_.compute(), expected.labels_)
    assert found.n_iter_ == expected.n_iter_
    assert found.inertia_ == pytest.approx(expected.inertia_, rel=1e-12)


@pytest.mark.parametrize("loses_a_worker", [False, True])
@pytest.mark.parametrize("name", ["KMeans", "FuzzyCMeans", "KPrototypes"])
def test_two_workers_match_one_process(name, loses_a_worker, blobs, client, monkeypatch):
    X, lazy, start = case(name, blobs)
    weights = np.arange(len(X)) % 4.0
    settings = dict(n_clusters=4, init=start, max_iter=15)
    expected = getattr(cluster_rs, name)(**settings).fit(X, sample_weight=weights)
    assert expected.n_iter_ >= 10
    compute, rounds, lost = _estimator.compute, [], []

    def compute_and_kill(tasks):
        rounds.append(tasks)
        # Every method has made at least one iteration by now, and has several to go.
        if loses_a_worker and len(rounds) == 10:
            holdings = client.has_what()
            busiest = max(holdings, key=lambda worker: len(holdings[worker]))
            lost.extend(holdings[busiest])
            os.kill(client.run(os.getpid)[busiest], signal.SIGKILL)
        return compute(tasks)

    monkeypatch.setattr(_estimator, "compute", compute_and_kill)
    found = getattr(cluster_rs.dask, name)(**settings).fit(lazy, sample_weight=weights)
    assert_same_fit(found, expected)
    assert bool(lost) == loses_a_worker


def test_an_error_on_a_worker_names_the_partition_and_the_cell(blobs, client):
    blobs[1007, 2] = np.inf
    with pytest.raises(ValueError, match="partition 1: row 7, column 2 .* is infinite"):
        cluster_rs.dask.KMeans(2).fit(da.from_array(blobs, chunks=(1000, 3)))


@pytest.mark.parametrize("name", cluster_rs.dask.__all__)
def test_every_estimator_finds_clear_groups_and_numbers_them_by_size(name):
    groups = np.repeat([2, 0, 1], [5000, 20_000, 15_000])
    X = (30.0 * groups[:, None] + np.random.default_rng(0).random((40_000, 2))).astype(np.float32)
    lazy = da.from_array(X, chunks=(9000, 2))
    fitted = getattr(cluster_rs.dask, name)(3, random_state=0).fit(lazy)
    assert_array_equal(fitted.labels_.compute(), groups)
    assert fitted.cluster_centers_.dtype == np.float32
    assert_allclose(fitted.cluster_centers_[:, 0], [0.5, 30.5, 60.5], atol=0.02)
    assert_array_equal(fitted.transform(lazy).compute(), fitted.transform(X))
    assert [fitted.score(lazy), -fitted.inertia_] == pytest.approx([fitted.score(X)] * 2, rel=1e-4)


def test_a_frame_keeps_its_index_and_may_have_empty_partitions(penguins):
    lazy = dd.from_pandas(penguins, npartitions=6)
    lazy, frame = lazy[lazy["species"] != "Gentoo"], penguins[penguins["species"] != "Gentoo"]
    settings = dict(n_clusters=2, init=frame.iloc[[0, -1]])
    with dask.config.set(scheduler="synchronous"):
        fitted = cluster_rs.dask.KPrototypes(**settings).fit(lazy, sample_weight=lazy["year"])
        expected = cluster_rs.KPrototypes(**settings).fit(frame, sample_weight=frame["year"])
        assert_same_fit(fitted, expected)
        assert fitted.labels_.compute().index.equals(frame.index)
        assert_array_equal(fitted.predict_proba(lazy).compute(), expected.predict_proba(frame))


@pytest.mark.parametrize("name", ["KMeans", "FuzzyCMeans"])
def test_an_iteration_moves_the_bytes_that_the_manual_states(name, monkeypatch):
    X = np.random.default_rng(0).random((20_000, 16))
    answer, sizes = _estimator.Shard.answer, []

    def measured(shard, request):
        reply = answer(shard, request)
        sizes.append((len(request), len(reply)))
        return reply

    monkeypatch.setattr(_estimator.Shard, "answer", measured)
    getattr(cluster_rs.dask, name)(16, init=X[:16], max_iter=3).fit(da.from_array(X))
    request, reply = sizes[-2]
    assert 8 * 16 * 16 < request < 2300 and 8 * 16 * 16 < reply < 2600


def test_a_pickle_holds_no_rows(blobs):
    fitted = cluster_rs.dask.KMeans(4).fit(da.from_array(blobs, chunks=(1000, 3)))
    saved = pickle.dumps(fitted)
    assert len(saved) < 2000
    assert_array_equal(pickle.loads(saved).predict(blobs), fitted.labels_.compute())


def test_what_cannot_be_done_is_refused(blobs):
    blobs[0, 0] = np.nan
    lazy = da.from_array(blobs, chunks=(1000, 3))
    with pytest.raises(ValueError, match="is ocs, but it must be pds or nps"):
        cluster_rs.dask.FuzzyCMeans(2, missing_strategy="ocs").fit(lazy)
    with pytest.raises(ValueError, match="n_clusters = 2 clusters from 1 distinct rows"):
        cluster_rs.dask.KMeans(2).fit(da.ones((10, 2), chunks=5))
    with pytest.raises(ValueError, match=r"sample_weight has the shape \(2,\)"):
        cluster_rs.dask.KMeans(2).fit(lazy, sample_weight=[1, 2])


def test_a_partition_may_arrive_at_any_byte_of_a_message(blobs, monkeypatch):
    def misaligned(array):
        moved = np.frombuffer(b"x" + array.tobytes(), offset=1).reshape(array.shape)
        assert not moved.flags.aligned
        return moved

    def shard(number, cells, weights):
        arrived = _partitions.Shard(number, misaligned(cells), misaligned(weights))
        assert arrived.cells.flags.aligned and arrived.weights.flags.aligned
        return arrived

    shard.answer = _partitions.Shard.answer
    monkeypatch.setattr(_estimator, "Shard", shard)
    settings, weights = dict(n_clusters=4, init=blobs[:4], tol=0), np.linspace(1, 2, len(blobs))
    with dask.config.set(scheduler="synchronous"):
        X = da.from_array(blobs, chunks=(1000, 3))
        found = cluster_rs.dask.KMeans(**settings).fit(X, sample_weight=weights)
    expected = cluster_rs.KMeans(**settings).fit(blobs, sample_weight=weights)
    assert_allclose(found.cluster_centers_, expected.cluster_centers_, atol=1e-9)


def test_a_panic_on_a_worker_reaches_the_caller(client):
    def panic(message):
        raise type("PanicException", (BaseException,), {})(message)

    [future] = client.compute(_partitions.tasks(panic, ["out of bounds"]))
    with pytest.raises(RuntimeError, match="out of bounds"):
        future.result(timeout=120)
