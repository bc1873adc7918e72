"""Checks for the solvers assignment."""

import numpy as np
import pytest

from autograder.checks import expect, expect_close, expect_example, expect_inputs_unchanged, numbers, parts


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
    """Takes many steps on a design with no intercept, and keeps to a step that diverges."""
    X, y = problem(rng, rng.integers(20, 30), 5, intercept=False)
    arguments = X, y, modest_step(rng, X), int(rng.integers(50, 80))
    expect_close(student.gradient_descent(*arguments), reference.gradient_descent(*arguments))
    arguments = X, y, 4 * len(X) / np.linalg.norm(X, 2) ** 2, int(rng.integers(25, 30))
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


# The hints. Each goes from the simplest case to harder ones, and a student reads the first that goes wrong.
LINE = np.array([[1.0, 0], [1, 1], [1, 2]])
ONE_COLUMN = np.array([[1.0], [1], [2]])
AT_RIGHT_ANGLES = np.array([[1.0, 2], [1, -2], [1, 2], [1, -2]])
CORRELATED = np.array([[1.0, 2], [2, 1], [1, 2], [2, 1]])


@pytest.mark.hint("gradient")
def test_gradient_by_hand(student):
    why = (
        "The errors Xw - y are [2, -1, 2]. Multiplied by each column of X and added up, they give [3, 12], "
        "and the loss is a mean over 3 rows."
    )
    X = np.array([[1.0, 2], [1, 0], [1, 4]])
    expect_example(student.gradient(X, np.array([2.0, 3, 4]), np.array([2.0, 1])), [1, 4], why)
    why = "X is used as given, with no intercept. The errors are [1, 1, 2], and their mean product with X is 6 / 3."
    expect_example(student.gradient(ONE_COLUMN, np.array([2.0, 2, 4]), np.array([3.0])), [2], why)


@pytest.mark.visible
@pytest.mark.hint("gradient_descent")
def test_descent_by_hand(student):
    y = np.array([0.0, 3, 3])
    why = "Descent starts at w = [0, 0], where the gradient is [-2, -3], and subtracts 0.1 times that, once."
    expect_example(student.gradient_descent(LINE, y, 0.1, 1), [0.2, 0.3], why)
    why = (
        "Your first step is right, and ends at [0.2, 0.3]. The gradient there is [-1.5, -2.3], and the second step "
        "subtracts 0.1 times that from [0.2, 0.3]."
    )
    expect_example(student.gradient_descent(LINE, y, 0.1, 2), [0.35, 0.53], why)
    why = "Your first two steps are right, and end at [0.35, 0.53]. The gradient there is [-1.12, -1.767]."
    expect_example(student.gradient_descent(LINE, y, 0.1, 3), [0.462, 0.7067], why)
    expect_example(student.gradient_descent(LINE, y, 0.1, 0), [0, 0], "With no iterations, w stays at its start.")
    why = "A y that is 1e12 times smaller makes every step that much smaller, and that is no reason to stop early."
    got = numbers(student.gradient_descent(LINE, 1e-12 * y, 0.1, 2))
    expect_example(1e12 * got, [0.35, 0.53], why, what="The result times 1e12")
    why = "Each of the 80 steps goes 2% of the way from w to the minimum at 2, which leaves 0.98^80 = 0.199 of it."
    expect_example(student.gradient_descent(ONE_COLUMN, np.array([2.0, 2, 4]), 0.01, 80), [1.603], why)
    why = (
        "This step diverges: w goes 0, 8, -16, 56 and so on, three times as far from 2 each time. Your function should "
        "keep the step, and neither stop nor limit w."
    )
    expect_example(student.gradient_descent(ONE_COLUMN, np.array([2.0, 2, 4]), 2.0, 30), [2 - 2 * 3.0**30], why)


