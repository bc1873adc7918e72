"""Checks for the intercept-residual assignment. Only `hat_matrix` is given designs with dependent columns."""

import re
from itertools import islice

import numpy as np
import pytest

from autograder.checks import expect, expect_close, expect_inputs_unchanged, expect_plot, numbers, parts

PREDICTED = re.compile(r"predict|fitted|forecast|estimat|ŷ|y_?hat|\bhat", re.IGNORECASE)
OBSERVED = re.compile(r"observ|actual|true|measured|^\W*y\W*$", re.IGNORECASE)
TINY = 2.0**-50  # about 1e-15; a power of two, so that scaling by it adds no rounding error


def design(rng, rows, columns, intercept):
    """Independent columns with non-zero means and unequal scales. With an intercept, the first is all ones."""
    X = (rng.normal(size=(rows, columns)) + rng.uniform(1, 2, columns)) * 2.0 ** np.arange(columns)
    if intercept:
        X[:, 0] = 1
    return X


def problem(rng, rows, columns, intercept):
    X = design(rng, rows, columns, intercept)
    return X, rng.uniform(10, 20) + X @ rng.uniform(-3, 3, columns) + rng.normal(0, 2, rows)


@pytest.mark.visible
@pytest.mark.question("add_intercept")
def test_add_intercept_to_a_matrix(student, reference, rng):
    """Puts a column of ones before two features."""
    features = rng.uniform(2, 9, (5, 2))
    expect_close(student.add_intercept(features), reference.add_intercept(features))


@pytest.mark.visible
@pytest.mark.question("add_intercept")
def test_add_intercept_to_a_vector(student, reference, rng):
    """Treats a one-dimensional array as a single feature."""
    features = rng.uniform(2, 9, 4)
    expect_close(student.add_intercept(features), reference.add_intercept(features))


@pytest.mark.question("add_intercept", weight=2)
def test_add_intercept_on_other_shapes(student, reference, rng):
    """Handles one row, one column, more columns than rows, and whole numbers."""
    rows = rng.integers(3, 9)
    cases = [rng.normal(size=shape) for shape in [(1, 3), (rows, 1), (rows, rows + 2)]]
    for features in [*cases, rng.integers(-50, 50, rows)]:
        expect_close(student.add_intercept(features), reference.add_intercept(features))


def expect_vector(got, want):
    """An entry that happens to be near zero is judged on the scale of the largest."""
    expect_close(got, want, atol=1e-7 * np.abs(want).max())


@pytest.mark.visible
@pytest.mark.question("fit_ols")
def test_fit_ols_with_an_intercept(student, reference, rng):
    """Fits a design that already has a column of ones."""
    X, y = problem(rng, 10, 3, intercept=True)
    expect_vector(student.fit_ols(X, y), reference.fit_ols(X, y))


@pytest.mark.visible
@pytest.mark.question("fit_ols")
def test_fit_ols_through_the_origin(student, reference, rng):
    """Fits a design that has no column of ones."""
    X, y = problem(rng, 9, 2, intercept=False)
    expect_vector(student.fit_ols(X, y), reference.fit_ols(X, y))


@pytest.mark.question("fit_ols", weight=2)
def test_fit_ols_on_other_shapes(student, reference, rng):
    """Fits a single column, and many columns on different scales."""
    for columns, intercept in [(1, False), (rng.integers(4, 7), True)]:
        X, y = problem(rng, rng.integers(30, 60), columns, intercept)
        expect_vector(student.fit_ols(X, y), reference.fit_ols(X, y))


@pytest.mark.visible
@pytest.mark.question("residuals")
def test_residuals_with_an_intercept(student, reference, rng):
    """Gives the residuals of a fit with an intercept, and leaves the arguments unchanged."""
    X, y = problem(rng, 9, 3, intercept=True)
    expect_vector(student.residuals(X, y), reference.residuals(X, y))
    expect_inputs_unchanged(student)


@pytest.mark.visible
@pytest.mark.question("residuals")
def test_residuals_through_the_origin(student, reference, rng):
    """Gives the residuals of a fit through the origin, which need not sum to zero."""
    X, y = problem(rng, 8, 2, intercept=False)
    expect_vector(student.residuals(X, y), reference.residuals(X, y))


