"""Writes fuzzy.json: scikit-fuzzy from given starts, and a plain NumPy DI-WIFCM and strategies.

Run it from this folder with NumPy and scikit-fuzzy installed.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
import skfuzzy


def memberships(x: Any, centers: Any, m: float) -> Any:
    """By partial distances."""
    powers = np.nansum((x[:, None] - centers) ** 2, axis=2) ** (-1 / (m - 1))
    return powers / powers.sum(axis=1, keepdims=True)


def incomplete_fcm(x: Any, centers: Any, m: float, strategy: str, weights: Any = 1.0) -> Any:
    """The centres at the fixed point of one of Hathaway and Bezdek's strategies."""
    gaps = np.isnan(x)
    filled = x[~gaps.any(axis=1)] if strategy == "wds" else x
    for _ in range(3000):
        if strategy == "nps":
            filled = np.where(gaps, centers[memberships(x, centers, m).argmax(axis=1)], x)
        pull = memberships(filled, centers, m) ** m * weights
        centers = pull.T @ np.nan_to_num(filled) / (pull.T @ ~np.isnan(filled))
        if strategy == "ocs":
            filled = np.where(gaps, pull @ centers / pull.sum(axis=1, keepdims=True), x)
    return centers


def interval_ends(x: Any) -> Any:
    """Lower ends and then upper ends, from six neighbours about their mean."""
    z = (x - np.nanmean(x, axis=0)) / np.nanstd(x, axis=0)
    lower, upper = x.copy(), x.copy()
    for row, column in np.argwhere(np.isnan(x)):
        both = ~np.isnan(z * z[:, [column]])
        own, other = np.where(both, z[:, [column]], 0), np.where(both, z, 0)
        cosine = (own * other).sum(0) / np.sqrt((own**2).sum(0) * (other**2).sum(0))
        relevance = np.maximum(np.abs(cosine), 0.001)
        squares = (z - z[row]) ** 2
        distances = np.nansum(relevance * squares, axis=1) / (~np.isnan(squares) @ relevance)
        distances[np.isnan(x[:, column])] = np.inf
        values = x[np.argsort(distances, kind="stable")[:6], column]
        half = min(1, values.std() / np.nanstd(x[:, column])) * np.ptp(values) / 2
        lower[row, column] = max(values.mean() - half, values.min())
        upper[row, column] = min(values.mean() + half, values.max())
    return np.hstack([lower, upper])


def case(seed: int, m: float) -> dict[str, object]:
    random = np.random.default_rng(seed)
    rows, columns, k = 70 + 20 * seed, 3 + seed, 2 + seed
    truth = 3 * random.normal(size=(k, columns))
    x = np.round(truth[random.integers(0, k, rows)] + random.normal(size=(rows, columns)), 4)
    start = np.round(truth + 0.5 * random.normal(size=truth.shape), 4)
    first = memberships(x, start, m).T
    centers, u, *_, iterations, _ = skfuzzy.cmeans(x.T, k, m, error=0, maxiter=5, init=first)

    gaps = random.random(x.shape) < 0.15
    gaps[:, 0] = False
    gappy = np.where(gaps, np.nan, x)
    ends = interval_ends(gappy)
    radius = np.linalg.norm(ends.std(axis=0)) / 2
    density = np.sqrt((np.linalg.norm(ends[:, None] - ends, axis=2) <= radius).sum(axis=1))
    strategies = ("wds", "pds", "ocs", "nps")
    return {
        "x": x.tolist(),
        "start": start.tolist(),
        "m": m,
        "iterations": iterations,
        "centers": centers.tolist(),
        "memberships": u.T.tolist(),
        "gaps": np.argwhere(gaps).tolist(),
        "strategies": [
            [name, incomplete_fcm(gappy, start, m, name).tolist()] for name in strategies
        ],
        "ends": ends.tolist(),
        "density": (density / density.mean()).tolist(),
        "interval_centers": incomplete_fcm(
            ends, np.hstack([start, start]), m, "pds", density[:, None]
        ).tolist(),
    }


if __name__ == "__main__":
    cases = (case(seed, m) for seed, m in enumerate([2.0, 1.25, 1.7, 3.0]))
    lines = (json.dumps(each, separators=(",", ":")) for each in cases)
    Path("fuzzy.json").write_text("[\n" + ",\n".join(lines) + "\n]\n")
