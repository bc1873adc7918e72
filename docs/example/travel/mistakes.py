import numpy as np

from autograder.checks import mistake


@mistake("travel_time")
def speed_over_distance(distances, speeds):
    """You divided speed by distance. Check the units: a longer leg should take more time."""
    return np.sum(speeds / distances)


@mistake("average_speed")
def mean_of_speeds(distances, speeds):
    """You took the plain mean of the speeds, but more time is spent on some legs than on others."""
    return np.mean(speeds)
