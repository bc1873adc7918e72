"""Known mistakes in the intercept-residual assignment. Each docstring is the hint that the student sees."""

import matplotlib.pyplot as plt
import numpy as np

from autograder.checks import mistake


def with_ones(features):
    return np.column_stack([np.ones(len(features)), features])


def coefficients(X, y):
    return np.linalg.lstsq(X, y, rcond=None)[0]


def fitted(X, y):
    return X @ coefficients(X, y)


def score(y, y_hat, baseline):
    return 1 - np.sum((y - y_hat) ** 2) / np.sum((y - baseline) ** 2)


def calibration(across, up, line=None, labels=("Predicted", "Observed")):
    _, ax = plt.subplots()
    ax.scatter(across, up)
    if line:
        ax.plot(line, line)
    ax.set(xlabel=labels[0], ylabel=labels[1])
    return ax


@mistake("add_intercept", see="book/model.html#intercept-column")
def intercept_last(features):
    """Your column of ones comes last. It should come first, so that the first coefficient is the intercept."""
    return np.column_stack([features, np.ones(len(features))])


@mistake("add_intercept", see="book/model.html#intercept-column")
def doubled_intercept(features):
    """You added two columns of ones. They are dependent, so the intercept would not be unique. Add just one."""
    return with_ones(with_ones(features))


@mistake("add_intercept", see="book/model.html#intercept-column", judged_on=["test_add_intercept_to_a_matrix"])
def no_intercept(features):
    """You returned the features as they came, with no column of ones. numpy's stacking functions return a new array."""
    return features


@mistake("add_intercept", see="book/model.html#intercept-column")
def column_of_zeros(features):
    """Your new column holds zeros, so its coefficient would have no effect on any prediction."""
    return np.column_stack([np.zeros(len(features)), features])


@mistake("add_intercept", see="book/model.html#intercept-column")
def matrices_only(features):
    """Your code works for a matrix but not for a one-dimensional array, which has to become a column first."""
    return np.hstack([np.ones((len(features), 1)), features])


@mistake("add_intercept", see="book/model.html#intercept-column")
def vector_has_no_second_axis(features):
    """You insert along the second axis, which a one-dimensional array does not have. Make it a column first."""
    return np.insert(features, 0, 1, axis=1)


@mistake("add_intercept", see="book/model.html#intercept-column")
def single_feature_only(features):
    """You reshape every input into one column, which works for a single feature but not for a matrix of several."""
    return np.column_stack([np.ones(len(features)), features.ravel()])


@mistake("add_intercept", see="book/model.html#intercept-column")
def ones_for_every_feature(features):
    """You added a column of ones for every feature, so the intercept is repeated. One column is enough."""
    return np.column_stack([np.ones_like(features), features])


@mistake("add_intercept", see="book/model.html#intercept-column")
def vector_read_as_a_row(features):
    """You treated a one-dimensional array as one observation of many features. It is many observations of one."""
    return with_ones(np.atleast_2d(features))


@mistake("fit_ols", see="book/model.html#intercept-column", judged_on=["test_fit_ols_through_the_origin"])
def intercept_added_to_the_design(X, y):
    """You added a column of ones. X is already the whole design: this doubles an intercept that is there, and forces
    one on a fit through the origin."""
    return coefficients(with_ones(X), y)


@mistake("fit_ols", see="book/model.html#intercept-column", judged_on=["test_fit_ols_through_the_origin"])
def intercept_appended_to_the_design(X, y):
    """You put a column of ones after the others. X is already the whole design, with its intercept if it has one."""
    return np.roll(coefficients(with_ones(X), y), -1)


@mistake("fit_ols", see="book/optimisation.html#normal-equations")
def whole_lstsq_tuple(X, y):
    """You returned everything that `lstsq` gives back. Only the first of its four results is the coefficients."""
    return np.linalg.lstsq(X, y, rcond=None)


@mistake("fit_ols", see="book/optimisation.html#normal-equations")
def coefficients_as_a_column(X, y):
    """The values are right, but they form a (p, 1) column. Predictions from it would broadcast against y into a
    square matrix, so keep everything one-dimensional."""
    return coefficients(X, y[:, None])


@mistake("fit_ols", see="book/geometry.html#projection")
def fitted_values_for_coefficients(X, y):
    """You returned the fitted values, one per row. This function returns the coefficients, one per column."""
    return fitted(X, y)


