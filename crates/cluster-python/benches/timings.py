"""Times the package beside scikit-learn, or with `dask` beside dask-ml, as a Markdown table."""

import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import cluster_rs
import numpy as np
import pandas
import sklearn.cluster
import sklearn.metrics
import sklearn.pipeline
import sklearn.preprocessing


def blobs(rows: int, columns: int, k: int) -> Any:
    random = np.random.default_rng(0)
    return random.normal(size=(k, columns))[random.integers(k, size=rows)] * 2 + random.normal(
        size=(rows, columns)
    )


def best_time(work: Callable[[], Any], budget: float = 1.5) -> tuple[float, Any]:
    """The least time of as many runs as start within the budget, and the last result."""
    times: list[float] = []
    while sum(times) < budget:
        began = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - began)
    return min(times), result


def show(name: str, ours: Callable[[], Any], theirs: Callable[[], Any], rows: Any = None) -> None:
    """For fits, `rows` are those on which to compare the objectives."""
    (own, found), (peer, expected) = best_time(ours), best_time(theirs)
    cells = [name, f"{own * 1e3:.2f}", f"{peer * 1e3:.2f}", f"{peer / own:.1f}", ""]
    if rows is not None:
        cells[-1] = f"{objective(found, rows) / objective(expected, rows):.3f}"
    print("|", " | ".join(cells), "|", flush=True)


def objective(fitted: Any, rows: Any) -> float:
    """From the centres, because dask-ml's `inertia_` is not always a sum of squares."""
    distances = sklearn.metrics.pairwise_distances_argmin_min(rows, fitted.cluster_centers_)[1]
    return float(distances @ distances)


def fits(name: str, X: Any, k: int, **settings: Any) -> None:
    pair = cluster_rs.KMeans, sklearn.cluster.KMeans
    ours, theirs = (partial(own(k, random_state=0, **settings).fit, X) for own in pair)
    show(f"`KMeans.fit`, {X.shape[0]:,} × {X.shape[1]}, k = {k}, {name}", ours, theirs, X)


def in_one_process() -> None:
    small, tall, wide = blobs(150, 4, 3), blobs(1_000_000, 16, 16), blobs(100_000, 128, 64)
    fits("defaults", small, 3)
    for X, k in (tall, 16), (wide, 64):
        fits("defaults", X, k)
        fits("`n_init=1`", X, k, n_init=1)
        fits("same start", X, k, init=X[:k], n_init=1, max_iter=20, tol=0)
    for X, k in (small, 3), (tall, 16), (wide, 64):
        ours, theirs = (own(k).fit(X[:2000]) for own in (cluster_rs.KMeans, sklearn.cluster.KMeans))
        name = f"`predict`, {X.shape[0]:,} × {X.shape[1]}, k = {k}"
        show(name, partial(ours.predict, X), partial(theirs.predict, X))
    truth, labels = np.random.default_rng(0).integers(16, size=(2, 1_000_000))
    for name, data, own_labels in [
        ("adjusted_rand_score", truth, labels),
        ("normalized_mutual_info_score", truth, labels),
        ("calinski_harabasz_score", tall, labels),
        ("silhouette_score", tall[:10_000], labels[:10_000]),
    ]:
        pair = (
            partial(getattr(own, name), data, own_labels)
            for own in (cluster_rs.metrics, sklearn.metrics)
        )
        show(f"`{name}`, {len(data):,} rows", *pair)


def script(frame: Any, ks: range) -> Any:
    """What `cluster_rs.fit` replaces: scaling, ten restarts for each k, and the silhouette."""
    X = sklearn.preprocessing.scale(frame.to_numpy())

    def scored(k: int, rows: Any, sample: int) -> tuple[float, int]:
        labels = sklearn.cluster.KMeans(k, n_init=10, random_state=0).fit_predict(rows)
        return sklearn.metrics.silhouette_score(rows, labels, sample_size=sample), k

    k = max(scored(k, X[:5000], 5000) for k in ks)[1] if len(ks) > 1 else ks[0]
    return scored(k, X, 20_000)


def reported(fit: Callable[[], Any]) -> None:
    """From a new fit, because a result keeps its report."""
    with tempfile.TemporaryDirectory() as folder:
        fit().report(f"{folder}/report.html")


def on_frames() -> None:
    for rows, columns, k in (150, 4, 3), (200_000, 9, 8):
        frame = pandas.DataFrame(blobs(rows, columns, k)).add_prefix("x")
        size, given, tried = f"{rows:,} × {columns}", range(k, k + 1), range(2, 11)
        fit = partial(cluster_rs.fit, frame, k=k)
        show(f"`fit(frame, k={k})`, {size}", fit, partial(script, frame, given))
        choose = partial(cluster_rs.fit, frame, k=tried)
        show(f"`fit(frame, k={tried})`, {size}", choose, partial(script, frame, tried))
        result, steps = fit(), (sklearn.preprocessing.StandardScaler(), sklearn.cluster.KMeans(k))
        theirs = sklearn.pipeline.make_pipeline(*steps).fit(frame)
        pair = partial(result.model.predict, frame), partial(theirs.predict, frame)
        show(f"`model.predict(frame)`, {size}", *pair)
        compare = partial(cluster_rs.compare, frame, k=k)
        show(f"`compare`, {size}, against our `fit`", compare, fit)
        cohorts = frame.assign(year=np.arange(rows) % 3)
        by = partial(cluster_rs.fit, cohorts, k=k, by="year")
        show(f"`fit(by=...)`, {size}, against our `fit`", by, fit)
        show(f"`fit` and `report`, {size}, against our `fit`", partial(reported, fit), fit)


def on_dask() -> None:
    import cluster_rs.dask
    import dask.array
    import dask_ml.cluster
    import distributed

    da: Any = dask.array
    engine: Any = distributed
    local = dict(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with (
        engine.LocalCluster(scheduler_kwargs={"dashboard": False}, **local) as workers,
        engine.Client(workers),
    ):
        rows = blobs(2_000_000, 16, 16)
        X = da.from_array(rows, chunks=(500_000, 16)).persist()
        engine.wait(X)
        pair: list[Any] = [cluster_rs.dask.KMeans, dask_ml.cluster.KMeans]
        for own in pair:  # Has the workers import, and compile, what they need.
            own(16, init=rows[:16], max_iter=1).fit(X)
        for name, settings in [
            ("same start", dict(init=rows[:16], max_iter=10, tol=0)),
            ("defaults", dict(random_state=0)),
        ]:
            ours, theirs = (partial(own(16, **settings).fit, X) for own in pair)
            show(name, ours, theirs, rows)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print("| work | ours, ms | peer, ms | times as fast | objective over the peer's |")
    print("|---|---|---|---|---|")
    for part in [on_dask] if sys.argv[1:] == ["dask"] else [in_one_process, on_frames]:
        part()
