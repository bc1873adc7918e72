import numpy as np

from autograder.checks import right_answer


@right_answer("average_speed")
def weighted_by_time(distances, speeds):
    return np.average(speeds, weights=distances / speeds)


@right_answer("to_miles")
def rounded_factor_in_a_list(distances):
    return [distance * 0.6214 for distance in distances]
