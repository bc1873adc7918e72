"""Checks for the fuel assignment. The tables are small, since every fit through a library takes some milliseconds."""

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError

from autograder.checks import expect, expect_close, expect_inputs_unchanged, expect_plot

LEVELS = {
    "body": ["suv", "compact", "pickup", "midsize"],
    "drive": ["rear", "front", "four"],
    "cylinders": [8, 4, 6],
    "gearbox": ["manual", "auto"],
    "year": [2008, 1999, 2003],
}
# With sparse dummies scikit-learn fits ridge by iteration, and stops at about this accuracy.
RIDGE_TOLERANCE = 2e-3


def made_up_cars(rng, count):
    """Groups of unequal sizes, features that depend on each other, and row labels that are not positions."""
    columns = {}
    engine = rng.uniform(1.5, 3, count)
    litres = rng.normal(5, 1, count)
    for name, levels in LEVELS.items():
        # Every level appears at least twice, and the first is the most common.
        which = rng.permutation(np.resize([0, *range(len(levels))], count))
        columns[name] = [levels[index] for index in which]
        engine += 0.25 * which
        litres += rng.permutation(np.linspace(0, 1.5, len(levels)))[which]
    columns["engine"] = engine
    columns["mass"] = 300 * engine + rng.uniform(600, 1200, count)
    columns["litres"] = litres + 0.8 * engine + columns["mass"] / 1000
    return pd.DataFrame(columns, index=rng.permutation(count) + 3)


def expect_means(student, reference, cars, category):
    plot = expect_plot(student.plot_means(cars, category))
    wanted = reference.plot_means(cars, category).bars
    expect(len(plot.bars) == len(wanted), "The plot should have one bar for each level.")
    heights = {bar.label: bar.height for bar in plot.bars}
    expect(heights.keys() == {bar.label for bar in wanted}, "Each bar should be labelled with the name of its level.")
    expect_close(heights, {bar.label: bar.height for bar in wanted}, what="The set of bar lengths")
    return plot


@pytest.mark.visible
@pytest.mark.question("plot_means")
def test_bars_for_the_bodies(student, reference, rng):
    """Draws the mean for each body, in order of size, and labels both axes."""
    cars = made_up_cars(rng, 20)
    # The means are now far from alphabetical order, and from the order of the rows.
    cars["litres"] += cars["body"].map({"compact": 9, "midsize": 0, "pickup": 27, "suv": 18})
    plot = expect_means(student, reference, cars, "body")
    steps = np.diff(plot.heights)
    expect(all(steps > 0) or all(steps < 0), "The bars should be in order of their means.")
    expect(plot.xlabel and plot.ylabel, "Both axes need a label.")


@pytest.mark.question("plot_means")
def test_bars_for_another_category(student, reference, rng):
    """Draws the means for another category."""
    expect_means(student, reference, made_up_cars(rng, rng.integers(25, 40)), "drive")


@pytest.mark.visible
@pytest.mark.question("fit_fuel")
def test_fitted_values(student, reference, rng):
    """Fits thirty cars from three years, and leaves the table unchanged."""
    cars = made_up_cars(rng, 30)
    fit, wanted = student.fit_fuel(cars), reference.fit_fuel(cars)
    expect(hasattr(fit, "fittedvalues"), "The result should be what the model's method `fit` returns.")
    expect_close(fit.fittedvalues, wanted.fittedvalues, what="The column of fitted values")
    expect_inputs_unchanged(student)


@pytest.mark.question("fit_fuel")
def test_fit_of_more_cars(student, reference, rng):
    """Fits a larger table, and has the right number of coefficients."""
    cars = made_up_cars(rng, rng.integers(35, 50))
    fit, wanted = student.fit_fuel(cars), reference.fit_fuel(cars)
    expect_close(fit.fittedvalues, wanted.fittedvalues, what="The column of fitted values")
    expect_close(fit.params.shape, wanted.params.shape, what="The number of coefficients")


def estimates(rng, names, correlation):
    """Coefficients with their covariance matrix. The last two differ by a few standard errors."""
    errors = rng.uniform(0.3, 0.6, len(names))
    correlations = np.eye(len(names))
    correlations[-1, -2] = correlations[-2, -1] = correlation
    params = pd.Series(np.cumsum(rng.uniform(0.5, 0.9, len(names))), index=names)
    return params, pd.DataFrame(correlations * np.outer(errors, errors), index=names, columns=names)


