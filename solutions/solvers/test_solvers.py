"""Checks for the solvers assignment."""

import numpy as np
import pytest

from autograder.checks import expect_close, expect_inputs_unchanged, numbers, parts


def coefficients(rng, p):
    return rng.uniform(1, 3, p) * rng.choice([-1, 1], p)


def table(rng, n, k):
    """Columns with unequal spreads and means that are not zero."""
    return rng.normal(rng.uniform(0.5, 1.5, k), 1, (n, k)) * rng.permutation(np.geomspace(0.7, 2.5, k))


def problem(rng, n, p, intercept=True):
    X = table(rng, n, p)
    if intercept:
        X[:, 0] = 1
    return X, X @ coefficients(rng, p) + rng.normal(0, 1, n)


def modest_step(rng, X):
    """A step small enough for any batch of rows."""
    return rng.uniform(0.4, 0.9) / np.max(np.sum(X**2, axis=1))


@pytest.mark.visible
@pytest.mark.question("gradient")
def test_gradient_with_an_intercept(student, reference, rng):
    """Gives the gradient for a design with an intercept, and leaves the arguments unchanged."""
    X, y = problem(rng, rng.integers(9, 14), 3)
    w = rng.normal(0, 2, 3)
    expect_close(student.gradient(X, y, w), reference.gradient(X, y, w))
    expect_inputs_unchanged(student)


@pytest.mark.question("gradient")
@pytest.mark.parametrize("p", [1, 6])
def test_gradient_without_an_intercept(student, reference, rng, p):
    """Gives the gradient for a design with no intercept."""
    X, y = problem(rng, rng.integers(20, 40), p, intercept=False)
    for w in rng.normal(0, 2, (2, p)):
        expect_close(student.gradient(X, y, w), reference.gradient(X, y, w))


@pytest.mark.visible
@pytest.mark.question("gradient_descent")
def test_descent_for_a_few_steps(student, reference, rng):
    """Takes a few steps from zero."""
    X, y = problem(rng, rng.integers(9, 14), 3)
    arguments = X, y, modest_step(rng, X), int(rng.integers(3, 7))
    expect_close(student.gradient_descent(*arguments), reference.gradient_descent(*arguments))


@pytest.mark.visible
@pytest.mark.question("gradient_descent")
def test_descent_does_not_stop_early(student, reference, rng):
    """Does not stop early when y, and so the gradient, is tiny."""
    X, y = problem(rng, rng.integers(9, 14), 3)
    arguments = X, 1e-11 * y, modest_step(rng, X), int(rng.integers(3, 7))
    expect_close(student.gradient_descent(*arguments), reference.gradient_descent(*arguments))


@pytest.mark.question("gradient_descent")
def test_descent_counts_its_steps(student, reference, rng):
    """Takes exactly the number of steps asked for: two, one or none."""
    X, y = problem(rng, rng.integers(9, 14), 4)
    for iterations in (2, 1, 0):
        arguments = X, y, modest_step(rng, X), iterations
        expect_close(
            student.gradient_descent(*arguments),
            reference.gradient_descent(*arguments),
            what=f"The result for iterations={iterations}",
        )


@pytest.mark.question("gradient_descent")
def test_descent_for_many_steps(student, reference, rng):
    """Takes many steps on a design with no intercept."""
    X, y = problem(rng, rng.integers(20, 30), 5, intercept=False)
    arguments = X, y, modest_step(rng, X), int(rng.integers(50, 80))
    expect_close(student.gradient_descent(*arguments), reference.gradient_descent(*arguments))


@pytest.mark.visible
@pytest.mark.question("largest_stable_step")
def test_step_limit_with_an_intercept(student, reference, rng):
    """Finds the limit for designs with an intercept."""
    for p in (2, 3):
        X, _ = problem(rng, rng.integers(9, 14), p)
        expect_close(student.largest_stable_step(X), reference.largest_stable_step(X), rtol=1e-5)


@pytest.mark.visible
@pytest.mark.question("largest_stable_step")
def test_step_limit_with_centred_features(student, reference, rng):
    """Finds the limit for centred features, where np.linalg.eig may not list the largest eigenvalue first."""
    for p in (3, 4):
        features = 2 * table(rng, rng.integers(9, 14), p - 1)
        X = np.column_stack([np.ones(len(features)), features - features.mean(axis=0)])
        expect_close(student.largest_stable_step(X), reference.largest_stable_step(X), rtol=1e-5)


