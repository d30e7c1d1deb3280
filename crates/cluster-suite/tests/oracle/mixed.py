"""Writes mixed.json: kmodes' k-prototypes, SciPy's Mahalanobis distance, scikit-learn's shrinkage,
and plain NumPy column weights.

Run it from this folder with NumPy, SciPy, scikit-learn and kmodes installed.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
from kmodes.kprototypes import KPrototypes
from scipy.spatial.distance import mahalanobis
from sklearn.covariance import ledoit_wolf
from sklearn.metrics import mutual_info_score


def prototypes(seed: int) -> dict[str, object]:
    """The best of ten runs of kmodes on a random table."""
    random = np.random.default_rng(seed)
    rows, k, gamma = 120, 3 + seed % 5, [0.5, 1.0, 2.0][seed % 3]
    groups = random.integers(0, k, rows)
    numbers = np.round(1.5 * random.normal(size=(k, 2))[groups] + random.normal(size=(rows, 2)), 2)
    own, other = random.integers(0, 4, (k, 4))[groups], random.integers(0, 4, (rows, 4))
    x = np.hstack([numbers, np.where(random.random((rows, 4)) < 0.6, own, other)])
    fit = KPrototypes(k, gamma=gamma, n_init=10, random_state=seed).fit(x, categorical=[2, 3, 4, 5])
    return {
        "x": x.tolist(),
        "gamma": gamma,
        "prototypes": fit.cluster_centroids_.tolist(),
        "cost": fit.cost_,
    }


def relief(numbers: Any, levels: Any, labels: Any, gamma: float) -> Any:
    """ReliefF with every row as an anchor, and ten neighbours in each cluster."""
    scores, shares = np.zeros(numbers.shape[1]), np.bincount(labels) / len(labels)
    for anchor, own in enumerate(labels):
        differences = np.abs(numbers - numbers[anchor])
        distances = (differences**2).sum(axis=1) + gamma * (levels != levels[anchor]).sum(axis=1)
        order = np.argsort(distances, kind="stable")
        for cluster, share in enumerate(shares):
            nearest = order[(labels[order] == cluster) & (order != anchor)][:10]
            factor = -1 if cluster == own else share / (1 - shares[own])
            scores += factor * differences[nearest].mean(axis=0)
    return np.maximum(scores, 0)


def weights() -> dict[str, object]:
    """Groups so far apart that any fit finds them, and what WFKP should learn from them."""
    random = np.random.default_rng(0)
    labels = np.repeat([0, 1, 2], [50, 30, 20])
    centers = np.array([[0, 0, 0], [30, 0, 1], [0, 20, 1]])
    numbers = np.round(centers[labels] + random.normal(size=(100, 3)), 4)
    clear = random.random((100, 3)) < [0.9, 0.5, 0]
    levels = np.where(clear, labels[:, None], random.integers(0, 3, (100, 3)))
    of_numbers = relief(numbers, levels, labels, 2.0)
    of_levels = np.array([mutual_info_score(column, labels) for column in levels.T])
    return {
        "x": np.hstack([numbers, levels]).tolist(),
        "shares": [*(of_numbers / of_numbers.mean()), *(of_levels / of_levels.mean())],
    }


def covariance(rows: int, columns: int) -> dict[str, object]:
    """A shrunk covariance, and the distances by it from the first row to the others."""
    random = np.random.default_rng(rows)
    x = np.round(random.normal(size=(rows, 3)) @ random.normal(size=(3, columns)), 3)
    deviations = x.std(axis=0)
    shrunk = ledoit_wolf(x / deviations)[0] * np.outer(deviations, deviations)
    return {
        "x": x.tolist(),
        "covariance": shrunk.tolist(),
        "distances": [mahalanobis(x[0], row, np.linalg.inv(shrunk)) for row in x],
    }


if __name__ == "__main__":
    oracle = {
        "prototypes": [prototypes(seed) for seed in range(15)],
        "weights": weights(),
        "covariances": [covariance(40, 3), covariance(30, 6), covariance(8, 12)],
    }
    Path("mixed.json").write_text(json.dumps(oracle, separators=(",", ":")) + "\n")
