"""Known mistakes in the study assignment. Each docstring is the hint that a student sees."""

import numpy as np

from autograder.checks import mistake


def fit(X, y):
    return np.linalg.lstsq(X, y, rcond=None)[0]


def dummies(group, levels=(1, 2, 3)):
    return [group == level for level in levels]


def bumps(x1, low=-3, high=3, denominator=2 * 0.55**2, power=2):
    return [np.exp(-(np.abs(x1 - centre) ** power) / denominator) for centre in np.linspace(low, high, 12)]


def assemble(x1, x2, model, groups, rbfs, intercepts=1):
    others = {
        "linear": [x1, x2],
        "quadratic": [x1, x2, x1**2, x2**2],
        "rbf": [*rbfs, x2, x2**2],
        "interaction": [*rbfs, x2, x2**2, x1 * x2],
    }
    return np.column_stack([np.ones((len(x1), intercepts)), *groups, *others[model]])


def mse(errors):
    return np.mean(errors**2)


def scores(designs, y, fit_on, row_sets, measure=mse):
    errors = {name: y - X @ fit(X[fit_on], y[fit_on]) for name, X in designs.items()}
    return {name: tuple(measure(values[rows]) for rows in row_sets) for name, values in errors.items()}


def correlation(a, b):
    return np.corrcoef(a, b)[0, 1]


def rss(X, y):
    return np.sum((y - X @ fit(X, y)) ** 2)


def f_statistic(X, y, extra=None):
    larger = np.column_stack([X, (X @ fit(X, y)) ** 2 if extra is None else extra])
    return (rss(X, y) / rss(larger, y) - 1) * degrees(X)


def degrees(X):
    return len(X) - X.shape[1] - 1


def beyond(residuals, sds=3):
    return np.abs(residuals) > sds * np.std(residuals)


def verdict_without(missed, X, y, series=None):
    fitted = X @ fit(X, y)
    r = y - fitted
    series = r if series is None else series
    alarms = {
        "curvature": f_statistic(X, y) > 15,
        "funnel": correlation(fitted, np.abs(r)) > 0.25,
        "correlated": correlation(series[:-1], series[1:]) > 0.3,
        "outliers": np.mean(beyond(r)) > 0.015,
    }
    return next((fault for fault, alarm in alarms.items() if alarm and fault != missed), "ok")


@mistake("study_design", see="book/dummy-trap.html#reference-coding", any_column_order=True)
def all_four_dummies(x1, x2, group, model):
    """You kept a dummy for every group and an intercept. The four dummies add up to the column of ones, so the
    design has one more column than its rank. Let one group be the reference."""
    return assemble(x1, x2, model, dummies(group, range(4)), bumps(x1))


@mistake("study_design", see="book/model.html#intercept-column", any_column_order=True)
def no_intercept(x1, x2, group, model):
    """Your design has three dummies but no intercept, so the reference group has no level of its own."""
    return assemble(x1, x2, model, dummies(group), bumps(x1), intercepts=0)


@mistake("study_design", see="book/model.html#intercept-column", any_column_order=True)
def two_intercepts(x1, x2, group, model):
    """Your design has two columns of ones, so it does not have full rank."""
    return assemble(x1, x2, model, dummies(group), bumps(x1), intercepts=2)


@mistake("study_design", see="book/dummy-trap.html#one-hot", any_column_order=True)
def group_as_a_number(x1, x2, group, model):
    """You use the group as a numeric column, which forces the four levels to be evenly spaced and in order. The
    numbers are only labels: use dummies."""
    return assemble(x1, x2, model, [group], bumps(x1))


@mistake("study_design", see="book/dummy-trap.html#one-hot", any_column_order=True)
def group_left_out(x1, x2, group, model):
    """Your design ignores the group. Every model needs the dummies as well as the columns in the table."""
    return assemble(x1, x2, model, [], bumps(x1))


@mistake("study_design", see="book/bases.html#rbf", any_column_order=True)
def rbf_missing_two(x1, x2, group, model):
    """Your RBFs are too narrow: the 2 is missing from the denominator of the exponent."""
    return assemble(x1, x2, model, dummies(group), bumps(x1, denominator=0.55**2))


@mistake("study_design", see="book/bases.html#rbf", any_column_order=True)
def rbf_width_not_squared(x1, x2, group, model):
    """Your RBFs are too wide: the width in the exponent is not squared."""
    return assemble(x1, x2, model, dummies(group), bumps(x1, denominator=2 * 0.55))


