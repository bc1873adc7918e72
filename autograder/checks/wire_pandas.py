"""pandas' objects, taken apart into plain data and built again.

A student's process sends the parts, so every name of a type or a time zone is checked before pandas sees it.
pandas is slow to load, and is imported only when one of its objects arrives.
"""

import datetime
import importlib
import math
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import numpy as np

from .values import Opaque
from .wire_limits import hashed_safely

NUMPY_NUMBERS = re.compile(r"bool|u?int(8|16|32|64)|float(16|32|64)|complex(64|128)")
NULLABLE_NUMBERS = re.compile(r"boolean|U?Int(8|16|32|64)|Float(32|64)")
TIMES = re.compile(r"(datetime|timedelta)64\[(s|ms|us|ns)\]")
PERIODS = re.compile(r"period\[\d{0,4}[A-Za-z]{1,3}(-[A-Z]{3})?\]")
ZONE_NAME = re.compile(r"\w{1,30}(/[\w+-]{1,30}){0,2}")


@dataclass(frozen=True, eq=False)
class Column:
    """The values of a Series, or of one level of an index."""

    values: Any


@dataclass(frozen=True, eq=False)
class Axis:
    """The labels of a table's rows or columns."""

    index: Any


def taken_apart(value: Any) -> tuple[Any, ...] | None:
    """A tag of `BUILDERS`, followed by its builder's arguments. None if the value is not one of pandas'."""
    pandas: Any = sys.modules.get("pandas")
    if not hasattr(pandas, "DataFrame"):
        return None
    if isinstance(value, pandas.DataFrame):
        return "frame", Axis(value.index), Axis(value.columns), *(Column(column) for _, column in value.items())
    if isinstance(value, pandas.Series):
        return "series", Axis(value.index), value.name, Column(value)
    if isinstance(value, Axis):
        levels = [Column(value.index.get_level_values(level)) for level in range(value.index.nlevels)]
        return "axis", list(value.index.names), isinstance(value.index, pandas.RangeIndex), *levels
    if isinstance(value, Column):
        return "column", *_column_parts(value.values, pandas)
    if value is pandas.NA or value is pandas.NaT:
        return ("missing",)
    if isinstance(value, pandas.Timestamp):
        return "timestamp", int(value.asm8.view("i8")), value.unit, _zone_parts(value.tz)
    if isinstance(value, pandas.Period):
        return "period", value.ordinal, str(pandas.PeriodDtype(value.freq))
    if isinstance(value, pandas.Interval):
        return "interval", value.left, value.right, value.closed
    return None


def _column_parts(values: Any, pandas: Any) -> tuple[Any, ...]:
    """The name of the type, and what `_column` needs for that type."""
    dtype, array = values.dtype, values.array
    name = str(dtype)
    if NUMPY_NUMBERS.fullmatch(name):
        return name, values.to_numpy()
    if NULLABLE_NUMBERS.fullmatch(name):
        return name, array.to_numpy(dtype.numpy_dtype, na_value=0), array.isna()
    if isinstance(dtype, pandas.DatetimeTZDtype):
        return f"datetime64[{dtype.unit}]", array.asi8, _zone_parts(dtype.tz)
    if TIMES.fullmatch(name) or PERIODS.fullmatch(name):
        return name, array.asi8, None
    if name == "category":
        return name, array.codes, Column(dtype.categories), bool(dtype.ordered)
    if isinstance(dtype, pandas.IntervalDtype):
        return "interval", Column(array.left), Column(array.right), array.closed
    if name in ("str", "string"):
        return name, array.to_numpy(object, na_value=None).tolist()
    return "object", values.tolist()


def _zone_parts(zone: Any) -> str | int | None:
    """A zone's name or, if it has none, its offset in seconds."""
    if zone is None:
        return None
    name = getattr(zone, "key", None) or getattr(zone, "zone", None)  # zoneinfo's or pytz's
    offset = zone.utcoffset(None) or datetime.timedelta()
    return name or int(offset.total_seconds())


def _pandas() -> Any:
    return importlib.import_module("pandas")


def _frame(rows: Axis, names: Axis, *columns: Column) -> Any:
    by_number = {number: _unlabelled(column) for number, column in enumerate(columns)}
    if any(len(column) != len(rows.index) for column in by_number.values()):
        raise ValueError("not a table")
    frame = _pandas().DataFrame(by_number, index=range(len(rows.index)))
    frame.index, frame.columns = _index_of(rows), _index_of(names)
    return frame


def _series(rows: Axis, name: Any, column: Column) -> Any:
    series = _unlabelled(column)
    series.index, series.name = _index_of(rows), name
    return series


