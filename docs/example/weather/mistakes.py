"""Known mistakes in the weather assignment."""

import numpy as np

from autograder.checks import mistake


@mistake("mean_rain")
def missing_counted_as_dry(readings):
    """You counted a missing reading as no rain. Leave it out, since nobody knows how much fell."""
    return readings["rain"].fillna(0).mean()


@mistake("changes_least")
def the_mean():
    """Every value goes into the sum, so one wild value moves the mean a long way."""
    return "a"


@mistake("by_station")
def last_row_for_last_date(table):
    """The rows are not in order of date, so a station's last row need not be its latest."""
    return table.groupby("station").agg(total_rain=("rain", "sum"), last_date=("date", "last"))


@mistake("RecentMean")
class FirstDays:
    """You took the first values. The most recent ones are at the end."""

    def __init__(self, days):
        self.days = days

    def fit(self, values):
        self.level_ = np.mean(values[: self.days])
        return self

    def predict(self, count):
        return np.full(count, self.level_)


@mistake("daily_mean")
def hours_from_one(temperature_at):
    """You used the hours 1 to 24. The first hour of a day is 0."""
    return np.mean([temperature_at(hour) for hour in range(1, 25)])
