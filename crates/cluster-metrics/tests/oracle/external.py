"""Writes external.json: random labellings, scored by scikit-learn and SciPy.

Run `python external.py` with numpy, scipy and scikit-learn installed.
"""

import json
from pathlib import Path

import numpy as np
import scipy
import sklearn
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from sklearn import metrics


def scores(truth: NDArray[np.int64], labels: NDArray[np.int64]) -> dict[str, float]:
    """Every score of one pair of labellings, under the crate's names."""
    table = metrics.cluster.contingency_matrix(truth, labels)
    matched = table[linear_sum_assignment(table, maximize=True)].sum()
    scorers = {
        "rand": metrics.rand_score,
        "adjusted_rand": metrics.adjusted_rand_score,
        "fowlkes_mallows": metrics.fowlkes_mallows_score,
        "homogeneity": metrics.homogeneity_score,
        "completeness": metrics.completeness_score,
        "v_measure": metrics.v_measure_score,
        "mutual_information": metrics.mutual_info_score,
        "normalized_mutual_information": metrics.normalized_mutual_info_score,
        "adjusted_mutual_information": metrics.adjusted_mutual_info_score,
    }
    return {name: float(score(truth, labels)) for name, score in scorers.items()} | {
        "purity": float(table.max(axis=0).sum() / len(truth)),
        "accuracy": float(matched / len(truth)),
        "misclassified": float(len(truth) - matched),
    }


def case(rng: np.random.Generator, repeats: int) -> dict[str, object]:
    """Uneven classes and a noisy copy of them, each row counted `repeats` times."""
    rows = int(rng.integers(10, 150))
    classes, clusters = rng.integers(2, 13, size=2)
    truth = rng.choice(classes, size=rows, p=rng.dirichlet(np.full(classes, 2.0)))
    noise = rng.integers(clusters, size=rows)
    labels = np.where(rng.random(rows) < rng.random(), truth % clusters, noise)
    return {
        "truth": truth.tolist(),
        "labels": labels.tolist(),
        "repeats": repeats,
        "scores": scores(np.tile(truth, repeats), np.tile(labels, repeats)),
    }


def main() -> None:
    """Writes one case a line, so that a change makes a readable diff."""
    rng = np.random.default_rng(0)
    cases = [case(rng, repeats) for repeats in [1] * 27 + [30, 300, 3000]]
    lines = ",\n".join(json.dumps(one, separators=(",", ":")) for one in cases)
    source = f"scikit-learn {sklearn.__version__}, SciPy {scipy.__version__}"
    text = f'{{"source":"{source}","cases":[\n{lines}\n]}}\n'
    Path(__file__).with_suffix(".json").write_text(text)


if __name__ == "__main__":
    main()
