"""Series and DataFrames: how they cross the wire, and how they are compared."""

import contextlib
import datetime
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.checks import expect_close
from autograder.checks.comparing.mismatch import Mismatch, with_public_labels
from autograder.checks.wire import WireError, decode, encode

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=60)
DAYS = pd.to_datetime(["2024-03-30 12:00", None, "2024-04-01 00:00"])
COLUMNS = {
    "float": [1.5, np.nan, -np.inf],
    "small float": np.array([1, 2, 3], "float32"),
    "byte": np.array([1, 2, 255], "uint8"),
    "huge": np.array([0, 1, 2**64 - 1], "uint64"),
    "bool": [True, False, True],
    "nullable": pd.array([1, None, 2**60 + 1], "Int64"),
    "nullable bool": pd.array([True, None, False], "boolean"),
    "text": ["a", None, "ü"],
    "string": pd.array(["a", None, "c"], "string"),
    "date": DAYS,
    "nanoseconds": DAYS.as_unit("ns") + pd.Timedelta(1, "ns"),
    "zoned": DAYS.tz_localize("Europe/London"),
    "offset": DAYS.tz_localize(datetime.timezone(datetime.timedelta(hours=5.5))),
    "duration": DAYS - DAYS[0],
    "month": DAYS.to_period("M"),
    "week": DAYS.to_period("W"),
    "category": pd.Categorical(["low", None, "high"], ["low", "mid", "high"], ordered=True),
    "bin": pd.cut([1, 5, 9], [0, 4, 10]),
    "interval": pd.interval_range(0, 3),
    "mixed": [datetime.date(2024, 1, 2), ["a", 1], pd.Timestamp("2024-01-02", tz="Asia/Tokyo")],
}
EVERYTHING = pd.DataFrame(COLUMNS)
MEANS = pd.Series([3.5, 1.25, 8.0], pd.Index(["east", "north", "west"], name="region"))
SALES = pd.DataFrame({"total": [3.5, 1.25, np.nan], "count": [1_000_000, 2, 3]}, index=MEANS.index)


def complaint(got, want, **options):
    with pytest.raises(Mismatch) as caught:
        expect_close(decode(encode(got)), decode(encode(want)), **options)
    return str(caught.value)


def test_a_table_arrives_with_its_types_dates_and_missing_values():
    pd.testing.assert_frame_equal(decode(encode(EVERYTHING)), EVERYTHING, check_exact=True, check_index_type=True)


@pytest.mark.parametrize(
    "labels", [[name] for name in COLUMNS if name not in ("mixed", "bool")] + [["text", "date", "bin"]]
)
def test_labels_of_every_type_arrive_and_match_in_any_order(labels):
    series = EVERYTHING.assign(value=[1.0, 2.0, 3.0]).set_index(labels)["value"]
    arrived = decode(encode(series))
    pd.testing.assert_series_equal(arrived, series)
    expect_close(arrived.iloc[::-1], series)
    assert "wrong in 2 of its 3 rows" in complaint(pd.Series([3.0, 2.0, 1.0], series.index), series)


@pytest.mark.parametrize(
    "table",
    [SALES.iloc[:0], SALES[[]], pd.DataFrame(), SALES[["total", "total"]], SALES.groupby("count").agg(["min", "max"])],
)
def test_awkward_tables_arrive_and_equal_themselves(table):
    pd.testing.assert_frame_equal(decode(encode(table)), table)
    expect_close(decode(encode(table)), table)


