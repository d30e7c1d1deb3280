"""Reading pandas and polars frames, and adding columns to them. Neither library is required."""

import sys
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Codes: TypeAlias = NDArray[np.int64]


class Column(NamedTuple):
    """A column as the compiled half takes it. The values of text and categories index `names`."""

    name: str
    kind: str
    values: NDArray[Any]
    missing: NDArray[np.bool_] | None = None
    names: Sequence[str] = ()


def _is(value: Any, library: str, name: str) -> bool:
    """An object of a library can exist only once that has been imported."""
    return library in sys.modules and isinstance(value, getattr(sys.modules[library], name))


def is_polars_frame(value: Any) -> bool:
    return _is(value, "polars", "DataFrame")


def is_frame(value: Any) -> bool:
    return _is(value, "pandas", "DataFrame") or is_polars_frame(value)


def is_series(value: Any) -> bool:
    return _is(value, "pandas", "Series") or _is(value, "polars", "Series")


def as_frame(value: Any, name: str) -> Any:
    if _is(value, "polars", "LazyFrame"):
        return value.collect()
    if not is_frame(value):
        raise TypeError(
            f"{name} is of the type {type(value).__name__}, but it must be a pandas or polars "
            "DataFrame; for an array, use an estimator such as cluster_rs.KMeans"
        )
    return value


def split(table: Any) -> list[Any]:
    """The columns of a frame or a matrix."""
    if _is(table, "pandas", "DataFrame"):
        return [column for _, column in table.items()]
    return list(table.get_columns() if is_frame(table) else table.T)


def kind(column: Any) -> str:
    """numbers, integers, durations, booleans, dates, timestamps, categories or text."""
    if _is(column, "polars", "Series"):
        return _polars_kind(column.dtype)
    if str(column.dtype).startswith(("category", "dictionary")):
        return "categories"
    if column.dtype == object:
        return _object_kind(column)
    if column.dtype.kind == "c":
        raise ValueError("Complex data not supported; give the two parts as columns of their own")
    if str(column.dtype).startswith("decimal"):
        return "numbers"
    kinds = {"f": "numbers", "i": "integers", "u": "integers", "b": "booleans"}
    return {**kinds, "M": "timestamps", "m": "durations"}.get(column.dtype.kind, "text")


def _object_kind(column: Any) -> str:
    if not is_series(column):
        is_text = any(isinstance(cell, str | bytes | bool | np.bool_) for cell in column)
        return "text" if is_text else "numbers"
    inferred = sys.modules["pandas"].api.types.infer_dtype(column, skipna=True)
    if inferred in ("integer", "floating", "mixed-integer-float", "decimal", "empty"):
        return "numbers"
    return "booleans" if inferred == "boolean" else "text"


def _polars_kind(dtype: Any) -> str:
    polars = sys.modules["polars"]
    if dtype.is_numeric() or dtype == polars.Null:
        return "integers" if dtype.is_integer() else "numbers"
    kinds = {
        polars.Boolean: "booleans",
        polars.Date: "dates",
        polars.Datetime: "timestamps",
        polars.Duration: "durations",
        polars.Categorical: "categories",
        polars.Enum: "categories",
    }
    return kinds.get(dtype.base_type(), "text")


def numbers(column: Any) -> NDArray[np.floating[Any]]:
    """float32 if the column is, and otherwise float64. NaN is a missing cell, and a duration is
    in seconds."""
    is_single = str(column.dtype).lower() in ("float32", "float[pyarrow]")
    dtype = np.float32 if is_single else np.float64
    if _is(column, "polars", "Series"):
        if _polars_kind(column.dtype) == "durations":
            column = column.dt.total_microseconds() / 1e6
        column = (column if is_single else column.cast(float)).to_numpy()
    elif is_series(column):
        column = column.dt.total_seconds() if column.dtype.kind == "m" else column
        column = column.to_numpy(dtype=dtype, na_value=np.nan)
    elif column.dtype == object:
        column = [np.nan if _is_missing(cell) else cell for cell in column]
    return np.require(np.asarray(column, dtype=dtype), requirements="A")


def _is_missing(cell: Any) -> bool:
    is_nan = isinstance(cell, float | np.floating) and cell != cell
    return cell is None or bool(is_nan) or type(cell).__name__ in ("NAType", "NaTType")