@mistake("study_design", see="book/bases.html#rbf", any_column_order=True)
def rbf_two_squared(x1, x2, group, model):
    """Your RBFs are too wide: you square the 2 along with the width."""
    return assemble(x1, x2, model, dummies(group), bumps(x1, denominator=(2 * 0.55) ** 2))


@mistake("study_design", see="book/bases.html#rbf", any_column_order=True)
def rbf_width_multiplied(x1, x2, group, model):
    """Your exponent is divided by 2 and then multiplied by the squared width. The whole denominator needs brackets."""
    return assemble(x1, x2, model, dummies(group), bumps(x1, denominator=2 / 0.55**2))


@mistake("study_design", see="book/bases.html#rbf", any_column_order=True)
def rbf_distance_not_squared(x1, x2, group, model):
    """Your RBFs have pointed peaks: the distance from the centre is not squared."""
    return assemble(x1, x2, model, dummies(group), bumps(x1, power=1))


@mistake("study_design", see="book/bases.html#rbf", any_column_order=True)
def centres_from_the_data(x1, x2, group, model):
    """Your centres run from the least to the greatest x1, so the columns would change meaning on new data. They are
    fixed, from -3 to 3."""
    return assemble(x1, x2, model, dummies(group), bumps(x1, x1.min(), x1.max()))


@mistake("study_design", see="book/study.html#study-design", any_column_order=True)
def rbf_keeps_x1(x1, x2, group, model):
    """Your rbf and interaction designs also contain x1 itself. In them the RBFs take its place."""
    return assemble(x1, x2, model, dummies(group), [x1, *bumps(x1)])


@mistake("compare_models", see="book/study.html#comparing-models")
def fitted_on_all_rows(designs, y, train, held_out):
    """You fit on every row, so the held-out rows have already been seen and their error is flattering. Fit on the
    training rows alone."""
    return scores(designs, y, slice(None), [train, held_out])


@mistake("compare_models", see="book/study.html#comparing-models")
def refitted_on_held_out(designs, y, train, held_out):
    """You fit again on the held-out rows, which makes their score a second training error. Score them with the
    coefficients from the training rows."""
    return {name: tuple(rss(X[rows], y[rows]) / len(rows) for rows in (train, held_out)) for name, X in designs.items()}


@mistake("compare_models", see="book/study.html#comparing-models")
def training_error_twice(designs, y, train, held_out):
    """Both of your numbers are the training error. The second should come from the held-out rows."""
    return scores(designs, y, train, [train, train])


@mistake("compare_models", see="book/study.html#comparing-models")
def errors_swapped(designs, y, train, held_out):
    """Your pairs are the wrong way round. The training error comes first."""
    return scores(designs, y, train, [held_out, train])


@mistake("compare_models", see="book/study.html#comparing-models")
def root_mean_square(designs, y, train, held_out):
    """You return root mean squared errors. The question asks for the mean squared error, with no square root."""
    return scores(designs, y, train, [train, held_out], lambda errors: np.sqrt(mse(errors)))


@mistake("compare_models", see="book/study.html#comparing-models")
def sum_of_squares(designs, y, train, held_out):
    """You return sums of squared errors, which cannot be compared between sets of different sizes. Take the mean."""
    return scores(designs, y, train, [train, held_out], lambda errors: np.sum(errors**2))


@mistake("compare_models", see="book/study.html#comparing-models")
def half_mean_square(designs, y, train, held_out):
    """Your errors are half the right size. The 2 in the loss that we minimise is no part of the mean squared error."""
    return scores(designs, y, train, [train, held_out], lambda errors: mse(errors) / 2)


@mistake("compare_models", see="book/study.html#comparing-models")
def mean_absolute_error(designs, y, train, held_out):
    """You return mean absolute errors. Square the errors before averaging them."""
    return scores(designs, y, train, [train, held_out], lambda errors: np.mean(np.abs(errors)))


@mistake("compare_models", see="book/study.html#comparing-models")
def held_out_is_the_rest(designs, y, train, held_out):
    """You hold out every row that is not a training row. Use the rows listed in held_out: some rows are in neither
    set."""
    return scores(designs, y, train, [train, np.setdiff1d(np.arange(len(y)), train)])


@mistake("compare_models", see="book/model.html#intercept-column")
def comparison_adds_intercept(designs, y, train, held_out):
    """You add a column of ones to each design. Use the designs as given."""
    widened = {name: np.column_stack([np.ones(len(y)), X]) for name, X in designs.items()}
    return scores(widened, y, train, [train, held_out])


