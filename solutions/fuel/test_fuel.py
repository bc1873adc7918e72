"""Checks for the fuel assignment. The tables are small, since every fit through a library takes some milliseconds."""

import contextlib

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError

from autograder.checks import expect, expect_close, expect_example, expect_inputs_unchanged, expect_plot, numbers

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
    expect(plot.bars, "The plot has no bars. It should be a bar chart, with one bar for each level.")
    expect(
        len(plot.bars) == len(wanted),
        f"The category was `{category}`, which has {len(wanted)} levels, but your plot has {len(plot.bars)} bars. "
        "It should have one for each level of the category that is passed in.",
    )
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
    expect(all(steps > 0) or all(steps < 0), "Your bars have the right lengths, but are not in order of length.")
    expect(plot.xlabel, "Both axes need a label, and your horizontal axis has none.")
    expect(plot.ylabel, "Both axes need a label, and your vertical axis has none.")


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
    expect(
        hasattr(fit, "fittedvalues"),
        "Your result has no `fittedvalues`. Return the whole of what the model's method `fit` gives, "
        "and not the unfitted model, the coefficients or the summary.",
    )
    expect_close(fit.fittedvalues, wanted.fittedvalues, what="The column of fitted values")
    expect_inputs_unchanged(student)


@pytest.mark.question("fit_fuel")
def test_fit_of_more_cars(student, reference, rng):
    """Fits a larger table, and has the right coefficients."""
    cars = made_up_cars(rng, rng.integers(35, 50))
    fit, wanted = student.fit_fuel(cars), reference.fit_fuel(cars)
    expect_close(fit.fittedvalues, wanted.fittedvalues, what="The column of fitted values")
    got, want = np.sort(numbers(fit.params)), np.sort(wanted.params)
    expect(
        got.shape == want.shape and np.allclose(got, want),
        "Your fitted values are right, but not your coefficients. The model should have an intercept and the usual "
        "reference levels: in each category, the first level in sorted order gets no dummy.",
    )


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
    with contextlib.suppress(NotFittedError):
        student.make_model(["engine"], ["cylinders"], 1.0).predict(new.drop(columns="litres"))
        pytest.fail("Your pipeline can predict already, so you have fitted it. Return it unfitted.")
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
# No mean is between 0.8 and 1.1, so a standard deviation may divide by k or by k - 1.
ONE_VALLEY = [(3.2, 2), (0.6, 1.5), (0, 1), (0.3, 0.2), (0.8, 0.3), (1.6, 0.4), (3, 4), (9, 3)]
TWO_VALLEYS = [(0, 1), (0.3, 2), (2.8, 0.5), (0.7, 0.2), (1.1, 3), (6, 1)]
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
    expect_choice(student, reference, 1000 * error_table(rng, ONE_VALLEY, 5).iloc[::-1])
    expect_inputs_unchanged(student)


@pytest.mark.question("choose_penalty")
def test_choice_on_other_tables(student, reference, rng):
    """Chooses for other numbers of folds, and when the error rises and falls again."""
    expect_choice(student, reference, error_table(rng, ONE_VALLEY, 12))
    expect_choice(student, reference, error_table(rng, TWO_VALLEYS, 4))
    expect_choice(student, reference, error_table(rng, STEEP_TAIL, 6))


# The hints. Each goes from the simplest case to harder ones, and a student reads the first that goes wrong.
@pytest.mark.visible
@pytest.mark.hint("plot_means")
def test_bars_by_hand(student):
    cars = pd.DataFrame(
        {
            "body": ["suv", "compact", "suv", "pickup", "suv"],
            "drive": ["four", "front", "four", "front", "front"],
            "engine": [4, 2, 5, 3, 4],
            "litres": [9, 5, 10, 7, 14],
        }
    )
    uses = {
        "body": {"suv": [9, 10, 14], "compact": [5], "pickup": [7]},
        "drive": {"four": [9, 10], "front": [5, 7, 14]},
    }
    for category, by_level in uses.items():
        bars = expect_plot(student.plot_means(cars, category)).bars
        expect(
            sorted(bar.label for bar in bars) == sorted(by_level),
            f"There should be one bar for each of {', '.join(by_level)}, with that name beside it. "
            f"Yours has {len(bars)} bars, which are not named so.",
        )
        heights = {bar.label: bar.height for bar in bars}
        for level, litres in by_level.items():
            why = f"The cars of the level “{level}” have the `litres` {litres}, and its bar shows their mean."
            expect_example(heights[level], sum(litres) / len(litres), why, what="The length of that bar")


