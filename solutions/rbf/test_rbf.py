"""Checks for the rbf assignment. No width is far above the spacing of its centres, so any solver is accurate enough."""

import numpy as np
import pytest

from autograder.checks import expect_close, parts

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
