"""Known mistakes in the solvers assignment. Each docstring is the hint that a student sees."""

import numpy as np

from autograder.checks import mistake


def slope(X, y, w):
    return X.T @ (X @ w - y) / len(y)


def descend(X, y, steps, batches):
    w = np.zeros(X.shape[1])
    for step, rows in zip(steps, batches, strict=True):
        w = w - step * slope(X[rows], y[rows], w)
    return w


def full_descent(X, y, step, iterations):
    return descend(X, y, [step] * iterations, [slice(None)] * iterations)


def curvatures(X):
    return np.linalg.eigvalsh(X.T @ X / len(X))


def scale_by(data, source):
    return (data - source.mean(axis=0)) / source.std(axis=0)


@mistake("gradient", see="book/optimisation.html#gradient")
def gradient_sign(X, y, w):
    """Your gradient has the wrong sign: it points downhill. A gradient points uphill, and it is the descent step
    that subtracts it. Check the order of the subtraction in your errors."""
    return -slope(X, y, w)


@mistake("gradient", see="book/optimisation.html#gradient")
def gradient_doubled(X, y, w):
    """Your gradient is twice too large. The 2 that comes from differentiating the square cancels the 2 in the
    loss's denominator."""
    return 2 * slope(X, y, w)


@mistake("gradient", see="book/optimisation.html#gradient")
def gradient_halved(X, y, w):
    """Your gradient is half the right size. You kept the 2 in the loss's denominator, but differentiating the
    square cancels it."""
    return slope(X, y, w) / 2


@mistake("gradient", see="book/optimisation.html#gradient")
def gradient_not_averaged(X, y, w):
    """Your gradient is n times too large. The loss is divided by the number of rows, and so is its gradient."""
    return len(y) * slope(X, y, w)


@mistake("gradient", see="book/optimisation.html#gradient")
def gradient_negated_and_not_averaged(X, y, w):
    """Your gradient has the wrong sign and is n times too large. Check the order of the subtraction in your errors,
    and divide by the number of rows as the loss does."""
    return -len(y) * slope(X, y, w)


@mistake("gradient", see="book/optimisation.html#gradient")
def gradient_negated_and_doubled(X, y, w):
    """Your gradient has the wrong sign and is twice too large. A gradient points uphill, and the 2 from
    differentiating the square cancels the 2 in the loss's denominator."""
    return -2 * slope(X, y, w)


@mistake("gradient", see="book/optimisation.html#gradient")
def gradient_of_rss(X, y, w):
    """Your gradient is 2n times too large: it belongs to the plain sum of squares, and this loss divides that sum
    by 2n."""
    return 2 * len(y) * slope(X, y, w)


@mistake("gradient", see="book/optimisation.html#gradient")
def gradient_divided_by_columns(X, y, w):
    """You divided by the number of columns. The n in the loss is the number of rows."""
    return len(y) * slope(X, y, w) / len(w)


@mistake("gradient", see="book/model.html#squared-loss")
def gradient_broadcast(X, y, w):
    """Your result is a matrix with a column per row of the data. Subtracting an array of shape (n,) from one of
    shape (n, 1), or the reverse, gives an n-by-n array: keep the predictions and y one-dimensional."""
    return X.T @ ((X @ w)[:, None] - y) / len(y)


@mistake("gradient", see="book/model.html#squared-loss")
def gradient_broadcast_y(X, y, w):
    """You made y a column, of shape (n, 1), and subtracted it from predictions of shape (n,), which gives an n-by-n
    array. Keep both one-dimensional."""
    return X.T @ (X @ w - y[:, None]) / len(y)


@mistake("gradient", see="book/optimisation.html#gradient")
def gradient_overwrites_y(X, y, w):
    """Your gradient is right, but computing it overwrote an argument, so a second call would see other data.
    Operators such as -= change the caller's array."""
    y -= X @ w
    return -X.T @ y / len(y)


