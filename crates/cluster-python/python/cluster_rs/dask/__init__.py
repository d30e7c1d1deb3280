"""The estimators on Dask arrays and frames, with the same parameters.

Each worker runs the compiled pass on its partitions, and only small sums travel. Predictions are
lazy, and so is `labels_`. Any other input is handled in this process.
"""

try:
    import dask.array  # noqa: F401
except ImportError as error:
    raise ImportError("cluster_rs.dask needs Dask: pip install 'cluster-rs[dask]'") from error

from .. import _fuzzy, _hard, _mixed
from ._estimator import OnEveryRow, OnSample

__all__ = [
    "DIWIFCM",
    "WFKP",
    "FuzzyCMeans",
    "IntervalFuzzyCMeans",
    "KMeans",
    "KPrototypes",
    "ThreeWayKMeans",
]


class KMeans(OnEveryRow, _hard.KMeans):
    """`cluster_rs.KMeans`: searches on a sample, and converges on every row."""


class FuzzyCMeans(OnEveryRow, _fuzzy.FuzzyCMeans):
    """`cluster_rs.FuzzyCMeans`: starts from a sample, and converges on every row."""


class IntervalFuzzyCMeans(OnEveryRow, _fuzzy.IntervalFuzzyCMeans):
    """`cluster_rs.IntervalFuzzyCMeans`: starts from a sample, and converges on every row."""


class KPrototypes(OnEveryRow, _mixed.KPrototypes):
    """`cluster_rs.KPrototypes`: compares starts on a sample, and converges on every row."""


class WFKP(OnEveryRow, _mixed.WFKP):
    """`cluster_rs.WFKP`: learns its weights on a sample, and converges on every row."""


class ThreeWayKMeans(OnSample, _hard.ThreeWayKMeans):
    """`cluster_rs.ThreeWayKMeans`, fitted to a sample of about 100,000 rows."""


class DIWIFCM(OnSample, _fuzzy.DIWIFCM):
    """`cluster_rs.DIWIFCM`, fitted to a sample of about 100,000 rows."""