@mistake("fit_ols", see="book/optimisation.html#normal-equations")
def one_column_at_a_time(X, y):
    """You fitted each column on its own. That agrees with least squares when the columns are orthogonal, and these
    are not."""
    return X.T @ y / np.sum(X**2, axis=0)


@mistake("residuals", see="book/geometry.html#residuals")
def fitted_minus_observed(X, y):
    """Your residuals have the wrong sign. A point above the fit has a positive residual."""
    return fitted(X, y) - y


@mistake("residuals", see="book/geometry.html#residuals")
def fitted_column_broadcast(X, y):
    """Your fitted values have shape (n, 1) and y has shape (n,), so subtracting them gave every pair of rows: an
    n by n matrix. Keep both one-dimensional."""
    return y - fitted(X, y)[:, None]


@mistake("residuals", see="book/geometry.html#residuals")
def observed_column_broadcast(X, y):
    """Your y has shape (n, 1) and the fitted values have shape (n,), so subtracting them gave every pair of rows: an
    n by n matrix. Keep both one-dimensional."""
    return y[:, None] - fitted(X, y)


@mistake("residuals", see="book/geometry.html#residuals")
def residuals_as_a_column(X, y):
    """The values are right, but they form an (n, 1) column where a flat array is wanted."""
    return (y - fitted(X, y))[:, None]


@mistake("residuals", see="book/geometry.html#residuals")
def fitted_values_for_residuals(X, y):
    """You returned the fitted values. The residuals are what is left of y once those are taken away."""
    return fitted(X, y)


@mistake("residuals", see="book/geometry.html#residuals")
def absolute_residuals(X, y):
    """You dropped the signs. A residual also says on which side of the fit a point lies."""
    return np.abs(y - fitted(X, y))


@mistake("residuals", see="book/geometry.html#what-the-intercept-adds", judged_on=["test_residuals_through_the_origin"])
def residuals_with_an_added_intercept(X, y):
    """You added an intercept, so your residuals sum to zero even for a fit through the origin. Use X as given."""
    return y - fitted(with_ones(X), y)


@mistake("residuals", see="book/geometry.html#residuals", judged_on=["test_residuals_with_an_intercept"])
def y_changed_in_place(X, y):
    """Your residuals are right, but you changed the caller's X or y on the way."""
    y -= fitted(X, y)
    return y


@mistake(
    "hat_matrix",
    see="book/geometry.html#hat-matrix",
    judged_on=["test_hat_matrix_at_full_rank", "test_hat_matrix_with_a_zero_column"],
)
def inverts_a_singular_matrix(X):
    """Your method inverts, or solves with, a matrix such as XᵀX, which is singular when the columns are dependent. The
    projection still exists, but needs a method that copes with any rank."""
    return X @ np.linalg.inv(X.T @ X) @ X.T


@mistake(
    "hat_matrix",
    see="book/geometry.html#column-space",
    judged_on=["test_hat_matrix_at_full_rank", "test_hat_matrix_with_a_zero_column"],
)
def basis_larger_than_the_rank(X):
    """You kept one basis vector per column. When columns are dependent, QR and the SVD pad their basis with directions
    outside the column space. The singular values tell you which directions to keep."""
    Q, _ = np.linalg.qr(X)
    return Q @ Q.T


@mistake("hat_matrix", see="book/geometry.html#hat-matrix", judged_on=["test_hat_matrix_at_full_rank"])
def residual_maker(X):
    """Your matrix turns y into the residuals. The hat matrix turns y into the fitted values."""
    return np.eye(len(X)) - X @ np.linalg.pinv(X, rtol=None)


@mistake("hat_matrix", see="book/geometry.html#hat-matrix", judged_on=["test_hat_matrix_at_full_rank"])
def projects_onto_the_row_space(X):
    """Your matrix is p by p: it projects onto the row space. The hat matrix acts on y, so check the order of your
    factors."""
    return np.linalg.pinv(X) @ X


@mistake("hat_matrix", see="book/geometry.html#hat-matrix", judged_on=["test_hat_matrix_at_full_rank"])
def pseudoinverse_alone(X):
    """Your matrix turns y into the coefficients. One more step turns those into the fitted values."""
    return np.linalg.pinv(X)


@mistake("hat_matrix", see="book/geometry.html#projection")
def columns_assumed_orthonormal(X):
    """You returned XXᵀ, which is the projection if the columns are orthonormal. These are not."""
    return X @ X.T