@mistake("compare_models", see="book/study.html#comparing-models")
def first_design_only(designs, y, train, held_out):
    """You score the first design only. Check that the return is outside the loop."""
    return scores(dict(list(designs.items())[:1]), y, train, [train, held_out])


@mistake("compare_models", see="book/study.html#comparing-models")
def mean_error_squared(designs, y, train, held_out):
    """You square the mean of the errors, in which positive and negative ones cancel. Square first, then average."""
    return scores(designs, y, train, [train, held_out], lambda errors: np.mean(errors) ** 2)


@mistake("funnel", see="book/diagnostics.html#unequal-variance")
def funnel_signed(fitted, residuals):
    """You correlate the residuals with their signs on, so large positive and negative ones cancel. A funnel is a
    pattern in their sizes."""
    return correlation(fitted, residuals)


@mistake("funnel", see="book/diagnostics.html#unequal-variance")
def funnel_squared_residuals(fitted, residuals):
    """You correlate the squared residuals. That is also a test of unequal variance, but this one uses their
    absolute values."""
    return correlation(fitted, residuals**2)


@mistake("funnel", see="book/diagnostics.html#unequal-variance")
def funnel_matrix(fitted, residuals):
    """You return the whole 2-by-2 correlation matrix. The correlation between the two variables is one of its
    entries."""
    return np.corrcoef(fitted, np.abs(residuals))


@mistake("funnel", see="book/diagnostics.html#unequal-variance")
def funnel_sign_lost(fitted, residuals):
    """You take the absolute value of the correlation. Keep its sign, which says whether the funnel widens or
    narrows."""
    return abs(correlation(fitted, np.abs(residuals)))


@mistake("funnel", see="book/diagnostics.html#unequal-variance")
def funnel_absolute_fitted(fitted, residuals):
    """You take absolute values of the fitted values too. Only the residuals lose their signs."""
    return correlation(np.abs(fitted), np.abs(residuals))


@mistake("funnel", see="book/diagnostics.html#unequal-variance", rtol=0.1)
def funnel_covariance(fitted, residuals):
    """You return a covariance, which depends on the units. A correlation is divided by both standard deviations."""
    return np.cov(fitted, np.abs(residuals))[0, 1]


@mistake("funnel", see="book/diagnostics.html#unequal-variance")
def funnel_mixed_divisors(fitted, residuals):
    """Your covariance divides by n - 1 and your standard deviations by n, as np.cov and np.std do by default. Use
    one divisor throughout."""
    return correlation(fitted, np.abs(residuals)) * len(fitted) / (len(fitted) - 1)


@mistake("curvature", see="book/diagnostics.html#curvature")
def new_column_not_counted(X, y):
    """You use the degrees of freedom of the smaller model. The added column uses up one more."""
    return f_statistic(X, y) * (degrees(X) + 1) / degrees(X)


@mistake("curvature", see="book/diagnostics.html#curvature")
def one_column_too_many(X, y):
    """You subtract one degree of freedom too many. The larger model has the columns of X, intercept included, and
    one more."""
    return f_statistic(X, y) * (degrees(X) - 1) / degrees(X)


@mistake("curvature", see="book/diagnostics.html#curvature")
def rows_for_degrees_of_freedom(X, y):
    """You divide the residual sum of squares by the number of rows. Each column of the larger model uses up a
    degree of freedom."""
    return f_statistic(X, y) * len(y) / degrees(X)


@mistake("curvature", see="book/diagnostics.html#curvature")
def degrees_of_freedom_left_out(X, y):
    """You compare the fall in the residual sum of squares with the whole of what remains. Compare it with what
    remains per degree of freedom."""
    return f_statistic(X, y) / degrees(X)


@mistake("curvature", see="book/diagnostics.html#curvature")
def smaller_model_in_denominator(X, y):
    """Your denominator uses the residual sum of squares from before the column was added. The noise is estimated
    from the larger model."""
    return f_statistic(X, y) / (1 + f_statistic(X, y) / degrees(X))


@mistake("curvature", see="book/diagnostics.html#curvature")
def response_squared(X, y):
    """You add the squares of y itself, which predict y whether or not there is curvature. Add the squares of the
    fitted values."""
    return f_statistic(X, y, y**2)


@mistake("curvature", see="book/diagnostics.html#curvature")
def f_negated(X, y):
    """Your statistic has the wrong sign. Adding a column can only lower the residual sum of squares, so F is never
    negative."""
    return -f_statistic(X, y)


@mistake("count_outliers", see="book/diagnostics.html#outliers")
def outliers_one_sided(residuals):
    """You count only the positive outliers. A residual can be far below zero too."""
    return np.sum(beyond(residuals) & (residuals > 0))