@pytest.mark.question("residuals", weight=2)
def test_residuals_on_other_shapes(student, reference, rng):
    """Handles a single column, and many columns with a response in whole numbers."""
    for columns, intercept, kind in [(1, False, float), (rng.integers(4, 6), True, int)]:
        X, y = problem(rng, rng.integers(20, 40), columns, intercept)
        expect_vector(student.residuals(X, y.astype(kind)), reference.residuals(X, y.astype(kind)))


def expect_projection(student, reference, X):
    H, want = numbers(student.hat_matrix(X), (len(X), len(X))), reference.hat_matrix(X)
    assert np.abs(X).max() > 1e-9 or np.abs(H).max() > 1e-3, (
        "Your matrix shrinks to almost nothing when X is in very small units. A fixed cut-off or a small ridge does "
        "this: judge each singular value against the largest."
    )
    if np.allclose(H @ H, H, atol=1e-6):
        message = "Your matrix projects onto more dimensions than the columns of X span."
        expect(np.trace(H) < np.trace(want) + 0.5, message, f"It projects onto {np.trace(H):.0f}.")
    expect_close(H, want, atol=1e-7)


def with_zero_column(X):
    """Inverting X'X always fails on this, whereas on other dependent columns rounding decides."""
    return np.column_stack([X, np.zeros(len(X))])


def redundant_designs(rng, X):
    """Designs with the column space of X. The first has a zero column, so no score rests on whether `solve` raises."""
    combinations = X[:, :2] @ rng.uniform(0.3, 0.9, (2, 6))
    # A redundant column before an independent one defeats QR without pivoting, and small units defeat a fixed cut-off.
    early = with_zero_column(np.insert(X, 2, combinations[:, 0], axis=1))
    return [early, TINY * early, *[np.column_stack([X, column]) for column in combinations.T[1:]]]


@pytest.mark.visible
@pytest.mark.question("hat_matrix")
def test_hat_matrix_at_full_rank(student, reference, rng):
    """Projects onto independent columns."""
    expect_projection(student, reference, design(rng, 6, 2, intercept=False))


@pytest.mark.visible
@pytest.mark.question("hat_matrix")
def test_hat_matrix_with_a_zero_column(student, reference, rng):
    """Is not upset by a column of zeros."""
    expect_projection(student, reference, with_zero_column(design(rng, 7, 2, intercept=True)))


@pytest.mark.visible
@pytest.mark.question("hat_matrix")
def test_hat_matrix_with_a_redundant_column(student, reference, rng):
    """Is not upset by columns that add nothing to the column space, in ordinary or in small units."""
    for X in redundant_designs(rng, design(rng, 7, 4, intercept=True)):
        expect_projection(student, reference, X)


def with_rounded_sum(rng, X):
    """X with a column that is the sum of two others, but for as much rounding as tall real data show.

    Its singular value is about 3e-15 of the largest: above pinv's default cut-off, and below rows * epsilon.
    """
    Q, _ = np.linalg.qr(X)
    rounding = rng.normal(size=len(X))
    rounding -= Q @ (Q.T @ rounding)
    rounding *= 9e-15 * np.linalg.norm(X, 2) / np.linalg.norm(rounding)
    return np.column_stack([X, X[:, 1] + X[:, 2] + rounding])


@pytest.mark.visible
@pytest.mark.question("hat_matrix")
def test_hat_matrix_with_rounding(student, reference, rng):
    """Is not upset by a column that is redundant only up to rounding error."""
    X = with_rounded_sum(rng, design(rng, 48, 3, intercept=True))
    H, want = numbers(student.hat_matrix(X), (len(X), len(X))), reference.hat_matrix(X)
    assert abs(np.trace(H) - np.trace(want) - 1) > 0.5, (
        "Your matrix takes rounding error for one more dimension. A singular value of a few times 1e-15 of the "
        "largest has to count as zero here, so your cut-off needs to grow with the number of rows."
    )
    expect_close(H, want, atol=1e-7)


def dummy_trap(rng):
    """An intercept, all three dummies of a category, and one more feature."""
    levels = rng.permutation(np.append([0, 1, 2], rng.integers(0, 3, 17)))
    return np.column_stack([np.ones(20), np.eye(3)[levels], rng.normal(5, 2, 20)])


