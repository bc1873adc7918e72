"""The reference solutions agree with statsmodels wherever it has a counterpart."""

from functools import cache
from pathlib import Path
from types import SimpleNamespace

import nbformat
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from statsmodels.nonparametric.kernels import gaussian
from statsmodels.stats.diagnostic import linear_reset
from statsmodels.stats.outliers_influence import variance_inflation_factor
from statsmodels.stats.weightstats import DescrStatsW
from statsmodels.tools.eval_measures import mse
from statsmodels.tools.tools import isestimable
from statsmodels.tools.transform_model import StandardizeTransform

ROOT = Path(__file__).parents[2]
HOUSES, ENGEL, LONGLEY = (pd.read_csv(ROOT / f"book/data/{name}.csv") for name in ("sacramento", "engel", "longley"))
FEATURES, PRICE = HOUSES[["sqft", "beds"]].to_numpy(float), HOUSES["price"].to_numpy(float)
X_HOUSES = sm.add_constant(FEATURES)
X_ENGEL, FOOD = sm.add_constant(ENGEL["income"].to_numpy()), ENGEL["foodexp"].to_numpy()
OLS_HOUSES, OLS_ENGEL = sm.OLS(PRICE, X_HOUSES).fit(), sm.OLS(FOOD, X_ENGEL).fit()
LEVELS = sorted(set(HOUSES["type"]))
X_TRAP = np.column_stack([np.ones(len(HOUSES)), pd.get_dummies(HOUSES["type"])])

# Fitting the trap is the point of several tests, and statsmodels rightly warns about it.
pytestmark = pytest.mark.filterwarnings("ignore:.*rank-deficient")


@cache
def reference(name):
    """The names that an assignment's set-up and answer cells define."""
    folder = ROOT / "solutions" / name
    names = {}
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        for cell in nbformat.read(f"{name}.ipynb", as_version=4).cells:
            if cell.id == "setup" or (cell.cell_type == "code" and cell.metadata.nbgrader.solution):
                exec(cell.source.replace("from selfcheck import", "# from selfcheck import"), names)
    return SimpleNamespace(**names)


def test_price_fit_and_its_changes():
    price, w = reference("price"), OLS_HOUSES.params
    assert_allclose(price.fit_price(*FEATURES.T, PRICE), w)
    before, after = OLS_HOUSES.predict([[1, 1000, 3], [1, 1200, 2]])
    assert_allclose(price.price_change(w, 200, -1), after - before)


def test_price_slopes_in_other_units():
    price, w = reference("price"), OLS_HOUSES.params
    standardised = sm.OLS(PRICE, StandardizeTransform(X_HOUSES, ddof=0)(X_HOUSES)).fit()
    assert_allclose(price.effect_per_sd(w[1:], FEATURES), standardised.params[1:])
    in_square_metres = sm.OLS(PRICE, X_HOUSES * [1, 0.0929, 1]).fit()
    assert_allclose(price.per_square_foot(in_square_metres.params[1]), w[1])


def test_ridge():
    penalty = 300  # statsmodels penalises the mean of the squares, not their sum
    ridge = sm.OLS(PRICE, X_HOUSES).fit_regularized(alpha=np.array([0, penalty, penalty]) / len(PRICE), L1_wt=0)
    assert_allclose(reference("price").fit_ridge(FEATURES, PRICE, penalty), ridge.params)


def test_fit_residuals_and_hat_matrix():
    lesson = reference("intercept-residual")
    assert_allclose(lesson.add_intercept(FEATURES), X_HOUSES)
    assert_allclose(lesson.fit_ols(X_HOUSES, PRICE), OLS_HOUSES.params)
    assert_allclose(lesson.residuals(X_HOUSES, PRICE), OLS_HOUSES.resid, atol=1e-5)
    assert_allclose(np.diag(lesson.hat_matrix(X_HOUSES)), OLS_HOUSES.get_influence().hat_matrix_diag)
    assert_allclose(lesson.hat_matrix(X_TRAP) @ PRICE, sm.OLS(PRICE, X_TRAP).fit().fittedvalues)


def test_r_squared_about_the_mean_and_about_zero():
    r_squared, through_origin = reference("intercept-residual").r_squared, sm.OLS(PRICE, FEATURES).fit()
    assert_allclose(r_squared(PRICE, OLS_HOUSES.fittedvalues, PRICE.mean()), OLS_HOUSES.rsquared)
    assert_allclose(r_squared(PRICE, through_origin.fittedvalues, 0), through_origin.rsquared)


def bumps(x, centres, width):
    return np.sqrt(2 * np.pi) * gaussian(width, centres, np.asarray(x)[:, None])