@mistake("gradient", see="book/optimisation.html#gradient")
def gradient_multiplied_by_rows(X, y, w):
    """You multiply by the number of rows where you should divide. A denominator that is a product needs brackets."""
    return len(y) ** 2 * slope(X, y, w)


@mistake("gradient_descent", see="book/optimisation.html#gradient-descent")
def descent_goes_uphill(X, y, step, iterations):
    """Your steps go uphill. The gradient points towards higher loss, so each step must move against it."""
    return full_descent(X, y, -step, iterations)


@mistake("gradient_descent", see="book/optimisation.html#gradient-descent")
def descent_one_step_short(X, y, step, iterations):
    """You take one step too few. The starting point does not count as an iteration."""
    return full_descent(X, y, step, iterations - 1)


@mistake("gradient_descent", see="book/optimisation.html#gradient-descent")
def descent_one_step_extra(X, y, step, iterations):
    """You take one step too many. With no iterations the answer is the starting point."""
    return full_descent(X, y, step, iterations + 1)


@mistake(
    "gradient_descent",
    see="book/optimisation.html#gradient-descent",
    judged_on=["test_descent_for_a_few_steps", "test_descent_for_many_steps"],
)
def descent_single_step(X, y, step, iterations):
    """You return the result of the first step only. Check that the return is outside the loop, and that each step
    starts from the last one's result."""
    return full_descent(X, y, step, min(iterations, 1))


@mistake("gradient_descent", see="book/optimisation.html#gradient-descent")
def descent_stale_gradient(X, y, step, iterations):
    """Every step uses the gradient at the starting point. The gradient changes as w moves, so it must be computed
    afresh each time."""
    return iterations * full_descent(X, y, step, 1)


@mistake("gradient_descent", see="book/optimisation.html#gradient-descent")
def descent_from_ones(X, y, step, iterations):
    """You start from a vector of ones. Start from zero."""
    w = np.ones(X.shape[1])
    return w + full_descent(X, y - X @ w, step, iterations)


@mistake("gradient_descent", see="book/optimisation.html#gradient")
def descent_not_averaged(X, y, step, iterations):
    """Your steps are n times too long: the gradient that you step on is not divided by the number of rows."""
    return full_descent(X, y, step * len(y), iterations)


@mistake("gradient_descent", see="book/optimisation.html#gradient")
def descent_doubled(X, y, step, iterations):
    """Your steps are twice too long. The loss has 2n in its denominator, so its gradient has no factor of 2."""
    return full_descent(X, y, 2 * step, iterations)


@mistake("gradient_descent", see="book/optimisation.html#gradient")
def descent_halved(X, y, step, iterations):
    """Your steps are half the right length. Differentiating the square cancels the 2 in the loss's denominator."""
    return full_descent(X, y, step / 2, iterations)


@mistake("gradient_descent", see="book/optimisation.html#gradient-descent")
def descent_skipped(X, y, step, iterations):
    """You return the exact least-squares solution. The question asks where descent has got to after the given
    number of steps."""
    return np.linalg.lstsq(X, y, rcond=None)[0]


@mistake("gradient_descent", see="book/optimisation.html#gradient-descent")
def descent_stops_early(X, y, step, iterations):
    """You stop when the gradient or the step looks small, but what is small depends on the units of y. Take every
    step that is asked for."""
    return full_descent(X, y, step, iterations if np.linalg.norm(X.T @ y) > 1e-6 else 0)


@mistake("gradient_descent", see="book/optimisation.html#gradient-descent")
def descent_in_whole_numbers(X, y, step, iterations):
    """Your updates are lost, or cut to whole numbers. Check that each is stored in w, and that w starts as an array
    of floats: an array of integers drops the fraction of whatever is assigned to it."""
    w = np.zeros(X.shape[1])
    for _ in range(iterations):
        w = np.trunc(w - step * slope(X, y, w))
    return w


