"""k-means by one peer, which the job names. Each runs alone, so that no thread pools compete."""

from functools import partial
from importlib import import_module
from typing import Any

from common import Job, Timings, array, timed


def estimator(job: Job, **settings: Any) -> Any:
    module = "sklearnex" if job["peer"] == "scikit-learn-intelex" else "sklearn"
    algorithm = "elkan" if job["peer"].endswith("Elkan") else "lloyd"
    return import_module(f"{module}.cluster").KMeans(job["k"], algorithm=algorithm, **settings)


def lloyd(job: Job) -> Timings:
    x, k, iterations = array(job["x"]), job["k"], job["iterations"]
    if job["peer"] == "faiss":
        # By default it would train on a sample.
        model = import_module("faiss").Kmeans(
            x.shape[1],
            k,
            niter=iterations,
            max_points_per_centroid=len(x),
            min_points_per_centroid=1,
        )
        work = partial(model.train, x, init_centroids=x[:k])
        timing = timed(work, lambda _: model.assign(x)[0].sum(dtype=float))
        iterations = len(model.obj)
    else:
        model = estimator(job, init=x[:k], n_init=1, max_iter=iterations, tol=0)
        timing = timed(partial(model.fit, x), lambda fit: fit.inertia_)
        iterations = max(model.n_iter_, 1)
    timing["seconds"] /= iterations
    return {job["peer"]: timing}


def predict(job: Job) -> Timings:
    x, k = array(job["x"]), job["k"]
    if job["peer"] == "faiss":
        index = import_module("faiss").IndexFlatL2(x.shape[1])
        index.add(x[:k])
        return {"faiss": timed(partial(index.search, x, 1), lambda found: 1 + found[1].mean())}
    # Twice over, since Intel's build hands a fit of only k rows back to scikit-learn.
    model = estimator(job, init=x[:k], n_init=1, max_iter=1).fit(x[:k].repeat(2, axis=0))
    return {job["peer"]: timed(partial(model.predict, x), lambda labels: 1 + labels.mean())}


def restarts(job: Job) -> Timings:
    work = partial(estimator(job, n_init=10, random_state=0).fit, array(job["x"]))
    return {f"{job['peer']}, 10 restarts": timed(work, lambda fit: fit.inertia_)}


def seeding(job: Job) -> Timings:
    from sklearn import cluster, metrics

    x = array(job["x"])

    def objective(seeds: Any) -> Any:
        return (metrics.pairwise_distances_argmin_min(x, seeds[0])[1] ** 2).sum()

    work = partial(cluster.kmeans_plusplus, x, job["k"], random_state=0)
    return {"scikit-learn": timed(work, objective)}


JOBS = ("lloyd", "predict", "restarts", "seeding")