def fools_solve(X):
    """Whether the normal equations raise no error on X, and yet do not project. About one trap in ten does that."""
    try:
        H = X @ np.linalg.solve(X.T @ X, X.T)
    except np.linalg.LinAlgError:
        return False
    return np.abs(H - H.T).max() > 1e-4


@pytest.mark.question("hat_matrix")
def test_hat_matrix_in_the_dummy_trap(student, reference, rng):
    """Handles an intercept with every dummy, where a method for independent columns may fail without an error."""
    traps = [dummy_trap(rng) for _ in range(100)]
    for X in [traps[0], *islice(filter(fools_solve, traps), 3)]:
        expect_projection(student, reference, X)


@pytest.mark.question("hat_matrix")
def test_hat_matrix_on_other_shapes(student, reference, rng):
    """Projects onto a single column, and onto many columns on different scales."""
    for columns, intercept in [(1, False), (rng.integers(3, 6), True)]:
        expect_projection(student, reference, design(rng, rng.integers(15, 30), columns, intercept))


@pytest.mark.question("hat_matrix", weight=2)
def test_hat_matrix_at_any_rank(student, reference, rng):
    """Handles zero, repeated and combined columns, and more columns than rows."""
    X = design(rng, rng.integers(12, 20), 5, intercept=True)
    repeated, wide = X[:, [1, 0, 1, 4, 0]], np.tile(rng.normal(size=(2, 8)), (3, 1))
    for redundant in [*redundant_designs(rng, X), with_zero_column(repeated), with_zero_column(wide)]:
        expect_projection(student, reference, redundant)


def expect_r_squared(student, reference, y, y_hat, baseline):
    expect_close(student.r_squared(y, y_hat, baseline), reference.r_squared(y, y_hat, baseline), atol=1e-9)


def predictions(rng, rows, bias):
    """Observations, and predictions that are too flat, noisy and off by `bias` standard deviations."""
    y = rng.normal(rng.uniform(20, 40), 5, rows)
    return y, y.mean() + 0.7 * (y - y.mean()) + y.std() * (bias + rng.uniform(-0.3, 0.3, rows))


@pytest.mark.visible
@pytest.mark.question("r_squared")
def test_r_squared_about_the_mean(student, reference, rng):
    """Scores good predictions against the mean of y."""
    y, y_hat = predictions(rng, 10, bias=0.2)
    expect_r_squared(student, reference, y, y_hat, y.mean())


@pytest.mark.visible
@pytest.mark.question("r_squared")
def test_r_squared_of_poor_predictions(student, reference, rng):
    """Scores poor predictions against a baseline that is not the mean of y."""
    y, y_hat = predictions(rng, 8, bias=3)
    expect_r_squared(student, reference, y, y_hat, y.mean() + 0.8 * y.std())


@pytest.mark.question("r_squared")
def test_r_squared_against_other_baselines(student, reference, rng):
    """Uses the baseline that it is given, zero included."""
    y, y_hat = predictions(rng, rng.integers(20, 50), bias=0.4)
    for baseline in [0.0, y.mean() - rng.uniform(2, 5)]:
        expect_r_squared(student, reference, y, y_hat, baseline)


@pytest.mark.question("r_squared")
def test_r_squared_from_perfect_to_negative(student, reference, rng):
    """Scores perfect predictions, and predictions that are worse than the mean."""
    y, y_hat = predictions(rng, rng.integers(20, 50), bias=-2)
    for predicted in [y, y_hat]:
        expect_r_squared(student, reference, y, predicted, y.mean())


def example_and_residuals(student):
    x, y = parts(student.no_intercept_example(), 2)
    x, y = numbers(x, what="x"), numbers(y, (None,), "y")
    assert x.shape in [y.shape, (len(y), 1)], f"x has shape {x.shape} and y has {y.shape}: give one x for each y."
    x = x.ravel()
    assert x.any(), "x is all zeros, so there is no slope to fit."
    assert len(set(y)) > 1, "y does not vary, so R² about its mean is undefined."
    return y, y - x * (x @ y) / (x @ x)


def expect_non_zero_sum(y, r):
    assert abs(r.sum()) > 1e-9 * np.abs(y).sum(), (
        "Your residuals sum to zero, because the best line for your data passes through the origin anyway."
    )


