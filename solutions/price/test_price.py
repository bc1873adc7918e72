"""Checks for the price assignment. Every problem is well conditioned, so the normal equations are good enough."""

import numpy as np
import pytest

from autograder.checks import expect_close, expect_example, expect_inputs_unchanged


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


@pytest.mark.question("fit_price")
def test_fit_price_without_noise(student, rng):
    """Recovers the coefficients of prices that follow the formula exactly."""
    area, bedrooms, _ = sales(rng, rng.integers(8, 20))
    w = rng.uniform([20_000, 1_000, 5_000], [80_000, 3_000, 20_000])
    expect_close(student.fit_price(area, bedrooms, w[0] + w[1] * area + w[2] * bedrooms), w)


@pytest.mark.question("fit_price")
def test_fit_price_with_a_negative_slope(student, reference, rng):
    """Fits many sales, recorded in whole numbers, in which bedrooms lower the price."""
    area, bedrooms, price = sales(rng, rng.integers(100, 200))
    houses = area.astype(int), bedrooms, (price - 35_000 * bedrooms + 100_000).astype(int)
    expect_close(student.fit_price(*houses), reference.fit_price(*houses))


@pytest.mark.visible
@pytest.mark.question("price_change")
def test_price_change_up_and_down(student, reference, rng):
    """Prices a move to a larger house, and to a smaller one."""
    w = rng.uniform([20_000, 1_000, 5_000], [80_000, 3_000, 20_000])
    for change in [(rng.uniform(10, 40), 2), (-rng.uniform(10, 40), -1)]:
        expect_close(student.price_change(w, *change), reference.price_change(w, *change))


@pytest.mark.question("price_change")
def test_price_change_one_feature_at_a_time(student, reference, rng):
    """Changes one feature and holds the other fixed."""
    w = rng.uniform([20_000, 1_000, 5_000], [80_000, 3_000, 20_000])
    for change in [(rng.uniform(10, 40), 0), (0, int(rng.integers(2, 5)))]:
        expect_close(student.price_change(w, *change), reference.price_change(w, *change))


@pytest.mark.question("price_change", weight=2)
def test_price_change_with_mixed_signs(student, reference, rng):
    """Handles a negative slope, and changes in opposite directions."""
    w = rng.uniform([20_000, 1_000, -30_000], [80_000, 3_000, -10_000])
    for change in [(rng.uniform(10, 40), -1), (-rng.uniform(10, 40), 3)]:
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


@pytest.mark.question("effect_per_sd")
def test_effect_per_sd_on_houses(student, reference, rng):
    """Puts area and bedrooms on one scale."""
    area, bedrooms, _ = sales(rng, rng.integers(40, 80))
    expect_effects(student, reference, rng.uniform([1_000, 5_000], [3_000, 20_000]), np.column_stack([area, bedrooms]))


@pytest.mark.question("effect_per_sd", weight=2)
def test_effect_per_sd_on_more_features(student, reference, rng):
    """Works for more than two features."""
    columns = rng.integers(3, 6)
    expect_effects(student, reference, signed_slopes(rng, columns), mixed_features(rng, rng.integers(30, 60), columns))


def expect_conversion(student, reference, slope):
    # The tolerance admits 0.09290304, 0.093 and 1 / 10.76, but not 0.09.
    expect_close(student.per_square_foot(slope), reference.per_square_foot(slope), rtol=2e-3)


@pytest.mark.visible
@pytest.mark.question("per_square_foot")
def test_per_square_foot_on_a_typical_slope(student, reference, rng):
    """Converts a typical slope."""
    for slope in rng.uniform([1_000, 3_000], [2_000, 5_000]):
        expect_conversion(student, reference, slope)


@pytest.mark.question("per_square_foot")
def test_per_square_foot_on_other_slopes(student, reference, rng):
    """Converts a large slope, a negative one and a very small one."""
    for slope in rng.uniform([8_000, -2_000, 0.0002], [20_000, -600, 0.0005]):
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


@pytest.mark.question("fit_ridge")
def test_fit_ridge_on_other_shapes(student, reference, rng):
    """Works for one feature and for several, with light and moderate penalties."""
    for columns, penalty in [(1, rng.uniform(0.2, 0.6)), (rng.integers(3, 5), int(rng.integers(5, 40)))]:
        expect_ridge(student, reference, *ridge_problem(rng, rng.integers(30, 60), columns), penalty)


@pytest.mark.question("fit_ridge")
def test_fit_ridge_with_a_heavy_penalty(student, reference, rng):
    """Shrinks the slopes, but not the intercept, under a heavy penalty."""
    expect_ridge(student, reference, *ridge_problem(rng, rng.integers(30, 60), 3), rng.uniform(2_000, 5_000))


