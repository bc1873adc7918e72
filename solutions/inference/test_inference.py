"""Checks for the inference assignment."""

import numpy as np
import pytest

from autograder.checks import expect, expect_close, expect_example, expect_inputs_unchanged, numbers


def design(rng, n, p, intercept=True):
    """Well-conditioned columns with unequal spreads and means that are not zero."""
    means = rng.uniform(0.2, 0.5, p) * rng.choice([-1, 1], p)
    X = rng.normal(means, 1, (n, p)) * rng.permutation(np.geomspace(1, 2, p))
    if intercept:
        X[:, 0] = 1
    return X


def noisy_problem(rng, n, p, intercept=True):
    """A design, a response whose noise differs from row to row, and the noise variances."""
    X = design(rng, n, p, intercept)
    sd = rng.uniform(0.5, 5, n)
    return X, 4 + X @ rng.uniform(2, 5, p) + rng.normal(0, sd), sd**2


@pytest.mark.visible
@pytest.mark.question("standard_errors")
def test_standard_errors_with_an_intercept(student, reference, rng):
    """Gives the standard errors of an intercept and three slopes."""
    X, y, _ = noisy_problem(rng, rng.integers(12, 18), 4)
    expect_close(student.standard_errors(X, y), reference.standard_errors(X, y))


@pytest.mark.visible
@pytest.mark.question("standard_errors")
def test_standard_errors_without_an_intercept(student, reference, rng):
    """Uses a design with no intercept as it is given."""
    X, y, _ = noisy_problem(rng, rng.integers(12, 18), 3, intercept=False)
    expect_close(student.standard_errors(X, y), reference.standard_errors(X, y))


@pytest.mark.question("standard_errors")
def test_standard_errors_on_a_larger_design(student, reference, rng):
    """Gives the standard errors for more rows and columns, in other units."""
    X, y, _ = noisy_problem(rng, rng.integers(40, 60), rng.integers(5, 8))
    X[:, -1] *= 50
    expect_close(student.standard_errors(X, 20 * y), reference.standard_errors(X, 20 * y))


@pytest.mark.visible
@pytest.mark.question("leverage")
def test_leverage_on_small_designs(student, reference, rng):
    """Gives each row's leverage, with an intercept and without."""
    for intercept in (True, False):
        X = design(rng, rng.integers(7, 11), 3, intercept)
        expect_close(student.leverage(X), reference.leverage(X))


@pytest.mark.question("leverage")
def test_leverage_with_a_far_row(student, reference, rng):
    """Gives each row's leverage when one row lies far from the rest."""
    X = design(rng, rng.integers(25, 40), rng.integers(4, 7))
    X[rng.integers(len(X)), 1:] += 10
    expect_close(student.leverage(X), reference.leverage(X))


@pytest.mark.visible
@pytest.mark.question("robust_standard_errors")
def test_hc3_on_a_small_design(student, reference, rng):
    """Gives the HC3 standard errors of an intercept and two slopes."""
    X, y, _ = noisy_problem(rng, rng.integers(12, 18), 3)
    expect_close(student.robust_standard_errors(X, y), reference.robust_standard_errors(X, y))


@pytest.mark.question("robust_standard_errors")
def test_hc3_with_a_far_row(student, reference, rng):
    """Gives HC3 standard errors when one row has high leverage."""
    X, y, _ = noisy_problem(rng, rng.integers(30, 50), 2)
    X[rng.integers(len(X)), 1] += 15
    expect_close(student.robust_standard_errors(X, y), reference.robust_standard_errors(X, y))


@pytest.mark.question("robust_standard_errors")
def test_hc3_without_an_intercept(student, reference, rng):
    """Uses a design with no intercept as it is given."""
    X, y, _ = noisy_problem(rng, rng.integers(30, 50), rng.integers(4, 7), intercept=False)
    expect_close(student.robust_standard_errors(X, y), reference.robust_standard_errors(X, y))


