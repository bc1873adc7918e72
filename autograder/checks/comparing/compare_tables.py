"""Comparing a Series or a DataFrame by its labels."""

from collections import Counter
from collections.abc import Hashable
from typing import Any

import numpy as np

from ..reaching.kinds import kind_of
from ..values import is_table
from .mismatch import Mismatch, Pair, Rules, counted, mid_sentence, quoted, wrong_kind
from .table_cells import MISSING, MISSING_CODE, ColumnPair, as_key
from .table_rows import Rows, lined_up

MOST_LABELS_SHOWN = 8


def has_no_labels(table: Any) -> bool:
    """Whether its labels only count from 0, so that an array says as much."""
    return all(map(_only_counts, table.axes))


def expect_table(got: Any, want: Any, rules: Rules, what: str) -> None:
    """Says the first thing that is wrong, in order: the type, the columns, the rows, the cells."""
    if not is_table(got) or got.ndim != want.ndim:
        raise wrong_kind(got, f"{what} should be {kind_of(want)}")
    if want.ndim == 1:
        named = [(what, got, want)]
    else:
        places = _column_places(got, want, what)
        named = [
            (f"The column {quoted(name)} of {mid_sentence(what)}", got.iloc[:, place], want.iloc[:, number])
            for number, (name, place) in enumerate(zip(want.columns, places, strict=True))
        ]
    by_label = _labels_matter(got, want, rules) if rules.row_labels is None else rules.row_labels
    got_labels, want_labels = _row_codes(got, want, by_label, what)
    columns = [ColumnPair.of(ours, theirs, rules) for _, ours, theirs in named]
    rows = lined_up(got_labels, want_labels, columns)
    # Without its labels, a lone column of numbers has only their order to say which is which.
    in_order = rules.ordered or (rules.row_labels is None and not by_label and len(columns) < 2)
    if in_order:
        unmoved = np.arange(len(want))
        if (got_labels == want_labels).all() and all(column.agree(unmoved).all() for column in columns):
            return
        if all(column.agree(rows).all() for column in columns):
            raise Mismatch(f"{what} has the right rows, but in the wrong order.")
    wrong = [number for number, column in enumerate(columns) if not column.agree(rows).all()]
    if wrong:
        name, ours, theirs = named[wrong[0]]
        others = _other_columns(len(wrong), len(columns))
        labels = want.index if by_label else _row_names(want, rows)
        raise _wrong_cells(name, ours.iloc[rows], theirs, columns[wrong[0]], rows, labels, others)


def _only_counts(index: Any) -> bool:
    return _is_numbering(index) and bool((index == np.arange(len(index))).all())


def _is_numbering(index: Any) -> bool:
    return index.nlevels == 1 and index.name is None and (index.dtype.kind in "iu" or not len(index))


def _labels_matter(got: Any, want: Any, rules: Rules) -> bool:
    """Labels that only count the rows, as after `reset_index` or `merge`, say nothing about which row is which."""
    if not _is_numbering(want.index) or not _is_numbering(got.index):
        return True
    if want.ndim == 2 and want.shape[1] > 1:  # a row is known by its cells, so either table may have been renumbered
        return not _only_counts(want.index) and not _only_counts(got.index)
    return not _only_counts(want.index) or (not rules.ordered and _only_counts(got.index.sort_values()))


def _column_places(got: Any, want: Any, what: str) -> list[int]:
    """Where in the student's table each of the wanted columns is."""
    places = {key: place for place, key in enumerate(_numbered_keys(got.columns))}
    wanted = _numbered_keys(want.columns)
    missing = [name for name, key in zip(want.columns, wanted, strict=True) if key not in places]
    detail = f"Its columns are {_listed(got.columns)}, and should be {_listed(want.columns)}."
    if missing and got.shape == want.shape[::-1] and Counter(_keys(got.index)) == Counter(_keys(want.columns)):
        raise Mismatch(f"{what} has its rows and its columns the wrong way round.", detail)
    if in_index := [name for name in missing if name in got.index.names]:
        raise Mismatch(f"{what} lacks the column {quoted(in_index[0])}, and has that as its row labels.", detail)
    if missing:
        message = f"{what} lacks {counted(len(missing), 'column')}, such as the column {quoted(missing[0])}."
        if len(missing) == 1:
            message = f"{what} lacks the column {quoted(missing[0])}."
        raise Mismatch(message, detail, lacks=True)
    if labels := [
        name for name in want.index.names if name is not None and (as_key(name), 1) in places.keys() - wanted
    ]:
        raise Mismatch(f"{what} should have the column {quoted(labels[0])} as its row labels.", detail)
    if len(places) > len(wanted):
        raise Mismatch(f"{what} has {counted(len(places) - len(wanted), 'column')} too many.", detail)
    return [places[key] for key in wanted]


