"""Known mistakes in the rbf assignment. Each docstring is the hint that the student sees."""

import numpy as np

from autograder.checks import mistake


def gaps(x, centres):
    return x[:, None] - centres


def bumps(x, centres, width):
    return np.exp(-(gaps(x, centres) ** 2) / (2 * width**2))


def bumps_and_ones(x, centres, width):
    return np.column_stack([np.ones(len(x)), bumps(x, centres, width)])


def predict(X, y, X_new):
    return X_new @ np.linalg.lstsq(X, y, rcond=None)[0]


def mse(y, y_hat):
    return np.mean((y - y_hat) ** 2)


def spread(x, count):
    return np.linspace(x.min(), x.max(), count)


def grid(x_fit, y_fit, x_score, y_score, counts, widths, span, design=bumps):
    """The MSE of every setting, with the centres spread over the range of `span`."""

    def error(centres, width):
        return mse(y_score, predict(design(x_fit, centres, width), y_fit, design(x_score, centres, width)))

    return np.array([[error(spread(span, count), width) for width in widths] for count in counts])


def fold_errors(X, y, folds, labels=None):
    """The held-out residuals, as one array per fold."""
    masks = [folds == label for label in (np.unique(folds) if labels is None else labels)]
    return [y[mask] - predict(X[~mask], y[~mask], X[mask]) for mask in masks]


def pooled(errors):
    return np.mean(np.concatenate(errors) ** 2)


def rbf_forecast(x, y, centres, width, x_new):
    return predict(bumps(x, centres, width), y, bumps(x_new, centres, width))


def polynomial_forecast(x, y, degree, x_new):
    return np.polyval(np.polyfit(x, y, degree), x_new)


@mistake("rbf_design", see="book/bases.html#rbf")
def missing_two(x, centres, width):
    """The factor of 2 is missing from the exponent's denominator, so your bumps are too narrow."""
    return np.exp(-(gaps(x, centres) ** 2) / width**2)


@mistake("rbf_design", see="book/bases.html#rbf")
def width_not_squared(x, centres, width):
    """The width is not squared. Like the distance, it is a length, so both are squared in the exponent."""
    return np.exp(-(gaps(x, centres) ** 2) / (2 * width))


@mistake("rbf_design", see="book/bases.html#rbf")
def divided_by_width_alone(x, centres, width):
    """You divided the squared distance by the width alone. The denominator lacks both its square and its 2."""
    return np.exp(-(gaps(x, centres) ** 2) / width)


@mistake("rbf_design", see="book/bases.html#rbf")
def distance_not_squared(x, centres, width):
    """The distance is not squared, so each column is an exponential slope and not a bump."""
    return np.exp(-gaps(x, centres) / (2 * width**2))


@mistake("rbf_design", see="book/bases.html#rbf")
def absolute_distance(x, centres, width):
    """You used the absolute distance where its square belongs, which gives a pointed peak and not a Gaussian."""
    return np.exp(-np.abs(gaps(x, centres)) / (2 * width**2))


@mistake("rbf_design", see="book/bases.html#rbf")
def two_squared_with_the_width(x, centres, width):
    """You squared the 2 along with the width, so your bumps are too wide. Check your brackets."""
    return np.exp(-((gaps(x, centres) / (2 * width)) ** 2))


@mistake("rbf_design", see="book/bases.html#rbf")
def multiplied_by_the_width(x, centres, width):
    """You multiplied by the squared width instead of dividing. Python reads `a / 2 * b` as `(a / 2) * b`."""
    return np.exp(-(gaps(x, centres) ** 2) / 2 * width**2)


@mistake("rbf_design", see="book/bases.html#rbf")
def missing_minus(x, centres, width):
    """Your exponent is positive, so the columns grow away from their centres. The minus sign is missing, or is inside
    the square."""
    return np.exp(gaps(x, centres) ** 2 / (2 * width**2))


@mistake("rbf_design", see="book/bases.html#rbf")
def normal_density(x, centres, width):
    """You scaled each bump to be a probability density. These bumps have height 1 at their centres."""
    return bumps(x, centres, width) / (width * np.sqrt(2 * np.pi))


@mistake("rbf_design", see="book/bases.html#rbf")
def design_transposed(x, centres, width):
    """Your design is transposed. It should have a row per point and a column per centre."""
    return bumps(x, centres, width).T


