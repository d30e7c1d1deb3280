"""The peers of the readers and the writers. The answer is the sum of the first column."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pandas
import polars
from common import Job, Timings, timed
from scipy.io import arff

READERS: dict[str, Callable[[Path], Any]] = {
    ".csv": polars.read_csv,
    ".gz": polars.read_csv,
    ".parquet": polars.read_parquet,
    ".xlsx": polars.read_excel,
    ".jsonl": polars.read_ndjson,
    ".arff": lambda path: arff.loadarff(path)[0],
}


def write_arff(frame: Any, path: Path) -> None:
    lines = ["@relation rows"]
    for column in frame:
        kind = "numeric" if column.dtype.is_numeric() else "{" + ",".join(column.unique()) + "}"
        lines.append(f"@attribute {column.name} {kind}")
    path.write_text("\n".join([*lines, "@data", frame.write_csv(include_header=False)]))


WRITERS: dict[str, Callable[[Any, Path], Any]] = {
    ".csv": polars.DataFrame.write_csv,
    ".gz": partial(polars.DataFrame.write_csv, compression="gzip"),
    ".parquet": partial(polars.DataFrame.write_parquet, compression="snappy"),
    ".xlsx": polars.DataFrame.write_excel,
    ".jsonl": polars.DataFrame.write_ndjson,
    ".arff": write_arff,
}


def read(job: Job) -> Timings:
    path = Path(job["path"])
    reader = pandas.read_csv if job["peer"] == "pandas" else READERS[path.suffix]
    return {job["peer"]: timed(partial(reader, path), lambda frame: frame["x0"].sum())}


def write(job: Job) -> Timings:
    frame = polars.read_csv(job["path"]).with_columns(cluster=polars.int_range(polars.len()) % 16)
    to = Path(job["to"])

    def work() -> None:
        to.unlink(missing_ok=True)
        WRITERS[to.suffix](frame, to)

    return {"polars": timed(work, lambda _: READERS[to.suffix](to)["x0"].sum())}


JOBS = ("read", "write")
