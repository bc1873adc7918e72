"""Known mistakes in the inference assignment. Each docstring is the hint that a student sees."""

import numpy as np

from autograder.checks import mistake


def fit(X, y):
    return np.linalg.lstsq(X, y, rcond=None)[0]


def misfit(X, y):
    return y - X @ fit(X, y)


def with_ones(X):
    return np.column_stack([np.ones(len(X)), X])


def degrees(X):
    return len(X) - X.shape[1]


def unit_variances(X):
    return np.diag(np.linalg.inv(X.T @ X))


def classical(X, y, divisor):
    return np.sqrt(np.sum(misfit(X, y) ** 2) / divisor * unit_variances(X))


def hat(X):
    return X @ np.linalg.pinv(X)


def sandwich(X, y, power):
    """The covariance with each squared residual divided by (1 - leverage) to the given power."""
    solver = np.linalg.pinv(X)
    return (solver * misfit(X, y) ** 2 / (1 - np.diag(hat(X))) ** power) @ solver.T


def weighted(X, y, weights):
    return fit(X * np.sqrt(weights)[:, None], y * np.sqrt(weights))


def reweighted(X, y, weigh, rounds=200):
    w = fit(X, y)
    for _ in range(rounds):
        previous, w = w, weighted(X, y, weigh(y - X @ w))
        if np.allclose(w, previous, rtol=1e-7):
            break
    return w


def huber_weights(r, delta):
    return delta / np.maximum(np.abs(r), delta)


def factors(features):
    return np.diag(np.linalg.inv(np.corrcoef(features, rowvar=False)))


def rss_through_origin(features):
    return 1 / unit_variances(features)


@mistake(
    "standard_errors",
    see="book/statistics.html#standard-errors",
    judged_on=["test_standard_errors_with_an_intercept", "test_standard_errors_on_a_larger_design"],
)
def variance_divided_by_n(X, y):
    """You divide the residual sum of squares by n, as np.mean and np.var do. Fitting uses up one degree of freedom
    per column, so that underestimates the noise variance."""
    return classical(X, y, len(y))


@mistake(
    "standard_errors",
    see="book/statistics.html#standard-errors",
    judged_on=["test_standard_errors_with_an_intercept", "test_standard_errors_on_a_larger_design"],
)
def variance_divided_by_n_minus_1(X, y):
    """You divide the residual sum of squares by n - 1, which allows for fitting a mean only. Every column of X uses
    up a degree of freedom."""
    return classical(X, y, len(y) - 1)


@mistake(
    "standard_errors",
    see="book/statistics.html#standard-errors",
    judged_on=["test_standard_errors_with_an_intercept", "test_standard_errors_on_a_larger_design"],
)
def variance_divided_by_n_minus_2(X, y):
    """You divide the residual sum of squares by n - 2, which is right for a straight line only. Every column of X
    uses up a degree of freedom."""
    return classical(X, y, len(y) - 2)


@mistake("standard_errors", see="book/statistics.html#standard-errors")
def intercept_counted_twice(X, y):
    """You subtract one degree of freedom too many. If there is an intercept, it is already among the columns of X."""
    return classical(X, y, degrees(X) - 1)


@mistake("standard_errors", see="book/statistics.html#standard-errors")
def residuals_recentred(X, y):
    """You subtract the residuals' mean before squaring them, as np.var and np.std do. Without an intercept that
    mean is not zero, and it belongs in the residual sum of squares."""
    return np.sqrt(np.var(misfit(X, y), ddof=X.shape[1]) * unit_variances(X))


@mistake("standard_errors", see="book/statistics.html#standard-errors")
def variances_for_standard_errors(X, y):
    """You return the coefficients' variances. A standard error is the square root of a variance."""
    return classical(X, y, degrees(X)) ** 2


@mistake("standard_errors", see="book/statistics.html#standard-errors")
def noise_left_out(X, y):
    """Your standard errors do not depend on y: you left out the estimate of the noise variance."""
    return np.sqrt(unit_variances(X))


@mistake("standard_errors", see="book/statistics.html#standard-errors")
def noise_not_under_root(X, y):
    """You take the square root of the matrix's diagonal but not of the noise variance. A standard error must have
    the units of its coefficient."""
    return np.sum(misfit(X, y) ** 2) / degrees(X) * np.sqrt(unit_variances(X))


