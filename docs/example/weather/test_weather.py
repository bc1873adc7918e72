"""Checks for the weather assignment, which has one question of each kind."""

import numpy as np
import pandas as pd
import pytest

from autograder.checks import choices, expect_choice, expect_close, expect_example, numbers


@pytest.mark.question("mean_rain")
def test_mean_rain(student, reference):
    """Is the mean, to three figures."""
    expect_close(student.mean_rain, reference.mean_rain, rtol=5e-3)


@pytest.mark.visible
@pytest.mark.question("changes_least", weight=0)
def test_an_option_is_chosen(student):
    """Is one of the options."""
    choices(student.changes_least, "abc")


@pytest.mark.question("changes_least")
def test_the_right_option(student, reference):
    """Is the right option."""
    expect_choice(student.changes_least, reference.changes_least)


def some_readings(rng, days):
    rain = rng.exponential(4, days)
    rain[rng.integers(days)] = np.nan
    dates = pd.Timestamp("2024-03-01") + pd.to_timedelta(rng.permutation(days), "D")
    return pd.DataFrame({"station": np.resize(["valley", "coast", "hill"], days), "date": dates, "rain": rain})


@pytest.mark.visible
@pytest.mark.question("by_station")
def test_by_station(student, reference, rng):
    """Sums up each of three stations."""
    table = some_readings(rng, 9)
    expect_close(student.by_station(table), reference.by_station(table))


@pytest.mark.visible
@pytest.mark.question("RecentMean")
def test_recent_mean(student, reference, rng):
    """Forecasts from the last three values."""
    values = rng.normal(15, 5, 8)
    forecaster, right = student.RecentMean(days=3).fit(values), reference.RecentMean(days=3).fit(values)
    expect_close(forecaster.level_, right.level_, what="`level_`")
    expect_close(forecaster.predict(4), right.predict(4))


@pytest.mark.question("model")
def test_model_on_new_readings(student, reference, private):
    """Predicts readings that you have not seen."""
    new = pd.read_csv(private / "next_month.csv")[["rain"]]
    expect_close(np.ravel(student.model.predict(new)), reference.model.predict(new))


@pytest.mark.visible
@pytest.mark.question("daily_mean")
def test_daily_mean(student, reference, rng):
    """Averages a day that gets warmer and warmer."""
    start, rise = rng.uniform(5, 10), rng.uniform(0.01, 0.03)

    def temperature_at(hour):
        return start + rise * hour**2

    expect_close(student.daily_mean(temperature_at), reference.daily_mean(temperature_at))


@pytest.mark.visible
@pytest.mark.question("calibrate")
def test_calibrate(student, reference, rng):
    """Finds the offset and the scale, and refuses two equal readings."""
    shown, true = rng.uniform(0, 30, (2, 2))
    expect_close(student.calibrate(shown, true), reference.calibrate(shown, true))
    with pytest.raises(np.linalg.LinAlgError):
        student.calibrate(np.array([8.0, 8.0]), true)


@pytest.mark.visible
@pytest.mark.hint("calibrate")
def test_calibrate_by_hand(student):
    offset, scale = numbers(student.calibrate(np.array([1.0, 3.0]), np.array([7.0, 11.0])), (2,))
    expect_example(scale, 2, "The true values are twice as far apart as the shown ones.", "The scale")
    expect_example(offset, 5, "Your scale turns the shown 1 into 2, but the true value is 7.", "The offset")


@pytest.mark.visible
@pytest.mark.question("rain_histogram")
def test_rain_histogram(student, reference, rng):
    """Counts the values in five bins."""
    rain = rng.exponential(4, 30)
    expect_close(student.rain_histogram(rain), reference.rain_histogram(rain))