@mistake("largest_stable_step", see="book/optimisation.html#step-limit")
def limit_halved(X):
    """Your limit is half the true one. Your step lands exactly on the minimum along the steepest direction, but
    longer steps still converge, as long as the overshoot is smaller than the error was."""
    return 1 / curvatures(X).max()


@mistake("largest_stable_step", see="book/optimisation.html#step-limit")
def limit_not_averaged(X):
    """Your limit is n times too small. The loss is divided by the number of rows, and so is its Hessian."""
    return 2 / curvatures(X).max() / len(X)


@mistake("largest_stable_step", see="book/optimisation.html#step-limit")
def limit_of_rss(X):
    """Your limit is 2n times too small: it is the limit for the plain sum of squares, and this loss divides that
    sum by 2n."""
    return 1 / curvatures(X).max() / len(X)


@mistake("largest_stable_step", see="book/optimisation.html#step-limit")
def limit_from_flattest_direction(X):
    """You used the smallest eigenvalue. Divergence starts in the steepest direction. Note that eigvalsh and eigh
    list eigenvalues in increasing order."""
    return 2 / curvatures(X).min()


@mistake("largest_stable_step", see="book/optimisation.html#step-limit")
def limit_is_fastest_step(X):
    """That is the step with the fastest convergence, which balances the steepest and flattest directions. The limit
    depends on the steepest alone."""
    return 2 / (curvatures(X).max() + curvatures(X).min())


@mistake("largest_stable_step", see="book/optimisation.html#step-limit")
def limit_singular_value_not_squared(X):
    """You used a singular value of X as it stands. The Hessian's eigenvalues come from the squares of the singular
    values."""
    return 2 * len(X) / np.linalg.norm(X, 2)


@mistake("largest_stable_step", see="book/optimisation.html#step-limit")
def limit_from_trace(X):
    """You used the sum of the Hessian's eigenvalues, which gives a safe step but not the limit. By default
    np.linalg.norm of a matrix is the Frobenius norm, which involves every singular value."""
    return 2 / curvatures(X).sum()


@mistake("largest_stable_step", see="book/optimisation.html#step-limit")
def limit_is_eigenvalue(X):
    """You returned the Hessian's largest eigenvalue. The step limit follows from it, and falls as it grows."""
    return curvatures(X).max()


@mistake("standardise", see="book/optimisation.html#feature-scaling", rtol=0.05)
def test_scaled_by_itself(train, test):
    """You scaled the test set by its own mean and standard deviation. The same house would then get different
    features in the two sets: use the training statistics for both."""
    return scale_by(train, train), scale_by(test, test)


@mistake("standardise", see="book/optimisation.html#feature-scaling", rtol=0.05)
def statistics_pooled(train, test):
    """Your statistics come from both sets together, which leaks the test set into training. Use the training rows
    alone."""
    both = np.vstack([train, test])
    return scale_by(train, both), scale_by(test, both)


@mistake("standardise", see="book/optimisation.html#feature-scaling", rtol=0.05)
def statistics_of_whole_table(train, test):
    """You used one mean and one standard deviation for the whole table. Each column needs its own."""
    return (train - train.mean()) / train.std(), (test - train.mean()) / train.std()


@mistake("standardise", see="book/optimisation.html#feature-scaling", rtol=0.05)
def divided_by_variance(train, test):
    """You divided by the variance. It takes the standard deviation, its square root, to give a column unit spread."""
    mean, variance = train.mean(axis=0), train.var(axis=0)
    return (train - mean) / variance, (test - mean) / variance


@mistake("standardise", see="book/optimisation.html#feature-scaling")
def only_centred(train, test):
    """You subtracted the means but did not divide by the standard deviations, so the columns keep their unequal
    scales."""
    return train - train.mean(axis=0), test - train.mean(axis=0)