@mistake("standard_errors", see="book/statistics.html#standard-errors")
def noise_rooted_twice(X, y):
    """You put the noise's standard deviation under the square root, where its variance belongs."""
    return np.sqrt(np.sqrt(np.sum(misfit(X, y) ** 2) / degrees(X)) * unit_variances(X))


@mistake("standard_errors", see="book/statistics.html#covariance")
def diagonal_inverted(X, y):
    """You take reciprocals of the entries of X'X. The diagonal of the inverse matrix is something else, and only it
    reflects the overlap between columns."""
    return np.sqrt(np.sum(misfit(X, y) ** 2) / degrees(X) / np.sum(X**2, axis=0))


@mistake(
    "standard_errors", see="book/model.html#intercept-column", judged_on=["test_standard_errors_without_an_intercept"]
)
def intercept_added(X, y):
    """You add a column of ones. X is to be used as given: if an intercept is wanted, it is already there."""
    return classical(with_ones(X), y, degrees(X) - 1)


@mistake("leverage", see="book/diagnostics.html#leverage")
def whole_hat_matrix(X):
    """You return the whole hat matrix. The leverages are its diagonal, one number per row."""
    return hat(X)


@mistake("leverage", see="book/geometry.html#hat-matrix")
def leverage_without_inverse(X):
    """You return each row's squared length, which depends on the units of the columns. The hat matrix has an
    inverse in the middle."""
    return np.sum(X**2, axis=1)


@mistake("leverage", see="book/diagnostics.html#leverage")
def leverage_not_squared(X):
    """You return the square roots of the leverages. Leverages add up to the number of columns."""
    return np.sqrt(np.diag(hat(X)))


@mistake("leverage", see="book/diagnostics.html#leverage")
def leverage_of_residual_maker(X):
    """You return one minus each leverage: the diagonal of the matrix that gives residuals, not fitted values."""
    return 1 - np.diag(hat(X))


@mistake("leverage", see="book/model.html#intercept-column")
def leverage_with_added_intercept(X):
    """You add a column of ones, or centre the columns, which assumes an intercept. X is to be used as given."""
    return np.diag(hat(with_ones(X)))


@mistake("leverage", see="book/geometry.html#hat-matrix")
def leverage_from_full_basis(X):
    """Every leverage comes out as 1, because your orthonormal basis spans all n dimensions. Ask for the reduced
    factorisation, which spans only the column space."""
    return np.ones(len(X))


@mistake("leverage", see="book/diagnostics.html#leverage")
def leverage_summed(X):
    """You return the trace of the hat matrix, which is just the number of columns. Give each row its own diagonal
    entry."""
    return np.trace(hat(X))


@mistake("leverage", see="book/diagnostics.html#leverage")
def leverage_of_a_straight_line(X):
    """You use the formula for an intercept and one feature, which ignores any other columns. Work from the hat
    matrix of the whole of X."""
    return np.diag(hat(with_ones(X[:, 1])))


@mistake("robust_standard_errors", see="book/remedies.html#sandwich-errors")
def hc0(X, y):
    """These are HC0 errors: you use the squared residuals as they are. HC3 first enlarges each residual according
    to its leverage."""
    return np.sqrt(np.diag(sandwich(X, y, 0)))


@mistake("robust_standard_errors", see="book/remedies.html#sandwich-errors")
def hc1(X, y):
    """These are HC1 errors: you enlarge all the squared residuals by one factor. HC3 enlarges each according to its
    own leverage."""
    return np.sqrt(np.diag(sandwich(X, y, 0)) * len(y) / degrees(X))


@mistake("robust_standard_errors", see="book/remedies.html#sandwich-errors")
def hc2(X, y):
    """These are HC2 errors: you square the residual but not its leverage correction. HC3 squares both."""
    return np.sqrt(np.diag(sandwich(X, y, 1)))


@mistake("robust_standard_errors", see="book/remedies.html#sandwich-errors")
def leverage_correction_multiplied(X, y):
    """Your leverage correction shrinks the residuals. Rows with high leverage have residuals that are already too
    small, so it must enlarge them."""
    return np.sqrt(np.diag(sandwich(X, y, -2)))


@mistake("robust_standard_errors", see="book/remedies.html#sandwich-errors")
def leverage_correction_squared_twice(X, y):
    """Your leverage correction is squared twice. Correct the residual, then square once."""
    return np.sqrt(np.diag(sandwich(X, y, 4)))