@mistake("rbf_design", see="book/bases.html#rbf")
def design_with_an_intercept(x, centres, width):
    """You added a column of ones. This design has one column per centre and nothing else."""
    return bumps_and_ones(x, centres, width)


@mistake("holdout_grid", see="book/bases.html#count-and-width")
def grid_transposed(x_train, y_train, x_val, y_val, counts, widths):
    """Your grid is transposed. It should have a row per count and a column per width."""
    return grid(x_train, y_train, x_val, y_val, counts, widths, x_train).T


@mistake("holdout_grid", see="book/bases.html#count-and-width")
def grid_flattened(x_train, y_train, x_val, y_val, counts, widths):
    """Your errors are right, but in one flat list. Arrange them with a row per count and a column per width."""
    return grid(x_train, y_train, x_val, y_val, counts, widths, x_train).ravel()


@mistake("holdout_grid", see="book/bases.html#validation")
def grid_of_training_errors(x_train, y_train, x_val, y_val, counts, widths):
    """You measured the error on the training data, which rewards following the noise. Score the validation data."""
    return grid(x_train, y_train, x_train, y_train, counts, widths, x_train)


@mistake("holdout_grid", see="book/bases.html#validation")
def grid_of_rmse(x_train, y_train, x_val, y_val, counts, widths):
    """You took a square root. The grid should hold the mean squared error, not the RMSE."""
    return np.sqrt(grid(x_train, y_train, x_val, y_val, counts, widths, x_train))


@mistake("holdout_grid", see="book/bases.html#validation")
def grid_of_sums(x_train, y_train, x_val, y_val, counts, widths):
    """You summed the squared errors. The grid should hold their mean."""
    return len(y_val) * grid(x_train, y_train, x_val, y_val, counts, widths, x_train)


@mistake("holdout_grid", see="book/bases.html#validation")
def centres_from_validation_data(x_train, y_train, x_val, y_val, counts, widths):
    """Your centres span the validation data. They are part of the model, so they must come from the training data."""
    return grid(x_train, y_train, x_val, y_val, counts, widths, x_val)


@mistake("holdout_grid", see="book/bases.html#validation")
def centres_from_all_the_data(x_train, y_train, x_val, y_val, counts, widths):
    """Your centres span the training and validation data together, so the validation data have shaped the model."""
    return grid(x_train, y_train, x_val, y_val, counts, widths, np.append(x_train, x_val))


@mistake("holdout_grid", see="book/bases.html#validation")
def new_centres_for_validation(x_train, y_train, x_val, y_val, counts, widths):
    """You placed new centres for the validation data. The weights belong to the bumps they were fitted with, so both
    designs need the training centres."""

    def error(count, width):
        X, X_val = (bumps(x, spread(x, count), width) for x in (x_train, x_val))
        return mse(y_val, predict(X, y_train, X_val))

    return [[error(count, width) for width in widths] for count in counts]


@mistake("holdout_grid", see="book/bases.html#count-and-width")
def centres_on_a_fixed_range(x_train, y_train, x_val, y_val, counts, widths):
    """Your centres always run from -3 to 3. They should span whatever training data are passed in."""
    return grid(x_train, y_train, x_val, y_val, counts, widths, np.array([-3, 3]))


@mistake("holdout_grid", see="book/bases.html#validation")
def fitted_on_validation_data(x_train, y_train, x_val, y_val, counts, widths):
    """You fitted the weights to the validation data, so they are no longer held out."""
    return grid(x_val, y_val, x_val, y_val, counts, widths, x_train)


@mistake("holdout_grid", see="book/bases.html#rbf")
def grid_with_an_intercept(x_train, y_train, x_val, y_val, counts, widths):
    """You added an intercept. In this assignment the bumps are the only columns."""
    return grid(x_train, y_train, x_val, y_val, counts, widths, x_train, bumps_and_ones)


@mistake(
    "cv_error",
    see="book/bases.html#cross-validation",
    judged_on=["test_cv_error_on_equal_folds", "test_cv_error_on_uneven_folds"],
)
def mean_of_fold_means(x, y, centres, width, folds):
    """You averaged the folds' MSEs, which gives a row in a small fold more say than a row in a large one. Average over
    the rows."""
    return np.mean([np.mean(errors**2) for errors in fold_errors(bumps(x, centres, width), y, folds)])


@mistake("cv_error", see="book/bases.html#cross-validation")
def training_error(x, y, centres, width, folds):
    """You returned the training error: each row was predicted by a fit that had seen it. Refit without each fold."""
    return mse(y, rbf_forecast(x, y, centres, width, x))


