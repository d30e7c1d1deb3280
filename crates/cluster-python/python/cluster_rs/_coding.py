"""Numbers and categories as one matrix: the numeric columns, and then the codes of the others."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import Matrix
from ._frames import factorize, kind, numbers

MAX_LEVELS = 10_000


@dataclass(frozen=True)
class Coding:
    #: What messages call each column.
    names: Sequence[Any]
    #: For each categorical column, its levels in order of first appearance.
    levels: dict[int, list[Any]]

    def __post_init__(self) -> None:
        for column, levels in self.levels.items():
            if len(levels) > MAX_LEVELS:
                raise ValueError(
                    f"column {self.names[column]!r} has over {MAX_LEVELS} levels; leave it out, "
                    "or merge the rare ones"
                )

    @property
    def numeric(self) -> list[int]:
        return [column for column in range(len(self.names)) if column not in self.levels]

    @property
    def order(self) -> list[int]:
        """For each column of the matrix, that of the table."""
        return self.numeric + list(self.levels)

    def learn(self, columns: Sequence[Any]) -> Coding:
        """The same columns, with the levels that these have."""
        return Coding(self.names, {at: factorize(columns[at])[1] for at in self.levels})

    def merge(self, parts: Iterable[Coding]) -> Coding:
        """The same columns, with the levels of all parts in turn."""
        seen: dict[int, dict[Any, None]] = {column: {} for column in self.levels}
        for part in parts:
            for column, levels in part.levels.items():
                seen[column].update(dict.fromkeys(levels))
        return Coding(self.names, {column: list(levels) for column, levels in seen.items()})

    def encode(self, columns: Sequence[Any]) -> Matrix:
        """A missing cell is NaN, and an unseen level gets the code after the last."""
        cells = [self._numbers(at, columns[at]) for at in self.numeric]
        dtype = np.result_type(*{own.dtype for own in cells}) if cells else np.dtype(np.float64)
        for at, known in self.levels.items():
            places = {level: code for code, level in enumerate(known)}
            codes, levels = factorize(columns[at])
            recoded = [places.get(level, len(known)) for level in levels]
            cells.append(np.array([*recoded, np.nan], dtype=dtype)[codes])
        return np.stack(cells).T

    def _numbers(self, at: int, column: Any) -> Matrix:
        cure = "convert it to numbers, or name it in categorical_features"
        if kind(column) in ("dates", "timestamps"):
            raise ValueError(f"column {self.names[at]!r} holds dates; {cure}")
        try:
            return numbers(column)
        except TypeError:
            raise
        except Exception as error:  # polars has exceptions of its own.
            raise ValueError(
                f"column {self.names[at]!r} is not numeric ({error}); {cure}"
            ) from None

    def decode(self, centers: Matrix) -> NDArray[Any]:
        """The table's own columns and levels."""
        if not self.levels:
            return centers
        table = np.empty(centers.shape, dtype=object)
        for column, cells in zip(self.order, centers.T.tolist(), strict=True):
            levels = self.levels.get(column)
            for row, cell in enumerate(cells):
                table[row, column] = cell if levels is None else [*levels, None][int(cell)]
        return table