def factorize(column: Any) -> tuple[Codes, list[Any]]:
    """Each cell's code, or -1 if it is missing, and the levels in order of first appearance."""
    if _is(column, "pandas", "Series"):
        try:
            codes, levels = column.factorize()
        except TypeError:  # Cells such as lists cannot be hashed.
            codes, levels = column.map(str, na_action="ignore").factorize()
        return codes.astype(np.int64, copy=False), levels.tolist()
    if is_series(column):
        return _factorize_polars(column)
    if column.dtype == object:
        places: dict[Any, int] = {}
        codes = [
            -1 if _is_missing(cell) else places.setdefault(cell, len(places)) for cell in column
        ]
        return np.array(codes, dtype=np.int64), list(places)
    levels, firsts, codes = np.unique(column, return_index=True, return_inverse=True)
    order = np.argsort(firsts)
    order = order[levels[order] == levels[order]]  # NaN is no level.
    ranks = np.full(len(levels), -1, dtype=np.int64)
    ranks[order] = np.arange(len(order))
    return ranks[codes], levels[order].tolist()


def _factorize_polars(column: Any) -> tuple[Codes, list[Any]]:
    polars = sys.modules["polars"]
    if column.dtype.is_nested() or column.dtype == polars.Object:
        cells = [None if cell is None else str(cell) for cell in column.to_list()]
        column = polars.Series(cells, dtype=polars.String)
    elif column.dtype.is_float():
        column = column.fill_nan(None)
    elif kind(column) == "categories":
        column = column.cast(polars.String)
    levels = column.drop_nulls().unique(maintain_order=True)
    if levels.is_empty():
        return np.full(len(column), -1, dtype=np.int64), []
    codes = column.replace_strict(levels, np.arange(len(levels)), default=-1)
    return codes.to_numpy().astype(np.int64, copy=False), levels.to_list()


def _wholes(column: Any) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    """Integers, booleans, days or microseconds, and which of them are missing."""
    if not _is(column, "pandas", "Series"):
        column = column.dt.epoch("us") if kind(column) == "timestamps" else column
        return column.to_physical().fill_null(
            strategy="zero"
        ).to_numpy(), column.is_null().to_numpy()
    missing = column.isna().to_numpy()
    if column.dtype.kind == "M":
        moments = sys.modules["pandas"].to_datetime(column, utc=True).dt.tz_localize(None)
        return moments.to_numpy("datetime64[us]", na_value=np.datetime64("NaT")), missing
    filled = column.fillna(False if column.dtype.kind == "b" else 0) if missing.any() else column
    return filled.to_numpy(np.uint64 if column.dtype.kind == "u" else np.int64), missing


def typed_columns(frame: Any) -> list[Column]:
    def typed(name: str, column: Any) -> Column:
        own = kind(column)
        if own in ("text", "categories"):
            codes, levels = factorize(column)
            return Column(name, own, codes, codes < 0, [str(level) for level in levels])
        if own not in ("numbers", "durations") and "128" not in str(column.dtype):
            values, missing = _wholes(column)
            if values.dtype != np.uint64 or values.max(initial=0) < 2**63:
                return Column(name, own, values.astype(np.int64), missing)
        return Column(name, "numbers", numbers(column))

    return [typed(str(name), own) for name, own in zip(frame.columns, split(frame), strict=True)]


def with_columns(frame: Any, added: Sequence[tuple[str, NDArray[Any], list[str] | None]]) -> Any:
    """A frame of the same library with more columns. NaN and a code of -1 are missing cells."""
    if _is(frame, "pandas", "DataFrame"):
        pandas = sys.modules["pandas"]
        columns = {name: _pandas_cells(cells, names) for name, cells, names in added}
        if frame.columns.nlevels > 1:
            return frame.assign(**columns)
        # Three times as quick as `assign` on a small frame.
        joined = pandas.concat([frame, pandas.DataFrame(columns, frame.index, copy=False)], axis=1)
        joined.attrs, joined.columns.name = frame.attrs, frame.columns.name
        return joined
    return frame.with_columns(
        [_polars_cells(cells, names).alias(name) for name, cells, names in added]
    )


@lru_cache(maxsize=32)
def _categories(names: tuple[str, ...]) -> Any:
    return sys.modules["pandas"].CategoricalDtype(list(names))


def _pandas_cells(cells: NDArray[Any], names: list[str] | None) -> Any:
    pandas = sys.modules["pandas"]
    if names is not None:
        return pandas.Categorical.from_codes(cells, dtype=_categories(tuple(names)))
    return cells if cells.dtype.kind == "f" else pandas.arrays.IntegerArray(cells, cells < 0)


def _polars_cells(cells: NDArray[Any], names: list[str] | None) -> Any:
    polars = sys.modules["polars"]
    if cells.dtype.kind == "f":
        return polars.Series(cells, nan_to_null=True)
    codes = polars.Series(cells).replace(-1, None)
    return codes if names is None else polars.Series(names, dtype=polars.String).gather(codes)
