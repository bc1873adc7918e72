"""Checks for the rbf assignment. No width is far above the spacing of its centres, so any solver is accurate enough."""

import numpy as np
import pytest

from autograder.checks import expect_close, expect_example, parts

RTOL = 1e-5


def readings(rng, count, low, high):
    """A noisy wave with a non-zero mean. The positions are unsorted, and leave no gap that a bump could hide in."""
    x = low + (high - low) * (rng.permutation(count) + rng.uniform(size=count)) / count
    return x, 2 + 3 * np.sin(1.3 * x) + rng.normal(0, 0.5, count)


def expect_design(student, reference, x, centres, width):
    expect_close(student.rbf_design(x, centres, width), reference.rbf_design(x, centres, width))


@pytest.mark.visible
@pytest.mark.question("rbf_design")
def test_rbf_design_on_a_few_points(student, reference, rng):
    """Evaluates three bumps at five points."""
    expect_design(student, reference, rng.uniform(-1, 2, 5), rng.uniform(-1, 2, 3), rng.uniform(0.6, 0.8))


@pytest.mark.question("rbf_design")
def test_rbf_design_with_wide_bumps(student, reference, rng):
    """Handles wide bumps, with as many centres as points and in no particular order."""
    size = rng.integers(6, 12)
    expect_design(student, reference, rng.uniform(0, 10, size), rng.uniform(0, 10, size), rng.uniform(2.3, 3.5))


@pytest.mark.question("rbf_design")
def test_rbf_design_on_other_shapes(student, reference, rng):
    """Handles a single centre, a single point, and positions in whole numbers."""
    x, centres, width = rng.permutation(7) - 2, rng.uniform(-1, 3, 4), rng.uniform(1.2, 1.7)
    for points, bumps in [(x, centres[:1]), (x[:1], centres), (x, centres)]:
        expect_design(student, reference, points, bumps, width)


