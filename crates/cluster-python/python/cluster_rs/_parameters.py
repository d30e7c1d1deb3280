"""Checks of parameters, so that an error uses the caller's name for them."""

import math
from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any, TypeVar

Choice = TypeVar("Choice")


def refuse(name: str, value: Any, expected: str) -> ValueError:
    return ValueError(f"{name} is {value!r}, but it must be {expected}")


def whole(name: str, value: Any, *, least: int = 1, most: int = 2**31 - 1) -> int:
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral)
        or not least <= int(value) <= most
    ):
        raise refuse(name, value, f"a whole number from {least} to {most}")
    return int(value)


def real(name: str, value: Any, expected: str = "a finite number") -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not math.isfinite(value):
        raise refuse(name, value, expected)
    return float(value)


def one_of(name: str, value: Any, choices: dict[str, Choice], other: str = "") -> Choice:
    if not isinstance(value, str) or value not in choices:
        raise refuse(name, value, " or ".join([*map(repr, choices), *filter(None, [other])]))
    return choices[value]


def is_auto(value: Any) -> bool:
    return isinstance(value, str) and value == "auto"


def auto_or_fixed(name: str, value: Any, auto: str = "auto") -> str | dict[str, float]:
    """The JSON of a setting that is either chosen by the rule `auto` or given as a number."""
    return auto if is_auto(value) else {"fixed": real(name, value, "'auto' or a finite number")}


def position(name: str, column: Any, names: Sequence[Any], count: int) -> int:
    """The place of a column that is given by its name or its index."""
    if not isinstance(column, str):
        return whole(f"a column index in {name}", column, least=-count, most=count - 1) % count
    if column not in names:
        known = (
            f"its columns are {list(names)[:20]}" if names else "it has no names, so use indices"
        )
        raise ValueError(f"{name} names the column {column!r}, which X lacks; {known}")
    return names.index(column)
