"""The chapters' own numpy against statsmodels, an independent implementation."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from statsmodels.api import OLS
from statsmodels.stats.diagnostic import linear_reset
from statsmodels.stats.outliers_influence import variance_inflation_factor
from statsmodels.stats.stattools import durbin_watson

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("book files")]


def data(name):
    return pd.read_csv(Path(__file__).parents[2] / "book" / "data" / f"{name}.csv")


def test_standard_errors_and_intervals(run_download):
    _, book = run_download("statistics")
    fit = smf.ols("price ~ sqft", data("sacramento")).fit()
    assert_allclose(book["w_hat"], fit.params)
    assert_allclose(book["se"], fit.bse)
    assert_allclose(np.column_stack([book["low"], book["high"]]), fit.conf_int())
    house = fit.get_prediction(pd.DataFrame({"sqft": [2000]})).summary_frame().iloc[0]
    assert_allclose(book["mean_margin"], house["mean_ci_upper"] - house["mean"])
    assert_allclose(book["sale_margin"], house["obs_ci_upper"] - house["mean"])


def test_collinear_standard_errors_and_variance_inflation(run_download):
    _, book = run_download("collinearity")
    assert_allclose(book["se"], OLS(book["y"], book["X"]).fit().bse)
    design = smf.ols("TOTEMP ~ GNPDEFL + GNP + UNEMP + ARMED + POP + YEAR", data("longley")).exog
    assert_allclose(book["vifs"], [variance_inflation_factor(design, j) for j in range(1, 7)], rtol=1e-6)


def test_diagnostics(run_download):
    _, book = run_download("diagnostics")
    reset = linear_reset(OLS(book["bent"], book["X"]).fit(), power=2, use_f=True)
    assert_allclose(book["f_curvature"], reset.fvalue)
    seasonal = OLS(data("co2")["co2"], book["X_co2"]).fit()
    assert_allclose(book["durbin_watson"], durbin_watson(seasonal.resid))
    assert_allclose(book["r2_co2"], seasonal.rsquared)
    influence = smf.ols("y3 ~ x3", data("anscombe")).fit().get_influence()
    assert_allclose(book["leverage"], influence.hat_matrix_diag)
    assert_allclose(book["cooks"], influence.cooks_distance[0])


def test_sandwich_errors_and_weighted_least_squares(run_download):
    _, book = run_download("remedies")
    engel = data("engel")
    fit = smf.ols("foodexp ~ income", engel).fit()
    assert_allclose(book["se_classical"], fit.bse)
    assert_allclose(book["slope_se_hc0"], fit.HC0_se["income"])
    assert_allclose(book["slope_se_hc3"], fit.HC3_se["income"])
    weighted = smf.wls("foodexp ~ income", engel, weights=engel["income"] ** -2).fit()
    assert_allclose(book["w_wls"], weighted.params)
    assert_allclose(book["se_wls"], weighted.bse)