def _row_codes(got: Any, want: Any, by_label: bool, what: str) -> tuple[Rows, Rows]:
    """The two tables' row labels as numbers, once it is clear that they have the same ones."""
    sizes = f"{what} has {counted(len(got), 'row')}, but should have {len(want)}."
    if not by_label:
        if len(got) != len(want):
            raise Mismatch(sizes)
        return np.zeros(len(want), np.int64), np.zeros(len(want), np.int64)
    detail = f"Its row labels are {_listed(got.index)}, and should be {_listed(want.index)}."
    if len(got) > len(want):
        raise Mismatch(sizes, detail)
    got_keys, want_keys = _keys(got.index), _keys(want.index)
    if missing := Counter(want_keys) - Counter(got_keys):
        if len(got) == len(want) and _only_counts(got.index) and not _only_counts(want.index):
            raise Mismatch(f"{what} has lost its row labels: its rows are only numbered from 0.", detail)
        kinds = [kind_of(index[:1].tolist()[0]) for index in (got.index, want.index) if len(index)]
        if len(set(kinds)) > 1:
            raise Mismatch(f"{what} has {kinds[0]} as a row's label, where it should have {kinds[1]}.", detail)
        start = sizes if len(got) < len(want) else f"{what} has the wrong row labels."
        example = quoted(want.index[want_keys.index(next(iter(missing)))])
        raise Mismatch(f"{start} It lacks {missing.total()} of them, such as the row {example}.", detail, lacks=True)
    codes = {key: code for code, key in enumerate(want_keys)}
    return np.array([codes[key] for key in got_keys], np.int64), np.array([codes[key] for key in want_keys], np.int64)


def _wrong_cells(name: str, got: Any, want: Any, column: ColumnPair, rows: Rows, labels: Any, others: str) -> Mismatch:
    """`got` has its rows in the order of `want`."""
    ours, theirs = column.got.at(rows), column.want
    wrong = ~column.agree(rows)
    first = int(wrong.argmax())
    [got_cell], [want_cell] = got.iloc[[first]].tolist(), want.iloc[[first]].tolist()
    detail = f"In the row {quoted(labels[first])}: got {_written(got_cell)}, expected {_written(want_cell)}."
    where = f"{wrong.sum()} of its {counted(len(want), 'row')}, such as the row {quoted(labels[first])}"
    if (ours.codes[wrong] == MISSING_CODE).all():
        return Mismatch(f"{name} has a missing value in {where}.{others}", detail)
    if (theirs.codes[wrong] == MISSING_CODE).all():
        return Mismatch(f"{name} should have a missing value in {where}.{others}", detail)
    if MISSING not in (as_key(got_cell), as_key(want_cell)) and kind_of(got_cell) != kind_of(want_cell):
        return Mismatch(f"{name} holds {kind_of(got_cell)} where it should hold {kind_of(want_cell)}.", detail)
    pair = None
    if ours.are_numbers and theirs.are_numbers:
        if wrong.sum() > 1 and column.rules.close(np.sort(ours.numbers), np.sort(theirs.numbers)).all():
            return Mismatch(f"{name} has the right values, but in the wrong rows: it is wrong in {where}.", detail)
        own_order = np.argsort(rows)  # so that a diagnosis may speak of the first entry of the student's result
        pair = Pair(name, ours.numbers[own_order], theirs.numbers[own_order])
    return Mismatch(f"{name} is wrong in {where}.{others}", detail, pair)


def _row_names(want: Any, rows: Rows) -> Any:
    """Without labels: a first column of distinct text, as `reset_index` leaves, or the place in the student's table."""
    first = want.iloc[:, 0].tolist() if want.ndim == 2 else [None]
    is_a_key = all(isinstance(cell, str) for cell in first) and len(set(first)) == len(first)
    return first if is_a_key else rows


def _written(cell: Any) -> str:
    return f"{cell:.8g}" if isinstance(cell, float) else repr(cell)


def _other_columns(wrong: int, in_all: int) -> str:
    if in_all == 1:
        return ""
    return " The other columns are right." if wrong == 1 else f" Wrong columns in all: {wrong} of {in_all}."


def _keys(index: Any) -> list[Hashable]:
    return [as_key(label) for label in index.tolist()]


def _numbered_keys(index: Any) -> list[tuple[Hashable, int]]:
    """Two columns may have one name. The first is number 1."""
    seen: Counter[Hashable] = Counter()
    numbered = []
    for key in _keys(index):
        seen[key] += 1
        numbered.append((key, seen[key]))
    return numbered


def _listed(index: Any) -> str:
    more = ", …" if len(index) > MOST_LABELS_SHOWN else ""
    return ", ".join(map(repr, index[:MOST_LABELS_SHOWN].tolist())) + more or "none"
