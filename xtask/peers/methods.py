"""The peers of the other methods and the scores."""

from functools import partial

import numpy as np
import skfuzzy
from common import Job, Timings, array, timed
from kmodes.kprototypes import KPrototypes
from sklearn import cluster, metrics, preprocessing
from sklearn import impute as imputers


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


def internal(job: Job) -> Timings:
    score = getattr(metrics, f"{job['score']}_score")
    return {"scikit-learn": timed(partial(score, array(job["x"]), array(job["labels"])))}


def ari(job: Job) -> Timings:
    work = partial(metrics.adjusted_rand_score, array(job["x"]), array(job["labels"]))
    return {"scikit-learn": timed(work)}


JOBS = ("fcm", "impute", "kprototypes", "one_hot", "internal", "ari")