@pytest.mark.hint("largest_stable_step")
def test_step_limit_by_hand(student):
    why = (
        "The Hessian X'X / n is [[1, 0], [0, 25]], with the eigenvalues 1 and 25. The largest sets the limit, which "
        "is the step at which 1 - 25 × step reaches -1."
    )
    expect_example(student.largest_stable_step(AT_RIGHT_ANGLES * [1, 2.5]), 0.08, why)
    why = (
        "The Hessian X'X / n is [[2.5, 2], [2, 2.5]], with nothing centred or added. What counts is not its entries "
        "but its eigenvalues, 0.5 and 4.5. The limit is the step at which 1 - 4.5 × step reaches -1."
    )
    expect_example(student.largest_stable_step(CORRELATED), 0.4444, why)
    why = "The Hessian has the eigenvalues 90,000 and 3,600. The largest sets the limit, wherever it is listed."
    expect_example(student.largest_stable_step(AT_RIGHT_ANGLES * [300, 30]), 2.222e-5, why)


def count_or_refusal(student, X, step):
    try:
        return student.steps_needed(X, step, 0.2)
    except Exception as refusal:
        return refusal


def expect_count_by_hand(student, X, step, count, why):
    got = count_or_refusal(student, X, step)
    expect(not isinstance(got, Exception), f"{why} So the result should be {count}, but yours raises an error.")
    expect_example(got, count, why, rtol=0)


@pytest.mark.hint("steps_needed")
def test_count_by_hand(student):
    why = (
        "The Hessian X'X / n has the eigenvalues 1 and 4, so each iteration multiplies the two components of the "
        "error by 0.9 and 0.6. The slower one counts: 0.9^15 = 0.206 is still above 0.2, and 0.9^16 = 0.185 is not."
    )
    expect_count_by_hand(student, AT_RIGHT_ANGLES, 0.1, 16, why)
    why = (
        "The Hessian has the eigenvalues 1 and 4, so the factors are 0.55 and -0.8. The second overshoots, yet still "
        "shrinks, and it is the slower one: 0.8^7 = 0.21 is still above 0.2, and 0.8^8 = 0.168 is not."
    )
    expect_count_by_hand(student, AT_RIGHT_ANGLES, 0.45, 8, why)
    why = (
        "The Hessian is [[2.5, 2], [2, 2.5]], whose eigenvalues are not its diagonal but 0.5 and 4.5. The factors "
        "are 0.95 and 0.55: 0.95^31 = 0.204 is still above 0.2, and 0.95^32 = 0.194 is not."
    )
    expect_count_by_hand(student, CORRELATED, 0.1, 32, why)
    why = "The step is just below the limit of 0.5. The factors are 0.5005 and -0.998, and 0.998^803.9 is 0.2."
    expect_count_by_hand(student, AT_RIGHT_ANGLES, 0.4995, 804, why)
    why = "The factors are 0.9999 and 0.9996, and 0.9999^16093.6 is 0.2. The count has no upper limit."
    expect_count_by_hand(student, AT_RIGHT_ANGLES, 0.0001, 16094, why)
    got = count_or_refusal(student, AT_RIGHT_ANGLES, 0.51)
    instead = "raises another kind of error" if isinstance(got, Exception) else "returns instead"
    expect(
        isinstance(got, ValueError),
        "The Hessian has the eigenvalues 1 and 4, so the factors are 0.49 and -1.04, and the second component grows. "
        f"Your function should `raise ValueError`, but it {instead}.",
    )


@pytest.mark.hint("best_step")
def test_best_step_by_hand(student):
    why = (
        "The gradient g is [2, 4], and Xg is [10, -6, 10, -6]. The loss at w - step × g is then the parabola "
        "4 - 20 step + 34 step², which is lowest at 20 / 68."
    )
    expect_example(student.best_step(AT_RIGHT_ANGLES, np.ones(4), np.array([3.0, 1])), 0.2941, why)
    why = (
        "The gradient g is [1, 0.5], and Xg is [2, 2.5, 2, 2.5]. The loss at w - step × g is then the parabola "
        "0.25 - 1.25 step + 2.5625 step², which is lowest at 1.25 / 5.125."
    )
    expect_example(student.best_step(CORRELATED, np.ones(4), np.array([1.0, 0])), 0.2439, why)
    why = "With one column the best step goes straight to the minimum, at w = 2, and the gradient at w = 3 is 2."
    expect_example(student.best_step(ONE_COLUMN, np.array([2.0, 2, 4]), np.array([3.0])), 0.5, why)


