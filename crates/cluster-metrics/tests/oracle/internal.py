"""Writes internal.json: random tables and their internal scores by scikit-learn.

Run it from this folder with NumPy and scikit-learn installed.
"""

import json
from pathlib import Path

import numpy as np
from sklearn import metrics


def case(seed: int) -> dict[str, object]:
    """One table of noisy groups, scored whole and with a tenth of its cells removed."""
    random = np.random.default_rng(seed)
    rows, columns = int(random.integers(20, 150)), int(random.integers(4, 9))
    labels = random.integers(0, random.integers(2, 8), rows)
    centers = random.normal(size=(8, columns))
    x = np.round(centers[labels] + random.normal(size=(rows, columns)), 2)
    gaps = random.random(x.shape) < 0.1
    gaps[:, 0] = False
    with_gaps = np.where(gaps, np.nan, x)
    return {
        "x": x.tolist(),
        "labels": labels.tolist(),
        "silhouettes": metrics.silhouette_samples(x, labels).tolist(),
        "calinski_harabasz": metrics.calinski_harabasz_score(x, labels),
        "davies_bouldin": metrics.davies_bouldin_score(x, labels),
        "gaps": np.argwhere(gaps).tolist(),
        "silhouette_with_gaps": metrics.silhouette_score(
            metrics.pairwise.nan_euclidean_distances(with_gaps),
            labels,
            metric="precomputed",
        ),
    }


if __name__ == "__main__":
    lines = (json.dumps(case(seed), separators=(",", ":")) for seed in range(10))
    Path("internal.json").write_text("[\n" + ",\n".join(lines) + "\n]\n")