@mistake("hat_matrix", see="book/geometry.html#hat-matrix", judged_on=["test_hat_matrix_at_full_rank"])
def diagonal_only(X):
    """You returned the leverages, which are only the diagonal. The whole n by n matrix is wanted."""
    return np.diag(X @ np.linalg.pinv(X))


@mistake("r_squared", see="book/diagnostics.html#r-squared")
def squared_correlation(y, y_hat, baseline):
    """You computed the squared correlation. It matches R² for a least-squares fit with an intercept on its training
    data, but in general it overlooks predictions that are shifted or on the wrong scale."""
    return np.corrcoef(y, y_hat)[0, 1] ** 2


@mistake("r_squared", see="book/diagnostics.html#r-squared")
def uncentred(y, y_hat, baseline):
    """Your denominator is the sum of squares of y itself, as if the baseline were always zero."""
    return score(y, y_hat, 0)


@mistake("r_squared", see="book/diagnostics.html#r-squared")
def clipped_at_zero(y, y_hat, baseline):
    """You clipped R² at zero. A negative value is informative: the predictions are worse than the baseline."""
    return max(0, score(y, y_hat, baseline))


@mistake("r_squared", see="book/diagnostics.html#r-squared")
def arguments_swapped(y, y_hat, baseline):
    """You have y and y_hat in each other's roles. The denominator measures how far the observations are from the
    baseline."""
    return score(y_hat, y, baseline)


@mistake("r_squared", see="book/diagnostics.html#r-squared")
def baseline_ignored(y, y_hat, baseline):
    """You used the mean of y in place of the baseline that was passed in."""
    return score(y, y_hat, y.mean())


@mistake("r_squared", see="book/diagnostics.html#r-squared")
def spread_of_predictions_as_denominator(y, y_hat, baseline):
    """Your denominator is the spread of the predictions about their own mean, as if the arguments were swapped. It
    should measure the observations against the baseline."""
    return score(y_hat, y, y_hat.mean())


@mistake("r_squared", see="book/diagnostics.html#r-squared")
def variance_of_the_errors(y, y_hat, baseline):
    """You used variances, which subtract the mean error and so forgive any constant bias. Use squared errors."""
    return 1 - np.var(y - y_hat) / np.var(y)


@mistake("r_squared", see="book/diagnostics.html#r-squared")
def unexplained_share(y, y_hat, baseline):
    """You returned the share of the baseline's squared error that remains. R² is the share that is removed."""
    return 1 - score(y, y_hat, baseline)


@mistake("r_squared", see="book/diagnostics.html#r-squared")
def explained_sum_of_squares(y, y_hat, baseline):
    """You compared the spread of the predictions with that of y. That shortcut needs errors that are orthogonal to the
    centred predictions; in general you must measure the errors themselves."""
    return np.sum((y_hat - baseline) ** 2) / np.sum((y - baseline) ** 2)


@mistake("r_squared", see="book/diagnostics.html#r-squared")
def norms_not_squared(y, y_hat, baseline):
    """You divided the lengths of the two error vectors. R² compares their squared lengths."""
    return 1 - np.linalg.norm(y - y_hat) / np.linalg.norm(y - baseline)


@mistake("r_squared", see="book/diagnostics.html#r-squared")
def errors_summed_before_squaring(y, y_hat, baseline):
    """You square the sum of the errors, in which positive and negative ones cancel. Square first, then add."""
    return 1 - np.sum(y - y_hat) ** 2 / np.sum((y - baseline) ** 2)


@mistake("miscalibrated", see="book/diagnostics.html#calibration")
def perfect_predictions(y):
    """You returned y itself, which has an R² of 1. Change it in a way that correlation cannot see."""
    return y.copy()


@mistake("miscalibrated", see="book/diagnostics.html#calibration")
def predicts_the_mean(y):
    """You predict the mean everywhere. That has an R² of exactly 0, and a constant has no correlation with anything."""
    return np.full(len(y), y.mean())


@mistake("miscalibrated", see="book/diagnostics.html#calibration")
def shifted_by_one_sd(y):
    """A shift of one standard deviation ties exactly with predicting the mean, so R² is 0. It has to be negative."""
    return y + y.std()


@mistake("miscalibrated", see="book/diagnostics.html#calibration")
def shifted_by_the_mean(y):
    """You shifted y by its mean, which can be close to zero. The shift has to be large compared with the spread."""
    return y + y.mean()


@mistake("miscalibrated", see="book/diagnostics.html#calibration")
def order_reversed(y):
    """You reversed the order of the rows, which pairs each prediction with another row's observation and spoils the
    correlation."""
    return y[::-1]