@pytest.mark.visible
@pytest.mark.question("fit_wls")
def test_wls_on_a_small_design(student, reference, rng):
    """Fits rows with unequal variances, and leaves the arguments unchanged."""
    arguments = noisy_problem(rng, rng.integers(10, 15), 3)
    expect_close(student.fit_wls(*arguments), reference.fit_wls(*arguments))
    expect_inputs_unchanged(student)


@pytest.mark.question("fit_wls")
def test_wls_with_variances_far_apart(student, reference, rng):
    """Fits rows whose variances span several orders of magnitude."""
    X, y, variances = noisy_problem(rng, rng.integers(30, 50), 2)
    expect_close(student.fit_wls(X, y, variances**2), reference.fit_wls(X, y, variances**2))


@pytest.mark.question("fit_wls")
def test_wls_without_an_intercept(student, reference, rng):
    """Uses a design with no intercept as it is given."""
    arguments = noisy_problem(rng, rng.integers(30, 50), rng.integers(4, 7), intercept=False)
    expect_close(student.fit_wls(*arguments), reference.fit_wls(*arguments))


def contaminated_problem(rng, n, p, intercept=True):
    """Gross errors of both signs, most of them upwards, in a problem that any iterative method finds easy."""
    X = design(rng, n, p, intercept)
    y = X @ rng.uniform(2, 4, p) + rng.normal(0, 1.5, n)
    y[rng.choice(n, 6, replace=False)] += rng.uniform(15, 30, 6) * [1, 1, 1, 1, 1, -0.5]
    return X, y


def huber_loss(r, delta):
    return np.sum(np.where(np.abs(r) <= delta, r**2 / 2, delta * (np.abs(r) - delta / 2)))


def expect_huber_fit(student, reference, X, y, delta):
    got, want = student.fit_huber(X, y, delta), reference.fit_huber(X, y, delta)
    # Reweighting the wrong way round oscillates, so it has no fixed output to be named by as a known mistake.
    yours, ordinary = numbers(got, (X.shape[1],)), np.linalg.pinv(X) @ y
    assert huber_loss(y - X @ yours, delta) <= 1.01 * huber_loss(y - X @ ordinary, delta), (
        "Your fit has a larger Huber loss than ordinary least squares. Check that large residuals get less weight, "
        "not more (fit_wls takes variances, not weights), and that your iteration converges."
    )
    expect(
        np.allclose(yours, want, rtol=1e-6, atol=1e-3 * np.max(np.abs(want))),
        "Your fit stops short of the least Huber loss, or settles somewhere else. Each round should take the residuals "
        "of the latest fit, give each row the weight min(1, delta / |r|), and refit y, until no coefficient changes.",
        f"Got {yours}, expected {want}.",
    )


@pytest.mark.visible
@pytest.mark.question("fit_huber")
def test_huber_with_gross_errors(student, reference, rng):
    """Minimises the Huber loss on data with gross errors, for a small delta and a large one."""
    X, y = contaminated_problem(rng, rng.integers(55, 65), 3)
    for delta in (rng.uniform(1.6, 2), rng.uniform(9, 12)):
        expect_huber_fit(student, reference, X, y, delta)


@pytest.mark.visible
@pytest.mark.question("fit_huber")
def test_huber_in_other_units(student, reference, rng):
    """Takes delta in the units of y."""
    X, y = contaminated_problem(rng, rng.integers(45, 55), 2)
    expect_huber_fit(student, reference, X, 20 * y, rng.uniform(30, 50))


@pytest.mark.visible
@pytest.mark.question("fit_huber")
def test_huber_when_convergence_is_slow(student, reference, rng):
    """Iterates until it has converged, on data for which ten rounds of reweighting are too few."""
    # Eleven of the 25 readings at each point are far too high, so the fit has to come a long way down from OLS.
    X = np.repeat(np.column_stack([np.ones(4), np.linspace(-1, 2, 4) + rng.uniform(-0.2, 0.2, 4)]), 25, axis=0)
    too_high = np.tile(np.arange(25) < 11, 4)
    errors = rng.uniform(-0.2, 0.2, 100) + np.where(too_high, rng.uniform(32, 38, 100), 0)
    delta = rng.uniform(0.8, 1.2)
    expect_huber_fit(student, reference, X, X @ rng.uniform(2, 4, 2) + delta * errors, delta)