def expect_short_fit(student, reference, rng, columns, column):
    features = mixed_features(rng, rng.integers(15, 30), columns)
    w = np.append(rng.uniform(100, 200), signed_slopes(rng, columns))
    for slope in (rng.uniform(12, 20), 0.0, -rng.uniform(12, 20)):
        want = reference.fix_slope(w, features, column, slope)
        expect_close(student.fix_slope(w, features, column, slope), want, atol=1e-8 * np.abs(want).max())


@pytest.mark.visible
@pytest.mark.question("fix_slope")
def test_fix_slope_the_second_of_two(student, reference, rng):
    """Fixes the second of two slopes, and leaves the arguments unchanged."""
    expect_short_fit(student, reference, rng, columns=2, column=1)
    expect_inputs_unchanged(student)


@pytest.mark.visible
@pytest.mark.question("fix_slope")
def test_fix_slope_a_middle_feature(student, reference, rng):
    """Fixes the second of four slopes."""
    expect_short_fit(student, reference, rng, columns=4, column=1)


@pytest.mark.question("fix_slope", weight=2)
def test_fix_slope_each_feature(student, reference, rng):
    """Fixes each of three slopes in turn."""
    for column in range(3):
        expect_short_fit(student, reference, rng, columns=3, column=column)


def expect_ridge_towards(student, reference, rng, columns, penalty):
    arguments = *ridge_problem(rng, rng.integers(15, 30), columns), penalty, -signed_slopes(rng, columns)
    want = reference.ridge_towards(*arguments)
    expect_close(student.ridge_towards(*arguments), want, atol=1e-8 * np.abs(want).max())


@pytest.mark.visible
@pytest.mark.question("ridge_towards")
def test_ridge_towards_a_guess(student, reference, rng):
    """Pulls three slopes towards a guess, and leaves the arguments unchanged."""
    expect_ridge_towards(student, reference, rng, columns=3, penalty=rng.uniform(10, 30))
    expect_inputs_unchanged(student)


@pytest.mark.question("ridge_towards")
def test_ridge_towards_on_other_shapes(student, reference, rng):
    """Works for one feature and for four."""
    for columns in (1, 4):
        expect_ridge_towards(student, reference, rng, columns, penalty=rng.uniform(2, 9))


@pytest.mark.question("ridge_towards")
def test_ridge_towards_at_both_extremes(student, reference, rng):
    """Ignores the guess at penalty 0, and comes close to it under a heavy penalty."""
    for penalty in (0.0, rng.uniform(2_000, 5_000)):
        expect_ridge_towards(student, reference, rng, columns=2, penalty=penalty)


# Hints have no points. They run after a question has failed, and the student reads the first step that goes wrong.


@pytest.mark.visible
@pytest.mark.hint("fit_price")
def test_fit_price_by_hand(student):
    area, bedrooms = np.array([1.0, 2.5, 3, 4]), np.array([1.0, 1, 2, 3])
    why = "These prices are exactly 10 + 2 × area + 5 × bedrooms, and one fit to both features at once finds that."
    expect_example(student.fit_price(area, bedrooms, np.array([17.0, 20, 26, 33])), [10, 2, 5], why)
    area, bedrooms = np.array([1.0, 2, 1, 2]), np.array([1.0, 1, 2, 2])
    why = "These prices miss 10 + 2 × area + 5 × bedrooms by 1, -1, -1 and 1, and no fit has less squared error."
    expect_example(student.fit_price(area, bedrooms, np.array([18.0, 18, 21, 25])), [10, 2, 5], why)


@pytest.mark.visible
@pytest.mark.hint("price_change")
def test_price_change_by_hand(student):
    for change, want, why in [
        ((0, 0), 0, "Two houses that are alike get the same prediction, as even the intercept cancels."),
        ((5, 0), 10, "Only the area changes, by 5 m², and each of those adds w_area, which is 2."),
        ((0, 3), 90, "Only the bedrooms change, by 3, and each of those adds w_bedrooms, which is 30."),
        ((5, 3), 100, "The area adds 10 and the bedrooms add 90, and neither affects the other."),
        ((5, -1), -20, "The area adds 10, and the lost bedroom takes away 30."),
        ((-2.25, 1), 25.5, "The lost area takes away 4.5, and the bedroom adds 30."),
    ]:
        expect_example(student.price_change(np.array([100.0, 2, 30]), *change), want, why)


@pytest.mark.visible
@pytest.mark.hint("effect_per_sd")
def test_effect_per_sd_by_hand(student):
    features = np.array([[1.0, 10, 0], [1, 16, 0], [5, 10, 0], [5, 16, 4]])
    for columns, want, spreads in [(2, [10, -6], "2 and 3"), (3, [10, -6, 12.124], "2, 3 and 1.732")]:
        got = student.effect_per_sd(np.array([5.0, -2, 7])[:columns], features[:, :columns])
        why = f"Dividing by n, the columns have standard deviations {spreads}, and each slope acts over that distance."
        expect_example(got, want, why, or_else=[np.multiply(want, np.sqrt(4 / 3))])