@mistake("standardise", see="book/optimisation.html#feature-scaling", rtol=0.05)
def not_centred(train, test):
    """You divided by the standard deviations but did not subtract the means."""
    return train / train.std(axis=0), test / train.std(axis=0)


@mistake("standardise", see="book/optimisation.html#feature-scaling", rtol=0.05)
def test_left_unscaled(train, test):
    """Your test set comes back unscaled. If you take the statistics after scaling the training set, they are just 0
    and 1: take them first."""
    return scale_by(train, train), test


@mistake("standardise", see="book/optimisation.html#feature-scaling", rtol=0.05)
def standardised_in_place(train, test):
    """You overwrote the caller's arrays. Operators such as -= and /=, and assigning to a column, change the
    original: build new arrays."""
    test[:] = scale_by(test, train)
    train[:] = scale_by(train, train)
    return train, test


@mistake("standardise", see="book/optimisation.html#feature-scaling", rtol=0.005)
def only_the_mean_divided(train, test):
    """You divide only the mean by the standard deviation. The subtraction must come first, so it needs brackets."""
    shift = train.mean(axis=0) / train.std(axis=0)
    return train - shift, test - shift


@mistake("minibatch_sgd", see="book/solving.html#minibatch-sgd")
def sgd_divided_by_all_rows(X, y, step, batches):
    """You divide each batch's gradient by the number of rows in the whole data set. Divide by the number in that
    batch."""
    return descend(X, y, [step * len(rows) / len(y) for rows in batches], batches)


@mistake("minibatch_sgd", see="book/solving.html#minibatch-sgd")
def sgd_not_averaged(X, y, step, batches):
    """You sum over each batch without dividing by its number of rows, so larger batches take longer steps."""
    return descend(X, y, [step * len(rows) for rows in batches], batches)


@mistake("minibatch_sgd", see="book/solving.html#minibatch-sgd")
def sgd_fixed_batch_size(X, y, step, batches):
    """You divide every batch by the length of the first. Batches may differ in length."""
    return descend(X, y, [step * len(rows) / len(batches[0]) for rows in batches], batches)


@mistake("minibatch_sgd", see="book/solving.html#minibatch-sgd")
def sgd_divided_by_batch_count(X, y, step, batches):
    """You divide by the number of batches. Divide by the number of rows in the current batch."""
    return descend(X, y, [step * len(rows) / len(batches) for rows in batches], batches)


@mistake("minibatch_sgd", see="book/solving.html#minibatch-sgd")
def sgd_ignores_batches(X, y, step, batches):
    """Every step uses all the rows, which is plain gradient descent. Each step should see only its batch's rows of
    X and y."""
    return full_descent(X, y, step, len(batches))


@mistake("minibatch_sgd", see="book/solving.html#minibatch-sgd")
def sgd_goes_uphill(X, y, step, batches):
    """Your steps go uphill. Each step must move against the batch's gradient."""
    return descend(X, y, [-step] * len(batches), batches)


@mistake("minibatch_sgd", see="book/solving.html#minibatch-sgd")
def sgd_doubled(X, y, step, batches):
    """Your steps are twice too long. A batch's loss has 2m in its denominator, so its gradient has no factor of 2."""
    return descend(X, y, [2 * step] * len(batches), batches)


@mistake("minibatch_sgd", see="book/solving.html#minibatch-sgd")
def sgd_first_batch_only(X, y, step, batches):
    """You stop after the first batch. Check that the return is outside the loop."""
    return descend(X, y, [step], batches[:1])


@mistake("minibatch_sgd", see="book/solving.html#minibatch-sgd")
def sgd_last_batch_only(X, y, step, batches):
    """Only the last batch counts. Check that the update is inside the loop and that w is set to zero outside it."""
    return descend(X, y, [step], batches[-1:])


