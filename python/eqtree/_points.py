"""Turns arrays and tables into the rows that the engine answers."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ._errors import InputError
from ._models import is_instance


class Points(NamedTuple):
    rows: NDArray[Any]  # one for each point
    float32: Sequence[bool]  # for each input, whether its values were given in that type
    shape: tuple[int, ...]  # of the axes before the points' own


class Table(NamedTuple):
    labels: list[Any]
    column: Callable[[int], Any]  # by its place

    @property
    def is_labelled(self) -> bool:
        """Tell names from the numbers that pandas gives to columns without any."""
        return self.labels != list(range(len(self.labels)))


def read(x: Any, names: Sequence[str], match: Callable[[tuple[str, ...]], Sequence[int]]) -> Points:
    """Read points with a value for each name. match finds the column of each among a table's labels."""
    given, width = table(x), len(names)
    if given is None:
        return _read_array(_numbers(x, "a point"), names)
    places: Sequence[int] = range(len(given.labels))
    if given.is_labelled:
        places = match(tuple(map(str, given.labels)))
    require_width(len(places), names, "the table's rows have")
    columns = _aligned([_finite_column(given, place) for place in places])
    rows = np.stack([column.astype(float) for column in columns], axis=-1)
    return Points(rows.reshape(-1, width), [column.dtype.type is np.float32 for column in columns], rows.shape[:-1])


def require_width(width: int, names: Sequence[str], what: str) -> None:
    if width != len(names):
        raise InputError(f"a point has {len(names)} values here, and {what} {width}")


def write_table(given: Table, needed: Collection[object], path: Path) -> Path:
    """Write the columns of numbers with their header, for the engine to choose from. Those needed must be finite."""
    labels, columns = [], []
    for place, label in enumerate(given.labels):
        column = _finite_column(given, place) if label in needed else _array(given.column(place))
        if column.dtype.kind in "biuf":
            labels.append(label)
            columns.append(column.astype(int) if column.dtype.kind == "b" else column)
    texts = {place: column.ravel().astype(str) for place, column in enumerate(_aligned(columns))}
    pd.DataFrame(texts).to_csv(path, index=False, header=labels)
    return path


def table(x: Any) -> Table | None:
    """Return the labelled columns of x, if it has any."""
    if isinstance(x, np.ndarray | np.void):
        fields = x.dtype.names
        return None if fields is None else Table(list(fields), lambda place: x[fields[place]])
    if isinstance(x, pd.DataFrame):
        return Table(list(x.columns), lambda place: x.iloc[:, place])
    if isinstance(x, pd.Series):
        is_column = isinstance(x.name, str) and not any(isinstance(label, str) for label in x.index)
        return Table([x.name], lambda _: x) if is_column else Table(list(x.index), lambda place: x.iloc[place])
    if is_instance(x, "polars", "Series") and x.name:
        return Table([x.name], lambda _: x)
    if isinstance(x, Mapping):
        return Table(list(x), list(x.values()).__getitem__)
    names = getattr(x, "column_names", getattr(x, "columns", None))  # as in Arrow, and in Polars
    return None if names is None else Table(list(names), lambda place: x[names[place]])


def _array(values: Any) -> NDArray[Any]:
    """Make numbers of objects where they all are, as in a row of mixed columns. What is missing becomes NaN."""
    try:
        array = np.asarray(values.detach().cpu() if hasattr(values, "detach") else values)
    except ValueError:
        raise InputError("the points differ in length") from None
    if array.dtype == object:
        items = [math.nan if item is None or item is pd.NA else item for item in array.flat]
        if all(np.isscalar(item) for item in items):
            return np.array(items).reshape(array.shape)
    return array


def _numbers(values: Any, what: str) -> NDArray[Any]:
    array = _array(values)
    if array.dtype.kind not in "biuf":
        raise InputError(f"{what} must hold real numbers, not {array.dtype}")
    return array


def _finite_column(given: Table, place: int) -> NDArray[Any]:
    values, what = given.column(place), f"the column {given.labels[place]!r}"
    array = _numbers(values, what)
    if len(bad := np.flatnonzero(~np.isfinite(array))):
        row = values.index[bad[0]] if isinstance(values, pd.Series) else bad[0]
        raise InputError(f"{what} holds {_fault(array.flat[bad[0]])}" + (f" in row {row}" if array.ndim else ""))
    return array


def _fault(value: float) -> str:
    return "NaN" if math.isnan(value) else "infinity"


def _aligned(columns: Sequence[NDArray[Any]]) -> Sequence[NDArray[Any]]:
    """Repeat the single values of a dict beside its columns."""
    if len({column.shape for column in columns} - {()}) > 1:
        raise InputError(f"the columns differ in shape: {', '.join(str(column.shape) for column in columns)}")
    return np.broadcast_arrays(*columns)


def _read_array(array: NDArray[Any], names: Sequence[str]) -> Points:
    width = len(names)
    for axes in reversed(range(max(array.ndim, 1))):
        if math.prod(array.shape[axes:]) == width:
            rows = array.reshape(-1, width)
            if not np.isfinite(rows).all():
                row, column = np.argwhere(~np.isfinite(rows))[0]
                which = f"row {', '.join(map(str, np.unravel_index(row, array.shape[:axes])))}" if axes else "the point"
                raise InputError(f"{which} holds {_fault(rows[row, column])} in column {column} ({names[column]})")
            return Points(rows, [array.dtype.type is np.float32] * width, array.shape[:axes])
    raise InputError(f"a point has {width} values here, and the array has the shape {array.shape}")