def fault_of_term(name, count):
    """What is wrong if a feature of `made_up_cars` has this many coefficients, or else an empty text."""
    wanted = len(LEVELS[name]) - 1 if name in LEVELS else 1
    if count == wanted:
        return ""
    if count == 0:
        return f"Your model leaves out `{name}`."
    if name not in LEVELS:
        return f"`{name}` should have one slope, but has several coefficients. It is a number, and needs no dummies."
    if count == 1:
        return f"`{name}` has one coefficient, but it has {wanted + 1} levels here, and so needs {wanted} dummies."
    return f"`{name}` has {wanted + 1} levels here and needs {wanted} dummies, but has {count} coefficients."


@pytest.mark.visible
@pytest.mark.hint("fit_fuel")
def test_terms_of_the_fit(student):
    cars = made_up_cars(np.random.default_rng(0), 30)
    try:
        fit = student.fit_fuel(cars)
        fitted = fit.fittedvalues
    except Exception:
        return  # a check has reported this, and the table is too long to show
    response, labels = fit.model.endog, fit.model.exog_names
    expect(len(response) == len(cars), "Your model is not fitted to all the rows of the table that is passed in.")
    expect(np.allclose(response, cars["litres"]), "Your model's response, left of the `~`, is not plain `litres`.")
    expect(hasattr(fit.model, "formula"), "Your model is not made from a formula, which is what the question asks for.")
    expect("Intercept" in labels, "Your model has no intercept. A formula has one unless it says `- 1` or `+ 0`.")
    expect(not any(":" in label for label in labels), "Your model has an interaction, as `*` or `:` gives. Use `+`.")
    features = ["engine", *LEVELS]
    faults = [fault_of_term(name, sum(name in label for label in labels)) for name in features]
    expect(not any(faults), " ".join(filter(None, faults)))
    others = [label for label in labels if not any(name in label for name in ["Intercept", *features])]
    expect(not others, "Your model has a term for something other than the six features in the docstring.")
    expect("engine" in labels, "Your model has a function of `engine`, and should have `engine` itself.")
    expect(
        abs((cars["litres"] - fitted) @ cars["engine"]) < 1e-6,
        "Your formula has the right terms, but the fit is not ordinary least squares on the table's own values.",
    )


@pytest.mark.hint("compare_coefficients")
def test_difference_by_hand(student):
    params = pd.Series({"a": 7.0, "b": 2.0})
    covariance = pd.DataFrame([[5.0, 2], [2, 3]], index=params.index, columns=params.index)
    for first, second, sign in [("a", "b", 1), ("b", "a", -1)]:
        got = student.compare_coefficients(params, covariance, 5, first, second)
        steps = {
            "difference": (5 * sign, f"The difference is `{first}` minus `{second}`, with its sign."),
            "std_err": (
                2,
                "Your difference is right. The entries 5 and 3 are variances already, and the covariance is 2. "
                "The difference has the variance 5 + 3 - 2 × 2 = 4, and its standard error is the root of that.",
            ),
            "t": (2.5 * sign, "Your difference and standard error are right, and t is the one divided by the other."),
            "p": (
                0.05449,
                "Your t is right. Under the t distribution with the given 5 degrees of freedom, the area beyond 2.5 "
                "is 0.02725. The p-value is the area of both tails, above 2.5 and below -2.5.",
            ),
        }
        if not isinstance(got, pd.Series | dict) or set(got.keys()) != set(steps):
            pytest.fail("The result should be a Series with just the labels “difference”, “std_err”, “t” and “p”.")
        for label, (value, why) in steps.items():
            expect_example(got[label], value, why, what=f"Its “{label}”")


