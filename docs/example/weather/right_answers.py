"""Other right answers to the weather assignment."""

import numpy as np

from autograder.checks import right_answer


@right_answer("mean_rain")
def typed_in(readings):
    return round(readings["rain"].mean(), 2)


@right_answer("changes_least")
def in_capitals_and_brackets():
    return "(B)"


@right_answer("by_station")
def unsorted(table):
    return table.groupby("station", sort=False).agg(last_date=("date", "max"), total_rain=("rain", "sum"))


@right_answer("daily_mean")
def all_hours_at_once(temperature_at):
    return temperature_at(np.arange(24)).mean()