@pytest.mark.parametrize(
    ("got", "want"),
    [
        (SALES.iloc[::-1, ::-1], SALES),
        (SALES.astype({"count": float}).rename_axis(None), SALES),
        (SALES.convert_dtypes(), SALES),
        (MEANS.set_axis(pd.CategoricalIndex(MEANS.index)).rename("other"), MEANS),
        (SALES.reset_index().iloc[::-1], SALES.reset_index()),
        (SALES.iloc[::-1].reset_index(), SALES.reset_index()),
        (SALES.reset_index(drop=True), SALES.set_axis([2, 5, 7])),
        (pd.Series(DAYS.normalize().date), pd.Series(DAYS.normalize())),
        (pd.Series(COLUMNS["zoned"].tz_convert("UTC")), pd.Series(COLUMNS["zoned"])),
        (pd.Series([1.0], [0.1 + 0.2]), pd.Series([1.0], [0.3])),
        (np.array([1.0, 2.0]), pd.Series([1.0, 2.0])),
        (MEANS, MEANS.to_numpy()),
        (EVERYTHING.iloc[::-1], EVERYTHING),
        (pd.Series(["a", 0.1 + 0.2]), pd.Series(["a", 0.3])),
        ((MEANS.iloc[::-1], 2), (MEANS, 2)),
    ],
)
def test_right_variants_pass(got, want):
    expect_close(decode(encode(got)), decode(encode(want)))


@pytest.mark.parametrize(
    ("got", "want", "words"),
    [
        (MEANS.set_axis(MEANS.index[::-1]), MEANS, "wrong in 2 of its 3 rows, such as the row ‘east’"),
        ([MEANS.set_axis(MEANS.index[::-1])], [MEANS], "wrong in 2 of its 3 rows"),
        (MEANS.to_numpy(), MEANS, "should be a Series, but is an array"),
        (MEANS.to_frame(), MEANS, "should be a Series, but is a DataFrame"),
        (MEANS.reset_index(drop=True), MEANS, "lost its row labels"),
        (MEANS.iloc[:2], MEANS, "has 2 rows, but should have 3. It lacks 1 of them, such as the row ‘west’"),
        (MEANS.set_axis([3, 4, 5]), MEANS, "has a number as a row's label, where it should have text"),
        (MEANS.reset_index(drop=True), MEANS.set_axis([2, 5, 7]), "lost its row labels"),
        (SALES.set_axis([7, 5, 2]), SALES.set_axis([2, 5, 7]), "in the wrong rows"),
        ({"a": 2.5, "b": 1.5}, {"a": 1.5, "b": 2.5}, "the right values, but under the wrong names"),
        (MEANS.rename(str.upper), MEANS, "wrong row labels"),
        (pd.Series([2.0, 1.0]), pd.Series([1.0, 2.0]), "wrong in 2 of its 2 rows"),
        (pd.Series([2.0, 1.0], [5, 7]), pd.Series([1.0, 2.0]), "in the wrong order"),
        (SALES.drop(columns="total"), SALES, "lacks the column ‘total’"),
        (SALES.assign(extra=1), SALES, "1 column too many"),
        (SALES.T, SALES, "the wrong way round"),
        (SALES.reset_index(), SALES, "should have the column ‘region’ as its row labels"),
        (SALES, SALES.reset_index(), "lacks the column ‘region’, and has that as its row labels"),
        (SALES.fillna(0), SALES, "‘total’ of the result should have a missing value in 1 of its 3 rows"),
        (SALES.mask(SALES == 2), SALES, "‘count’ of the result has a missing value in 1 of its 3 rows"),
        (SALES.replace(1_000_000, 1_000_001), SALES, "‘count’ of the result is wrong in 1"),
        (SALES.astype({"count": str}), SALES, "holds text where it should hold a number"),
        (pd.Series(["2024-04-01"]), pd.Series(DAYS[2:]), "holds text where it should hold a date"),
        (
            SALES.replace(2, 9).iloc[::-1].reset_index(),
            SALES.reset_index(),
            "in 1 of its 3 rows, such as the row ‘north’",
        ),
    ],
)
def test_a_wrong_table_is_told_where(got, want, words):
    assert words in complaint(got, want)