@mistake("robust_standard_errors", see="book/remedies.html#sandwich-errors")
def robust_variances(X, y):
    """You return the sandwich's diagonal, which holds variances. A standard error is the square root of a variance."""
    return np.diag(sandwich(X, y, 2))


@mistake("robust_standard_errors", see="book/remedies.html#sandwich-errors")
def whole_sandwich(X, y):
    """You return the whole covariance matrix. The standard errors are the square roots of its diagonal."""
    return sandwich(X, y, 2)


@mistake("robust_standard_errors", see="book/remedies.html#sandwich-errors")
def classical_for_robust(X, y):
    """These are the classical standard errors, which pool one variance for all rows. In the sandwich each row has
    its own."""
    return classical(X, y, degrees(X))


@mistake("robust_standard_errors", see="book/remedies.html#sandwich-errors")
def only_the_leverage_squared(X, y):
    """You square the leverage before taking it from 1. It is the whole difference that is squared."""
    solver = np.linalg.pinv(X)
    return np.sqrt(solver**2 @ (misfit(X, y) ** 2 / (1 - np.diag(hat(X)) ** 2)))


@mistake("fit_wls", see="book/remedies.html#weighted-least-squares")
def weights_are_variances(X, y, variances):
    """You weight each squared residual by its variance, so the noisiest rows count most. They should count least."""
    return weighted(X, y, variances)


@mistake("fit_wls", see="book/remedies.html#weighted-least-squares")
def weights_squared(X, y, variances):
    """Your weights are the squares of the right ones. Whatever scales a row is squared in the loss, so dividing
    rows by their variances goes too far."""
    return weighted(X, y, variances**-2)


@mistake("fit_wls", see="book/remedies.html#weighted-least-squares")
def weights_rooted(X, y, variances):
    """Your weights are the square roots of the right ones: you divide each squared residual by a standard deviation
    instead of a variance."""
    return weighted(X, y, variances**-0.5)


@mistake("fit_wls", see="book/remedies.html#weighted-least-squares")
def rows_times_variances(X, y, variances):
    """You multiply the rows by their variances. That favours the noisy rows, and the factor is then squared in the
    loss."""
    return weighted(X, y, variances**2)


@mistake("fit_wls", see="book/remedies.html#weighted-least-squares")
def weights_ignored(X, y, variances):
    """This is the ordinary least-squares fit: the variances have no effect on your answer."""
    return fit(X, y)


@mistake("fit_wls", see="book/remedies.html#weighted-least-squares")
def only_design_weighted(X, y, variances):
    """You rescale the rows of X but not y, which changes the model. Both sides of each row's equation need the same
    factor."""
    return fit(X / np.sqrt(variances)[:, None], y)


@mistake("fit_wls", see="book/remedies.html#weighted-least-squares")
def only_response_weighted(X, y, variances):
    """You rescale y but not the rows of X, which changes the model. Both sides of each row's equation need the same
    factor."""
    return fit(X, y / np.sqrt(variances))


@mistake("fit_wls", see="book/remedies.html#weighted-least-squares")
def weighted_in_place(X, y, variances):
    """Your coefficients are right, but you overwrote the caller's arrays. Operators such as /= and *= change the
    original: build new arrays."""
    X /= np.sqrt(variances)[:, None]
    y /= np.sqrt(variances)
    return fit(X, y)


@mistake("fit_wls", see="book/remedies.html#weighted-least-squares")
def wls_whole_lstsq_result(X, y, variances):
    """You return everything that lstsq gives: coefficients, residual sum, rank and singular values. Only the first
    is wanted."""
    return np.linalg.lstsq(X / np.sqrt(variances)[:, None], y / np.sqrt(variances), rcond=None)


@mistake("fit_huber", see="book/remedies.html#huber-loss")
def huber_is_least_squares(X, y, delta):
    """This is the ordinary least-squares fit. Residuals beyond delta must count for less: check that your weights
    reach the fit and that the loop runs."""
    return fit(X, y)


@mistake("fit_huber", see="book/remedies.html#huber-loss")
def huber_reweighted_once(X, y, delta):
    """You reweight only once. The new fit has new residuals and so new weights: repeat until the coefficients stop
    changing."""
    return reweighted(X, y, lambda r: huber_weights(r, delta), rounds=1)


