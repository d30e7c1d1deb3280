"""The command's options as keywords, and its messages in their terms."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Literal, TypeAlias, TypedDict

import numpy as np

from ._parameters import auto_or_fixed, is_auto, real, refuse

Columns: TypeAlias = "str | int | Iterable[str | int]"


class TableOptions(TypedDict, total=False):
    """What holds for any method."""

    truth: str | int | None
    weight: str | int | None
    ignore: Columns | None
    columns: Columns | None
    numeric: Columns | None
    categorical: Columns | None
    log: Columns | None
    ordinal: Mapping[Any, Iterable[Any]] | None
    column_weight: Mapping[Any, float] | None
    scale: Literal["auto", "standard", "minmax", "robust", "none"] | None
    distance: Literal["euclidean", "mahalanobis"]
    gamma: float | None
    seed: int
    precision: Literal["f32", "f64"]
    scores: Literal["none", "fast", "exact"]


class FitOptions(TableOptions, total=False):
    """Those, and the method with its own settings."""

    method: Literal[
        "auto", "kmeans", "three-way", "fcm", "ifcm", "di-wifcm", "kprototypes", "fkp", "wfkp"
    ]
    preset: Literal["default", "paper"]
    rank: Columns | None
    n_init: int | None
    max_iter: int | None
    tol: float | None
    runs: int | None
    attributes: float | None
    core: float | None
    fuzziness: float | Literal["auto"] | None
    missing_strategy: Literal["wds", "pds", "ocs", "nps"] | None
    neighbors: int | None
    keep_neighbors: bool
    memberships: bool


def to_json(k: Any, options: Mapping[str, Any], allowed: Iterable[str]) -> str:
    for name in sorted(options.keys() - set(allowed))[:1]:
        raise TypeError(
            f"there is no option {name!r}; the options are {', '.join(sorted(allowed))}"
        )
    given = {name: value for name, value in options.items() if value is not None}
    if is_auto(given.get("method")):
        del given["method"]
    return json.dumps({"k": _spell_k(k), **{name: _plain(name, given[name]) for name in given}})


def _spell_k(k: Any) -> str:
    if not isinstance(k, range):
        return str(k)
    if k.step != 1 or not k:
        raise refuse("k", k, "a number, 'auto', or a range with a step of 1")
    return f"{k[0]}..{k[-1]}"


def _plain(name: str, value: Any) -> Any:
    if name in ("truth", "weight"):
        return str(value)
    if name in ("ignore", "columns", "numeric", "categorical", "log", "rank"):
        return _strings(value)
    if name in ("ordinal", "column_weight") and not isinstance(value, Mapping):
        raise refuse(name, value, "a dict with columns as its keys")
    if name == "ordinal":
        return [(str(column), _strings(levels)) for column, levels in value.items()]
    if name == "column_weight":
        return [(str(column), real(name, weight)) for column, weight in value.items()]
    if name == "fuzziness":
        return auto_or_fixed(name, value)
    value = value.item() if isinstance(value, np.generic) else value
    return value if isinstance(value, int | str) else real(name, value, "a name or a finite number")


def _strings(values: Any) -> list[str]:
    is_one = isinstance(values, str) or not isinstance(values, Iterable)
    return [str(value) for value in ([values] if is_one else values)]


_KEYWORDS = [*FitOptions.__annotations__, "by", "init"]
_FLAGS = "|".join(name.replace("_", "-") for name in _KEYWORDS)
_CHOICES = "auto|standard|minmax|robust|none|mahalanobis|exact|paper|kmeans|three-way|i?fcm|"
_CHOICES += "di-wifcm|kprototypes|w?fkp|wds|pds|ocs|nps"


def reworded(text: str) -> str:
    """`use --method wfkp` becomes `use method="wfkp"`."""

    def keyword(match: re.Match[str]) -> str:
        return match[1].replace("-", "_") + "=" + (f'"{match[2]}"' if match[2] else "")

    text = re.sub(rf"(?<![\w\"-])--({_FLAGS})(?![\w-])(?: ({_CHOICES})\b)?", keyword, text)
    text = re.sub(r'pass --missing=".*?"', "make it a missing cell", text)
    return re.sub(r"(?<= )-k\b( (?=\d))?", "k=", text.replace(" --json ", " `summary` "))


@contextmanager
def rewording() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(reworded(str(error))) from None
