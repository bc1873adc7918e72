"""The checks that `check` runs. Grading runs these and more, on other inputs."""

import numpy as np
import pytest

from .checks import expect_close, parts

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