@pytest.mark.question("largest_stable_step")
def test_step_limit_in_other_units(student, reference, rng):
    """Finds the limit for designs with no intercept, in other units."""
    for p, unit in [(4, 0.01), (6, 300)]:
        X = unit * table(rng, rng.integers(20, 40), p)
        expect_close(student.largest_stable_step(X), reference.largest_stable_step(X), rtol=1e-5)


def expect_standardised(student, reference, rng, k, test_rows):
    n = rng.integers(30, 40)
    train, test = 10 * table(rng, n, k), 20 * table(rng, test_rows, k) + 30
    got = parts(student.standardise(train, test), 2)
    want_train, want_test = (np.asarray(part) for part in reference.standardise(train, test))
    # The training part shows which standard deviation was chosen, and the test part must use the same one.
    sample_sd = np.sqrt((n - 1) / n)
    expect_close(got[0], want_train, or_else=[sample_sd * want_train], what="The scaled training set")
    factor = 1 if np.allclose(numbers(got[0]), want_train, rtol=1e-4) else sample_sd
    expect_close(got[1], factor * want_test, atol=1e-6, what="The scaled test set")


@pytest.mark.visible
@pytest.mark.question("standardise")
def test_standardise_two_columns(student, reference, rng):
    """Scales both sets by the training statistics, and leaves the arguments unchanged."""
    expect_standardised(student, reference, rng, k=2, test_rows=16)
    expect_inputs_unchanged(student)


@pytest.mark.question("standardise")
@pytest.mark.parametrize("k", [3, 5])
def test_standardise_more_columns(student, reference, rng, k):
    """Scales more columns, with a test set unlike the training set."""
    expect_standardised(student, reference, rng, k, test_rows=rng.integers(45, 60))


@pytest.mark.visible
@pytest.mark.question("minibatch_sgd")
def test_sgd_for_one_epoch(student, reference, rng):
    """Makes one pass through shuffled batches of unequal length."""
    X, y = problem(rng, 12, 3)
    arguments = X, y, modest_step(rng, X), np.split(rng.permutation(12), [5, 10])
    expect_close(student.minibatch_sgd(*arguments), reference.minibatch_sgd(*arguments))


@pytest.mark.question("minibatch_sgd")
def test_sgd_for_several_epochs(student, reference, rng):
    """Makes several passes, on a design with no intercept."""
    X, y = problem(rng, 24, 5, intercept=False)
    batches = [rows for _ in range(rng.integers(3, 6)) for rows in np.split(rng.permutation(24), 3)]
    arguments = X, y, modest_step(rng, X), batches
    expect_close(student.minibatch_sgd(*arguments), reference.minibatch_sgd(*arguments))


@pytest.mark.question("minibatch_sgd")
def test_sgd_on_any_batches(student, reference, rng):
    """Follows batches that overlap, skip rows or hold a single row."""
    X, y = problem(rng, rng.integers(20, 30), 4)
    batches = [rng.choice(len(y), size, replace=False) for size in (6, 1, 11, 4, 1, 3)]
    arguments = X, y, modest_step(rng, X), batches
    expect_close(student.minibatch_sgd(*arguments), reference.minibatch_sgd(*arguments))


def expect_five_digits(got, want):
    """Judge each coefficient against its own size, so that a huge one cannot hide a wrong tiny one."""
    want = np.asarray(want)
    error = np.abs(numbers(got, want.shape) - want)
    wrong = int(np.sum(error > 1e-5 * np.abs(want)))
    assert wrong == 0, f"Fewer than 5 digits are correct in {wrong} of your {len(want)} coefficients."


@pytest.mark.visible
@pytest.mark.question("fit_accurately")
def test_accuracy_on_an_ordinary_design(student, reference, rng):
    """Fits an ordinary design, and leaves the arguments unchanged."""
    X, y = problem(rng, rng.integers(15, 20), 3)
    expect_five_digits(student.fit_accurately(X, y), reference.fit_accurately(X, y))
    expect_inputs_unchanged(student)