@pytest.mark.question("fit_huber")
@pytest.mark.parametrize("intercept", [True, False], ids=["intercept", "no intercept"])
def test_huber_on_a_larger_design(student, reference, rng, intercept):
    """Minimises the Huber loss for more rows and columns."""
    X, y = contaminated_problem(rng, rng.integers(50, 70), 4, intercept)
    expect_huber_fit(student, reference, X, y / 3, rng.uniform(0.5, 0.8))


@pytest.mark.question("fit_huber")
def test_huber_with_a_residual_of_zero(student, reference, rng):
    """Gives full weight to a row whose residual is exactly zero."""
    X, y = contaminated_problem(rng, rng.integers(50, 70), 2, intercept=False)
    expect_huber_fit(student, reference, np.vstack([X, [0, 0]]), np.append(y, 0), rng.uniform(1.6, 2))


def related_features(rng, n, k):
    """Features that share a common part, with unequal spreads and means far from zero."""
    common = rng.normal(0, 1, (n, 1)) * rng.uniform(0.7, 2, k)
    return (common + rng.normal(rng.uniform(2, 6, k), 1, (n, k))) * rng.permutation(np.geomspace(0.5, 20, k))


@pytest.mark.visible
@pytest.mark.question("vif")
def test_vif_of_three_features(student, reference, rng):
    """Gives one factor per feature, and leaves the argument unchanged."""
    features = related_features(rng, rng.integers(14, 20), 3)
    expect_close(student.vif(features), reference.vif(features))
    expect_inputs_unchanged(student)


@pytest.mark.question("vif")
def test_vif_of_two_features(student, reference, rng):
    """Handles just two features."""
    features = related_features(rng, rng.integers(20, 40), 2)
    expect_close(student.vif(features), reference.vif(features))


@pytest.mark.question("vif")
def test_vif_of_a_near_sum(student, reference, rng):
    """Finds a feature that is nearly the sum of several others."""
    features = rng.normal(3, 1, (rng.integers(40, 60), rng.integers(4, 7)))
    features[:, 0] = features[:, 1:].sum(axis=1) + 0.3 * features[:, 0]
    features = rng.permutation(features, axis=1)
    expect_close(student.vif(features), reference.vif(features))


def expect_true_errors(student, reference, rng, p, intercept):
    X, _, actual = noisy_problem(rng, rng.integers(15, 30), p, intercept)
    arguments = X, rng.uniform(0.3, 3, len(X)) ** 2, actual
    expect_close(student.true_wls_errors(*arguments), reference.true_wls_errors(*arguments))


@pytest.mark.visible
@pytest.mark.question("true_wls_errors")
def test_true_errors_under_wrong_weights(student, reference, rng):
    """Gives the true errors when the assumed variances are wrong, and leaves the arguments unchanged."""
    expect_true_errors(student, reference, rng, p=3, intercept=True)
    expect_inputs_unchanged(student)


@pytest.mark.question("true_wls_errors", weight=2)
def test_true_errors_on_other_designs(student, reference, rng):
    """Works without an intercept, for one column and for several."""
    for p in (1, 5):
        expect_true_errors(student, reference, rng, p, intercept=False)


def expect_combination_error(student, reference, rng, c, intercept):
    X, y, _ = noisy_problem(rng, rng.integers(15, 30), len(c), intercept)
    expect_close(student.combination_error(X, y, c), reference.combination_error(X, y, c))


@pytest.mark.visible
@pytest.mark.question("combination_error")
def test_error_of_a_prediction(student, reference, rng):
    """Gives the HC3 error of a fitted value at a new row."""
    expect_combination_error(student, reference, rng, rng.uniform([1, 2, -4], [1, 4, -2]), intercept=True)