@mistake("fit_huber", see="book/remedies.html#huber-loss", rtol=0.001)
def huber_stopped_after_ten_rounds(X, y, delta):
    """You stop after about ten rounds, whether or not the fit has settled. Repeat until the coefficients stop
    changing."""
    return reweighted(X, y, lambda r: huber_weights(r, delta), rounds=10)


@mistake("fit_huber", see="book/remedies.html#huber-loss", rtol=0.001)
def huber_weights_squared(X, y, delta):
    """Your weights are the squares of the right ones. Whatever scales a row is squared in the loss, so scaling rows
    by the weights themselves goes too far."""
    return reweighted(X, y, lambda r: huber_weights(r, delta) ** 2)


@mistake("fit_huber", see="book/remedies.html#huber-loss", rtol=0.001)
def huber_weights_rooted(X, y, delta):
    """Your weights are the square roots of the right ones. They should multiply the squared residuals as they stand."""
    return reweighted(X, y, lambda r: huber_weights(r, delta) ** 0.5)


@mistake("fit_huber", see="book/remedies.html#huber-loss", rtol=0.001)
def huber_one_sided(X, y, delta):
    """You reduce the weight of large positive residuals only. The loss depends on a residual's size, whatever its
    sign."""
    return reweighted(X, y, lambda r: delta / np.maximum(r, delta))


@mistake("fit_huber", see="book/remedies.html#huber-loss", rtol=0.03)
def huber_is_absolute_loss(X, y, delta):
    """Your fit minimises the absolute residuals, whatever delta is. Rows within delta must all have the same
    weight, 1."""
    return reweighted(X, y, lambda r: 1 / np.maximum(np.abs(r), 1e-8))


@mistake("fit_huber", see="book/remedies.html#huber-loss", rtol=0.05)
def huber_delta_rescaled(X, y, delta):
    """You multiply delta by an estimate of the noise, as some libraries do. Here delta is already in the units of y."""
    return reweighted(X, y, lambda r: huber_weights(r, delta * np.median(np.abs(r)) / 0.6745))


@mistake("vif", see="book/collinearity.html#vif")
def vif_without_intercept(features):
    """Your regressions have no intercept, although you measure R-squared about the mean. Regress each feature on
    the others and a column of ones."""
    return len(features) * features.var(axis=0) / rss_through_origin(features)


@mistake("vif", see="book/collinearity.html#vif")
def vif_uncentred(features):
    """Your regressions have no intercept and your sums of squares are about zero, so features look collinear merely
    because their means are large."""
    return np.sum(features**2, axis=0) / rss_through_origin(features)


@mistake("vif", see="book/collinearity.html#vif")
def vif_is_r_squared(features):
    """You return each feature's R-squared. The factor is computed from it, and is never below 1."""
    return 1 - 1 / factors(features)


@mistake("vif", see="book/collinearity.html#vif")
def vif_is_tolerance(features):
    """You return one minus R-squared. The factor is its reciprocal, and is never below 1."""
    return 1 / factors(features)


@mistake("vif", see="book/collinearity.html#vif")
def vif_r_not_squared(features):
    """You use the correlation R where R-squared belongs."""
    return 1 / (1 - np.sqrt(1 - 1 / factors(features)))


@mistake("vif", see="book/collinearity.html#vif")
def vif_r_squared_twice(features):
    """You square R-squared. It is a square already."""
    return 1 / (1 - (1 - 1 / factors(features)) ** 2)


@mistake("vif", see="book/collinearity.html#vif")
def vif_pairwise(features):
    """You use each feature's strongest correlation with one other. A feature can be nearly a combination of several
    without being close to any one: regress it on all of them together."""
    squares = np.corrcoef(features, rowvar=False) ** 2 - np.eye(features.shape[1])
    return 1 / (1 - squares.max(axis=1))


@mistake("vif", see="book/collinearity.html#vif")
def vif_from_covariance(features):
    """You invert the covariance matrix, so your factors depend on the features' units. A variance inflation factor
    has no units."""
    return factors(features) / features.var(axis=0, ddof=1)


@mistake("vif", see="book/collinearity.html#vif")
def vif_centred_in_place(features):
    """Your factors are right, but you overwrote the caller's array. Operators such as -= change the original: build
    a new array."""
    features -= features.mean(axis=0)
    return factors(features)


def spread_of_weighted_fit(X, assumed, actual):
    return np.sqrt(np.linalg.solve(X.T / assumed @ X, X.T / assumed) ** 2 @ actual)


