"""Known mistakes in the fuel assignment. Each docstring is the hint that the student sees."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import statsmodels.formula.api as smf
from scipy import stats
from sklearn.compose import make_column_transformer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from autograder.checks import mistake


@mistake("plot_means", see="book/testing.html#anova")
def bars_of_totals(cars, category):
    """Your bars show totals, so they grow with the number of cars. Show the mean of each level."""
    totals = cars.groupby(category)["litres"].sum().sort_values()
    ax = plt.subplots()[1]
    ax.barh(totals.index, totals)
    ax.set(xlabel="litres", ylabel=category)
    return ax


def by_formula(cars, terms):
    return smf.ols(f"litres ~ engine + gearbox + drive + body + {terms}", cars).fit()


@mistake("fit_fuel", see="book/practice.html#formulas")
def numbers_not_made_categories(cars):
    """The year and the cylinders each got one slope. A formula makes dummies by itself only for text."""
    return by_formula(cars, "year + cylinders")


@mistake("fit_fuel", see="book/practice.html#formulas")
def year_as_a_slope(cars):
    """The year got one slope. With more than two years, that is not the same as a dummy for each."""
    return by_formula(cars, "year + C(cylinders)")


@mistake("fit_fuel", see="book/practice.html#formulas")
def cylinders_as_a_slope(cars):
    """The cylinders got one slope. A formula makes dummies by itself only for text."""
    return by_formula(cars, "C(year) + cylinders")


def t_test(difference, std_err, df, tails=2):
    t = difference / std_err
    return pd.Series({"difference": difference, "std_err": std_err, "t": t, "p": tails * stats.t.sf(abs(t), df)})


def variance_of(covariance, first, second, covariances=-2):
    own = covariance.loc[first, first] + covariance.loc[second, second]
    return own + covariances * covariance.loc[first, second]


@mistake("compare_coefficients", see="book/prerequisites.html#expectation")
def covariance_ignored(params, covariance, df, first, second):
    """You added the two variances, as for independent estimates. Two coefficients of one fit also have a covariance."""
    return t_test(params[first] - params[second], variance_of(covariance, first, second, 0) ** 0.5, df)


@mistake("compare_coefficients", see="book/prerequisites.html#expectation")
def variance_of_the_sum(params, covariance, df, first, second):
    """You found the variance of the sum. Errors that move two coefficients together cancel in their difference."""
    return t_test(params[first] - params[second], variance_of(covariance, first, second, 2) ** 0.5, df)


@mistake("compare_coefficients", see="book/prerequisites.html#expectation")
def covariance_counted_once(params, covariance, df, first, second):
    """You counted the covariance once. It appears twice, like the middle term when you square a difference."""
    return t_test(params[first] - params[second], variance_of(covariance, first, second, -1) ** 0.5, df)


@mistake("compare_coefficients", see="book/statistics.html#standard-errors")
def variance_as_standard_error(params, covariance, df, first, second):
    """Your `std_err` is the variance of the difference. A standard error is the square root of a variance."""
    return t_test(params[first] - params[second], variance_of(covariance, first, second), df)


@mistake("compare_coefficients", see="book/testing.html#t-test")
def one_tail(params, covariance, df, first, second):
    """Your p-value counts one tail. The test is two-sided, so a large t of either sign is evidence."""
    return t_test(params[first] - params[second], variance_of(covariance, first, second) ** 0.5, df, tails=1)


@mistake("compare_coefficients", see="book/testing.html#t-test")
def sign_kept_in_the_tail(params, covariance, df, first, second):
    """For a negative t your p-value is above 1. The tails begin at the size of t, whatever its sign."""
    result = t_test(params[first] - params[second], variance_of(covariance, first, second) ** 0.5, df)
    result["p"] = 2 * stats.t.sf(result["t"], df)
    return result


@mistake("compare_coefficients", see="book/statistics.html#intervals")
def normal_for_t(params, covariance, df, first, second):
    """Your p-value comes from the normal distribution. The noise variance was estimated, so use the t distribution."""
    return t_test(params[first] - params[second], variance_of(covariance, first, second) ** 0.5, np.inf)


def rss_and_df(cars, names, categories):
    """The RSS and the residual degrees of freedom of the model with these features."""
    columns = [np.ones(len(cars))]
    for name in names:
        values = cars[name].to_numpy()
        columns += [values == level for level in np.unique(values)[1:]] if name in categories else [values]
    rss = np.linalg.lstsq(np.column_stack(columns), cars["litres"], rcond=None)[1][0]
    return rss, len(cars) - len(columns)


def f_row(fall, q, rss, df):
    ratio = fall / q / (rss / df)
    return [q, ratio, stats.f.sf(ratio, q, df)]


def as_table(rows):
    return pd.DataFrame.from_dict(rows, orient="index", columns=["df", "F", "p"])


def each_left_out(cars, names, categories, row=f_row):
    rss, df = rss_and_df(cars, names, categories)
    smaller = {name: rss_and_df(cars, [other for other in names if other != name], categories) for name in names}
    return as_table({name: row(before - rss, left - df, rss, df) for name, (before, left) in smaller.items()})


@mistake("f_tests", see="book/testing.html#anova")
def each_feature_alone(cars, numeric, categories):
    """You tested each feature against a model with only an intercept. All the other features belong in both models."""
    return pd.concat([each_left_out(cars, [name], categories) for name in numeric + categories])


@mistake("f_tests", see="book/testing.html#anova")
def added_in_order(cars, numeric, categories):
    """You added the features one after another, so each test allows only for the earlier ones. `anova_lm` does that by
    default. Each small model should lack just one feature."""
    names = numeric + categories
    steps = [rss_and_df(cars, names[:count], categories) for count in range(len(names) + 1)]
    falls = -np.diff(steps, axis=0)
    return as_table({name: f_row(*fall, *steps[-1]) for name, fall in zip(names, falls, strict=True)})


@mistake("f_tests", see="book/testing.html#f-test")
def one_direction_each(cars, numeric, categories):
    """You counted one degree of freedom for every feature. A category adds one direction for each of its dummies."""
    return each_left_out(cars, numeric + categories, categories, lambda fall, q, *rest: f_row(fall, 1, *rest))


@mistake("f_tests", see="book/testing.html#anova")
def one_direction_per_level(cars, numeric, categories):
    """You counted one degree of freedom for each level. The reference level has no dummy, so it adds no direction."""
    return each_left_out(cars, numeric + categories, categories, lambda fall, q, *rest: f_row(fall, q + (q > 1), *rest))


@mistake("f_tests", see="book/testing.html#f-test")
def noise_from_the_small_model(cars, numeric, categories):
    """The bottom of your F comes from the small model. Its residuals still hold the effect that you are testing, so
    estimate the noise from the large model."""

    def row(fall, q, rss, df):
        return f_row(fall, q, rss + fall, df + q)

    return each_left_out(cars, numeric + categories, categories, row)


@mistake("f_tests", see="book/practice.html#formulas")
def category_tested_as_a_slope(cars, numeric, categories):
    """A category whose levels are numbers was tested as one slope. It needs dummies, like the other categories."""
    text = [name for name in categories if not pd.api.types.is_numeric_dtype(cars[name])]
    return each_left_out(cars, numeric + categories, text)


@mistake("f_tests", see="book/practice.html#formulas")
def rows_named_as_terms(cars, numeric, categories):
    """Your numbers are right, but your rows are named like the terms of a formula. Use the plain column names."""
    table = each_left_out(cars, numeric + categories, categories)
    return table.set_axis(numeric + [f"C({name})" for name in categories])


def prepared(numeric, categories, scaler=None, remainder="drop", **options):
    encoder = OneHotEncoder(**{"handle_unknown": "ignore", "sparse_output": False} | options)
    return make_column_transformer((scaler or StandardScaler(), numeric), (encoder, categories), remainder=remainder)


@mistake("make_model", see="book/practice.html#encoders", rtol=2e-3)
def new_level_refused(numeric, categories, alpha):
    """Your encoder stops at a level that it did not see in training. Read what `OneHotEncoder` can do with unknown
    levels."""
    return make_pipeline(prepared(numeric, categories, handle_unknown="error"), Ridge(alpha))


@mistake("make_model", see="book/practice.html#pipeline", rtol=2e-3)
def first_level_dropped(numeric, categories, alpha):
    """You dropped a level. The penalty then pulls the other levels towards that one, so the predictions depend on
    which level comes first. Keep every dummy."""
    return make_pipeline(prepared(numeric, categories, drop="first"), Ridge(alpha))


@mistake("make_model", see="book/regularisation.html#penalties", rtol=2e-3)
def not_standardised(numeric, categories, alpha):
    """Your numeric features keep their own units, so the penalty is much weaker on some of them than on others."""
    return make_pipeline(prepared(numeric, categories, scaler="passthrough"), Ridge(alpha))


@mistake("make_model", see="book/practice.html#pipeline", rtol=2e-3)
def dummies_standardised(numeric, categories, alpha):
    """You standardised the dummies as well. Here they should stay 0 or 1."""
    return make_pipeline(prepared(numeric, categories), StandardScaler(), Ridge(alpha))


@mistake("make_model", see="book/practice.html#library-defaults", rtol=2e-3)
def default_penalty(numeric, categories, alpha):
    """Your model does not use `alpha`, so it always has the default penalty of 1."""
    return make_pipeline(prepared(numeric, categories), Ridge())


@mistake("make_model", see="book/selection.html#leakage", rtol=2e-3)
def other_columns_kept(numeric, categories, alpha):
    """Your model also uses the columns that are in neither list. Leave them out: one of them could be a leak."""
    return make_pipeline(prepared(numeric, categories, remainder="passthrough"), Ridge(alpha))


def mse(misses):
    return np.mean(misses**2)


def scored(predict, cars, folds, alphas, score=mse, trains_on=np.logical_not, hidden=("litres",)):
    """`trains_on` turns the mask of the held-out rows into the mask of the training rows."""
    errors = {}
    for fold in np.unique(folds):
        held = folds == fold
        train, new = cars[trains_on(held)], cars[held].drop(columns=list(hidden))
        errors[fold] = [score(cars["litres"].to_numpy()[held] - predict(train, new, alpha)) for alpha in alphas]
    return pd.DataFrame(errors, index=alphas)


@mistake("cv_errors", see="book/selection.html#leakage")
def trained_on_every_row(predict, cars, folds, alphas):
    """Your training table includes the fold that is being scored. That is a leak: the model has seen the answers."""
    return scored(predict, cars, folds, alphas, trains_on=np.ones_like)


@mistake("cv_errors", see="book/selection.html#leakage")
def responses_handed_over(predict, cars, folds, alphas):
    """Your table of new cars still has its `litres` column, so a model could copy the answers."""
    return scored(predict, cars, folds, alphas, hidden=())


@mistake("cv_errors", see="book/validation.html#k-fold-cross-validation")
def squares_added(predict, cars, folds, alphas):
    """You added up the squared misses, so a large fold looks worse than a small one. Take their mean."""
    return scored(predict, cars, folds, alphas, score=lambda misses: misses @ misses)


def within(errors, margins):
    """The penalties whose mean error is within the margin of the best penalty."""
    means = errors.mean(axis=1)
    return means.index[means <= means.min() + margins[means.idxmin()]]


@mistake("choose_penalty", see="book/regularisation.html#choosing-the-penalty")
def lowest_error(errors):
    """You chose the penalty with the lowest mean error. The rule goes on to look for a larger one that is nearly as
    good."""
    return errors.mean(axis=1).idxmin()


@mistake("choose_penalty", see="book/regularisation.html#choosing-the-penalty")
def standard_deviation_as_margin(errors):
    """Your margin is the standard deviation of the folds' errors. Their mean varies less than one fold does, so its
    standard error is smaller."""
    return within(errors, errors.std(axis=1)).max()


@mistake("choose_penalty", see="book/regularisation.html#bias-variance")
def smallest_that_is_good(errors):
    """You chose the smallest penalty that is good enough. The simplest model is the one with the largest."""
    return within(errors, errors.sem(axis=1)).min()


@mistake("choose_penalty", see="book/regularisation.html#choosing-the-penalty")
def last_row_that_is_good(errors):
    """You chose the last row that is good enough. The rows may be in any order, so compare the penalties themselves."""
    return within(errors, errors.sem(axis=1))[-1]


@mistake("choose_penalty", see="book/regularisation.html#choosing-the-penalty")
def each_its_own_margin(errors):
    """You gave each penalty its own standard error as a margin, which rewards a penalty for being unreliable. There is
    one limit, and it comes from the row with the lowest mean."""
    means = errors.mean(axis=1)
    return means.index[means <= means.min() + errors.sem(axis=1)].max()
