"""Other right answers to the fuel assignment. Each must get full marks."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats
from sklearn.compose import ColumnTransformer, make_column_transformer
from sklearn.linear_model import Ridge
from sklearn.metrics import mean_squared_error
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from autograder.checks import right_answer


@right_answer("plot_means")
def bars_by_pandas(cars, category):
    return cars.groupby(category).litres.mean().sort_values(ascending=False).plot.bar(ylabel="L/100 km")


@right_answer("plot_means")
def bars_at_numbered_places(cars, category):
    means = sorted((cars.litres[cars[category] == level].mean(), level) for level in set(cars[category]))
    fig, ax = plt.subplots()
    ax.bar(range(len(means)), [mean for mean, _ in means], tick_label=[level for _, level in means])
    ax.set(xlabel="Level", ylabel="Fuel")
    return fig, ax


@right_answer("fit_fuel")
def fit_with_every_category_marked(cars):
    formula = "litres ~ 1 + C(body) + C(drive) + C(gearbox) + C(cylinders) + C(year) + engine"
    return sm.OLS.from_formula(formula, data=cars).fit()


@right_answer("fit_fuel")
def fit_with_categorical_columns(cars):
    table = cars.astype({"year": "category", "cylinders": "category"})
    return smf.ols("litres~year+cylinders+gearbox+drive+body+engine", table).fit()


@right_answer("fit_fuel")
def fit_with_numbers_turned_into_text(cars):
    as_text = cars.astype({"year": str, "cylinders": str})
    return smf.ols("litres ~ engine + year + cylinders + gearbox + drive + body", as_text).fit()


@right_answer("compare_coefficients")
def compare_by_a_contrast(params, covariance, df, first, second):
    contrast = (params.index == first).astype(float) - (params.index == second)
    difference, std_err = contrast @ params.to_numpy(), np.sqrt(contrast @ covariance.to_numpy() @ contrast)
    p = stats.f.sf((difference / std_err) ** 2, 1, df)
    return pd.Series([p, difference / std_err, std_err, difference], index=["p", "t", "std_err", "difference"])


@right_answer("compare_coefficients")
def compare_in_a_dict(params, covariance, df, first, second):
    difference = params.loc[first] - params.loc[second]
    std_err = (covariance[first][first] + covariance[second][second] - 2 * covariance[second][first]) ** 0.5
    p = 2 * (1 - stats.t(df).cdf(abs(difference) / std_err))
    return {"difference": difference, "std_err": std_err, "t": difference / std_err, "p": p}


@right_answer("f_tests")
def f_tests_by_anova(cars, numeric, categories):
    names = {f"C({name})": name for name in categories} | {name: name for name in numeric}
    table = sm.stats.anova_lm(smf.ols("litres ~ " + " + ".join(names), cars).fit(), typ=2)
    return table.drop("Residual").rename(index=names, columns={"PR(>F)": "p"})[["df", "F", "p"]]


@right_answer("f_tests")
def f_tests_from_dummies(cars, numeric, categories):
    blocks = {name: cars[[name]] for name in numeric}
    blocks |= {name: pd.get_dummies(cars[name], drop_first=True, dtype=float) for name in categories}

    def fit(names):
        return sm.OLS(cars["litres"].to_numpy(), sm.add_constant(np.hstack([blocks[name] for name in names]))).fit()

    large, rows = fit(blocks), []
    for name in sorted(blocks):
        q = blocks[name].shape[1]
        ratio = (fit(set(blocks) - {name}).ssr - large.ssr) / q / large.mse_resid
        rows.append({"feature": name, "F": ratio, "p": 1 - stats.f.cdf(ratio, q, large.df_resid), "df": q})
    return pd.DataFrame(rows).set_index("feature")


@right_answer("make_model")
def model_with_named_steps_and_sparse_dummies(numeric, categories, alpha):
    steps = [("dummies", OneHotEncoder(handle_unknown="ignore"), categories), ("scale", StandardScaler(), numeric)]
    return Pipeline([("prepare", ColumnTransformer(steps, sparse_threshold=1)), ("ridge", Ridge(alpha=alpha))])


@right_answer("make_model")
def model_with_a_step_for_each_column(numeric, categories, alpha):
    scalers = [(StandardScaler(with_mean=False), [name]) for name in numeric]
    encoders = [(OneHotEncoder(handle_unknown="infrequent_if_exist"), [name]) for name in categories]
    return make_pipeline(make_column_transformer(*scalers, *encoders), Ridge(alpha))


@right_answer("cv_errors")
def errors_filled_in_cell_by_cell(predict, cars, folds, alphas):
    table = pd.DataFrame(index=alphas, columns=range(max(folds) + 1))
    for alpha in alphas:
        for fold in table.columns:
            new = cars.loc[folds == fold].copy()
            actual = new.pop("litres")
            table.loc[alpha, fold] = mean_squared_error(actual, predict(cars.drop(new.index), new, alpha))
    return table


@right_answer("cv_errors")
def errors_by_a_pivot(predict, cars, folds, alphas):
    rows = []
    for fold, held in cars.groupby(folds):
        train = cars.iloc[np.flatnonzero(folds != fold)].reset_index(drop=True)
        for alpha in alphas:
            guesses = predict(train=train, new=held.drop(columns="litres"), alpha=alpha)
            rows.append((alpha, fold, ((held["litres"] - guesses) ** 2).mean()))
    return pd.DataFrame(rows, columns=["alpha", "fold", "mse"]).pivot(index="alpha", columns="fold", values="mse")


@right_answer("choose_penalty")
def choice_in_numpy(errors):
    table = errors.to_numpy()
    best = table[table.mean(axis=1).argmin()]
    limit = best.mean() + best.std() / np.sqrt(len(best))
    return max(alpha for alpha, row in zip(errors.index, table, strict=True) if row.mean() < limit)


@right_answer("choose_penalty")
def choice_from_the_top(errors):
    described = errors.T.agg(["mean", "sem"]).T
    limit = described.sort_values("mean").iloc[0].sum()
    return float(described.sort_index(ascending=False).query(f"mean <= {limit}").index[0])