@pytest.mark.visible
@pytest.mark.hint("per_square_foot")
def test_per_square_foot_by_hand(student):
    why = "A square foot is 0.0929 of a square metre, and is worth that share of its price."
    for slope, want in [(1000.0, 92.9), (-10.0, -0.929), (0.001, 0.0000929)]:
        expect_example(student.per_square_foot(slope), want, why, rtol=2e-3)


def two_related_features():
    """The second is 1 + 2 × the first, plus a part that neither the first nor a constant can predict."""
    return np.array([[0.0, 2], [1, 2], [2, 4], [3, 8]])


@pytest.mark.visible
@pytest.mark.hint("fix_slope")
def test_fix_slope_where_it_is(student):
    why = "That slope is fixed at the value that it already has in w, which leaves the other coefficients as they are."
    for column, slope, want in [(1, 3.0, [7, 5]), (0, 5.0, [7, 3])]:
        expect_example(student.fix_slope(np.array([7.0, 5, 3]), two_related_features(), column, slope), want, why)


@pytest.mark.hint("fix_slope")
def test_fix_slope_by_hand(student):
    features = two_related_features()
    why = (
        "Lowering that slope from 3 to -1 takes 4 times its feature out of the predictions. The best that the rest can "
        "do for that feature is 1 + 2 × the other one, so the intercept gains 4 and the other slope 8."
    )
    expect_example(student.fix_slope(np.array([7.0, 5, 3]), features, 1, -1.0), [11, 13], why)
    expect_example(student.fix_slope(np.array([7.0, 3, 5]), features[:, ::-1], 0, -1.0), [11, 13], why)
    why = (
        "Fitted by the other two features together, the third is best predicted as their sum. Its slope falls by 2, "
        "so each of their slopes gains 2."
    )
    features = np.column_stack([features, [1, 6, 3, 12]])
    expect_example(student.fix_slope(np.array([7.0, 5, 3, 2]), features, 2, 0.0), [7, 7, 5], why)


@pytest.mark.visible
@pytest.mark.hint("fit_ridge")
def test_fit_ridge_by_hand(student):
    x, y = np.array([[-1.0], [0], [1]]), np.array([3.0, 5, 7])
    why = "These points lie on y = 5 + 2x, and at penalty 0 nothing pulls the fit away from them."
    expect_example(student.fit_ridge(x, y, 0.0), [5, 2], why)
    why = "The intercept is free, and stays at 5. For a slope b the loss is then 2(2 - b)² + 6b², least at b = 0.5."
    expect_example(student.fit_ridge(x, y, 6.0), [5, 0.5], why)
    why = (
        "The feature's mean is not 0 here. The free intercept still takes the line through the means (4, 5), and for "
        "a slope b the loss is then 2(2 - b)² + 6b², least at b = 0.5."
    )
    expect_example(student.fit_ridge(x + 4, y, 6.0), [3, 0.5], why)
    why = "A penalty need not be a whole number. The loss is now 2(2 - b)² + 0.5b², least at b = 1.6."
    expect_example(student.fit_ridge(x, y, 0.5), [5, 1.6], why)
    why = "With two features, slopes a and b have the loss 2(3 - a - b)² + 2a² + 2b², least at a = b = 1."
    expect_example(student.fit_ridge(np.hstack([x, x]), np.array([2.0, 5, 8]), 2.0), [5, 1, 1], why)


@pytest.mark.visible
@pytest.mark.hint("ridge_towards")
def test_ridge_towards_by_hand(student):
    x, y = np.array([[3.0], [4], [5]]), np.array([3.0, 5, 7])
    loss = "The free intercept takes the line through the means (4, 5), and for a slope b the loss is then"
    for guess, want, why in [
        (2.0, [-3, 2], "These points lie on y = -3 + 2x and the guess is 2, so that line has no error and no penalty."),
        (0.0, [3, 0.5], f"A guess of 0 is plain ridge. {loss} 2(2 - b)² + 6b², least at b = 0.5."),
        (6.0, [-15, 5], f"{loss} 2(2 - b)² + 6(b - 6)², least at b = 5."),
    ]:
        expect_example(student.ridge_towards(x, y, 6.0, np.array([guess])), want, why)
    got = student.ridge_towards(two_related_features(), np.array([7.0, 12, 15, 16]), 6.0, np.array([5.0, -1]))
    expect_example(got, [9, 5, -1], "The guessed slopes fit y exactly with an intercept of 9, and cost no penalty.")