@mistake(
    "fit_accurately",
    see="book/solving.html#squared-condition-number",
    judged_on=[
        "test_accuracy_on_an_ordinary_design",
        "test_accuracy_with_mixed_units",
        "test_accuracy_with_nearly_equal_columns",
    ],
    rtol=0.001,
)
def normal_equations(X, y):
    """You solve the normal equations. Forming X'X squares the condition number, and the digits lost there cannot be
    recovered: work with X itself."""
    return np.linalg.solve(X.T @ X, X.T @ y)


@mistake(
    "fit_accurately",
    see="book/solving.html#svd",
    judged_on=[
        "test_accuracy_on_an_ordinary_design",
        "test_accuracy_with_mixed_units",
        "test_accuracy_with_nearly_equal_columns",
    ],
    rtol=0.001,
)
def unscaled_lstsq(X, y):
    """You use lstsq or pinv on the columns as they come. Both treat relatively tiny singular values as zero, so a
    column of relatively tiny numbers can be silently dropped."""
    return np.linalg.lstsq(X, y, rcond=None)[0]


@mistake(
    "fit_accurately",
    see="book/solving.html#squared-condition-number",
    judged_on=["test_accuracy_on_an_ordinary_design", "test_accuracy_with_nearly_equal_columns"],
    rtol=0.001,
)
def pseudoinverse_of_normal_equations(X, y):
    """Your solver cannot tell nearly equal columns apart. That happens if you apply lstsq or pinv to X'X, nudge its
    diagonal, or cut off small singular values. Work with X itself, and keep every direction."""
    return np.linalg.pinv(X.T @ X) @ X.T @ y


@mistake(
    "fit_accurately",
    see="book/coefficients.html#units",
    judged_on=[
        "test_accuracy_on_an_ordinary_design",
        "test_accuracy_with_mixed_units",
        "test_accuracy_with_nearly_equal_columns",
    ],
    rtol=0.001,
)
def scaling_not_undone(X, y):
    """You return the coefficients of the rescaled columns. Convert them back to the units of X."""
    return np.linalg.lstsq(X / np.linalg.norm(X, axis=0), y, rcond=None)[0]


@mistake(
    "fit_accurately",
    see="book/coefficients.html#units",
    judged_on=[
        "test_accuracy_on_an_ordinary_design",
        "test_accuracy_with_mixed_units",
        "test_accuracy_with_nearly_equal_columns",
    ],
    rtol=0.001,
)
def scaling_undone_backwards(X, y):
    """You converted the coefficients back the wrong way. Dividing a column by a number multiplies its coefficient
    by that number, and this is what must be undone."""
    lengths = np.linalg.norm(X, axis=0)
    return np.linalg.lstsq(X / lengths, y, rcond=None)[0] * lengths


@mistake(
    "fit_accurately",
    see="book/optimisation.html#feature-scaling",
    judged_on=[
        "test_accuracy_on_an_ordinary_design",
        "test_accuracy_with_mixed_units",
        "test_accuracy_with_nearly_equal_columns",
    ],
    rtol=0.001,
)
def columns_scaled_in_place(X, y):
    """Your coefficients are right, but you overwrote the caller's array. Operators such as /= change the original:
    build a new array."""
    lengths = np.linalg.norm(X, axis=0)
    X /= lengths
    return np.linalg.lstsq(X, y, rcond=None)[0] / lengths


@mistake("fit_accurately", see="book/solving.html#svd", judged_on=["test_accuracy_on_an_ordinary_design"])
def whole_lstsq_result(X, y):
    """You return everything that lstsq gives: coefficients, residual sum, rank and singular values. Only the first
    is wanted."""
    return np.linalg.lstsq(X, y, rcond=None)


def iterations_at(factor, fraction):
    """The exact count, not yet a whole number, when each iteration multiplies the error by this factor."""
    if factor >= 1:
        raise ValueError
    return np.log(fraction) / np.log(factor)


def slowest_factor(X, step):
    return np.abs(1 - step * curvatures(X)).max()


