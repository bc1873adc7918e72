"""The checks that `check` runs. Grading runs these and more, on other inputs."""

import numpy as np
import pytest

from .checks import expect_close, expect_inputs_unchanged, numbers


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


@pytest.mark.visible
@pytest.mark.question("leverage")
def test_leverage_on_small_designs(student, reference, rng):
    """Gives each row's leverage, with an intercept and without."""
    for intercept in (True, False):
        X = design(rng, rng.integers(7, 11), 3, intercept)
        expect_close(student.leverage(X), reference.leverage(X))


@pytest.mark.visible
@pytest.mark.question("robust_standard_errors")
def test_hc3_on_a_small_design(student, reference, rng):
    """Gives the HC3 standard errors of an intercept and two slopes."""
    X, y, _ = noisy_problem(rng, rng.integers(12, 18), 3)
    expect_close(student.robust_standard_errors(X, y), reference.robust_standard_errors(X, y))


@pytest.mark.visible
@pytest.mark.question("fit_wls")
def test_wls_on_a_small_design(student, reference, rng):
    """Fits rows with unequal variances, and leaves the arguments unchanged."""
    arguments = noisy_problem(rng, rng.integers(10, 15), 3)
    expect_close(student.fit_wls(*arguments), reference.fit_wls(*arguments))
    expect_inputs_unchanged(student)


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
