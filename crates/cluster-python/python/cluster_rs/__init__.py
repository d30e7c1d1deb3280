"""Fast clustering for real tables: numbers, categories and missing cells.

`fit` takes a data frame as it is. The estimators follow scikit-learn's conventions.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ._native import VERSION as __version__
from ._pipeline import Clustering, Comparison, Model, compare, fit, load
from ._threads import get_num_threads, set_num_threads
from ._warnings import ClusterWarning

# Importing scikit-learn takes about a second, so it waits until something needs it.
_DEFERRED = {
    "KMeans": "._hard",
    "ThreeWayKMeans": "._hard",
    "FuzzyCMeans": "._fuzzy",
    "IntervalFuzzyCMeans": "._fuzzy",
    "DIWIFCM": "._fuzzy",
    "KPrototypes": "._mixed",
    "WFKP": "._mixed",
}

if TYPE_CHECKING:
    from . import metrics
    from ._fuzzy import DIWIFCM, FuzzyCMeans, IntervalFuzzyCMeans
    from ._hard import KMeans, ThreeWayKMeans
    from ._mixed import WFKP, KPrototypes
else:

    def __getattr__(name: str) -> Any:
        if name in ("dask", "metrics"):
            return import_module(f".{name}", __name__)
        if name not in _DEFERRED:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_DEFERRED[name], __name__), name)

    def __dir__() -> list[str]:
        return __all__


__all__ = [
    "DIWIFCM",
    "WFKP",
    "ClusterWarning",
    "Clustering",
    "Comparison",
    "FuzzyCMeans",
    "IntervalFuzzyCMeans",
    "KMeans",
    "KPrototypes",
    "Model",
    "ThreeWayKMeans",
    "__version__",
    "compare",
    "fit",
    "get_num_threads",
    "load",
    "metrics",
    "set_num_threads",
]
