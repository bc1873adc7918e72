"""Checks for the el-nino assignment."""

import numpy as np
import pytest

from autograder.checks import choices, expect, expect_choice, expect_close, expect_inputs_unchanged, numbers

# The question asks for the warmest time to within this many months, so that a fine search passes too.
TIME_TOLERANCE = 0.01


def two_months(rng, years, slope):
    """The temperatures of an earlier and a later month, with different means and different spreads."""
    earlier = rng.uniform(19, 22) + rng.normal(0, 1.5, years)
    later = rng.uniform(24, 27) + slope * (earlier - 20) + rng.normal(0, 0.8, years)
    return earlier, later


def totals(x, y):
    return len(x), sum(x), sum(y), sum(a * a for a in x), sum(a * b for a, b in zip(x, y, strict=True))


@pytest.mark.visible
@pytest.mark.question("hand_forecast", weight=0)
def test_hand_forecast_is_a_temperature(student):
    """Is one number that could be a sea temperature. Only grading checks its value."""
    expect(15 < numbers(student.hand_forecast, ()) < 35, "The forecast should be a temperature between 15 and 35 °C.")


@pytest.mark.question("hand_forecast")
def test_hand_forecast(student, reference):
    """Is the forecast of the least-squares line."""
    expect_close(student.hand_forecast, reference.hand_forecast, rtol=0, atol=0.05)


@pytest.mark.visible
@pytest.mark.question("line_from_totals")
def test_line_from_a_few_years(student, reference, rng):
    """Finds the line from the totals of eight years."""
    kept = totals(*two_months(rng, 8, 0.6))
    expect_close(student.line_from_totals(*kept), reference.line_from_totals(*kept))


@pytest.mark.question("line_from_totals")
def test_line_that_falls(student, reference, rng):
    """Finds a falling line from the totals of many years."""
    kept = totals(*two_months(rng, rng.integers(40, 80), -1.3))
    expect_close(student.line_from_totals(*kept), reference.line_from_totals(*kept))


@pytest.mark.question("line_from_totals")
def test_line_from_whole_numbers(student, reference, rng):
    """Finds the line when every total is a whole number."""
    x = rng.permutation(np.arange(-4, 15))[:7].tolist()
    y = [3 * value + int(rng.integers(5, 30)) for value in x]
    expect_close(student.line_from_totals(*totals(x, y)), reference.line_from_totals(*totals(x, y)))


@pytest.mark.visible
@pytest.mark.question("backwards", weight=0)
def test_backwards_is_a_letter(student):
    """Is one of the four letters. Only grading checks which."""
    choices(student.backwards, "abcd")


@pytest.mark.question("backwards")
def test_backwards(student, reference):
    """Is the slope for predicting June from December."""
    expect_choice(student.backwards, reference.backwards)


@pytest.mark.visible
@pytest.mark.question("forecast_errors")
def test_errors_of_a_dozen_years(student, reference, rng):
    """Scores the three forecasts on twelve years, and leaves the arguments unchanged."""
    months = two_months(rng, 12, 0.7)
    expect_close(student.forecast_errors(*months), reference.forecast_errors(*months))
    expect_inputs_unchanged(student)


@pytest.mark.question("forecast_errors")
def test_errors_when_anomalies_grow(student, reference, rng):
    """Scores them when the least-squares slope is above 1."""
    months = two_months(rng, rng.integers(30, 70), 1.6)
    expect_close(student.forecast_errors(*months), reference.forecast_errors(*months))


@pytest.mark.question("forecast_errors")
def test_errors_when_anomalies_reverse(student, reference, rng):
    """Scores them when the least-squares slope is negative."""
    months = two_months(rng, rng.integers(30, 70), -0.8)
    expect_close(student.forecast_errors(*months), reference.forecast_errors(*months))


@pytest.mark.visible
@pytest.mark.question("season_design")
def test_design_with_two_waves(student, reference, rng):
    """Builds the five columns for two waves."""
    t = rng.uniform(0, 12, 8)
    expect_close(student.season_design(t, 2), reference.season_design(t, 2))


@pytest.mark.visible
@pytest.mark.question("season_design")
def test_design_with_one_wave_and_with_three(student, reference, rng):
    """Builds the columns for one wave and for three, and leaves the arguments unchanged."""
    t = rng.uniform(0, 36, 10)
    for waves in (1, 3):
        expect_close(student.season_design(t, waves), reference.season_design(t, waves))
    expect_inputs_unchanged(student)


@pytest.mark.question("season_design", weight=2)
def test_design_for_whole_months(student, reference, rng):
    """Builds more waves, for times that are whole numbers and are not in order."""
    t, waves = rng.permutation(120)[: rng.integers(15, 30)], int(rng.integers(4, 6))
    expect_close(student.season_design(t, waves), reference.season_design(t, waves))


def expect_peaks(student, rng, seasons):
    """Try a wave that peaks in each of these seasons, which are quarters of the year counted from 0."""
    for season in seasons:
        peak = 3 * season + rng.uniform(0.3, 1.2)
        point = rng.uniform(1.5, 4) * np.exp(1j * np.pi * peak / 6)
        w = np.array([rng.uniform(15, 28), point.imag, point.real])
        expect_close(student.warmest_time(w), peak, rtol=0, atol=TIME_TOLERANCE)


@pytest.mark.visible
@pytest.mark.question("warmest_time")
def test_warmest_time_in_each_season(student, rng):
    """Finds a peak in each quarter of the year."""
    expect_peaks(student, rng, [0, 1, 2, 3])


@pytest.mark.question("warmest_time")
def test_warmest_time_early_in_the_year(student, rng):
    """Finds peaks between January and June."""
    expect_peaks(student, rng, [1, 0, 1])


@pytest.mark.question("warmest_time")
def test_warmest_time_late_in_the_year(student, rng):
    """Finds peaks between July and December."""
    expect_peaks(student, rng, [3, 2, 3])


def bowl(rng, rows, columns):
    """A design whose columns have different spreads and non-zero means, and a noisy response."""
    X = (rng.normal(size=(rows, columns)) + 0.5) * np.linspace(1, 2.5, columns)
    return X, X @ rng.uniform(2, 6, columns) + rng.normal(0, 2, rows)


def expect_round(student, reference, X, y, w):
    # The tolerance admits a numerical search for the bottom of each parabola.
    expect_close(student.one_round(X, y, w), reference.one_round(X, y, w), rtol=1e-5, atol=1e-5)


@pytest.mark.visible
@pytest.mark.question("one_round")
def test_round_with_three_coefficients(student, reference, rng):
    """Makes a round for three coefficients, and leaves the arguments unchanged."""
    expect_round(student, reference, *bowl(rng, 12, 3), rng.uniform(-4, -1, 3))
    expect_inputs_unchanged(student)


@pytest.mark.question("one_round")
def test_round_from_zero(student, reference, rng):
    """Makes the first round, from zero, for a line with an intercept."""
    x, y = two_months(rng, rng.integers(20, 40), 0.6)
    expect_round(student, reference, np.column_stack([np.ones(len(x)), x - 18]), y, np.zeros(2))


@pytest.mark.question("one_round")
def test_round_with_many_coefficients(student, reference, rng):
    """Makes a round for more rows and columns."""
    columns = rng.integers(4, 8)
    expect_round(student, reference, *bowl(rng, rng.integers(40, 80), columns), rng.normal(0, 5, columns))
