"""Writes lloyd.json: scikit-learn's Lloyd iterations from given starts.

Run it from this folder with NumPy and scikit-learn installed.
"""

import json
from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans


def case(seed: int) -> dict[str, object]:
    """One random table. Some cases have weights, a short run or a start that wins no row."""
    random = np.random.default_rng(seed)
    rows, columns = int(random.integers(100, 300)), int(random.integers(1, 7))
    k = int(random.integers(2, 12))
    centers = 2 * random.normal(size=(k, columns))
    noise = random.normal(size=(rows, columns))
    x = np.round(centers[random.integers(0, k, rows)] + noise, 3)
    start = np.round(x[:k] + 0.1 * random.normal(size=(k, columns)), 6)
    if seed % 4 == 0:
        start[-1] += 100
    weights = random.integers(1, 5, rows) if seed % 3 == 0 else np.ones(rows, dtype=int)
    max_iter = 3 if seed % 5 == 1 else 300
    fit = KMeans(k, init=start, n_init=1, max_iter=max_iter, tol=0, algorithm="lloyd")
    fit.fit(x, sample_weight=weights)
    return {
        "x": x.tolist(),
        "weights": weights.tolist(),
        "start": start.tolist(),
        "max_iter": max_iter,
        "labels": fit.labels_.tolist(),
        "centers": fit.cluster_centers_.tolist(),
        "objective": fit.inertia_,
    }


if __name__ == "__main__":
    lines = (json.dumps(case(seed), separators=(",", ":")) for seed in range(12))
    Path("lloyd.json").write_text("[\n" + ",\n".join(lines) + "\n]\n")