@pytest.mark.question("combination_error", weight=2)
def test_error_of_other_combinations(student, reference, rng):
    """Handles a difference between two coefficients, and a design with no intercept."""
    expect_combination_error(student, reference, rng, rng.permutation([0, 0, 1, -1]), intercept=True)
    expect_combination_error(student, reference, rng, rng.uniform(1, 5, 2), intercept=False)


# The hints. Each goes from the simplest case to harder ones, and a student reads the first that goes wrong.
ONLY_ONES = np.ones((3, 1)), np.array([1.0, 2, 6])
TWO_GROUPS = np.array([[1.0, 0], [1, 0], [1, 1], [1, 1], [1, 1]]), np.array([1.0, 3, 4, 5, 9])
NO_INTERCEPT = np.array([[1.0], [2], [2]]), np.array([3.0, 1, 2])
HC3_OF_TWO_GROUPS = (
    "The residuals are [-1, 1, -2, -1, 3] and the leverages [1/2, 1/2, 1/3, 1/3, 1/3], so the rows' variances are "
    "[4, 4, 9, 2.25, 20.25]. The middle of the sandwich is [[39.5, 31.5], [31.5, 31.5]]. With the inverse of X'X on "
    "each side, by matrix products, the covariance is [[2, -2], [-2, 5.5]]."
)


@pytest.mark.hint("standard_errors")
def test_standard_errors_by_hand(student):
    why = (
        "The fit is the mean, 3, so the residuals are [-2, -1, 3] and their squares add up to 14. With 3 - 1 degrees "
        "of freedom, s² is 7. The inverse of X'X is 1/3, so the coefficient has the variance 7/3, and its standard "
        "error is the root of that."
    )
    expect_example(student.standard_errors(*ONLY_ONES), [1.528], why)
    why = (
        "The residuals are [-1, 1, -2, -1, 3], and their squares add up to 16. With 5 - 2 degrees of freedom, s² is "
        "5.333. The matrix inverse of X'X has the diagonal [0.5, 0.8333], so the variances are [2.667, 4.444]."
    )
    expect_example(student.standard_errors(*TWO_GROUPS), [1.633, 2.108], why)
    why = "With no intercept, the residuals are [2, -1, 0], and are not centred. Then s² is 5 / 2, and X'X is 9."
    expect_example(student.standard_errors(*NO_INTERCEPT), [0.527], why)


@pytest.mark.hint("leverage")
def test_leverage_by_hand(student):
    why = (
        "X'X is 3, its inverse is 1/3, and every entry of the 3-by-3 hat matrix is 1/3: each fitted value is the "
        "mean of y. The leverages are its diagonal, one for each row."
    )
    expect_example(student.leverage(ONLY_ONES[0]), [1 / 3] * 3, why)
    why = (
        "X'X is [[5, 3], [3, 3]], and its matrix inverse is [[0.5, -0.5], [-0.5, 0.8333]]. Each fitted value is the "
        "mean of its group, of two rows or of three, and the leverages add up to the number of columns."
    )
    expect_example(student.leverage(TWO_GROUPS[0]), [1 / 2, 1 / 2, 1 / 3, 1 / 3, 1 / 3], why)
    why = "X is used as given, with no intercept and no centring. X'X is 9, and the rows' squares are 1, 4 and 4."
    expect_example(student.leverage(NO_INTERCEPT[0]), [1 / 9, 4 / 9, 4 / 9], why)


@pytest.mark.visible
@pytest.mark.hint("robust_standard_errors")
def test_hc3_by_hand(student):
    why = (
        "The residuals are [-2, -1, 3] and each leverage is 1/3, so r / (1 - h) is [-3, -1.5, 4.5]. The squares of "
        "those add up to 31.5, the middle of the sandwich. With the inverse of X'X, 1/3, on each side, the variance "
        "is 3.5, and the standard error is its root."
    )
    expect_example(student.robust_standard_errors(*ONLY_ONES), [1.871], why)
    why = f"{HC3_OF_TWO_GROUPS} The standard errors are the roots of its diagonal."
    expect_example(student.robust_standard_errors(*TWO_GROUPS), [1.414, 2.345], why)
    why = (
        "With no intercept, the residuals are [2, -1, 0] and the leverages [1/9, 4/9, 4/9]. The middle of the "
        "sandwich is 18.02, and X'X is 9."
    )
    expect_example(student.robust_standard_errors(*NO_INTERCEPT), [0.4717], why)


