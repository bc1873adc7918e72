"""The model answers of el-nino and fuel say what the reference solutions compute."""

import contextlib
import io
import re
import sys
from types import SimpleNamespace
from unittest import mock

import jupytext
import matplotlib.pyplot as plt
import numpy as np
import pytest
import statsmodels.formula.api as smf
from support import REPO

# A number with decimals, with or without an exponent. Its sign is left out.
DECIMAL = re.compile(r"\d+\.\d+(?:e[-+]\d+)?")
MODEL_ANSWER = re.compile(r"\*\*Model answer\.\*\*(.*?)\*\*Rubric\*\*", re.DOTALL)
NO_SELF_CHECK = SimpleNamespace(answered=lambda *names: True, check=lambda name, points: None, summary=lambda: None)


def solved(name):
    """The source's variables after its last cell, with all that it printed and the text of its model answers."""
    folder = REPO / "solutions" / name
    source = (folder / f"{name}.md").read_text(encoding="utf-8")
    variables, output = {}, io.StringIO()
    with pytest.MonkeyPatch.context() as patch, contextlib.redirect_stdout(output), mock.patch.object(plt, "show"):
        patch.chdir(folder)
        patch.setitem(sys.modules, "selfcheck", NO_SELF_CHECK)
        for cell in jupytext.reads(source, fmt="md").cells:
            if cell.cell_type == "code":
                exec(cell.source, variables)
    plt.close("all")
    return SimpleNamespace(**variables, printed=output.getvalue(), answers="".join(MODEL_ANSWER.findall(source)))


@pytest.fixture(scope="module")
def el_nino():
    return solved("el-nino")


@pytest.fixture(scope="module")
def fuel():
    return solved("fuel")


def quoted_but_not_printed(notebook):
    return set(DECIMAL.findall(notebook.answers)) - set(DECIMAL.findall(notebook.printed))


def test_el_nino_quotes_only_computed_numbers(el_nino):
    warm_march = 2 * el_nino.march.std()
    may_anomaly = np.polyfit(el_nino.march, el_nino.may, 1)[0] * warm_march
    derived = {f"{warm_march:.2f}", f"{may_anomaly:.1f}", f"{may_anomaly / el_nino.may.std():.1f}"}
    assert quoted_but_not_printed(el_nino) == derived


def test_el_nino_has_the_right_fixed_answers(el_nino):
    forecast = np.polyval(np.polyfit(el_nino.june, el_nino.december, 1), 25.4)
    assert el_nino.hand_forecast == pytest.approx(forecast, abs=0.05)
    choices = {1.9: "a", 0.5: "b", 0.7: "c", 0.6: "d"}
    assert el_nino.backwards == choices[round(np.polyfit(el_nino.december, el_nino.june, 1)[0], 1)]


def test_persistence_from_march_loses_only_in_november_and_december(el_nino):
    for month in range(3, 12):
        usual, persistence, _ = el_nino.forecast_errors(el_nino.march, el_nino.sea[:, month])
        slope = np.polyfit(el_nino.march, el_nino.sea[:, month], 1)[0]
        assert (persistence > usual) == (slope < 0.5) == (el_nino.MONTHS[month] in ("Nov", "Dec"))


def test_the_trend_is_that_of_least_squares_and_units_do_not_change_a_round(el_nino):
    X = np.column_stack([el_nino.season_design(el_nino.times, 2), 1950 + el_nino.times / 12])
    assert f"{100 * np.linalg.lstsq(X, el_nino.temperature)[0][-1]:.2f}" == "1.35"
    in_thousands = X / [1, 1, 1, 1, 1, 1000]
    fits = [design @ el_nino.one_round(design, el_nino.temperature, np.zeros(6)) for design in (X, in_thousands)]
    assert fits[0] == pytest.approx(fits[1])


def test_fuel_quotes_only_computed_numbers(fuel):
    fit = fuel.fit_fuel(fuel.cars)
    manual = "gearbox[T.manual]"
    lowest_mse = float(re.search(r"by family: lowest MSE (\S+)", fuel.printed)[1])
    derived = {
        *(f"{mean:.2f}" for mean in fuel.cars.groupby("year")["engine"].mean()),
        f"{2 * fit.bse[manual] - fit.params[manual]:.1f}",
        f"{-smf.ols('litres ~ gearbox', fuel.cars).fit().params[manual]:.1f}",
        f"{fuel.f_tests(fuel.cars, fuel.NUMERIC, fuel.CATEGORIES).loc['cylinders', 'p']:.4f}",
        f"{np.sqrt(lowest_mse):.2f}",
    }
    assert quoted_but_not_printed(fuel) == derived
    assert re.findall(r"α = (\d+)", fuel.printed) == ["1", "3", "1", "20"]


def test_the_cars_are_as_the_text_describes_them(fuel):
    cars = fuel.cars
    assert (len(cars), cars["family"].nunique(), sum(cars["body"] == "2seater")) == (220, 38, 5)
    engines = cars.groupby("gearbox")["engine"].mean()
    assert engines["manual"] < engines["auto"] - 0.5
    assert (cars.groupby("family")["body"].nunique() == 1).mean() > 0.9


def test_a_family_shares_what_the_features_leave_out(fuel):
    cars = fuel.cars.assign(residual=fuel.fit_fuel(fuel.cars).resid)
    assert smf.ols("residual ~ family", cars).fit().f_pvalue < 1e-4