def expect_negative_r_squared(y, errors, advice):
    score = 1 - np.mean(errors**2) / y.var()
    expect(score < -1e-9, f"R² about the mean is not negative. {advice}", f"Your R² is {round(score, 3) + 0:g}.")


@pytest.mark.visible
@pytest.mark.question("no_intercept_example")
def test_example_has_a_non_zero_residual_sum(student):
    """The residuals of the fit through the origin do not sum to zero."""
    expect_non_zero_sum(*example_and_residuals(student))


@pytest.mark.visible
@pytest.mark.question("no_intercept_example")
def test_example_has_a_negative_r_squared(student):
    """The fit through the origin is worse than predicting the mean."""
    advice = "Look for data that a horizontal line fits better than any line through the origin."
    expect_negative_r_squared(*example_and_residuals(student), advice)


@pytest.mark.question("no_intercept_example", weight=2)
def test_example_holds_every_time(student):
    """Both properties hold each time the function is called."""
    for _ in range(3):
        y, r = example_and_residuals(student)
        expect_non_zero_sum(y, r)
        expect_negative_r_squared(y, r, "Your example has to work on every call.")


def expect_miscalibrated(student, y):
    y_hat = numbers(student.miscalibrated(y), y.shape)
    assert len(set(y_hat)) > 1, "Your predictions are constant, so their correlation with y is undefined."
    squared = np.corrcoef(y, y_hat)[0, 1] ** 2
    message = "The squared correlation is below 1. It is 1 only if the predictions lie on a straight line against y."
    expect(squared > 1 - 1e-6, message, f"Yours is {squared:.6f}.")
    advice = "The errors must be large compared with the spread of y, whatever that is and wherever y lies."
    expect_negative_r_squared(y, y - y_hat, advice)


@pytest.mark.visible
@pytest.mark.question("miscalibrated")
def test_miscalibrated_on_small_numbers(student, rng):
    """Has squared correlation 1 and negative R², and leaves y unchanged."""
    expect_miscalibrated(student, rng.uniform(2, 6, 8))
    expect_inputs_unchanged(student)


@pytest.mark.visible
@pytest.mark.question("miscalibrated")
def test_miscalibrated_on_a_wide_spread(student, rng):
    """Still works when y is spread widely on both sides of zero."""
    expect_miscalibrated(student, rng.uniform(1e5, 4e5, 9) * (-1) ** np.arange(9))


@pytest.mark.visible
@pytest.mark.question("miscalibrated")
def test_miscalibrated_around_zero(student, rng):
    """Still works when the mean, the greatest or the least value of y is zero."""
    y = 8.0 * rng.choice(200, 8, replace=False)  # so that the mean is exact
    for origin in (y.mean(), y.max(), y.min()):
        expect_miscalibrated(student, y - origin)


@pytest.mark.question("miscalibrated", weight=2)
def test_miscalibrated_at_any_scale(student, rng):
    """Works whatever the mean and the spread of y."""
    for mean, spread in [(0.1, 1), (-50, 3), (0.002, 0.01), (3e5, 1e5)]:
        expect_miscalibrated(student, mean + spread * rng.normal(size=rng.integers(30, 60)))


def in_order(points):
    return points[np.lexsort(points.T)]


def calibration_plot(student, y, y_hat):
    """The student's plot, and whether it has the observed values along the horizontal axis."""
    plot = expect_plot(student.plot_calibration(y, y_hat))
    assert plot.points or plot.lines, (
        "The Axes that you return are empty. If you call plt.show(), take the Axes before it: afterwards plt.gca() "
        "makes new ones."
    )
    assert plot.points, "The plot has no points. Draw one marker per observation, with no line joining them."
    for drawn in [*plot.points, np.vstack(plot.points)]:
        for observed_across, pairs in [(True, np.column_stack([y, y_hat])), (False, np.column_stack([y_hat, y]))]:
            if drawn.shape == pairs.shape and np.allclose(in_order(drawn), in_order(pairs)):
                return plot, observed_across
    raise AssertionError("The points are not the pairs of an observed value and its prediction.")


def names_only(label, this, other):
    return this.search(label) and not other.search(label)