def test_order_and_labels_count_as_asked():
    ranked = SALES.sort_values("count")
    assert "right rows, but in the wrong order" in complaint(SALES, ranked, ordered=True)
    assert "wrong order" in complaint(SALES.reset_index(), ranked.reset_index(), ordered=True)
    expect_close(SALES.reset_index().sort_values("count"), ranked.reset_index(), ordered=True)
    expect_close(SALES.reset_index(drop=True), ranked, row_labels=False)
    assert "lost its row labels" in complaint(SALES.reset_index(drop=True), SALES.set_axis([2, 5, 7]), row_labels=True)


@SEEDED
@given(st.integers(0, 10**6), st.integers(2, 30), st.sampled_from(["counting", "repeated", "distinct"]))
def test_rows_match_in_any_order_and_any_one_wrong_cell_is_found(seed, rows, labels):
    rng = np.random.default_rng(seed)
    want = pd.DataFrame(
        {"kind": rng.choice(["a", "b"], rows), "x": rng.integers(1, 3, rows) / 3, "y": rng.integers(1, 4, rows) / 7}
    )
    want.index = {"counting": want.index, "repeated": rng.choice(["p", "q"], rows), "distinct": -1 - want.index}[labels]
    got = want.assign(x=want["x"] * rng.normal(1, 1e-8, rows)).iloc[rng.permutation(rows)]
    got = got.reset_index(drop=labels == "counting") if labels == "counting" else got
    expect_close(got, want)
    got.iloc[rng.integers(rows), 2] += 0.01
    assert f"‘y’ of the result is wrong in 1 of its {rows} rows" in complaint(got, want)


def test_a_label_that_the_student_cannot_know_is_left_out():
    message = complaint(SALES * 2, SALES)
    assert with_public_labels(message, lambda label: True) == message
    assert with_public_labels(message, lambda label: False).startswith(
        "One column of the result is wrong in 2 of its 3 rows."
    )


@pytest.mark.parametrize(
    "got",
    [
        SALES.rename(columns={"total": "CHOSEN"}),
        SALES.assign(CHOSEN=1),
        SALES.rename({"east": "CHOSEN"}),
        SALES.assign(total="CHOSEN"),
    ],
)
def test_a_message_holds_no_label_or_cell_that_the_student_chose(got):
    assert "CHOSEN" not in complaint(got, SALES)


@SEEDED
@given(st.data())
def test_a_table_with_any_part_replaced_is_compared_or_refused(data):
    message = json.loads(encode(EVERYTHING.iloc[:, data.draw(st.slices(len(COLUMNS)))].iloc[:, :3]))
    lists = [message]
    for each in lists:
        lists += [part for part in each if isinstance(part, list) and part]
    target = data.draw(st.sampled_from(lists))
    others = [None, 10**18, "../../etc/passwd", "dateutil//dev/zero", "Sparse", "object", json.loads(encode(MEANS))]
    replacement = data.draw(st.sampled_from(others + lists[1:]))
    target[data.draw(st.integers(0, len(target) - 1))] = json.loads(json.dumps(replacement))
    with contextlib.suppress(WireError, Mismatch):
        expect_close(decode(json.dumps(message).encode()), EVERYTHING.iloc[:, :3])


def test_a_series_cannot_hand_numpy_an_address():
    forged = {"data": (8, False), "shape": (4,), "typestr": "<f8", "version": 3}
    arrived = decode(encode(pd.Series({"__array_interface__": forged})))
    assert not isinstance(arrived.iloc[0], dict)
    with pytest.raises(Mismatch):
        expect_close(arrived, np.ones(4))


@pytest.mark.parametrize(
    "message",
    [
        ["list", *[json.loads(encode(MEANS))] * 3000],
        ["set", *(number * (2**61 - 1) for number in range(100))],
        ["list", *[["strings", [2000], "x" * 2000, *[""] * 1999]] * 3],
    ],
    ids=["many tables", "keys with one hash", "much padding"],
)
def test_a_message_that_would_hold_up_the_judge_is_refused(message):
    with pytest.raises(WireError):
        decode(json.dumps(message).encode())