@pytest.mark.visible
@pytest.mark.hint("standardise")
def test_standardise_by_hand(student):
    train, test = np.array([[0.0, 10], [0, 35], [0, 10], [0, 10], [5, 10]]), np.array([[3.0, 45], [9, 5]])
    got_train, got_test = parts(student.standardise(train, test), 2)
    want_train, want_test = (train - [1, 15]) / [2, 10], np.array([[1.0, 3], [4, -1]])
    statistics = "The columns of train have the means 1 and 15 and, dividing by n, the standard deviations 2 and 10."
    why = f"{statistics} Each entry loses its column's mean, and is then divided by its column's standard deviation."
    sample_sd = np.sqrt(4 / 5)
    expect_example(got_train, want_train, why, what="The first result", or_else=[sample_sd * want_train])
    if not np.allclose(got_train, want_train, rtol=1e-2):
        statistics = "The columns of train have the means 1 and 15 and your standard deviations 2.236 and 11.18."
        want_test = sample_sd * want_test
    why = f"Your scaled training set is right. {statistics} The test set must be scaled by those same four numbers."
    expect_example(got_test, want_test, why, what="The second result")


@pytest.mark.visible
@pytest.mark.hint("minibatch_sgd")
def test_sgd_by_hand(student):
    y, batches = np.array([2.0, 3, 4]), [np.array([2, 0]), np.array([1]), np.array([0, 1, 2])]
    why = (
        "One batch means one step, from w = [0, 0]. Rows 2 and 0 have the errors -4 and -2, so the gradient, averaged "
        "over those two rows alone, is [-3, -4]. The step subtracts 0.1 times that."
    )
    expect_example(student.minibatch_sgd(LINE, y, 0.1, batches[:1]), [0.3, 0.4], why)
    why = (
        "Your step for the first batch is right, and ends at [0.3, 0.4]. The second starts from there, with the same "
        "step of 0.1. Its one row has the error -2.3, so its gradient is [-2.3, -2.3]."
    )
    expect_example(student.minibatch_sgd(LINE, y, 0.1, batches[:2]), [0.53, 0.63], why)
    why = (
        "Your first two steps are right, and end at [0.53, 0.63]. The third batch uses rows again, and its gradient "
        "there is [-1.84, -2.087]."
    )
    expect_example(student.minibatch_sgd(LINE, y, 0.1, batches), [0.714, 0.8387], why)


@pytest.mark.hint("fit_accurately")
def test_accuracy_by_hand(student):
    not_rounding = "Nothing here is badly conditioned, so the fault is in the formula and not in rounding."
    why = f"{not_rounding} The line 1 + 2x goes through all three points."
    expect_example(student.fit_accurately(LINE, np.array([1.0, 3, 5])), [1, 2], why)
    X = np.array([[1.0, 0, 2], [2, 1, 0], [0, 3, 1], [1, 1, 1]])
    why = f"{not_rounding} With no intercept added, y is exactly the first column + 2 × the second + 3 × the third."
    expect_example(student.fit_accurately(X, np.array([7.0, 4, 9, 6])), [1, 2, 3], why)
    why = (
        "One trial passed when the fit is exact, but here it is not, and every row must count equally. The line "
        "0.5 + 3.5x leaves the residuals [0.5, -1, 0.5], which are at right angles to both columns."
    )
    expect_example(student.fit_accurately(LINE, np.array([1.0, 3, 8])), [0.5, 3.5], why)
    why = (
        "One trial passed on the same columns in ordinary units, where it gives [1, 2]. New units only rescale the "
        "coefficients, so nothing may be rounded, or dropped for being small."
    )
    first, second = numbers(student.fit_accurately(LINE * [1e9, 1e-9], np.array([1.0, 3, 5])), (2,))
    expect_example(second, 2e9, why, what="The second coefficient")
    expect_example(1e9 * first, 1, why, what="The first coefficient times 1e9")
    why = (
        "One trial passed on ordinary designs. Here y is exactly the first column + 2 × the second, but only the tiny "
        "entries tell the columns apart. They are lost if you form X'X, add a penalty or cut off small singular values."
    )
    X = np.array([[1, 1], [5e-9, 0], [0, 5e-9]])
    expect_example(student.fit_accurately(X, X @ [1, 2]), [1, 2], why)