@pytest.mark.visible
@pytest.mark.question("fit_accurately")
def test_accuracy_with_mixed_units(student, reference, rng):
    """Keeps 5 digits when the columns are in wildly different units."""
    n = rng.integers(24, 32)
    X = np.column_stack([np.ones(n), rng.normal(0.3, 1, (n, 3))])
    X /= np.sqrt(np.mean(X**2, axis=0))
    y = X @ coefficients(rng, 4) + rng.normal(0, 0.2, n)
    X *= [1, 2e9, 1e4, 1e-6]
    expect_five_digits(student.fit_accurately(X, y), reference.fit_accurately(X, y))


@pytest.mark.visible
@pytest.mark.question("fit_accurately")
def test_accuracy_with_nearly_equal_columns(student, rng):
    """Keeps 5 digits when the columns are nearly equal."""
    # The small entries vanish when squared and added to 1, so X'X rounds to a matrix of ones on every machine.
    X = np.vstack([np.ones(3), np.diag(rng.uniform(5e-9, 9e-9, 3))])
    w = rng.uniform(1, 2, 3) * rng.permutation([1, -3, 9])
    expect_five_digits(student.fit_accurately(X, X @ w), w)


@pytest.mark.question("fit_accurately", weight=2)
def test_accuracy_on_a_polynomial(student, rng):
    """Keeps 5 digits on a polynomial of degree 7, whose columns are both badly scaled and nearly collinear."""
    # Over 1,000 draws QR and scaled lstsq kept at least 7.7 digits here, and the normal equations at most 4.
    for n in rng.integers(40, 60, 2):
        X = np.vander(np.linspace(16, 32, n) + rng.uniform(-0.05, 0.05, n), 8)
        w = coefficients(rng, 8) / 24.0 ** np.arange(7, -1, -1)
        expect_five_digits(student.fit_accurately(X, X @ w), w)


def expect_count(student, reference, rng, p, share_of_limit):
    X, _ = problem(rng, rng.integers(15, 30), p)
    arguments = X, share_of_limit * 2 * len(X) / np.linalg.norm(X, 2) ** 2, rng.uniform(1e-4, 1e-2)
    expect_close(student.steps_needed(*arguments), reference.steps_needed(*arguments), rtol=0, atol=0.01)


@pytest.mark.visible
@pytest.mark.question("steps_needed")
def test_count_for_a_small_step_and_a_large_one(student, reference, rng):
    """Counts the iterations for a small step, and for one just below the limit."""
    expect_count(student, reference, rng, p=3, share_of_limit=rng.uniform(0.2, 0.4))
    expect_count(student, reference, rng, p=2, share_of_limit=rng.uniform(0.9990, 0.9995))


@pytest.mark.visible
@pytest.mark.question("steps_needed")
def test_count_on_both_sides_of_the_limit(student, reference, rng):
    """Counts the iterations for a stable step, and raises ValueError for one just above the limit."""
    expect_count(student, reference, rng, p=2, share_of_limit=rng.uniform(0.2, 0.4))
    X, _ = problem(rng, 20, 3)
    with pytest.raises(ValueError):
        student.steps_needed(X, 2.04 * len(X) / np.linalg.norm(X, 2) ** 2, 0.01)


@pytest.mark.question("steps_needed", weight=2)
def test_count_on_larger_designs(student, reference, rng):
    """Counts the iterations for more columns, from a small step to one very near the limit."""
    for share_of_limit in rng.uniform([0.05, 0.5, 0.9997], [0.1, 0.8, 0.9999]):
        expect_count(student, reference, rng, rng.integers(4, 6), share_of_limit)


def expect_best_step(student, reference, rng, p, intercept):
    arguments = *problem(rng, rng.integers(12, 30), p, intercept), coefficients(rng, p)
    expect_close(student.best_step(*arguments), reference.best_step(*arguments))


@pytest.mark.visible
@pytest.mark.question("best_step")
def test_best_step_with_an_intercept(student, reference, rng):
    """Finds the lowest point along the gradient, and leaves the arguments unchanged."""
    expect_best_step(student, reference, rng, p=3, intercept=True)
    expect_inputs_unchanged(student)


@pytest.mark.question("best_step", weight=2)
def test_best_step_on_other_designs(student, reference, rng):
    """Works without an intercept, for one column and for several."""
    for p in (1, 2, 5):
        expect_best_step(student, reference, rng, p, intercept=False)
