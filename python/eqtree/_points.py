"""Turns arrays and tables into the rows that the engine answers."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._errors import InputError
from ._models import is_instance


class Points(NamedTuple):
    rows: NDArray[Any]  # one for each point
    float32: Sequence[bool]  # for each input, whether its values were given in that type
    shape: tuple[int, ...]  # of the axes before the points' own


class Table(NamedTuple):
    labels: list[object]
    column: Callable[[int], Any]  # by its place


def read(x: Any, width: int, match: Callable[[tuple[str, ...]], Sequence[int]]) -> Points:
    """Read points of that width. match finds the column of each input among names."""
    table = _table(x)
    if table is None:
        return _read_array(_numbers(x.detach().cpu() if hasattr(x, "detach") else x, "a point"), width)
    places: Sequence[int] = range(len(table.labels))
    if table.labels != list(places):  # else they are the numbers that pandas gives to columns without names
        places = match(tuple(map(str, table.labels)))
    elif len(places) != width:
        raise InputError(f"a point has {width} values for this tree, and the table's rows have {len(places)}")
    columns = [_numbers(table.column(place), f"the column {table.labels[place]!r}") for place in places]
    rows = np.stack([column.astype(float) for column in columns], axis=-1)
    return Points(rows.reshape(-1, width), [column.dtype.type is np.float32 for column in columns], rows.shape[:-1])


def write(points: Points, path: Path) -> Path:
    """Write points as CSV, each value as the shortest decimal of its own type."""
    kinds = [np.float32 if single else np.float64 for single in points.float32]
    columns = [column.astype(kind).astype(str) for column, kind in zip(points.rows.T, kinds, strict=True)]
    path.write_text("".join(",".join(row) + "\n" for row in zip(*columns, strict=True)))
    return path


def _table(x: Any) -> Table | None:
    """Return the labelled columns of x, if it has any."""
    if isinstance(x, np.ndarray | np.void):
        fields = x.dtype.names
        return None if fields is None else Table(list(fields), lambda place: x[fields[place]])
    if is_instance(x, "pandas", "DataFrame"):
        return Table(list(x.columns), lambda place: x.iloc[:, place])
    if is_instance(x, "pandas", "Series"):
        is_column = isinstance(x.name, str) and not any(isinstance(label, str) for label in x.index)
        return Table([x.name], lambda _: x) if is_column else Table(list(x.index), lambda place: x.iloc[place])
    if is_instance(x, "polars", "Series") and x.name:
        return Table([x.name], lambda _: x)
    names = getattr(x, "column_names", getattr(x, "columns", None))  # as in Arrow, and in Polars
    return None if names is None else Table(list(names), lambda place: x[names[place]])


def _numbers(values: Any, what: str) -> NDArray[Any]:
    array = np.asarray(values)
    if array.dtype.kind not in "biuf":
        raise InputError(f"{what} must hold real numbers, not {array.dtype}")
    if not np.isfinite(array).all():
        raise InputError(f"{what} holds NaN or infinity")
    return array


def _read_array(array: NDArray[Any], width: int) -> Points:
    for axes in reversed(range(max(array.ndim, 1))):
        if math.prod(array.shape[axes:]) == width:
            return Points(array.reshape(-1, width), [array.dtype.type is np.float32] * width, array.shape[:axes])
    raise InputError(f"a point has {width} values for this tree, and the array has the shape {array.shape}")
