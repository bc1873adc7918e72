import pytest

from autograder.checks import expect_close


def journey(rng, legs):
    return rng.uniform(5, 200, legs), rng.uniform(20, 120, legs)


@pytest.mark.visible
@pytest.mark.question("travel_time")
def test_time_of_a_short_journey(student, reference, rng):
    """Adds up the time of three legs."""
    legs = journey(rng, 3)
    expect_close(student.travel_time(*legs), reference.travel_time(*legs))


@pytest.mark.question("travel_time", weight=3)
def test_time_of_one_leg(student, reference, rng):
    """Copes with a journey of one leg."""
    legs = journey(rng, 1)
    expect_close(student.travel_time(*legs), reference.travel_time(*legs))


@pytest.mark.visible
@pytest.mark.question("average_speed")
def test_speed_of_uneven_legs(student, reference, rng):
    """Averages over legs of different lengths."""
    legs = journey(rng, 5)
    expect_close(student.average_speed(*legs), reference.average_speed(*legs))


@pytest.mark.visible
@pytest.mark.question("to_miles")
def test_miles(student, reference, rng):
    """Converts each distance."""
    distances, _ = journey(rng, 4)
    expect_close(student.to_miles(distances), reference.to_miles(distances), rtol=1e-3)