def expect_difference(student, reference, *arguments):
    got = student.compare_coefficients(*arguments)
    expect_close(pd.Series(got) if isinstance(got, dict) else got, reference.compare_coefficients(*arguments))


@pytest.mark.visible
@pytest.mark.question("compare_coefficients")
def test_difference_in_both_orders(student, reference, rng):
    """Tests the difference of two correlated coefficients, in both orders."""
    params, covariance = estimates(rng, ["Intercept", "engine", "suv", "pickup"], 0.6)
    expect_difference(student, reference, params, covariance, 9, "pickup", "suv")
    expect_difference(student, reference, params, covariance, 9, "suv", "pickup")


@pytest.mark.question("compare_coefficients")
def test_difference_with_a_negative_covariance(student, reference, rng):
    """Tests a positive difference of two coefficients whose covariance is negative."""
    names = ["Intercept", "C(drive)[T.front]", "C(drive)[T.rear]"]
    df = float(rng.integers(5, 15))
    expect_difference(student, reference, *estimates(rng, names, -0.4), df, names[2], names[1])


@pytest.mark.question("compare_coefficients")
def test_difference_among_many_coefficients(student, reference, rng):
    """Tests a negative difference of two coefficients among many."""
    params, covariance = estimates(rng, list("fcadbe"), 0.8)
    order = sorted(params.index)
    df = float(rng.integers(20, 40))
    expect_difference(student, reference, params[order], covariance.loc[order, order], df, "b", "e")


def expect_tests(student, reference, cars, numeric, categories):
    expect_close(student.f_tests(cars, numeric, categories), reference.f_tests(cars, numeric, categories))


@pytest.mark.visible
@pytest.mark.question("f_tests")
def test_f_tests_of_three_features(student, reference, rng):
    """Tests a slope and two categories, and leaves the arguments unchanged."""
    expect_tests(student, reference, made_up_cars(rng, 25), ["engine"], ["body", "cylinders"])
    expect_inputs_unchanged(student)


@pytest.mark.question("f_tests")
def test_f_tests_of_other_features(student, reference, rng):
    """Tests two related slopes and a category of text."""
    expect_tests(student, reference, made_up_cars(rng, rng.integers(30, 50)), ["mass", "engine"], ["drive"])


@pytest.mark.question("f_tests")
def test_f_tests_of_categories_only(student, reference, rng):
    """Tests two categories when there is no slope."""
    expect_tests(student, reference, made_up_cars(rng, rng.integers(30, 50)), [], ["gearbox", "body"])


def expect_predictions(student, reference, train, new, numeric, categories, alpha):
    """Both models get every column but the response, so each has to pick out its own."""
    features, new = train.drop(columns="litres"), new.drop(columns="litres")
    got, want = (
        notebook.make_model(numeric, categories, alpha).fit(features, train["litres"]).predict(new)
        for notebook in (student, reference)
    )
    expect_close(got, want, rtol=RIDGE_TOLERANCE, what="The array of predictions")


@pytest.mark.visible
@pytest.mark.question("make_model")
def test_model_on_familiar_levels(student, reference, rng):
    """Is not yet fitted and, once it is, predicts new cars."""
    train, new = (made_up_cars(rng, count)[["mass", "engine", "cylinders", "litres"]] for count in (14, 6))
    with pytest.raises(NotFittedError):
        student.make_model(["engine"], ["cylinders"], 1.0).predict(new.drop(columns="litres"))
    expect_predictions(student, reference, train, new, ["engine"], ["cylinders"], rng.uniform(4, 8))


@pytest.mark.visible
@pytest.mark.question("make_model")
def test_model_on_a_new_level(student, reference, rng):
    """Predicts cars with a body that it did not see in training."""
    train, new = (made_up_cars(rng, count)[["body", "mass", "litres"]] for count in (16, 6))
    expect_predictions(student, reference, train[train["body"] != "pickup"], new, ["mass"], ["body"], 3.0)


@pytest.mark.question("make_model")
def test_model_with_many_features(student, reference, rng):
    """Handles several features of each kind, with new levels in two of them."""
    train, new = made_up_cars(rng, rng.integers(30, 45)), made_up_cars(rng, 10)
    train = train[(train["drive"] != "four") & (train["year"] != 2003)]
    categories = ["year", "body", "drive"]
    expect_predictions(student, reference, train, new, ["mass", "engine"], categories, rng.uniform(5, 15))