@pytest.mark.hint("f_tests")
def test_f_tests_by_hand(student):
    cars = pd.DataFrame(
        {"engine": [1.0, 2, 2, 3, 3, 5, 4], "cylinders": [4, 4, 6, 6, 8, 8, 8], "litres": [5.0, 7, 6, 9, 9, 14, 13]}
    )
    got = student.f_tests(cars, ["engine"], ["cylinders"])
    features = ["engine", "cylinders"]
    expect(
        isinstance(got, pd.DataFrame) and set(got.index) == set(features) and set(got.columns) == {"df", "F", "p"},
        "The result should be a data frame with just the rows “engine” and “cylinders”, and the columns “df”, “F” "
        "and “p”.",
    )
    steps = {
        "df": (
            [1, 2],
            "The large model has 4 coefficients. The small one without `engine` has 3, and the one without the "
            "dummies for `cylinders` has 2. Each df is how many more the large model has.",
        ),
        "F": (
            [32.14, 0.9474],
            "Your df are right. The large model has the RSS 1.75, with 7 - 4 = 3 residual degrees of freedom. Without "
            "`engine` the RSS is 20.5, and without `cylinders` it is 2.855. That makes the two F statistics "
            "((20.5 - 1.75) / 1) / (1.75 / 3) and ((2.855 - 1.75) / 2) / (1.75 / 3).",
        ),
        "p": (
            [0.01087, 0.4798],
            "Your F statistics are right. Each p-value is the area above F, in one tail, under the F distribution. "
            "Its degrees of freedom are first the feature's df, and then the large model's residual 3.",
        ),
    }
    for column, (values, why) in steps.items():
        what = f"The column “{column}”, for `engine` and `cylinders`,"
        expect_example(got.loc[features, column].tolist(), values, why, what=what)
    cars["year"] = [1999, 2008, 1999, 2008, 2008, 1999, 1999]
    got = student.f_tests(cars, ["engine"], ["year", "cylinders"]).loc[["engine", "year", "cylinders"]]
    why = (
        "One trial passed for two features. With three, the large model still has them all, and each small model lacks "
        "just one: a feature goes back in before the next is tested."
    )
    expect_example(got["df"].tolist(), [1, 1, 2], why, what="The column “df”, for `engine`, `year` and `cylinders`,")
    expect_example(
        got["F"].tolist(), [23.44, 0.1875, 0.6602], why, what="The column “F”, for `engine`, `year` and `cylinders`,"
    )


def predictions_by_hand(student, litres, new):
    """`mass` is in neither list, and the two features have nothing in common."""
    train = pd.DataFrame({"engine": [1.0, 5, 1, 5], "cylinders": [4, 4, 8, 8], "mass": [1.0, 2, 3, 9]})
    model = student.make_model(["engine"], ["cylinders"], 2.0)
    expect(hasattr(model, "fit"), "Your result has no method `fit`. It should be the pipeline itself.")
    expect(hasattr(model, "predict"), "Your pipeline cannot predict, so its last step is not a ridge regression.")
    try:
        fitted = model.fit(train, pd.Series(litres))
    except Exception:
        pytest.fail(
            'The pipeline from `make_model(["engine"], ["cylinders"], 2.0)` raises an error when it is fitted to a '
            "table with the columns engine, cylinders and mass. It should pick its columns by the two lists that are "
            "passed in, and each of its steps should be an object, such as `StandardScaler()` with its brackets."
        )
    try:
        return fitted.predict(pd.DataFrame(new).assign(mass=20.0))
    except Exception:
        pytest.fail(
            "Your pipeline can be fitted, but raises an error when it predicts for values that were not in training. "
            "Only the categories should be encoded, and their encoder must accept an unknown level."
        )


@pytest.mark.hint("make_model")
def test_model_by_hand(student):
    trial = (
        'We fitted `make_model(["engine"], ["cylinders"], 2.0)` to four cars with engine [1, 5, 1, 5], cylinders '
        "[4, 4, 8, 8], a column in neither list, and litres"
    )
    new = {"engine": [5.0, 7], "cylinders": [4, 8]}
    what = "The predictions for engine [5, 7] and cylinders [4, 8]"
    why = f"{trial} [7, 7, 7, 7]. Ridge regression has an intercept, which is not penalised, and that fits them all."
    expect_example(predictions_by_hand(student, [7.0, 7, 7, 7], new), [7, 7], why, what=what)
    why = (
        f"{trial} [4, 10, 4, 10], which depend on the numeric feature alone. Standardised by its mean 3 and standard "
        "deviation 2, it is [-1, 1, -1, 1]. Ridge with alpha = 2 gives that the slope 12 / (4 + 2), and the intercept "
        "is 7. So check the scaler, which columns it gets, the model and its penalty."
    )
    expect_example(predictions_by_hand(student, [4.0, 10, 4, 10], new), [9, 11], why, what=what)
    why = (
        f"{trial} [4, 4, 10, 10], which depend on the category alone. Your numeric feature is handled rightly, but the "
        "category needs an unscaled dummy of 0 and 1 for each level, with none dropped. Ridge then gives those the "
        "coefficients -1.5 and 1.5, and the intercept is 7."
    )
    expect_example(predictions_by_hand(student, [4.0, 4, 10, 10], new), [5.5, 8.5], why, what=what)
    why = f"{trial} [4, 4, 10, 10]. A level that is new gets 0 in both dummies, which leaves the intercept."
    got = predictions_by_hand(student, [4.0, 4, 10, 10], {"engine": [3.0], "cylinders": [6]})
    expect_example(got, [7], why, what="The prediction for engine 3 and 6 cylinders")


