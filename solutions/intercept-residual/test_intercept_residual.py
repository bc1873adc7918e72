"""Checks for the intercept-residual assignment. Only `hat_matrix` is given designs with dependent columns."""

import re
from itertools import islice

import numpy as np
import pytest

from autograder.checks import expect, expect_close, expect_example, expect_inputs_unchanged, expect_plot, numbers, parts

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
    assert len(set(x)) > 1, "x is constant, so it acts as an intercept, and the residuals sum to zero."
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
    advice = (
        "The line through the origin fits your data at least as well as their mean does. Look for data that a "
        "horizontal line fits better than any line through the origin."
    )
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
    why = why_not_the_pairs(max(plot.points, key=len), y, y_hat)
    raise AssertionError(f"The points are not the pairs of an observed value and its prediction. {why}")


def why_not_the_pairs(drawn, y, y_hat):
    if len(drawn) != len(y):
        return f"There should be one point for each of the {len(y)} observations, and there is not."

    def shown_by(values):
        named = {"y": y, "y_hat": y_hat, "y - y_hat": y - y_hat, "y_hat - y": y_hat - y, "row numbers": range(len(y))}
        return next((name for name in named if np.allclose(np.sort(values), np.sort(named[name]))), "something else")

    across, up = map(shown_by, drawn.T)
    if {across, up} == {"y", "y_hat"}:
        return "Both axes have the right values, but they are paired wrongly, as happens when they are sorted apart."
    return f"One axis should show y and the other y_hat. You draw {across} across and {up} upwards."


def names_only(label, this, other):
    return this.search(label) and not other.search(label)


def expect_diagonal(student, y, y_hat):
    plot, _ = calibration_plot(student, y, y_hat)
    diagonals = [line[:, 0] for line in plot.lines if len(line) and np.allclose(*line.T, atol=1e-6 * np.ptp(y))]
    assert diagonals, (
        "None of your lines is y = x. Each end of that line has two equal coordinates, as in (a, a) and (b, b)."
        if plot.lines
        else "The plot has its points, but no line y = x."
    )
    covered = [np.ptp(np.clip(line, v.min(), v.max())) / np.ptp(v) for line in diagonals for v in (y, y_hat)]
    assert max(covered) > 0.5, "Your line y = x does not run across the range of the data. Take its ends from the data."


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


# Hints have no points. They run after a question has failed, and the student reads the first step that goes wrong.


@pytest.mark.visible
@pytest.mark.hint("add_intercept")
def test_add_intercept_by_hand(student):
    for features, want, why in [
        ([[2.5, 3], [4, 5], [6, 7]], [[1, 2.5, 3], [1, 4, 5], [1, 6, 7]], "Each row gets a 1 before its features."),
        ([4.0, 2, 3], [[1, 4], [1, 2], [1, 3]], "A vector is one feature, with a row for each of its entries."),
        ([[2.0, 3, 4]], [[1, 2, 3, 4]], "This is one row with three features, and it gets a 1 before them."),
    ]:
        expect_example(student.add_intercept(np.array(features)), want, why)


def three_points():
    return np.array([[1.0, 0], [1, 1], [1, 2]])


@pytest.mark.visible
@pytest.mark.hint("fit_ols")
def test_fit_ols_by_hand(student):
    why = "Here y is exactly 3 times the first column plus 2 times the second."
    expect_example(student.fit_ols(three_points(), np.array([3.0, 5, 7])), [3, 2], why)
    why = "With this one column and no intercept, the RSS is (3 - w)² + (1 - 2w)², which is least at w = 1."
    expect_example(student.fit_ols(np.array([[1.0], [2]]), np.array([3.0, 1])), [1], why)


@pytest.mark.visible
@pytest.mark.hint("residuals")
def test_residuals_by_hand(student):
    why = "The least-squares coefficients are 3 and 2, which give the fitted values 3, 5 and 7, to be taken from y."
    expect_example(student.residuals(three_points(), np.array([4.0, 3, 8])), [1, -2, 1], why)
    why = "With no intercept the coefficient is 1, which gives the fitted values 1 and 2, to be taken from y."
    expect_example(student.residuals(np.array([[1.0], [2]]), np.array([3.0, 1])), [2, -1], why)


@pytest.mark.visible
@pytest.mark.hint("fit_through_point")
def test_the_fit_meets_the_point(student):
    x, point = np.array([[1.0], [2], [4]]), np.array([5.0])
    why = "The data and the point (5, 13) all lie on y = 3 + 2x, whose intercept is its height at x = 0."
    expect_example(student.fit_through_point(x, np.array([5.0, 7, 11]), point, 13.0), [3, 2], why)
    intercept, slope = numbers(student.fit_through_point(x, np.array([5.0, 7, 11]), point, 20.0), (2,))
    why = "Whatever the data say, the line has to pass through (5, 20)."
    expect_example(intercept + 5 * slope, 20, why, "Your intercept plus 5 times your slope")
    features = np.array([[1.0, 0], [0, 1], [2, 3]])
    got = student.fit_through_point(features, np.array([5.0, 7, 19]), np.array([1.0, 2]), 13.0)
    expect_example(got, [3, 2, 4], "With two features, the data and the point all lie on y = 3 + 2x₁ + 4x₂.")