def _unlabelled(column: Column) -> Any:
    """Naming the type keeps pandas from guessing another."""
    values = _values_of(column)
    return _pandas().Series(values, dtype=values.dtype)


def _axis(names: list[Any], is_range: bool, *levels: Column) -> Axis:
    pandas, indexes = _pandas(), [_labels(level) for level in levels]
    if len(indexes) != 1:
        return Axis(pandas.MultiIndex.from_arrays(indexes, names=names))
    [index], [name] = indexes, names
    if is_range is True and index.equals(pandas.RangeIndex(len(index))):
        index = pandas.RangeIndex(len(index))
    return Axis(index.rename(name))


def _labels(column: Any) -> Any:
    values = _values_of(column)
    if values.dtype == object:
        hashed_safely(values.tolist())
    return _pandas().Index(values, dtype=values.dtype, tupleize_cols=False)


def _column(name: str, *parts: Any) -> Column:
    pandas = _pandas()
    match name, *parts:
        case _, np.ndarray(ndim=1) as numbers if NUMPY_NUMBERS.fullmatch(name):
            return Column(numbers.astype(name))
        case _, np.ndarray(ndim=1) as numbers, np.ndarray() as missing if NULLABLE_NUMBERS.fullmatch(name):
            values = pandas.array(numbers.astype(pandas.api.types.pandas_dtype(name).numpy_dtype), dtype=name)
            values[missing.astype(bool)] = pandas.NA
            return Column(values)
        case _, np.ndarray(ndim=1) as ticks, zone if TIMES.fullmatch(name):
            times = pandas.array(ticks.astype("i8").view(name))
            return Column(times if zone is None else times.tz_localize("UTC").tz_convert(_zone(zone)))
        case _, np.ndarray(ndim=1) as ordinals, None if PERIODS.fullmatch(name):
            return Column(pandas.arrays.PeriodArray(ordinals.astype("i8"), dtype=pandas.PeriodDtype(name)))
        case "category", np.ndarray(ndim=1) as codes, categories, bool(ordered):
            return Column(pandas.Categorical.from_codes(codes, _labels(categories), ordered))
        case "interval", left, right, str(closed):
            return Column(pandas.arrays.IntervalArray.from_arrays(_labels(left), _labels(right), closed))
        case "str" | "string", list(texts) if all(isinstance(text, str | None) for text in texts):
            return Column(pandas.Series(texts, dtype=name).array if _knows(name) else _objects(texts))
        case "object", list(cells):
            return Column(_objects(cells))
    raise ValueError("not a column")


def _knows(text_type: str) -> bool:
    """Before pandas 3, "str" is no type of its own, and asking for it turns a missing value into the word "None"."""
    return bool(_pandas().api.types.pandas_dtype(text_type).kind == "O")


def _objects(cells: list[Any]) -> Any:
    """A Series offers its cells as attributes, and numpy takes a dict under one such name for an address in memory."""
    safe = (Opaque("dict") if isinstance(cell, dict) else cell for cell in cells)
    return np.fromiter(safe, dtype=object, count=len(cells))


def _values_of(column: Column) -> Any:
    if not isinstance(column, Column):
        raise ValueError("not a column")
    return column.values


def _index_of(axis: Axis) -> Any:
    if not isinstance(axis, Axis):
        raise ValueError("not labels")
    return axis.index


def _zone(zone: Any) -> datetime.tzinfo:
    if isinstance(zone, str) and ZONE_NAME.fullmatch(zone):
        return ZoneInfo(zone)
    return datetime.timezone(datetime.timedelta(seconds=zone))


def _timestamp(ticks: int, unit: Any, zone: Any) -> Any:
    moment = _pandas().Timestamp(np.datetime64(int(ticks), unit))
    return moment if zone is None else moment.tz_localize("UTC").tz_convert(_zone(zone))


def _period(ordinal: int, name: str) -> Any:
    if not PERIODS.fullmatch(name):
        raise ValueError("not a period")
    return _pandas().Period(ordinal=int(ordinal), freq=_pandas().PeriodDtype(name).freq)


def _interval(left: Any, right: Any, closed: str) -> Any:
    return _pandas().Interval(left, right, closed)


class Builder(NamedTuple):
    build: Callable[..., Any]
    cost: int  # in units of about 30 microseconds


BUILDERS = {
    "frame": Builder(_frame, cost=20),
    "series": Builder(_series, cost=5),
    "axis": Builder(_axis, cost=10),
    "column": Builder(_column, cost=15),
    "missing": Builder(lambda: math.nan, cost=0),
    "timestamp": Builder(_timestamp, cost=1),
    "period": Builder(_period, cost=2),
    "interval": Builder(_interval, cost=1),
}