@pytest.mark.visible
@pytest.mark.hint("cv_errors")
def test_errors_by_hand(student):
    cars = pd.DataFrame({"engine": [1.0, 2, 3, 4, 5], "litres": [6.0, 6, 5, 9, 12]}, index=[12, 10, 14, 11, 13])
    asked = []

    def predict(train, new, alpha):
        asked.append((train, new, alpha))
        return new["engine"].to_numpy() + alpha

    got = student.cv_errors(predict, cars, np.array([0, 1, 0, 2, 1]), [3.0, 1.0])
    engines_by_fold = [[1, 3], [2, 5], [4]]
    for train, new, _ in asked:
        expect("litres" not in new, "The table `new` that you give to `predict` still has the column `litres`.")
        expect(set(train) >= set(cars), "The table `train` that you give to `predict` should have every column.")
        held_out = sorted(new["engine"])
        is_swapped = held_out not in engines_by_fold and sorted(train["engine"]) in engines_by_fold
        expect(not is_swapped, "You train on one fold and predict the others. It should be the other way round.")
        expect(held_out in engines_by_fold, "The table `new` that you give to `predict` is not the rows of one fold.")
        expect(
            sorted([*train["engine"], *held_out]) == list(cars["engine"]),
            "The table `train` that you give to `predict` is not just the rows of all the other folds.",
        )
    expect({alpha for _, _, alpha in asked} == {3, 1}, "You do not call `predict` with each of the two penalties.")
    held_out_folds = {min(new["engine"]) for _, new, _ in asked}
    expect(len(held_out_folds) == 3, "You do not hold out each of the three folds, 0, 1 and 2.")
    expect(
        isinstance(got, pd.DataFrame) and set(got.index) == {3, 1} and set(got.columns) == {0, 1, 2},
        "The result should be a data frame whose row labels are the penalties 3 and 1, and whose column labels are "
        "the numbers 0, 1 and 2.",
    )
    calls = "You give `predict` the right tables. In this trial it returns `engine` + alpha, in the order of `new`."
    for alpha, misses, errors in [
        (3, "[2, -1], [1, 4] and [2]", [2.5, 8.5, 4]),
        (1, "[4, 1], [3, 6] and [4]", [8.5, 22.5, 16]),
    ]:
        why = (
            f"{calls} For alpha = {alpha} it misses the three folds by {misses}, matched by position and not by row "
            "label. Each MSE is the mean of one fold's squared misses."
        )
        expect_example(got.loc[float(alpha), [0, 1, 2]].tolist(), errors, why, what=f"The row with the label {alpha}")


def expect_penalty(student, errors, penalty, why):
    got = student.choose_penalty(errors)
    expect(
        isinstance(got, int | float) and got in errors.index,
        f"Your result is none of the penalties, which are the labels of the rows. {why} So it should be {penalty}.",
    )
    expect_example(got, penalty, why)


@pytest.mark.visible
@pytest.mark.hint("choose_penalty")
def test_choice_by_hand(student):
    means = pd.Series([11, 10, 10.5, 11.3, 12.2, 13.5, 30], index=[15.0, 25, 35, 45, 55, 65, 75])
    errors = pd.DataFrame({0: means - 2, 1: means + 2})
    why = (
        "The rows' means are [11, 10, 10.5, 11.3, 12.2, 13.5, 30]. The best row has k = 2 errors, 8 and 12. Their "
        "standard deviation over √2 is 2 (or 1.41, dividing by k), so the limit is 12 (or 11.41). The first four "
        "penalties are within it, and the largest of those wins."
    )
    expect_penalty(student, errors, 45, why)
    why = "One trial passed when the same rows are in rising order. Choose by the size of a penalty, not by its place."
    expect_penalty(student, errors.iloc[[5, 3, 0, 6, 2, 4, 1]], 45, why)
    errors.loc[15] += 0.4
    why = (
        "The rows' means are [11.4, 10, 10.5, 11.3, 12.2, 13.5, 30], and the first four are good enough. Among those, "
        "choose the largest penalty, which is the row's label, and not the row with the largest error."
    )
    expect_penalty(student, errors, 45, why)
    errors = pd.DataFrame(
        [[8, 8, 12, 12], [13, 13, 13, 13], [10.9, 10.9, 10.9, 10.9], [2.3, 2.3, 20.3, 20.3]],
        index=[15.0, 25, 35, 45],
    )
    why = (
        "The rows' means are [10, 13, 10.9, 11.3]. The limit comes from the best row alone: its standard deviation "
        "over √4 is 1.15 (or 1, dividing by k), which gives 11.15 (or 11). The first and third penalties are within "
        "it, although the one between them is not."
    )
    expect_penalty(student, errors, 35, why)