def shrunken_mean(train, new, alpha):
    """A quick stand-in for a model. It depends on the training rows, on the new rows and on the penalty."""
    level = train["litres"].sum() / (len(train) + alpha)
    return level + 0.5 * (new["engine"].to_numpy() - train["engine"].mean())


def cheat_if_possible(train, new, alpha):
    return new["litres"].to_numpy() if "litres" in new else shrunken_mean(train, new, alpha)


def expect_errors(student, reference, rng, predict, folds, alphas):
    cars = made_up_cars(rng, len(folds))[["engine", "litres"]]
    arguments = predict, cars, rng.permutation(folds), alphas
    expect_close(student.cv_errors(*arguments), reference.cv_errors(*arguments))


@pytest.mark.visible
@pytest.mark.question("cv_errors")
def test_errors_on_three_folds(student, reference, rng):
    """Scores two penalties on three folds, and leaves the arguments unchanged."""
    expect_errors(student, reference, rng, shrunken_mean, np.repeat([0, 1, 2], [3, 4, 6]), [0.5, 4.0])
    expect_inputs_unchanged(student)


@pytest.mark.visible
@pytest.mark.question("cv_errors")
def test_errors_of_a_model_that_cheats(student, reference, rng):
    """Hides the held-out responses from a model that would copy them."""
    expect_errors(student, reference, rng, cheat_if_possible, np.repeat([0, 1], [4, 6]), [2.0])


@pytest.mark.question("cv_errors", weight=2)
def test_errors_on_uneven_folds(student, reference, rng):
    """Scores penalties that are not in order, on folds of different sizes."""
    expect_errors(student, reference, rng, shrunken_mean, np.repeat([0, 1], rng.integers([4, 9], [8, 15])), [9, 1])


# Each penalty's mean error above the lowest, and its own standard error, both in standard errors of the lowest.
# No mean is near the limit of 1, so a standard deviation may divide by k or by k - 1.
ONE_VALLEY = [(3.2, 2), (0.6, 1.5), (0, 1), (0.3, 0.2), (0.8, 0.3), (1.6, 0.4), (3, 4), (9, 3)]
TWO_VALLEYS = [(0, 1), (0.3, 2), (2.8, 0.5), (0.7, 0.2), (1.4, 3), (6, 1)]
# Here the worst of the good penalties is the smallest, and the means vary far more than the folds do.
STEEP_TAIL = [(0.7, 1.5), (0, 1), (0.3, 0.5), (1.8, 0.4), (4, 2), (40, 3)]


def error_table(rng, curve, folds):
    """Errors with the given means and standard errors, in a row for each of some rising penalties."""
    above, standard_errors = np.transpose(curve)
    wobble = rng.normal(size=(len(curve), folds))
    wobble = (wobble - wobble.mean(axis=1, keepdims=True)) / wobble.std(axis=1, ddof=1, keepdims=True)
    errors = 30 + above[:, None] + standard_errors[:, None] * np.sqrt(folds) * wobble
    return pd.DataFrame(rng.uniform(0.02, 0.1) * errors, index=rng.uniform(0.01, 0.03) * 3.0 ** np.arange(len(curve)))


def expect_choice(student, reference, errors):
    expect_close(student.choose_penalty(errors), reference.choose_penalty(errors))


@pytest.mark.visible
@pytest.mark.question("choose_penalty")
def test_choice_in_either_order(student, reference, rng):
    """Chooses among rising penalties and among falling ones, and leaves the table unchanged."""
    expect_choice(student, reference, error_table(rng, ONE_VALLEY, 5))
    expect_choice(student, reference, error_table(rng, ONE_VALLEY, 5).iloc[::-1])
    expect_inputs_unchanged(student)


@pytest.mark.question("choose_penalty")
def test_choice_on_other_tables(student, reference, rng):
    """Chooses for other numbers of folds, and when the error rises and falls again."""
    expect_choice(student, reference, error_table(rng, ONE_VALLEY, 12))
    expect_choice(student, reference, error_table(rng, TWO_VALLEYS, 4))
    expect_choice(student, reference, error_table(rng, STEEP_TAIL, 6))