@mistake("miscalibrated", see="book/diagnostics.html#calibration")
def doubled(y):
    """You doubled y, so your errors are y itself. When its mean is zero that only ties with predicting the mean."""
    return 2 * y


@mistake("plot_calibration", see="book/diagnostics.html#calibration")
def no_diagonal(y, y_hat):
    """Your plot has no line y = x, so biased predictions would look as good as calibrated ones."""
    return calibration(y_hat, y)


@mistake("plot_calibration", see="book/diagnostics.html#calibration")
def no_diagonal_with_observed_across(y, y_hat):
    """Your points are right, but without the line y = x a reader cannot see how far off the predictions are."""
    return calibration(y, y_hat, labels=("Observed", "Predicted"))


@mistake("plot_calibration", see="book/diagnostics.html#calibration")
def no_labels(y, y_hat):
    """An axis has no label, so a reader cannot tell predictions that are too high from those that are too low."""
    return calibration(y_hat, y, line=[y.min(), y.max()], labels=("", ""))


@mistake("plot_calibration", see="book/diagnostics.html#calibration")
def no_labels_with_observed_across(y, y_hat):
    """An axis has no label, so a reader cannot tell which values are observed and which are predicted."""
    return calibration(y, y_hat, line=[y.min(), y.max()], labels=("", ""))


@mistake("fit_through_point", see="book/model.html#intercept-column")
def point_ignored(features, y, point, value):
    """You returned the free fit, which need not pass through the point."""
    return coefficients(with_ones(features), y)


@mistake("fit_through_point", see="book/model.html#intercept-column")
def free_fit_moved(features, y, point, value):
    """You kept the slopes of the free fit and moved it to pass through the point. Other slopes then fit better: the
    fit can still turn about the point."""
    slopes = coefficients(with_ones(features), y)[1:]
    return np.append(value - point @ slopes, slopes)


@mistake("fit_through_point", see="book/model.html#intercept-column")
def point_as_one_more_row(features, y, point, value):
    """You added the point as one more row. That pulls the fit towards it, but does not force the fit through it."""
    return coefficients(with_ones(np.vstack([features, point])), np.append(y, value))


@mistake("fit_through_point", see="book/coefficients.html#units")
def intercept_left_at_the_point(features, y, point, value):
    """Your slopes are right, but your intercept is the prediction at the point. It should be the prediction where the
    original features are all zero."""
    return np.append(value, coefficients(features - point, y - value))


@mistake("fit_through_point", see="book/model.html#intercept-column")
def response_not_shifted(features, y, point, value):
    """You measured the features from the point, but still measured the response from zero when you fitted the
    slopes."""
    slopes = coefficients(features - point, y)
    return np.append(value - point @ slopes, slopes)


def stretch_residuals(X, y, factor):
    return fitted(X, y) + factor * (y - fitted(X, y))


def explained_over_residual(X, y):
    return fitted(X, y).var() / (y - fitted(X, y)).var()


@mistake("with_r_squared", see="book/geometry.html#what-the-intercept-adds")
def square_root_forgotten(X, y, target):
    """You multiplied the residuals by the factor that their sum of squares needs, so the sum of squares changed by the
    square of that factor."""
    return stretch_residuals(X, y, explained_over_residual(X, y) * (1 - target) / target)


@mistake("with_r_squared", see="book/diagnostics.html#r-squared")
def shares_exchanged(X, y, target):
    """Your R² is 1 minus the target. R² is the share that the fit explains, not the share left in the residuals."""
    return stretch_residuals(X, y, np.sqrt(explained_over_residual(X, y) * target / (1 - target)))


@mistake("with_r_squared", see="book/geometry.html#what-the-intercept-adds")
def old_total_kept(X, y, target):
    """You chose the new RSS as a share of the old total sum of squares. The total changes when the residuals do. It is
    the explained part that stays fixed."""
    return stretch_residuals(X, y, np.sqrt((1 - target) * y.var() / (y - fitted(X, y)).var()))


@mistake("with_r_squared", see="book/geometry.html#what-the-intercept-adds")
def fit_measured_from_zero(X, y, target):
    """You measured the size of the fitted values from zero. The explained sum of squares is measured from the mean."""
    ratio = np.mean(fitted(X, y) ** 2) / (y - fitted(X, y)).var()
    return stretch_residuals(X, y, np.sqrt(ratio * (1 - target) / target))