def expect_diagonal(student, y, y_hat):
    plot, _ = calibration_plot(student, y, y_hat)
    diagonals = [line[:, 0] for line in plot.lines if len(line) and np.allclose(*line.T, atol=1e-6 * np.ptp(y))]
    assert diagonals, "The plot has no line y = x. Both ends of that line have equal coordinates."
    covered = [np.ptp(np.clip(line, v.min(), v.max())) / np.ptp(v) for line in diagonals for v in (y, y_hat)]
    assert max(covered) > 0.5, "Your line y = x does not run across the range of the data."


@pytest.mark.visible
@pytest.mark.question("plot_calibration")
def test_plot_has_points_and_diagonal(student, rng):
    """Shows each observation against its prediction, with the line y = x."""
    expect_diagonal(student, *predictions(rng, 10, bias=0.5))


@pytest.mark.visible
@pytest.mark.question("plot_calibration")
def test_plot_has_labels(student, rng):
    """Labels each axis with what it shows."""
    plot, observed_across = calibration_plot(student, *predictions(rng, 8, bias=0.5))
    assert plot.xlabel.strip() and plot.ylabel.strip(), "Both axes need a label."
    observed, predicted = (plot.xlabel, plot.ylabel) if observed_across else (plot.ylabel, plot.xlabel)
    # Any wording will do, so labels count as swapped only when each plainly names the other axis.
    swapped = names_only(observed, PREDICTED, OBSERVED) and names_only(predicted, OBSERVED, PREDICTED)
    assert not swapped, "Your labels are swapped: the axis that is labelled as predictions shows the observed values."


@pytest.mark.question("plot_calibration")
def test_plot_follows_the_data(student, rng):
    """Draws the points and the line y = x for data in another range."""
    y, y_hat = predictions(rng, rng.integers(20, 40), bias=-1)
    expect_diagonal(student, 100 * y - y.mean() * 90, 100 * y_hat - y.mean() * 90)


def expect_fit_through_point(student, reference, rng, columns):
    features, y = problem(rng, rng.integers(12, 25), columns, intercept=False)
    arguments = features, y, rng.uniform(-4, -1, columns), rng.uniform(20, 40)
    expect_vector(student.fit_through_point(*arguments), reference.fit_through_point(*arguments))


@pytest.mark.visible
@pytest.mark.question("fit_through_point")
def test_small_fits_through_a_point(student, reference, rng):
    """Forces a line and then a plane through a point, and leaves the arguments unchanged."""
    for columns in (1, 2):
        expect_fit_through_point(student, reference, rng, columns)
    expect_inputs_unchanged(student)


@pytest.mark.question("fit_through_point", weight=2)
def test_larger_fits_through_a_point(student, reference, rng):
    """Works for three features and for four."""
    for columns in (3, 4):
        expect_fit_through_point(student, reference, rng, columns)


def expect_chosen_r_squared(student, rng, columns, target):
    X, y = problem(rng, rng.integers(15, 30), columns, intercept=True)
    altered = numbers(student.with_r_squared(X, y, target), y.shape)
    projection = X @ np.linalg.pinv(X)
    moved = np.abs(projection @ (altered - y)).max()
    expect(moved < 1e-6 * np.abs(y).max(), "The new responses do not have the same coefficients as y.")
    explained = np.var(projection @ altered) / np.var(altered)
    detail = f"R² is {explained:.6g}, and the target is {target:.6g}."
    expect(abs(explained - target) < 1e-6, "The fit to the new responses does not have the target R².", detail)


@pytest.mark.visible
@pytest.mark.question("with_r_squared")
def test_a_line_with_a_low_r_squared(student, rng):
    """Keeps a line and lowers its R², and leaves the arguments unchanged."""
    expect_chosen_r_squared(student, rng, columns=2, target=rng.uniform(0.1, 0.3))
    expect_inputs_unchanged(student)


@pytest.mark.question("with_r_squared")
def test_a_larger_fit_with_a_chosen_r_squared(student, rng):
    """Keeps a fit with several features."""
    expect_chosen_r_squared(student, rng, columns=4, target=rng.uniform(0.6, 0.8))


@pytest.mark.question("with_r_squared")
def test_extreme_values_of_r_squared(student, rng):
    """Reaches an R² near 0 and one near 1."""
    for target in rng.uniform([0.01, 0.995], [0.03, 0.999]):
        expect_chosen_r_squared(student, rng, columns=3, target=target)