@mistake("true_wls_errors", see="book/remedies.html#weighted-least-squares")
def assumed_variances_believed(X, assumed, actual):
    """You used the formula that holds when the weights are right. The actual variances play no part in your result."""
    return spread_of_weighted_fit(X, assumed, assumed)


@mistake("true_wls_errors", see="book/remedies.html#weighted-least-squares")
def actual_variances_used_as_weights(X, assumed, actual):
    """These are the errors of a fit with the right weights. The fit in question uses the assumed variances."""
    return spread_of_weighted_fit(X, actual, actual)


@mistake("true_wls_errors", see="book/remedies.html#sandwich-errors")
def sandwich_of_the_unweighted_fit(X, assumed, actual):
    """These are the true errors of ordinary least squares. The weights change the matrix that multiplies y."""
    return spread_of_weighted_fit(X, np.ones(len(X)), actual)


@mistake("true_wls_errors", see="book/statistics.html#covariance")
def weights_once_in_the_middle(X, assumed, actual):
    """The weights appear only once in the middle of your sandwich. The matrix that multiplies y stands on both sides
    of the noise's covariance, and each copy brings its weights."""
    return spread_of_weighted_fit(X, assumed, actual * assumed)


@mistake("true_wls_errors", see="book/statistics.html#standard-errors")
def true_variances_of_the_coefficients(X, assumed, actual):
    """You returned variances. A standard deviation is the square root of a variance."""
    return spread_of_weighted_fit(X, assumed, actual) ** 2


@mistake("true_wls_errors", see="book/remedies.html#weighted-least-squares")
def assumed_variances_as_weights(X, assumed, actual):
    """You used the assumed variances as the weights. A row's weight is one over its assumed variance."""
    return spread_of_weighted_fit(X, 1 / assumed, actual)


@mistake("true_wls_errors", see="book/statistics.html#covariance")
def actual_variances_squared(X, assumed, actual):
    """You squared the entries of `actual`. They are variances already, and not standard deviations."""
    return spread_of_weighted_fit(X, assumed, actual**2)


@mistake("true_wls_errors", see="book/statistics.html#covariance")
def actual_variances_inverted(X, assumed, actual):
    """You divided by the actual variances. They are the covariance of y, so more noise must give larger errors."""
    return spread_of_weighted_fit(X, assumed, 1 / actual)


@mistake("true_wls_errors", see="book/statistics.html#covariance")
def no_weights_in_the_middle(X, assumed, actual):
    """The middle of your sandwich has no weights. The matrix that multiplies y ends with the weights, and it stands on
    both sides of the noise's covariance."""
    return spread_of_weighted_fit(X, assumed, actual * assumed**2)


def covariance_from(X, row_errors):
    scaled = np.linalg.pinv(X) * row_errors
    return scaled @ scaled.T


def hc3_covariance(X, y):
    return covariance_from(X, misfit(X, y) / (1 - np.diag(X @ np.linalg.pinv(X))))


@mistake("combination_error", see="book/statistics.html#assumptions")
def covariances_ignored(X, y, c):
    """You added the variances of the separate terms, which is right only if the coefficients are uncorrelated. The
    entries off the diagonal of the covariance matrix count too."""
    return np.sqrt(c**2 @ np.diag(hc3_covariance(X, y)))


@mistake("combination_error", see="book/statistics.html#assumptions")
def standard_errors_combined(X, y, c):
    """You combined the standard errors as if they were the coefficients. Work with the covariance matrix, and take the
    square root last."""
    return c @ np.sqrt(np.diag(hc3_covariance(X, y)))


@mistake("combination_error", see="book/remedies.html#sandwich-errors")
def classical_error_of_the_combination(X, y, c):
    """This is the classical standard error, which gives every row the same variance. HC3 gives each row its own."""
    return np.sqrt(np.sum(misfit(X, y) ** 2) / degrees(X) * c @ np.linalg.solve(X.T @ X, c))


@mistake("combination_error", see="book/remedies.html#sandwich-errors")
def hc0_error_of_the_combination(X, y, c):
    """You used the plain residuals, which gives HC0. HC3 first corrects each residual for its row's leverage."""
    return np.sqrt(c @ covariance_from(X, misfit(X, y)) @ c)


@mistake("combination_error", see="book/statistics.html#standard-errors")
def variance_of_the_combination(X, y, c):
    """You returned the variance. A standard error is its square root."""
    return c @ hc3_covariance(X, y) @ c