@pytest.mark.hint("fit_through_point")
def test_the_fit_is_the_best_through_the_point(student):
    why = (
        "A line through (1, 5) with slope b misses these two rows by 3 - b and 1 - 2b. The sum of their squares is "
        "least at b = 1, which is not the slope of the free fit."
    )
    got = student.fit_through_point(np.array([[2.0], [3]]), np.array([8.0, 6]), np.array([1.0]), 5.0)
    expect_example(got, [4, 1], why)


@pytest.mark.visible
@pytest.mark.hint("hat_matrix")
def test_hat_matrix_by_hand(student):
    mean = "Projecting onto the constant vectors replaces both entries of y by their mean."
    for X, why in [
        ([[3.0], [3]], f"This column is constant, and its length does not matter. {mean}"),
        ([[3.0, 0], [3, 0]], f"The column of zeros has a singular value of 0, and adds no direction. {mean}"),
        ([[1.0, 2], [1, 2]], f"The second column is twice the first, and adds no direction. {mean}"),
        ([[1e-15], [1e-15]], f"However small this column is, it spans the constant vectors. {mean}"),
    ]:
        expect_example(student.hat_matrix(np.array(X)), np.full((2, 2), 0.5), why)
    plane = "span the vectors whose last entry is 0. The projection keeps the other two entries."
    for X, why in [
        ([[1.0, 0], [1, 2], [0, 0]], f"These columns are not at right angles, but together they {plane}"),
        ([[1.0, 2, 0], [1, 2, 1], [0, 0, 0]], f"The middle column is redundant, and the other two {plane}"),
        ([[1.0, 0], [0, 0.0002], [0, 0]], f"A small column is more than rounding error, so these two {plane}"),
    ]:
        expect_example(student.hat_matrix(np.array(X)), np.diag([1, 1, 0]), why)


@pytest.mark.visible
@pytest.mark.hint("r_squared")
def test_r_squared_by_hand(student):
    for y_hat, baseline, want, errors, distances in [
        ([2.0, 3, 3], 1.0, 0.75, "1 + 0 + 4 = 5", "0 + 4 + 16 = 20"),
        ([5.0, 3, 1], 3.0, -3, "16 + 0 + 16 = 32", "4 + 0 + 4 = 8"),
        ([2.0, 5, 5], 0.0, 6 / 7, "1 + 4 + 0 = 5", "1 + 9 + 25 = 35"),
    ]:
        why = f"The squared errors are {errors}, and the squared distances of y from the baseline are {distances}."
        expect_example(student.r_squared(np.array([1.0, 3, 5]), np.array(y_hat), baseline), want, why)


@pytest.mark.visible
@pytest.mark.hint("with_r_squared")
def test_with_r_squared_by_hand(student):
    X, y = np.array([[1.0, -1], [1, -1], [1, 1], [1, 1]]), np.array([2.0, 4, 6, 8])
    for target, total in [(0.2, 80), (0.64, 25)]:
        altered = numbers(student.with_r_squared(X, y, target), (4,))
        why = "The fit to y has the coefficients 5 and 2, and only a change at right angles to X's columns keeps them."
        expect_example(X.T @ altered / 4, [5, 2], why, "The fit to your responses")
        why = (
            "You keep the fitted values 3, 3, 7 and 7, whose squares about their mean add up to 16. That is "
            f"{target} of the total sum of squares only if the total is {total}, and the rest of it is the RSS."
        )
        expect_example(np.sum((altered - [3, 3, 7, 7]) ** 2), total - 16, why, "The RSS of your responses")


@pytest.mark.visible
@pytest.mark.hint("miscalibrated")
def test_miscalibrated_by_hand(student):
    for y in np.array([[1.0, 2, 6], [-2, -1, 3], [-2000, -1000, 3000], [0, 1, 5], [-5, -4, 0], [0.001, 0.002, 0.006]]):
        y_hat = numbers(student.miscalibrated(y), (3,))
        first_step, second_step = np.diff(y_hat)
        expect(
            first_step and np.isclose(second_step / first_step, 4, rtol=1e-3),
            "The second step of this y is 4 times its first. Predictions on a sloping straight line against y would "
            "keep that ratio, and yours do not.",
        )
        expect(
            np.sum((y - y_hat) ** 2) > 3 * y.var(),
            f"Always predicting the mean of this y has squared errors that add up to {3 * y.var():,.8g}. For a "
            "negative R² yours have to add up to more, and they do not.",
        )
