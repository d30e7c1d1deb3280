"""Run by an interpreter that has only the wheel and what that requires."""

import importlib.resources

import cluster_rs

fitted = cluster_rs.KMeans(2).fit([[0], [2], [4], [20], [22]])
assert fitted.cluster_centers_.tolist() == [[2], [21]]
assert cluster_rs.KPrototypes(2).fit_predict([["a", 0], ["a", 1], ["b", 9]]).tolist() == [0, 0, 1]
assert cluster_rs.metrics.rand_score(fitted.labels_, list("aaabb")) == 1
for name in "py.typed", "_native.pyi":
    assert (importlib.resources.files(cluster_rs) / name).is_file()
try:
    import cluster_rs.dask
except ImportError as error:
    assert "cluster-rs[dask]" in str(error)
else:
    raise AssertionError("this environment has Dask, so it is not empty")
