"""The checks that `check` runs. Grading runs these and more, on other inputs."""

import numpy as np
import pytest

from .checks import expect_close, expect_inputs_unchanged


def sales(rng, count):
    """Areas, bedroom counts that rise with area, and noisy prices."""
    area = rng.uniform(45, 220, count)
    bedrooms = 1 + (area // 70).astype(int) + rng.permutation(np.arange(count) % 3)
    price = rng.uniform(30_000, 90_000) + rng.uniform(1_200, 2_400) * area + rng.uniform(8_000, 20_000) * bedrooms
    return area, bedrooms, price + rng.normal(0, 9_000, count)


def mixed_features(rng, rows, columns):
    """Correlated columns with non-zero means, each spread about three times as widely as the last."""
    shared = rng.normal(size=(rows, 1))
    return (rng.normal(size=(rows, columns)) + 0.6 * shared + rng.uniform(2, 4, columns)) * 3.0 ** np.arange(columns)


def signed_slopes(rng, count):
    return rng.uniform(2, 9, count) * (-1) ** np.arange(count)


def ridge_problem(rng, rows, columns):
    features = mixed_features(rng, rows, columns)
    return features, rng.uniform(100, 200) + features @ signed_slopes(rng, columns) + rng.normal(0, 3, rows)


@pytest.mark.visible
@pytest.mark.question("fit_price")
def test_fit_price_on_a_few_sales(student, reference, rng):
    """Fits a dozen noisy sales."""
    houses = sales(rng, 12)
    expect_close(student.fit_price(*houses), reference.fit_price(*houses))


@pytest.mark.visible
@pytest.mark.question("price_change")
def test_price_change_up_and_down(student, reference, rng):
    """Prices a move to a larger house, and to a smaller one."""
    w = rng.uniform([20_000, 1_000, 5_000], [80_000, 3_000, 20_000])
    for change in [(rng.uniform(10, 40), 2), (-rng.uniform(10, 40), -1)]:
        expect_close(student.price_change(w, *change), reference.price_change(w, *change))


def expect_effects(student, reference, slopes, features):
    """Accept a standard deviation that divides by n or by n - 1."""
    want, rows = reference.effect_per_sd(slopes, features), len(features)
    expect_close(student.effect_per_sd(slopes, features), want, or_else=[want * np.sqrt(rows / (rows - 1))])


@pytest.mark.visible
@pytest.mark.question("effect_per_sd")
def test_effect_per_sd_on_two_scales(student, reference, rng):
    """Scales a positive and a negative slope, and leaves the arguments unchanged."""
    expect_effects(student, reference, signed_slopes(rng, 2), mixed_features(rng, 30, 2))
    expect_inputs_unchanged(student)


def expect_conversion(student, reference, slope):
    # The tolerance admits 0.09290304, 0.093 and 1 / 10.76, but not 0.09.
    expect_close(student.per_square_foot(slope), reference.per_square_foot(slope), rtol=2e-3)


@pytest.mark.visible
@pytest.mark.question("per_square_foot")
def test_per_square_foot_on_a_typical_slope(student, reference, rng):
    """Converts a typical slope."""
    for slope in rng.uniform([1_000, 3_000], [2_000, 5_000]):
        expect_conversion(student, reference, slope)


def expect_ridge(student, reference, features, y, penalty):
    want = reference.fit_ridge(features, y, penalty)
    expect_close(student.fit_ridge(features, y, penalty), want, atol=1e-8 * np.abs(want).max())


@pytest.mark.visible
@pytest.mark.question("fit_ridge")
def test_fit_ridge_without_a_penalty(student, reference, rng):
    """Gives ordinary least squares at penalty 0, and leaves the arguments unchanged."""
    expect_ridge(student, reference, *ridge_problem(rng, 12, 2), 0.0)
    expect_inputs_unchanged(student)


@pytest.mark.visible
@pytest.mark.question("fit_ridge")
def test_fit_ridge_with_a_penalty(student, reference, rng):
    """Minimises the penalised loss on three features."""
    expect_ridge(student, reference, *ridge_problem(rng, 30, 3), rng.uniform(10, 30))