def test_rbf_fits():
    rbf, rng = reference("rbf"), np.random.default_rng(0)
    x, x_new = rng.uniform(-3, 3, 60), rng.uniform(-3.5, 3.5, 20)
    y, y_new = np.sin(x) + rng.normal(0, 0.2, 60), np.sin(x_new)
    centres = np.linspace(x.min(), x.max(), 7)
    fit = sm.OLS(y, bumps(x, centres, 0.9)).fit()
    predicted = fit.predict(bumps(x_new, centres, 0.9))
    cubic = sm.OLS(y, np.vander(x, 4)).fit().predict(np.vander(x_new, 4))
    assert_allclose(rbf.rbf_design(x, centres, 0.9), fit.model.exog)
    assert_allclose(rbf.holdout_grid(x, y, x_new, y_new, [7], [0.9]), [[mse(y_new, predicted)]])
    assert_allclose(rbf.extrapolate(x, y, centres, 0.9, 3, x_new), [predicted, cubic])
    leave_one_out = np.mean(fit.get_influence().resid_press ** 2)
    assert_allclose(rbf.cv_error(x, y, centres, 0.9, np.arange(60)), leave_one_out)


def test_dummy_coding_and_the_trap():
    trap, labels = reference("dummy-trap"), HOUSES["type"].to_numpy(str)
    coded, trapped = smf.ols("price ~ C(type)", HOUSES).fit(), sm.OLS(PRICE, X_TRAP).fit()
    assert_allclose(trap.one_hot(labels, LEVELS, True), coded.model.exog[:, 1:])
    assert_allclose(trap.one_hot(labels, LEVELS, False), smf.ols("price ~ 0 + C(type)", HOUSES).exog)
    assert_allclose(trap.min_norm_fit(X_TRAP, PRICE), trapped.params)
    assert_allclose(trap.to_reference_coding(trapped.params), coded.params)
    assert_allclose(trapped.model.predict(trap.same_predictions(X_TRAP, trapped.params)), coded.fittedvalues)
    for model in (coded.model, trapped.model):
        assert trap.is_identifiable(model.exog) == (model.rank == model.exog.shape[1])


def test_gradient_and_step_limit():
    solvers, w, n = reference("solvers"), np.array([1e4, 100, -5e3]), len(PRICE)
    # With the noise variance fixed at n, the log-likelihood is a constant minus the loss.
    assert_allclose(solvers.gradient(X_HOUSES, PRICE, w), -OLS_HOUSES.model.score(w, scale=n))
    assert_allclose(solvers.largest_stable_step(X_HOUSES), 2 * n / OLS_HOUSES.eigenvals.max())


def test_descent_on_standardised_features():
    solvers, transform = reference("solvers"), StandardizeTransform(FEATURES[:700], ddof=0)
    train, test = solvers.standardise(FEATURES[:700], FEATURES[700:])
    assert_allclose(np.vstack([train, test]), transform(FEATURES))
    X, y = sm.add_constant(train), PRICE[:700]
    best = sm.OLS(y, X).fit().params
    assert_allclose(solvers.gradient_descent(X, y, 0.5, 300), best)
    assert_allclose(solvers.minibatch_sgd(X, y, 0.5, [np.arange(350)] * 300), sm.OLS(y[:350], X[:350]).fit().params)


def test_accurate_fit_and_vif_on_longley():
    features, y = LONGLEY.drop(columns="TOTEMP").to_numpy(), LONGLEY["TOTEMP"].to_numpy(float)
    X = sm.add_constant(features)
    assert_allclose(reference("solvers").fit_accurately(X, y), sm.OLS(y, X).fit().params)
    assert_allclose(reference("inference").vif(features), [variance_inflation_factor(X, j) for j in range(1, 7)])


@pytest.mark.parametrize(
    "fit", [OLS_HOUSES, OLS_ENGEL, sm.OLS(PRICE, FEATURES).fit()], ids=["houses", "engel", "origin"]
)
def test_standard_errors_and_leverage(fit):
    inference, X, y = reference("inference"), fit.model.exog, fit.model.endog
    assert_allclose(inference.standard_errors(X, y), fit.bse)
    assert_allclose(inference.robust_standard_errors(X, y), fit.HC3_se)
    assert_allclose(inference.leverage(X), fit.get_influence().hat_matrix_diag)


def test_weighted_least_squares():
    variances = X_ENGEL[:, 1] ** 2
    weighted = sm.WLS(FOOD, X_ENGEL, weights=1 / variances).fit()
    assert_allclose(reference("inference").fit_wls(X_ENGEL, FOOD, variances), weighted.params)


def test_huber():
    # statsmodels measures its threshold in units of an estimated scale.
    robust = sm.RLM(FOOD, X_ENGEL, M=sm.robust.norms.HuberT(1.345)).fit(conv="coefs", tol=1e-11, maxiter=500)
    assert_allclose(reference("inference").fit_huber(X_ENGEL, FOOD, 1.345 * robust.scale), robust.params)


