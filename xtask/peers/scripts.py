"""What a Python user would write for each command, from file to file. The answer is the rows."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import polars
from common import Job, Timings, timed
from sklearn import cluster, impute, metrics

ADDED = ["cluster", "confidence", "region", "also", "flags"]


def matrix(frame: Any) -> Any:
    """Standard scores with gaps at the mean, and a column for each level."""
    numbers = polars.selectors.numeric()
    frame = frame.with_columns(((numbers - numbers.mean()) / numbers.std()).fill_null(0))
    words = frame.select(polars.selectors.string()).columns
    return (
        (frame.to_dummies(words) if words else frame).to_numpy(order="c").astype(float, copy=False)
    )


def scores(x: Any, labels: Any, rows: int = 20_000) -> float:
    metrics.davies_bouldin_score(x, labels)
    metrics.calinski_harabasz_score(x, labels)
    return float(metrics.silhouette_score(x, labels, sample_size=rows, random_state=0))


def fitted(x: Any, k: int) -> Any:
    return cluster.KMeans(k, n_init=10, random_state=0).fit(x)


def script(job: Job, work: Callable[[Any], Any]) -> Timings:
    """Times reading, `work`, and writing the frame that it may give."""

    def run() -> int:
        frame = polars.read_csv(job["path"], infer_schema_length=10_000)
        result = work(frame)
        if isinstance(result, polars.DataFrame):
            result.write_csv(Path(job["path"]).with_name("peer.csv"))
        return len(frame)

    return {"polars and scikit-learn": timed(run)}


def script_fit(job: Job) -> Timings:
    def work(frame: Any) -> Any:
        x = matrix(frame)
        labels = fitted(x, job["k"]).labels_
        scores(x, labels)
        return frame.with_columns(cluster=labels)

    return script(job, work)


def script_predict(job: Job) -> Timings:
    model = fitted(
        matrix(polars.read_csv(job["path"], infer_schema_length=10_000))[:10_000], job["k"]
    )
    return script(job, lambda frame: frame.with_columns(cluster=model.predict(matrix(frame))))


def script_score(job: Job) -> Timings:
    return script(
        job,
        lambda frame: scores(matrix(frame.drop(ADDED, strict=False)), frame["cluster"].to_numpy()),
    )


def script_choose(job: Job) -> Timings:
    """The same range of k on the same size of sample, but without stability."""

    def work(frame: Any) -> None:
        x = matrix(frame)
        sample = x[np.random.default_rng(0).permutation(len(x))[:5000]]
        is_numeric = all(kind.is_numeric() for kind in frame.dtypes)
        top = max(10, min(40, int(len(x) ** 0.5))) if is_numeric else 10
        k = max(range(2, top + 1), key=lambda k: scores(sample, fitted(sample, k).labels_))
        scores(x, fitted(x, k).labels_)

    return script(job, work)


def script_cohorts(job: Job) -> Timings:
    def work(frame: Any) -> None:
        for cohort in frame.partition_by("year", include_key=False):
            x = matrix(cohort)
            scores(x, fitted(x, job["k"]).labels_)

    return script(job, work)


def script_impute(job: Job) -> Timings:
    imputer = impute.KNNImputer(n_neighbors=6)
    return script(
        job,
        lambda frame: polars.DataFrame(
            imputer.fit_transform(frame.to_numpy()), schema=frame.columns
        ),
    )


JOBS = (
    "script_fit",
    "script_predict",
    "script_score",
    "script_choose",
    "script_cohorts",
    "script_impute",
)
