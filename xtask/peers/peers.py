"""Times the peers for `cargo xtask bench`.

Given a job as JSON, prints each peer's best time and its answer. Given nothing, prints versions.
"""

import json
import sys
import time
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas
import polars
import skfuzzy
from kmodes.kprototypes import KPrototypes
from sklearn import cluster, metrics, preprocessing
from sklearn import impute as imputers

Job = dict[str, Any]
Timings = dict[str, dict[str, float]]

TYPES = {"f32": np.float32, "f64": np.float64, "i64": np.int64}


def array(shared: dict[str, Any]) -> Any:
    """An array that the Rust side wrote."""
    return np.fromfile(shared["path"], TYPES[shared["type"]]).reshape(shared["shape"])


def timed(work: Callable[[], Any], answer: Callable[[Any], Any] = float) -> dict[str, float]:
    """The best of up to five runs in about three seconds, as on the Rust side."""
    began, best = time.perf_counter(), float("inf")
    for _ in range(5):
        start = time.perf_counter()
        result = work()
        best = min(best, time.perf_counter() - start)
        if time.perf_counter() - began >= 3:
            break
    return {"seconds": best, "answer": float(answer(result))}


def lloyd(job: Job) -> Timings:
    x, k, timings = array(job["x"]), job["k"], {}
    for algorithm in ("lloyd", "elkan"):
        model = cluster.KMeans(
            k, init=x[:k], n_init=1, max_iter=job["iterations"], tol=0, algorithm=algorithm
        )
        timing = timed(partial(model.fit, x), lambda fit: fit.inertia_)
        timing["seconds"] /= model.n_iter_
        timings[f"scikit-learn, {algorithm}"] = timing
    return timings


def seeding(job: Job) -> Timings:
    x = array(job["x"])

    def objective(seeds: Any) -> Any:
        return (metrics.pairwise_distances_argmin_min(x, seeds[0])[1] ** 2).sum()

    work = partial(cluster.kmeans_plusplus, x, job["k"], random_state=0)
    return {"scikit-learn": timed(work, objective)}


def restarts(job: Job) -> Timings:
    work = partial(cluster.KMeans(job["k"], n_init=10, random_state=0).fit, array(job["x"]))
    return {"scikit-learn, 10 restarts": timed(work, lambda fit: fit.inertia_)}


def fcm(job: Job) -> Timings:
    x, k, m = array(job["x"]), job["k"], job["m"]
    # It starts from memberships: those that our start centres give.
    start = skfuzzy.cmeans_predict(x.T, x[:k], m, error=0, maxiter=2)[0]
    work = partial(skfuzzy.cmeans, x.T, k, m, error=0, maxiter=job["iterations"], init=start)
    iterations = work()[5]
    timing = timed(work, lambda fit: (fit[0] ** 2).sum())
    timing["seconds"] /= iterations
    return {"scikit-fuzzy": timing}


def impute(job: Job) -> Timings:
    whole = array(job["whole"])
    work = partial(imputers.KNNImputer(n_neighbors=6).fit_transform, array(job["x"]))
    return {"KNNImputer": timed(work, lambda filled: ((filled - whole) ** 2).sum())}


def kprototypes(job: Job) -> Timings:
    x, k, numeric = array(job["x"]), job["k"], job["numeric"]
    start = [x[:k, :numeric].copy(), x[:k, numeric:].astype(np.uint16)]
    model = KPrototypes(k, gamma=1.0, init=start, n_init=1, max_iter=20)
    work = partial(model.fit, x, categorical=list(range(numeric, x.shape[1])))
    timing = timed(work, lambda fit: fit.cost_)
    timing["seconds"] /= model.n_iter_
    return {"kmodes": timing}


def one_hot(job: Job) -> Timings:
    x, numeric = array(job["x"]), job["numeric"]
    levels = preprocessing.OneHotEncoder(sparse_output=False).fit_transform(x[:, numeric:])
    model = cluster.KMeans(job["k"], n_init=10, random_state=0)
    work = partial(model.fit, np.hstack([x[:, :numeric], levels]))
    return {"scikit-learn, 10 restarts, one-hot": timed(work, lambda fit: fit.inertia_)}


def silhouette(job: Job) -> Timings:
    work = partial(metrics.silhouette_score, array(job["x"]), array(job["labels"]))
    return {"scikit-learn": timed(work)}


def ari(job: Job) -> Timings:
    work = partial(metrics.adjusted_rand_score, array(job["x"]), array(job["labels"]))
    return {"scikit-learn": timed(work)}


def read(job: Job) -> Timings:
    reader = {"polars": polars, "pandas": pandas}[job["peer"]].read_csv
    return {job["peer"]: timed(partial(reader, job["path"]), lambda frame: frame["x0"].sum())}


JOBS = {
    job.__name__: job
    for job in (lloyd, seeding, restarts, fcm, impute, kprototypes, one_hot, silhouette, ari, read)
}


def main() -> None:
    if len(sys.argv) > 1:
        job = json.loads(sys.argv[1])
        print(json.dumps(JOBS[job["job"]](job)))
    else:
        requirements = Path(__file__).with_name("requirements.txt").read_text().split()
        names = (requirement.split(">")[0] for requirement in requirements)
        print(", ".join(f"{name} {version(name)}" for name in names))


if __name__ == "__main__":
    main()
