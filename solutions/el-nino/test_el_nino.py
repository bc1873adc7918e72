"""Checks for the el-nino assignment."""

import numpy as np
import pytest

from autograder.checks import (
    choices,
    expect,
    expect_choice,
    expect_close,
    expect_example,
    expect_inputs_unchanged,
    numbers,
)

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


# Hints have no points. They run after a question has failed, and the student reads the first step that goes wrong.


@pytest.mark.hint("hand_forecast")
def test_hand_forecast_step_by_step(student, reference):
    forecast = numbers(student.hand_forecast, ())
    expect(
        forecast > 22.7,
        "This June is above its mean and the correlation is positive, so the forecast has to be above December's mean "
        "of 22.7 °C, and yours is not. Start from that mean, and add the anomaly that the line predicts.",
    )
    expect(
        forecast < 24.9,
        "This June is 2 standard deviations above its mean. The correlation is below 1, so the forecast has to be "
        "fewer than 2 of December's standard deviations above December's mean, and yours is not.",
    )
    expect(
        abs(forecast - reference.hand_forecast) <= 0.05,
        "Yours rightly lies above December's mean, by less than June does, but not by the right amount. Take 22.7 from "
        "it and divide by June's anomaly of 2.6, to see which slope you used. That should be the slope which follows "
        "from the correlation and both standard deviations, with no rounding on the way.",
    )


@pytest.mark.visible
@pytest.mark.hint("line_from_totals")
def test_line_from_totals_by_hand(student):
    for y, want_intercept, want_slope, s_xy in [([7, 9, 17], 5, 2, 28), ([4, 3.5, 1.5], 4.5, -0.5, -7)]:
        intercept, slope = numbers(student.line_from_totals(*totals([1, 2, 6], y)), (2,))
        why = f"These are the totals of x = [1, 2, 6] and y = {y}. About the means, S_xx is 14 and S_xy is {s_xy}."
        expect_example(slope, want_slope, why, "The slope, which comes second,")
        why = f"Your slope is right here. The line also has to pass through the means, (3, {np.mean(y):g})."
        expect_example(intercept, want_intercept, why, "The intercept")


@pytest.mark.visible
@pytest.mark.hint("forecast_errors")
def test_forecast_errors_by_hand(student):
    usual, persistence, line = numbers(
        student.forecast_errors(np.array([8.0, 8, 12, 12]), np.array([13.0, 21, 19, 27])), (3,)
    )
    why = "The usual value is the mean of y, 20. It misses by -7, 1, -1 and 7, whose squares have the mean 25."
    expect_example(usual, 5, why, "The first RMSE")
    why = "Persistence adds the anomalies of x to the mean of y, and forecasts 18, 18, 22 and 22. Its MSE is 17."
    expect_example(persistence, np.sqrt(17), why, "The second RMSE")
    why = "The line that predicts y from x is 5 + 1.5x. It forecasts 17, 17, 23 and 23, and its MSE is 16."
    expect_example(line, 4, why, "The third RMSE")


@pytest.mark.visible
@pytest.mark.hint("season_design")
def test_season_design_by_hand(student):
    why = "The columns are ones, sine and cosine. After 0 and 3 months, wave 1 is at the angles 0 and π/2."
    expect_example(student.season_design(np.array([0.0, 3]), 1), [[1, 0, 1], [1, 1, 0]], why)
    why = "After 3 months wave 1 is at the angle π/2, and wave 2, being twice as fast, at π. Each sine comes first."
    expect_example(student.season_design(np.array([3.0]), 2), [[1, 1, 0, 0, -1]], why)
    why = "After 15 months, as after 3, the waves are at the angles π/2, π and 3π/2. Each sine comes first."
    expect_example(student.season_design(np.array([15.0]), 3), [[1, 1, 0, 0, -1, -1, 0]], why)
    why = "A time need not be a whole month. After 1.5 months wave 1 is at the angle π/4."
    expect_example(student.season_design(np.array([1.5]), 1), [[1, 0.7071, 0.7071]], why)
    why = "Here t holds integers, but the result has to keep its decimals. After 1 month wave 1 is at the angle π/6."
    expect_example(student.season_design(np.array([1]), 1), [[1, 0.5, 0.866]], why)


@pytest.mark.visible
@pytest.mark.hint("warmest_time")
def test_warmest_time_by_hand(student):
    for wave, peak, why in [
        ((2, 0), 3, "This wave is only a sine, which is highest a quarter of the way through the 12 months."),
        ((0, -2), 6, "This wave is a cosine upside down, which is highest half-way through the 12 months."),
        ((-2, 0), 9, "This wave is a sine upside down, which is highest three quarters of the way through the year."),
        ((2, 2), 1.5, "The cosine peaks at 0 and the sine at 3, and with equal weights their sum peaks midway."),
        ((-2, -2), 7.5, "These two terms peak at 9 and at 6, and with equal weights their sum peaks midway."),
        ((-2, 2), 10.5, "These two terms peak at 9 and at 12, and with equal weights their sum peaks midway."),
        ((3, 4), 1.229, "This wave equals 5 cos(2π(t - 1.229) / 12), whose peak lies between any two round times."),
    ]:
        expect_example(student.warmest_time(np.array([20.0, *wave])), peak, why, rtol=TIME_TOLERANCE / peak)


@pytest.mark.visible
@pytest.mark.hint("one_round")
def test_one_round_by_hand(student):
    X, y = np.array([[1.0], [2]]), np.array([3.0, 1])
    why = "With one coefficient the RSS is (3 - w)² + (1 - 2w)². One step goes to its bottom, w = 1, from any start."
    expect_example(student.one_round(X, y, np.array([5.0])), [1], why)
    X, y = np.array([[1.0, 0], [1, 1], [1, 2]]), np.array([1.0, 3, 8])
    why = "With w[1] held at 1, the best w[0] is 3. With w[0] held at that new value, the best w[1] is 2."
    expect_example(student.one_round(X, y, np.array([5.0, 1])), [3, 2], why)
    why = "Each coefficient affects only its own row here, so its one step fits that row exactly."
    expect_example(student.one_round(np.diag([1.0, 2, 4]), np.array([3.0, 8, 20]), np.ones(3)), [3, 4, 5], why)