@mistake("steps_needed", see="book/optimisation.html#step-limit")
def only_the_flattest_direction(X, step, fraction):
    """You followed only the flattest direction. Near the limit, the steepest one overshoots by almost its whole length
    and is the last to shrink, and above the limit it grows."""
    return np.ceil(iterations_at(1 - step * curvatures(X).min(), fraction))


@mistake("steps_needed", see="book/optimisation.html#step-limit")
def only_the_steepest_direction(X, step, fraction):
    """You followed only the steepest direction. With a small step, it is the flattest one that shrinks last."""
    return np.ceil(iterations_at(abs(1 - step * curvatures(X).max()), fraction))


@mistake("steps_needed", see="book/optimisation.html#step-limit")
def count_rounded_down(X, step, fraction):
    """Your count is one too few. After rounding down, the error is still a little above the fraction."""
    return np.floor(iterations_at(slowest_factor(X, step), fraction))


@mistake("steps_needed", see="book/optimisation.html#step-limit")
def count_not_whole(X, step, fraction):
    """Your count is not a whole number. Round it up, since a part of an iteration cannot be run."""
    return iterations_at(slowest_factor(X, step), fraction)


@mistake("steps_needed", see="book/optimisation.html#step-limit")
def count_for_the_squared_length(X, step, fraction):
    """Your count is half of the right one, as it would be for the squared length of the error. The fraction is of the
    length itself."""
    return np.ceil(iterations_at(slowest_factor(X, step) ** 2, fraction))


@mistake("steps_needed", see="book/optimisation.html#step-limit")
def bound_for_the_best_step(X, step, fraction):
    """You used the theorem's bound, which is for the best fixed step. The count depends on the step that you are
    given."""
    return np.ceil(np.linalg.cond(X) ** 2 / 2 * np.log(1 / fraction))


@mistake("steps_needed", see="book/optimisation.html#step-limit")
def divergence_not_refused(X, step, fraction):
    """Your counts are right for stable steps. Above the limit no count is enough, so raise ValueError."""
    return np.ceil(np.log(fraction) / np.log(slowest_factor(X, step)))


@mistake("best_step", see="book/optimisation.html#gradient")
def best_fixed_step(X, y, w):
    """You returned the best step for a whole run. The best step from one point depends on the gradient there."""
    return 2 / (curvatures(X).min() + curvatures(X).max())


def step_to_the_lowest_point(X, y, w):
    g = slope(X, y, w)
    return g @ g / np.mean((X @ g) ** 2)


@mistake("best_step", see="book/optimisation.html#gradient")
def curvature_without_n(X, y, w):
    """Your step is n times too small. The loss is a mean, so its curvature is divided by n, as its gradient is."""
    return step_to_the_lowest_point(X, y, w) / len(y)


@mistake("best_step", see="book/optimisation.html#gradient")
def step_to_the_far_side(X, y, w):
    """Your step is twice too large: it crosses the parabola and arrives at the same loss. Check the factor of 2."""
    return 2 * step_to_the_lowest_point(X, y, w)


@mistake("best_step", see="book/optimisation.html#gradient-descent")
def step_of_the_wrong_sign(X, y, w):
    """Your step is negative. The update already subtracts step times the gradient."""
    return -step_to_the_lowest_point(X, y, w)


@mistake("best_step", see="book/optimisation.html#gradient")
def curvature_in_place_of_step(X, y, w):
    """You returned the curvature along the gradient. The more sharply the loss curves, the shorter the step must be."""
    return 1 / step_to_the_lowest_point(X, y, w)


@mistake("best_step", see="book/optimisation.html#gradient")
def length_of_the_gradient_not_squared(X, y, w):
    """The top of your ratio is the length of the gradient. The loss falls at first by the square of that length."""
    return step_to_the_lowest_point(X, y, w) / np.linalg.norm(slope(X, y, w))
