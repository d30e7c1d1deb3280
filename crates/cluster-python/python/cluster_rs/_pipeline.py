"""All that the `cluster` command does, on a data frame."""

from __future__ import annotations

import json
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._frames import as_frame, typed_columns, with_columns
from ._keywords import FitOptions, TableOptions, reworded, rewording, to_json
from ._warnings import ClusterWarning, warn

if TYPE_CHECKING:
    from typing_extensions import Unpack


def _table(frame: Any, name: str = "the frame") -> _native.Frame:
    return _native.Frame(name, typed_columns(frame))


def _warn_of(notices: Iterable[dict[str, str]]) -> None:
    for notice in notices:
        warn(ClusterWarning(reworded(notice["message"]), notice["code"]))


class Model:
    """What `fit` learned, by column name. Its files are those of `cluster fit --model`."""

    def __init__(self, model: _native.TableModel) -> None:
        self._model = model

    @property
    def method(self) -> str:
        return self._model.method()

    @property
    def k(self) -> int:
        return self._model.k()

    def predict(self, frame: Any, *, memberships: bool = False) -> Any:
        """The frame with the columns of `Clustering.rows` added.

        Columns match by name, in any order. Drift and unseen levels come with a warning.
        """
        frame = as_frame(frame, "frame")
        with rewording():
            added, notices = self._model.predict(typed_columns(frame), memberships)
        _warn_of(json.loads(notices))
        return with_columns(frame, added)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model file. An earlier file stays whole if that fails."""
        with rewording():
            self._model.save(path)

    def __repr__(self) -> str:
        return f"<cluster_rs.Model: {self.method}, k={self.k}>"


def load(path: str | PathLike[str]) -> Model:
    """Read a model file, from `Model.save` or from the command."""
    return Model(_native.TableModel.load(path))


class _Described:
    #: The object that the command prints with `--json`.
    summary: dict[str, Any]

    def __init__(self, description: str) -> None:
        described = json.loads(description)
        self.summary, self._text = described["summary"], reworded(described["text"])
        _warn_of(described["warnings"])

    def __repr__(self) -> str:
        return str(self._text).rstrip()


class Comparison(_Described):
    """Methods side by side. Printing it gives a table, and `summary` has the figures."""


class Clustering(_Described):
    """A clustered frame. Printing it gives the summary for people.

    Attributes
    ----------
    rows : the frame, with `cluster`, `confidence`, `region`, `also` and `flags` added.
    labels : each row's cluster, or -1 for a row that has none.
    summary : the object that the command prints with `--json`.
    model : assigns the rows of other frames.
    """

    rows: Any
    labels: NDArray[np.int64]
    model: Model

    def __init__(self, fit: _native.Clustering, frame: Any, call: str) -> None:
        added = fit.rows()
        self.rows, self.labels = with_columns(frame, added), added[0][1].copy()
        self.model = Model(fit.model())
        self._call = call
        self._report: _native.Clustering | str = fit
        super().__init__(fit.describe())

    def report(self, path: str | PathLike[str] | None = None) -> str:
        """The report as one HTML page that works offline. It is also written to `path`."""
        if not isinstance(self._report, str):
            self._report = self._report.report(self._call)
        if path is not None:
            Path(path).write_text(self._report, encoding="utf-8")
        return self._report

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_report": self.report()}


def fit(
    frame: Any,
    k: int | range | str = "auto",
    *,
    by: str | int | None = None,
    init: Any = None,
    **options: Unpack[FitOptions],
) -> Clustering:
    """Cluster a pandas or polars frame as `cluster fit` does a file.

    It gives each column a role, picks the method, scales, chooses k, fits, scores and explains.

    Parameters
    ----------
    k : int, range or "auto"
    by : column
        Fit each of its values by itself.
    init : frame
        Start centres in the data's own units.
    options
        The command's, with `_` for `-`: truth, weight, ignore, columns, numeric, categorical, log,
        ordinal, column_weight, scale, distance, gamma, seed, precision, scores, method, preset,
        rank, n_init, max_iter, tol, runs, attributes, core, fuzziness, missing_strategy, neighbors,
        keep_neighbors and memberships.
    """
    frame, keywords = as_frame(frame, "frame"), to_json(k, options, FitOptions.__annotations__)
    with rewording():
        start = None if init is None else _table(as_frame(init, "init"), "init")
        fitted = _native.Clustering(_table(frame), keywords, start, None if by is None else str(by))
    given = {"k": k, "by": by, **options}
    spelled = [f"{name}={value!r}" for name, value in given.items() if value is not None]
    call = ", ".join(["frame", *spelled, *([] if init is None else ["init=centers"])])
    return Clustering(fitted, frame, f"cluster_rs.fit({call})")


def compare(
    frame: Any, k: int | range | str = "auto", **options: Unpack[TableOptions]
) -> Comparison:
    """Fit every method that suits a frame, as `cluster compare` does."""
    frame, keywords = as_frame(frame, "frame"), to_json(k, options, TableOptions.__annotations__)
    with rewording():
        described = _native.compare(_table(frame), keywords)
    return Comparison(described)