@pytest.mark.parametrize(
    ("model", "terms"),
    [
        ("linear", "x1 + x2"),
        ("quadratic", "x1 + x2 + I(x1**2) + I(x2**2)"),
        ("rbf", "bumps(x1, np.linspace(-3, 3, 12), 0.55) + x2 + I(x2**2)"),
        ("interaction", "bumps(x1, np.linspace(-3, 3, 12), 0.55) + x2 + I(x2**2) + x1:x2"),
    ],
)
def test_study_models(model, terms):
    study = reference("study")
    data = pd.DataFrame(dict(zip(["x1", "x2", "group", "y"], [*study.inputs, study.response], strict=True)))
    X, y = smf.ols(f"y ~ C(group) + {terms}", data).exog, study.response
    splits = study.train_rows, study.held_out_rows
    fit = sm.OLS(y[study.train_rows], X[study.train_rows]).fit()
    design = study.study_design(*study.inputs, model)
    assert design.shape == X.shape
    scores = study.compare_models({model: design}, y, *splits)
    assert_allclose(scores[model], [mse(y[rows], fit.predict(X[rows])) for rows in splits])


@pytest.mark.parametrize("fit", [sm.OLS(PRICE / 1000, X_HOUSES).fit(), OLS_ENGEL], ids=["houses", "engel"])
def test_study_diagnostics(fit):
    study, described = reference("study"), DescrStatsW(np.column_stack([fit.fittedvalues, np.abs(fit.resid)]))
    reset = linear_reset(fit, power=2, test_type="fitted", use_f=True)
    assert_allclose(study.curvature(fit.model.exog, fit.model.endog), reset.fvalue)
    assert_allclose(study.funnel(fit.fittedvalues, fit.resid), described.corrcoef[0, 1])
    assert study.count_outliers(fit.resid) == np.sum(np.abs(fit.resid_pearson) > 3)


@pytest.mark.parametrize("per_bed", [0, 12_000])
def test_fixing_a_slope(per_bed):
    constrained = sm.GLM(PRICE, X_HOUSES).fit_constrained(([[0, 0, 1]], [per_bed]))
    assert_allclose(reference("price").fix_slope(OLS_HOUSES.params, FEATURES, 1, per_bed), constrained.params[:2])


def test_fit_through_a_point():
    constrained = sm.GLM(PRICE, X_HOUSES).fit_constrained(([[1, 2000, 3]], [250_000]))
    got = reference("intercept-residual").fit_through_point(FEATURES, PRICE, np.array([2000, 3]), 250_000)
    assert_allclose(got, constrained.params)


def test_a_chosen_r_squared():
    altered = sm.OLS(reference("intercept-residual").with_r_squared(X_HOUSES, PRICE, 0.3), X_HOUSES).fit()
    assert_allclose([altered.rsquared, *altered.params], [0.3, *OLS_HOUSES.params])


def test_translating_back_to_the_shortest_fit():
    coded, trapped = smf.ols("price ~ C(type)", HOUSES).fit(), sm.OLS(PRICE, X_TRAP).fit()
    assert_allclose(reference("dummy-trap").to_shortest(coded.params.to_numpy()), trapped.params)


@pytest.mark.parametrize("c", [[0, 1, -1, 0], [1, 0, 1, 0], [0, 1, 0, 0], [1, -1, 0, 0]])
def test_what_can_be_reported(c):
    assert reference("dummy-trap").can_report(X_TRAP, np.array(c)) == isestimable(c, X_TRAP)


def test_one_step_forecasts():
    expected = np.mean(sm.RecursiveLS(FOOD, X_ENGEL).fit().forecasts_error[0, 200:] ** 2)
    assert_allclose(reference("rbf").forecast_error(X_ENGEL, FOOD, 200, 1), expected, rtol=1e-5)


def test_the_count_of_steps_is_enough_and_no_more():
    solvers, X = reference("solvers"), sm.add_constant(FEATURES / FEATURES.std(axis=0))
    flattest = np.linalg.svd(X, full_matrices=False)[2][-1]
    count = solvers.steps_needed(X, 0.05, 0.01)
    runs = [solvers.gradient_descent(X, X @ flattest, 0.05, iterations) for iterations in (count - 1, count)]
    one_short, enough = np.linalg.norm(runs - flattest, axis=1)
    assert enough <= 0.01 < one_short


def test_errors_of_a_combination_and_under_wrong_weights():
    inference, c = reference("inference"), np.array([1, 2000, 3])
    robust = sm.OLS(PRICE, X_HOUSES).fit(cov_type="HC3")
    assert_allclose(inference.combination_error(X_HOUSES, PRICE, c), robust.t_test(c).sd.item())
    # HC0 takes each squared residual for that row's actual variance.
    assumed = X_ENGEL[:, 1]
    weighted = sm.WLS(FOOD, X_ENGEL, weights=1 / assumed).fit()
    assert_allclose(inference.true_wls_errors(X_ENGEL, assumed, weighted.resid**2), weighted.HC0_se)