@mistake("cv_error", see="book/bases.html#cross-validation", judged_on=["test_cv_error_on_equal_folds"])
def cv_rmse(x, y, centres, width, folds):
    """You took a square root. The mean squared error is wanted, not the RMSE."""
    return np.sqrt(pooled(fold_errors(bumps(x, centres, width), y, folds)))


@mistake("cv_error", see="book/bases.html#cross-validation", judged_on=["test_cv_error_on_equal_folds"])
def mean_of_fold_rmses(x, y, centres, width, folds):
    """You averaged each fold's RMSE. The mean of the squared errors over all the rows is wanted, with no root."""
    return np.mean([np.sqrt(np.mean(errors**2)) for errors in fold_errors(bumps(x, centres, width), y, folds)])


@mistake("cv_error", see="book/bases.html#cross-validation", judged_on=["test_cv_error_on_equal_folds"])
def cv_sum_of_squares(x, y, centres, width, folds):
    """You summed the squared errors. Their mean over all the rows is wanted."""
    return len(y) * pooled(fold_errors(bumps(x, centres, width), y, folds))


@mistake("cv_error", see="book/bases.html#cross-validation", judged_on=["test_cv_error_on_equal_folds"])
def fitted_on_the_fold(x, y, centres, width, folds):
    """You fitted on each fold and predicted the other rows. It is the fold that should be held out."""
    X, masks = bumps(x, centres, width), [folds == label for label in np.unique(folds)]
    return pooled([y[~mask] - predict(X[mask], y[mask], X[~mask]) for mask in masks])


@mistake("cv_error", see="book/bases.html#cross-validation", judged_on=["test_cv_error_on_equal_folds"])
def last_fold_only(x, y, centres, width, folds):
    """Only the last fold's errors reach your result. Collect them from every fold."""
    return pooled(fold_errors(bumps(x, centres, width), y, folds)[-1:])


@mistake("cv_error", see="book/bases.html#cross-validation")
def labels_assumed_consecutive(x, y, centres, width, folds):
    """You assumed that the labels are 0, 1, 2 and so on, so some rows are never held out. Loop over the labels that
    occur."""
    return pooled(fold_errors(bumps(x, centres, width), y, folds, range(len(set(folds)))))


@mistake("cv_error", see="book/bases.html#rbf", judged_on=["test_cv_error_on_equal_folds"])
def cv_with_an_intercept(x, y, centres, width, folds):
    """You added an intercept. In this assignment the bumps are the only columns."""
    return pooled(fold_errors(bumps_and_ones(x, centres, width), y, folds))


@mistake("cv_error", see="book/bases.html#cross-validation")
def unvisited_rows_count_as_perfect(x, y, centres, width, folds):
    """You assumed that the labels are 0, 1, 2 and so on, so some rows are never held out and add no error. Loop over
    the labels that occur."""
    errors = fold_errors(bumps(x, centres, width), y, folds, range(len(set(folds))))
    return np.sum(np.concatenate(errors) ** 2) / len(y)


@mistake("cv_error", see="book/bases.html#cross-validation", judged_on=["test_cv_error_on_equal_folds"])
def first_fold_only(x, y, centres, width, folds):
    """Only the first fold's errors reach your result. Check that the return is outside the loop."""
    return pooled(fold_errors(bumps(x, centres, width), y, folds)[:1])


@mistake("extrapolate", see="book/bases.html#extrapolation")
def pair_swapped(x, y, centres, width, degree, x_new):
    """Both predictions are right, but in the wrong order. The RBF model's come first."""
    return polynomial_forecast(x, y, degree, x_new), rbf_forecast(x, y, centres, width, x_new)


@mistake("extrapolate", see="book/bases.html#polynomials")
def degree_one_too_low(x, y, centres, width, degree, x_new):
    """Your polynomial stops one power short. With the constant, it has one more column than its degree."""
    return rbf_forecast(x, y, centres, width, x_new), polynomial_forecast(x, y, degree - 1, x_new)


@mistake("extrapolate", see="book/bases.html#polynomials")
def polynomial_without_a_constant(x, y, centres, width, degree, x_new):
    """Your polynomial has no constant term, so it is forced through the origin. The powers start at 0."""
    powers = np.arange(1, degree + 1)
    return rbf_forecast(x, y, centres, width, x_new), predict(x[:, None] ** powers, y, x_new[:, None] ** powers)