def expect_grid(student, reference, rng, counts, widths, rows):
    """The validation range starts inside the training range and ends beyond it."""
    low = rng.uniform(-2, 0)
    data = *readings(rng, rows, low, low + 6), *readings(rng, rows // 2, low + 0.8, low + 6.5)
    want = reference.holdout_grid(*data, counts, widths)
    expect_close(student.holdout_grid(*data, counts, widths), want, rtol=RTOL)


@pytest.mark.visible
@pytest.mark.question("holdout_grid")
def test_holdout_grid_on_one_setting(student, reference, rng):
    """Gives the validation MSE for one count and one width."""
    expect_grid(student, reference, rng, [5], [rng.uniform(0.8, 1.2)], rows=24)


@pytest.mark.visible
@pytest.mark.question("holdout_grid")
def test_holdout_grid_on_a_small_grid(student, reference, rng):
    """Has a row for each of two counts and a column for each of three widths."""
    expect_grid(student, reference, rng, [4, 6], rng.uniform([0.4, 0.7, 1.1], [0.6, 0.9, 1.3]).tolist(), rows=24)


@pytest.mark.question("holdout_grid")
def test_holdout_grid_keeps_the_order(student, reference, rng):
    """Keeps unsorted counts and widths in the order given."""
    widths = rng.uniform([0.7, 0.3, 0.5], [0.8, 0.4, 0.6]).tolist()
    expect_grid(student, reference, rng, [7, 3, 9], widths, rows=rng.integers(40, 70))


@pytest.mark.question("holdout_grid")
def test_holdout_grid_on_a_tall_grid(student, reference, rng):
    """Handles more counts than widths, starting from two centres."""
    expect_grid(student, reference, rng, [2, 3, 5, 6], [rng.uniform(0.5, 0.8), 1], rows=rng.integers(40, 70))


def expect_cv_error(student, reference, rng, labels, sizes):
    folds = rng.permutation(np.repeat(labels, sizes))
    x, y = readings(rng, len(folds), -2, 4)
    arguments = x, y, np.linspace(-1.5, 3.5, 5) + rng.uniform(-0.2, 0.2, 5), rng.uniform(0.7, 0.9), folds
    expect_close(student.cv_error(*arguments), reference.cv_error(*arguments), rtol=RTOL)


@pytest.mark.visible
@pytest.mark.question("cv_error")
def test_cv_error_on_equal_folds(student, reference, rng):
    """Cross-validates over three folds of equal size."""
    expect_cv_error(student, reference, rng, [0, 1, 2], 12)


@pytest.mark.visible
@pytest.mark.question("cv_error")
def test_cv_error_on_uneven_folds(student, reference, rng):
    """Counts every row equally when the folds differ in size."""
    expect_cv_error(student, reference, rng, [0, 1, 2], [6, 17, 13])


@pytest.mark.visible
@pytest.mark.question("cv_error")
def test_cv_error_with_other_labels(student, reference, rng):
    """Accepts fold labels that do not start at 0 or run consecutively."""
    expect_cv_error(student, reference, rng, [1, 2, 7], [14, 8, 14])


@pytest.mark.question("cv_error")
def test_cv_error_on_many_folds(student, reference, rng):
    """Handles many uneven folds, one of them a single row."""
    expect_cv_error(student, reference, rng, [3, 0, 10, 4, 25, 1], [1, *rng.integers(6, 16, 5)])


def expect_forecasts(student, reference, rng, degree, which):
    """Compare the RBF predictions (0), the polynomial's (1) or both, inside the data and on either side."""
    x, y = readings(rng, 30, -1.5, 2.5)
    x_new = rng.uniform([3.5, -2.5, 0, 2.6, 1], [4.5, -1.8, 1, 3.2, 2])
    arguments = x, y, np.linspace(-1.2, 2.2, 4) + rng.uniform(-0.1, 0.1, 4), rng.uniform(0.7, 0.9), degree, x_new
    got, want = parts(student.extrapolate(*arguments), 2), reference.extrapolate(*arguments)
    for index in which:
        what = ["The first part (RBF)", "The second part (polynomial)"][index]
        expect_close(got[index], want[index], rtol=RTOL, atol=1e-7 * np.abs(want[index]).max(), what=what)


@pytest.mark.visible
@pytest.mark.question("extrapolate")
def test_extrapolate_the_bumps(student, reference, rng):
    """Predicts from the RBF model, inside and outside the data."""
    expect_forecasts(student, reference, rng, degree=2, which=[0])


@pytest.mark.visible
@pytest.mark.question("extrapolate")
def test_extrapolate_a_cubic(student, reference, rng):
    """Predicts from a cubic, inside and outside the data."""
    expect_forecasts(student, reference, rng, degree=3, which=[1])


@pytest.mark.question("extrapolate")
def test_extrapolate_at_other_degrees(student, reference, rng):
    """Gives both predictions for a straight line and for a higher degree."""
    for degree in [1, int(rng.integers(4, 6))]:
        expect_forecasts(student, reference, rng, degree, which=[0, 1])


def expect_periodic(student, reference, x, centres, period):
    arguments = x, centres, 0.2 * period, period
    expect_close(student.periodic_design(*arguments), reference.periodic_design(*arguments))


@pytest.mark.visible
@pytest.mark.question("periodic_design")
def test_periodic_design_within_one_period(student, reference, rng):
    """Joins the end of a period to its start."""
    x, centres = rng.uniform([0, 4, 7, 11], [1, 5, 8, 12]), rng.uniform([10, 0, 5], [12, 2, 7])
    expect_periodic(student, reference, x, centres, period=12)


@pytest.mark.visible
@pytest.mark.question("periodic_design")
def test_periodic_design_over_many_periods(student, reference, rng):
    """Repeats over many periods, on both sides of zero."""
    x, _ = readings(rng, 9, -20, 20)
    expect_periodic(student, reference, x, rng.uniform([0, 1, 2], [0.3, 1.5, 2.3]), period=rng.uniform(2.3, 2.7))


@pytest.mark.question("periodic_design", weight=2)
def test_periodic_design_on_other_inputs(student, reference, rng):
    """Handles whole numbers, a single centre, and centres outside the first period."""
    days, centres = rng.permutation(30) - 10, rng.uniform(-20, 30, 5)
    for chosen in (centres[:1], centres):
        expect_periodic(student, reference, days, chosen, period=7)


def expect_forecast_error(student, reference, rng, rows, first, horizon, powers):
    """The design holds the given powers of time."""
    x, y = readings(rng, rows, 0.5, 4)
    in_order = np.argsort(x)
    arguments = x[in_order, None] ** np.array(powers), y[in_order], first, horizon
    expect_close(student.forecast_error(*arguments), reference.forecast_error(*arguments), rtol=RTOL)


@pytest.mark.visible
@pytest.mark.question("forecast_error")
def test_forecasts_one_row_ahead(student, reference, rng):
    """Forecasts each row from all the rows before it."""
    expect_forecast_error(student, reference, rng, rows=14, first=8, horizon=1, powers=[0, 1])


@pytest.mark.visible
@pytest.mark.question("forecast_error")
def test_forecasts_three_rows_ahead(student, reference, rng):
    """Forecasts three rows ahead."""
    expect_forecast_error(student, reference, rng, rows=18, first=10, horizon=3, powers=[0, 1, 2])


@pytest.mark.question("forecast_error", weight=2)
def test_forecasts_on_other_designs(student, reference, rng):
    """Uses a design with no intercept as it is, at other horizons."""
    for first, horizon in [(20, int(rng.integers(4, 9))), (38, 2)]:
        expect_forecast_error(student, reference, rng, rows=40, first=first, horizon=horizon, powers=[1, 2])


# Hints have no points. They run after a question has failed, and the student reads the first step that goes wrong.
OVERLAP = "These two bumps overlap, and when least squares fits them together they pass through both training points."


@pytest.mark.visible
@pytest.mark.hint("rbf_design")
def test_rbf_design_by_hand(student):
    for x, exponent, why in [
        (2.0, 0, "At its own centre a bump has the exponent 0."),
        (5.0, -0.5, "The distance is 3, so the exponent is -3² / (2 × 3²), which is -0.5."),
        (-4.0, -2, "The distance is 6, so the exponent is -6² / (2 × 3²), which is -2."),
    ]:
        expect_example(student.rbf_design(np.array([x]), np.array([2.0]), 3.0), np.exp([[exponent]]), why)
    why = "There is a row for each x and a column for each centre, with the distances [3, 0], [0, 3] and [3, 6]."
    got = student.rbf_design(np.array([2.0, 5, 8]), np.array([5.0, 2]), 3.0)
    expect_example(got, np.exp([[-0.5, 0], [0, -0.5], [-0.5, -2]]), why)
    why = "Here x holds integers, but the result has to keep its decimals. The distance is 3, and the exponent -0.5."
    expect_example(student.rbf_design(np.array([5]), np.array([2.0]), 3.0), np.exp([[-0.5]]), why)


@pytest.mark.visible
@pytest.mark.hint("holdout_grid")
def test_holdout_grid_by_hand(student):
    data = np.array([1.0, 1, 3, 5]), np.array([1.0, 3, 4, 6]), np.array([1.0, 3]), np.array([3.0, 1])
    why = (
        "The centres are 1, 3 and 5. Bumps this narrow do not overlap, so their weights are 2, 4 and 6. The "
        "predictions for x_val are then 2 and 4, and the squared errors are 1 and 9."
    )
    expect_example(student.holdout_grid(*data, [3], [0.1]), [[5]], why)
    why = (
        "Each count has its own row. Exactly three centres, at 1, 3 and 5, predict 2 and 4 for x_val. Exactly two, at "
        "1 and 5, predict 2 and 0."
    )
    expect_example(student.holdout_grid(*data, [3, 2], [0.1]), [[5], [1]], why)
    why = "One trial passed when x_train is sorted. In any order, the centres run from its least value to its greatest."
    shuffled = [training[[2, 3, 0, 1]] for training in data[:2]]
    expect_example(student.holdout_grid(*shuffled, *data[2:], [3, 2], [0.1]), [[5], [1]], why)
    why = "The centres come from x_train alone, so they stay at 1, 3 and 5, and the predictions for x_val are 4 and 0."
    expect_example(student.holdout_grid(*data[:2], np.array([3.0, 7]), np.array([3.0, 3]), [3], [0.1]), [[5]], why)
    data = np.array([0.0, 20]), np.array([10.0, 6]), np.array([1.0]), np.array([0.0])
    why = "The bump at 0 has weight 10. At x = 1 it predicts 8.825 with width 2, and 1.353 with width 0.5."
    expect_example(student.holdout_grid(*data, [2], [2.0, 0.5]), [[77.88, 1.8316]], why)
    data = np.array([0.0, 2]), np.array([10.0, 4]), np.array([0.0]), np.array([7.0])
    expect_example(student.holdout_grid(*data, [2], [2.0]), [[9]], f"{OVERLAP} The prediction at x = 0 is then 10.")


@pytest.mark.visible
@pytest.mark.hint("cv_error")
def test_cv_error_by_hand(student):
    why = (
        "The one bump is 1 in every row, so a fit predicts the mean of the rows that it is given. The rows with y = 1, "
        "2 and 6 are predicted as 7, and the row with y = 7 as 3. The four squared errors are 36, 25, 1 and 16."
    )
    for y, folds in [([1.0, 2, 6, 7], [0, 0, 0, 1]), ([1.0, 7, 2, 6], [0, 1, 0, 0]), ([1.0, 7, 2, 6], [5, 2, 5, 5])]:
        expect_example(student.cv_error(np.ones(4), np.array(y), np.ones(1), 2.0, np.array(folds)), 19.5, why)
    why = "Each row is a fold, and is predicted by the mean of the other two: 6, 4.5 and 1.5, for y = 0, 3 and 9."
    expect_example(student.cv_error(np.ones(3), np.array([0.0, 3, 9]), np.ones(1), 2.0, np.arange(3)), 31.5, why)
    why = (
        "The given bump is 1 at x = 0 and 0.6065 at x = 2. Row 1 alone gives it the weight 0, and row 0 alone the "
        "weight 10. The two predictions are then 0 and 6.065, and the squared errors 100 and 36.79."
    )
    got = student.cv_error(np.array([0.0, 2]), np.array([10.0, 0]), np.zeros(1), 2.0, np.array([0, 1]))
    expect_example(got, 68.394, why)
    x, y = np.array([0.0, 2, 0, 2]), np.array([1.0, 5, 2, 8])
    why = f"{OVERLAP} Each fold then predicts the other's y, and the squared errors are 1, 9, 1 and 9."
    expect_example(student.cv_error(x, y, np.array([0.0, 2]), 2.0, np.array([0, 0, 1, 1])), 5, why)


@pytest.mark.visible
@pytest.mark.hint("extrapolate")
def test_extrapolate_by_hand(student):
    x, y, centres = np.array([0.0, 0, 10, 20]), np.array([4.0, 6, 25, 45]), np.array([0.0, 10, 20])
    bumps, line = parts(student.extrapolate(x, y, centres, 0.5, 1, np.array([0.5, 30])), 2)
    why = (
        "These bumps do not overlap, so their least-squares weights are 5, 25 and 45. At 0.5 the first has the "
        "height 0.6065, and at 30 all have faded."
    )
    expect_example(bumps, [3.0327, 0], why, "The first part")
    expect_example(line, [6, 65], "The best line is y = 5 + 2x, to be evaluated at x_new.", "The second part")
    x = np.array([0.0, 2])
    bumps, _ = parts(student.extrapolate(x, np.array([10.0, 4]), x, 2.0, 1, np.array([2.0, 0, 2])), 2)
    expect_example(bumps, [4, 10, 4], f"{OVERLAP} The predictions keep the order of x_new.", "The first part")
    x = np.array([-1.0, 0, 1, 2])
    for degree, want, why in [
        (1, 4, "Degree 1 allows only a straight line, and the best one is y = 1 + x."),
        (2, 9, "Degree 2 allows the powers 0, 1 and 2, and y = x² fits exactly."),
    ]:
        _, polynomial = parts(student.extrapolate(x, x**2, np.array([0.0, 1]), 1.0, degree, np.array([3.0])), 2)
        expect_example(polynomial, [want], why, "The second part")


@pytest.mark.visible
@pytest.mark.hint("periodic_design")
def test_periodic_design_by_hand(student):
    for x, centre, distance, how in [
        (4, 1, 3, "Going straight from 1 to 4 is the shorter way"),
        (1, 7, 6, "Going straight from 7 back to 1 is the shorter way"),
        (18, 1, 3, "From 18 the shorter way to 1 is on through 20, which is 0 again"),
        (1, 18, 3, "From 18 the shorter way to 1 is on through 20, which is 0 again"),
        (64, 1, 3, "Three whole periods change nothing, so x is at 4"),
        (-42, 1, 3, "Whole periods change nothing, so x is at 18, or just as well at -2"),
        (1, 64, 3, "A centre goes round the circle too, so this one is at 4"),
        (18, -39, 3, "A centre goes round the circle too, so this one is at 1"),
    ]:
        exponent = -(distance**2) / 18
        why = f"{how}. That makes d = {distance}, and the exponent -{distance}² / (2 × 3²) = {exponent:g}."
        got = student.periodic_design(np.array([float(x)]), np.array([float(centre)]), 3.0, 20.0)
        expect_example(got, np.exp([[exponent]]), why)
    why = "There is a row for each x and a column for each centre, with the distances [3, 0], [0, 3] and [3, 6]."
    got = student.periodic_design(np.array([2.0, 5, 8]), np.array([5.0, 2]), 3.0, 20.0)
    expect_example(got, np.exp([[-0.5, 0], [0, -0.5], [-0.5, -2]]), why)
    why = "Here x holds integers, but the result has to keep its decimals. The distance is 3, and the exponent -0.5."
    expect_example(student.periodic_design(np.array([5]), np.array([2.0]), 3.0, 20), np.exp([[-0.5]]), why)


@pytest.mark.visible
@pytest.mark.hint("forecast_error")
def test_forecast_error_by_hand(student):
    ones, y = np.ones((5, 1)), np.array([1.0, 3, 5, 7, 2])
    mean = "A fit to a column of ones predicts the mean of its rows."
    why = f"{mean} Rows 0 to 2 forecast 3 for row 3, and rows 0 to 3 forecast 4 for row 4: squared errors 16 and 4."
    expect_example(student.forecast_error(ones, y, 3, 1), 10, why)
    why = f"{mean} Rows 0 to 1 forecast 2 for row 3, and rows 0 to 2 forecast 3 for row 4: squared errors 25 and 1."
    expect_example(student.forecast_error(ones, y, 3, 2), 13, why)
    why = "With X as it is, rows 0 and 1 give the coefficient 1. Row 3 has X = 4 and so the forecast 4, for y = 7."
    expect_example(student.forecast_error(np.array([[1.0], [2], [3], [4]]), np.array([3.0, 1, 9, 7]), 3, 2), 9, why)