@mistake("count_outliers", see="book/diagnostics.html#outliers")
def outliers_beyond_three_units(residuals):
    """You compare the residuals with 3 in the units of y. The threshold is 3 standard deviations of the residuals."""
    return np.sum(np.abs(residuals) > 3)


@mistake("count_outliers", see="book/diagnostics.html#outliers")
def outliers_by_variance(residuals):
    """Your threshold is 3 variances. Use the standard deviation, which has the same units as the residuals."""
    return np.sum(np.abs(residuals) > 3 * np.var(residuals))


@mistake("count_outliers", see="book/diagnostics.html#outliers")
def outliers_threshold_too_low(residuals):
    """Your threshold is too low: you also count residuals that lie fewer than 3 standard deviations from zero.
    Check the multiple, and that you take the standard deviation before dropping the signs."""
    return np.sum(beyond(residuals, 2))


@mistake("count_outliers", see="book/diagnostics.html#outliers")
def outliers_as_a_share(residuals):
    """You return the share of residuals that are outliers. The question asks how many there are."""
    return np.mean(beyond(residuals))


@mistake("count_outliers", see="book/diagnostics.html#outliers")
def outliers_as_a_mask(residuals):
    """You return a True or False for every residual. Count the True ones."""
    return beyond(residuals)


@mistake("diagnose", see="book/diagnostics.html#curvature")
def curvature_missed(X, y):
    """You pass a clear bend as ok. There `curvature(X, y)` is above 100, so check your threshold and what you pass to
    it. The residuals' correlation with the fitted values is no test: it is zero however bent the data are."""
    return verdict_without("curvature", X, y)


@mistake("curvature", see="book/diagnostics.html#curvature")
def divided_by_degrees_of_freedom(X, y):
    """You divide the whole ratio by the degrees of freedom. They divide only its denominator, which needs brackets."""
    return f_statistic(X, y) / degrees(X) ** 2


@mistake("diagnose", see="book/diagnostics.html#unequal-variance")
def funnel_missed(X, y):
    """You pass a clear funnel as ok. Check your threshold, and that you pass the fitted values (not y) and the
    residuals, in that order."""
    return verdict_without("funnel", X, y)


@mistake("diagnose", see="book/diagnostics.html#correlated-errors")
def correlation_missed(X, y):
    """You pass clearly correlated errors as ok. There each residual's correlation with the one before it is above 0.7,
    so check your threshold, and that you keep the rows in the order given."""
    return verdict_without("correlated", X, y)


@mistake("diagnose", see="book/diagnostics.html#outliers")
def outliers_missed(X, y):
    """You pass a fit with many outliers as ok. Even a bad case has only a little over 3% of its rows beyond 3 standard
    deviations. Check your threshold, and that you do not compare a share with a count or a percentage."""
    return verdict_without("outliers", X, y)


@mistake("diagnose", see="book/diagnostics.html#outliers")
def one_outlier_is_a_fault(X, y):
    """You condemn a sound fit for a single residual beyond 3 standard deviations. Normal errors give about one in
    every 370 rows, so allow for a few."""
    verdict = verdict_without("outliers", X, y)
    return "outliers" if verdict == "ok" and beyond(y - X @ fit(X, y)).any() else verdict


@mistake("diagnose", see="book/diagnostics.html#correlated-errors")
def neighbours_of_y_correlated(X, y):
    """You call a sound fit correlated when y has a trend along the rows. The model explains that trend: correlate
    neighbouring residuals, not neighbouring values of y."""
    return verdict_without(None, X, y, series=y)


@mistake("diagnose", see="book/study.html#diagnosing")
def threshold_within_chance(X, y):
    """You find a bend in a sound fit. Chance alone often gives an F statistic of 2 or 3, so put each threshold well
    inside the gap between the table's two columns."""
    verdict = verdict_without(None, X, y)
    return "curvature" if verdict == "ok" and f_statistic(X, y) > 2 else verdict


def by_mixture(values, mixtures):
    return [values[mixtures == label] for label in np.unique(mixtures)]


def pair_products(values):
    return np.outer(values, values)[np.triu_indices(len(values), 1)]


@mistake("shared_error", see="book/remedies.html#correlated-remedies")
def rows_paired_with_themselves(residuals, mixtures):
    """You also paired each row with itself. Those products are squares, so they suggest agreement even when there is
    none."""
    return np.outer(residuals, residuals)[mixtures[:, None] == mixtures].mean() / mse(residuals)


