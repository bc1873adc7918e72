"""Checks for the inference assignment."""

import numpy as np
import pytest

from autograder.checks import expect_close, expect_inputs_unchanged, numbers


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
    expect_close(got, want, atol=1e-3 * np.max(np.abs(want)))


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