@mistake("extrapolate", see="book/bases.html#polynomials")
def powers_in_the_wrong_order(x, y, centres, width, degree, x_new):
    """You fitted the powers in one order and evaluated them in the other. `np.polyfit` and `np.polyval` put the highest
    power first, and `np.polynomial` puts it last."""
    return rbf_forecast(x, y, centres, width, x_new), np.polyval(np.polyfit(x, y, degree)[::-1], x_new)


@mistake("extrapolate", see="book/bases.html#extrapolation")
def predicted_at_the_training_points(x, y, centres, width, degree, x_new):
    """You returned the fitted values at x. Evaluate both models at x_new."""
    return rbf_forecast(x, y, centres, width, x), polynomial_forecast(x, y, degree, x)


@mistake("extrapolate", see="book/bases.html#extrapolation")
def forecast_with_an_intercept(x, y, centres, width, degree, x_new):
    """Your RBF model has an intercept, so far from the data it tends to that constant. Here the bumps are the only
    columns."""
    rbf = predict(bumps_and_ones(x, centres, width), y, bumps_and_ones(x_new, centres, width))
    return rbf, polynomial_forecast(x, y, degree, x_new)


def bumps_at(distances, width):
    return np.exp(-(distances**2) / (2 * width**2))


@mistake("periodic_design", see="book/bases.html#rbf")
def period_ignored(x, centres, width, period):
    """These are ordinary bumps: the period has no effect on your result."""
    return bumps_at(x[:, None] - centres, width)


@mistake("periodic_design", see="book/bases.html#rbf")
def ends_not_joined(x, centres, width, period):
    """Your bumps repeat, but they are cut off where one period ends and the next begins. A point near the end of a
    period is close to a centre near its start."""
    return bumps_at(x[:, None] % period - centres % period, width)


@mistake("periodic_design", see="book/bases.html#rbf")
def one_way_round(x, centres, width, period):
    """You always measure forwards from the centre, so each bump has only its right half. Going the other way round may
    be shorter."""
    return bumps_at((x[:, None] - centres) % period, width)


@mistake("periodic_design", see="book/bases.html#rbf")
def only_one_period(x, centres, width, period):
    """Your distance is right within one period, but not for a point that is several periods from the centre. Remove
    the whole periods first."""
    apart = np.abs(x[:, None] - centres)
    return bumps_at(np.minimum(apart, period - apart), width)


@mistake("periodic_design", see="book/bases.html#rbf")
def longer_way_round(x, centres, width, period):
    """You took the longer of the two ways round the circle."""
    forwards = (x[:, None] - centres) % period
    return bumps_at(np.maximum(forwards, period - forwards), width)


def replayed_mse(X, y, first, known_for):
    """The MSE from row `first` on, where known_for(t) is the number of rows from which row t is predicted."""
    fits = [np.linalg.lstsq(X[: known_for(t)], y[: known_for(t)], rcond=None)[0] for t in range(first, len(y))]
    return np.mean((y[first:] - np.sum(X[first:] * fits, axis=1)) ** 2)


@mistake("forecast_error", see="book/validation.html#honest-folds")
def last_known_row_unused(X, y, first, horizon):
    """Each of your fits stops one row too early. Row t - horizon is known too, and a slice leaves out its end."""
    return replayed_mse(X, y, first, lambda t: t - horizon)


@mistake("forecast_error", see="book/validation.html#honest-folds")
def horizon_ignored(X, y, first, horizon):
    """You always forecast one row ahead. At a longer horizon, the rows just before the one predicted are not known
    yet."""
    return replayed_mse(X, y, first, lambda t: t)


@mistake("forecast_error", see="book/validation.html#honest-folds")
def never_refitted(X, y, first, horizon):
    """You fitted once, to the rows before `first`. Each row needs its own fit, to all that was known in time for it."""
    return replayed_mse(X, y, first, lambda t: first)


@mistake("forecast_error", see="book/validation.html#optimism")
def forecast_sees_its_own_row(X, y, first, horizon):
    """Each of your fits includes the row that it predicts, so this is a training error."""
    return replayed_mse(X, y, first, lambda t: t + 1)


@mistake("forecast_error", see="book/model.html#squared-loss")
def root_of_the_forecast_error(X, y, first, horizon):
    """You returned the square root of the MSE."""
    return np.sqrt(replayed_mse(X, y, first, lambda t: t - horizon + 1))