@pytest.mark.hint("fit_wls")
def test_wls_by_hand(student):
    why = (
        "Equal variances, whatever their size, give the ordinary least-squares fit, because the weights cancel. "
        "On a column of ones that is the mean of y."
    )
    expect_example(student.fit_wls(*ONLY_ONES, np.full(3, 4.0)), [3], why)
    why = (
        "One trial passed for equal variances. Here the squared residuals have the weights 1/4, 1/2 and 1, so the fit "
        "is the weighted mean (1/4 + 2/2 + 6) / 1.75."
    )
    expect_example(student.fit_wls(*ONLY_ONES, np.array([4.0, 2, 1])), [4.143], why)
    why = (
        "One trial passed for a column of ones. Here, with each row weighted by 1 / variance, X'WX is "
        "[[3.083, 1.75], [1.75, 1.75]] and X'Wy is [14.5, 12.5]. The two groups' weighted means are 1.5 and 7.143."
    )
    expect_example(student.fit_wls(*TWO_GROUPS, np.array([1.0, 3, 4, 2, 1])), [1.5, 5.643], why)
    why = "X is used as given, with no intercept. With the weights 1/4, 1/2 and 1, X'WX is 6.25 and X'Wy is 5.75."
    expect_example(student.fit_wls(*NO_INTERCEPT, np.array([4.0, 2, 1])), [0.92], why)


@pytest.mark.hint("true_wls_errors")
def test_true_errors_by_hand(student):
    actual = np.array([1.0, 4, 9])
    why = (
        "The assumed variances are equal, so their size cancels and the estimate is y1/3 + y2/3 + y3/3. Each term "
        "adds its multiplier squared times its actual variance: 1/9 + 4/9 + 9/9. The result is the root of that."
    )
    expect_example(student.true_wls_errors(ONLY_ONES[0], np.full(3, 2.0), actual), [1.247], why)
    why = (
        "One trial passed when the assumed variances are equal. Here they make the estimate y1/2 + y2/4 + y3/4, whose "
        "variance is 1/4 + 4/16 + 9/16 = 1.0625."
    )
    expect_example(student.true_wls_errors(ONLY_ONES[0], np.array([1.0, 2, 2]), actual), [1.031], why)
    why = (
        "One trial passed for a column of ones. Here the estimate is Ay, where A has the rows [0.75, 0.25, 0, 0, 0] "
        "and [-0.75, -0.25, 0.5, 0.25, 0.25]. Its covariance is [[3.25, -3.25], [-3.25, 4.3125]], by matrix products."
    )
    assumed = np.array([1.0, 3, 1, 2, 2])
    expect_example(student.true_wls_errors(TWO_GROUPS[0], assumed, np.array([4.0, 16, 1, 4, 9])), [1.803, 2.077], why)
    why = "With no intercept added, the estimate is 0.04 y1 + 0.16 y2 + 0.32 y3, whose variance is 1.0256."
    expect_example(student.true_wls_errors(NO_INTERCEPT[0], np.array([4.0, 2, 1]), actual), [1.013], why)