@mistake("shared_error", see="book/validation.html#k-fold-cross-validation")
def every_mixture_counts_once(residuals, mixtures):
    """You averaged within each mixture and then over the mixtures. Every pair should count once, so a mixture with more
    pairs counts for more."""
    means = [pair_products(part).mean() for part in by_mixture(residuals, mixtures) if len(part) > 1]
    return np.mean(means) / mse(residuals)


@mistake("shared_error", see="book/diagnostics.html#correlated-errors")
def only_successive_rows(residuals, mixtures):
    """You paired each row only with the next one of its mixture. The order means nothing here, so every two rows of a
    mixture form a pair."""
    return np.concatenate([part[:-1] * part[1:] for part in by_mixture(residuals, mixtures)]).mean() / mse(residuals)


def mean_product(residuals, mixtures):
    return np.concatenate([pair_products(part) for part in by_mixture(residuals, mixtures)]).mean()


@mistake("shared_error", see="book/simple-regression.html#correlation")
def product_not_scaled(residuals, mixtures):
    """You returned the mean product itself, which depends on the units. Divide it by the mean squared residual."""
    return mean_product(residuals, mixtures)


@mistake("shared_error", see="book/simple-regression.html#correlation")
def divided_by_the_variance(residuals, mixtures):
    """You divided by the variance, which first subtracts the mean. Use the mean square of the residuals as given."""
    return mean_product(residuals, mixtures) / residuals.var()


@mistake("shared_error", see="book/simple-regression.html#correlation")
def residuals_centred(residuals, mixtures):
    """You subtracted the mean from the residuals first. Use them as given."""
    return mean_product(residuals - residuals.mean(), mixtures) / residuals.var()


@mistake("shared_error", see="book/simple-regression.html#correlation")
def unpaired_rows_left_out(residuals, mixtures):
    """Your mean squared residual leaves out the rows that are in no pair. It is over all the rows."""
    paired = np.concatenate([part for part in by_mixture(residuals, mixtures) if len(part) > 1])
    return mean_product(residuals, mixtures) / mse(paired)


@mistake("shared_error", see="book/simple-regression.html#correlation")
def products_summed(residuals, mixtures):
    """You added up the products of the pairs. Divide that total by the number of pairs."""
    return sum(pair_products(part).sum() for part in by_mixture(residuals, mixtures)) / mse(residuals)


def largest_first(values, mixtures, summarise):
    return sorted(map(summarise, by_mixture(values, mixtures)), reverse=True)


@mistake("safety_margin", see="book/validation.html#honest-folds")
def failing_rows_counted(predicted, actual, mixtures, allowed):
    """You counted failing rows. A mixture with several failing rows is still only one failing mixture."""
    return sorted(predicted - actual, reverse=True)[allowed]


@mistake("safety_margin", see="book/model.html#squared-loss")
def margin_on_the_wrong_side(predicted, actual, mixtures, allowed):
    """Your margin guards against concrete that is stronger than predicted. It is a shortfall that breaks the
    promise."""
    return largest_first(actual - predicted, mixtures, np.max)[allowed]


@mistake("safety_margin", see="book/model.html#squared-loss")
def margin_on_both_sides(predicted, actual, mixtures, allowed):
    """You used the sizes of the errors, so a test that is far too strong counts as a failure. Keep the signs."""
    return largest_first(np.abs(predicted - actual), mixtures, np.max)[allowed]


@mistake("safety_margin", see="book/study.html#reporting")
def mixture_judged_by_its_mean(predicted, actual, mixtures, allowed):
    """You judged each mixture by its mean shortfall. One weak test is enough to fail it, whatever the others show."""
    return largest_first(predicted - actual, mixtures, np.mean)[allowed]


@mistake("safety_margin", see="book/study.html#reporting")
def one_failure_too_few(predicted, actual, mixtures, allowed):
    """Your margin lets one mixture fewer fail than is allowed, so it is not the least. A row exactly at the promise
    does not fail."""
    return largest_first(predicted - actual, mixtures, np.max)[allowed - 1]


@mistake("safety_margin", see="book/study.html#reporting")
def counted_from_the_smallest(predicted, actual, mixtures, allowed):
    """You counted from the smallest shortfall upwards. The mixtures that may fail are those with the largest."""
    return largest_first(predicted - actual, mixtures, np.max)[-1 - allowed]


@mistake("safety_margin", see="book/study.html#reporting")
def mixture_judged_by_its_best_row(predicted, actual, mixtures, allowed):
    """You judged each mixture by its smallest shortfall. One weak test fails it, so its largest is what counts."""
    return largest_first(predicted - actual, mixtures, np.min)[allowed]