@pytest.mark.visible
@pytest.mark.hint("fit_huber")
def test_huber_by_hand(student):
    why = "Every residual is within delta, so every weight is 1, and the fit is the least-squares one: the mean of y."
    expect_example(student.fit_huber(*ONLY_ONES, 10.0), [3], why)
    ones, y = np.ones((4, 1)), np.array([1.0, 1, 4, 22])
    why = (
        "Reweighting starts at the mean, 7, and should go on until w stops changing. At w = 3 the residuals are "
        "[-2, -2, 1, 19], the weights [1, 1, 1, 3/19], and the weighted mean of y is 3 again."
    )
    expect_example(student.fit_huber(ones, y, 3.0), [3], why)
    why = "One trial passed when the far row lies above the fit. One below it loses as much weight: only |r| counts."
    expect_example(student.fit_huber(ones, -y, 3.0), [-3], why)
    why = "One trial passed when y and delta are both 20 times smaller, where it gives 3. Delta is in the units of y."
    expect_example(student.fit_huber(ones, 20 * y, 60.0), [60], why)
    why = (
        "At w = 0.8 the five residuals of -0.8 balance the four that are clipped to 1. Reweighting needs about 20 "
        "rounds to get there from the mean, so check when your loop stops."
    )
    expect_example(student.fit_huber(np.ones((9, 1)), np.repeat([0.0, 30], [5, 4]), 1.0), [0.8], why)
    why = (
        "One trial passed for one column. Here the first group's level is 2 from the start, and the second's has to "
        "move from 7 to 3. So the loop must go on until every coefficient has stopped changing."
    )
    X = np.column_stack([np.ones(6), [0, 0, 1, 1, 1, 1]])
    expect_example(student.fit_huber(X, np.array([1.0, 3, *y]), 3.0), [2, 1], why)
    why = "With no intercept added, w = 1.875 leaves the clipped residuals [3, -1.75, 0.25], at right angles to X."
    expect_example(student.fit_huber(NO_INTERCEPT[0], np.array([20.0, 2, 4]), 3.0), [1.875], why)
    why = "The first row's residual is 0 whatever w is. Its weight is 1, so nothing should divide 0 by 0."
    expect_example(student.fit_huber(np.array([[0.0], [1], [1]]), np.array([0.0, 1, 3]), 3.0), [2], why)


@pytest.mark.visible
@pytest.mark.hint("vif")
def test_vif_by_hand(student):
    why = (
        "Regress the first column on the second and an intercept. The squared residuals add up to 1.8, and the "
        "column's squared distances from its mean to 5, so R² is 1 - 1.8 / 5 = 0.64. The second column's R² is the "
        "same, and each factor is 1 / (1 - 0.64)."
    )
    try:
        factors = student.vif(np.array([[1.0, 10], [2, 30], [3, 20], [4, 40]]))
    except np.linalg.LinAlgError:
        expect(
            False,
            "These features are not collinear, yet yours meets a singular matrix. Check the shape of each one that you "
            "invert: `np.corrcoef` and `np.cov` take rows as the variables, unless `rowvar=False`.",
        )
    expect_example(factors, [2.778, 2.778], why)
    why = (
        "One trial passed for two features. Here each column is regressed on both of the others at once, and an "
        "intercept. That gives the R² values 1/2, 1/2 and 2/3."
    )
    expect_example(student.vif(np.array([[1.0, 1, 3], [1, 3, 3], [3, 1, 3], [3, 3, 7]])), [2, 2, 3], why)


@pytest.mark.hint("combination_error")
def test_combination_error_by_hand(student):
    why = f"{HC3_OF_TWO_GROUPS} This c picks out the slope, whose standard error is the root of 5.5."
    expect_example(student.combination_error(*TWO_GROUPS, np.array([0.0, 1])), 2.345, why)
    why = (
        "One trial passed for the slope alone. The HC3 covariance is [[2, -2], [-2, 5.5]], and each entry counts times "
        "both of its entries of c, signs included. So 3 w0 - w1 has the variance 9 × 2 + 2 × (-3) × (-2) + 5.5 = 35.5."
    )
    expect_example(student.combination_error(*TWO_GROUPS, np.array([3.0, -1])), 5.958, why)
    why = "With no intercept added, the one coefficient has the HC3 error 0.4717, and c doubles it."
    expect_example(student.combination_error(*NO_INTERCEPT, np.array([2.0])), 0.9434, why)
