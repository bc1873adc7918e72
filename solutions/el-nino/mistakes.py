"""Known mistakes in the el-nino assignment. Each docstring is the hint that the student sees."""

import numpy as np

from autograder.checks import mistake


@mistake("hand_forecast", see="book/simple-regression.html#regression-to-the-mean", rtol=0.002)
def z_score_kept():
    """You gave December the same z-score as June. That is right only if the correlation is 1."""
    return 22.7 + 1.1 * 2


@mistake("hand_forecast", see="book/simple-regression.html#correlation", rtol=0.002)
def correlation_as_slope():
    """You used the correlation as the slope. They are equal only if the two standard deviations are equal."""
    return 22.7 + 0.61 * 2.6


@mistake("hand_forecast", see="book/simple-regression.html#correlation", rtol=0.002)
def spreads_upside_down():
    """Your ratio of the standard deviations is upside down. The month that you forecast belongs on top."""
    return 22.7 + 0.61 * 1.3 / 1.1 * 2.6


@mistake("hand_forecast", see="book/simple-regression.html#regression-to-the-mean", rtol=0.0005)
def anomaly_kept():
    """You gave December the same anomaly as June, which is a slope of 1. The least-squares slope is another."""
    return 22.7 + 2.6


@mistake("hand_forecast", see="book/simple-regression.html#slope-formula", rtol=0.02)
def anomaly_alone():
    """That is the forecast of December's anomaly. The question asks for the temperature itself."""
    return 0.61 * 1.1 / 1.3 * 2.6


@mistake("hand_forecast", see="book/simple-regression.html#slope-formula", rtol=0.004)
def june_not_centred():
    """You added the slope times June's temperature to December's mean. The line passes through both means, so the
    slope acts on June's distance from its own mean."""
    return 22.7 + 0.61 * 1.1 / 1.3 * 25.4


@mistake("hand_forecast", see="book/simple-regression.html#slope-formula", rtol=0.01)
def forecast_without_an_intercept():
    """That is the slope times June's temperature. The line has an intercept too, which takes it through both means."""
    return 0.61 * 1.1 / 1.3 * 25.4


@mistake("hand_forecast", see="book/simple-regression.html#slope-formula", rtol=0.0006)
def added_to_the_mean_of_june():
    """That is June's mean plus the forecast anomaly. An anomaly in December is measured from December's mean."""
    return 22.8 + 0.61 * 1.1 / 1.3 * 2.6


@mistake("hand_forecast", see="book/simple-regression.html#correlation", rtol=0.0005)
def z_score_taken_for_degrees():
    """You added December's forecast z-score to its mean. A z-score counts standard deviations, not degrees."""
    return 22.7 + 0.61 * 2


def slope_from(n, sum_x, sum_y, sum_xx, sum_xy):
    return (n * sum_xy - sum_x * sum_y) / (n * sum_xx - sum_x**2)


def through_the_means(slope, n, sum_x, sum_y):
    return [(sum_y - slope * sum_x) / n, slope]


@mistake("line_from_totals", see="book/simple-regression.html#slope-formula")
def totals_not_centred(n, sum_x, sum_y, sum_xx, sum_xy):
    """You treated the totals as if they were S_xy and S_xx. Those are sums of centred values, and these are not."""
    return through_the_means(sum_xy / sum_xx, n, sum_x, sum_y)


@mistake("line_from_totals", see="book/optimisation.html#normal-equations")
def slope_first(n, sum_x, sum_y, sum_xx, sum_xy):
    """Your line is right, but the intercept should come before the slope."""
    return through_the_means(slope_from(n, sum_x, sum_y, sum_xx, sum_xy), n, sum_x, sum_y)[::-1]


@mistake("line_from_totals", see="book/simple-regression.html#slope-formula")
def intercept_from_totals(n, sum_x, sum_y, sum_xx, sum_xy):
    """Your slope is right, but your intercept is n times too large. The line passes through the means, not the
    totals."""
    return through_the_means(slope_from(n, sum_x, sum_y, sum_xx, sum_xy), 1, sum_x, sum_y)


@mistake("line_from_totals", see="book/simple-regression.html#slope-formula")
def intercept_is_the_mean(n, sum_x, sum_y, sum_xx, sum_xy):
    """Your slope is right, but your intercept is the mean of y. That is the height of the line at the mean of x, and
    the intercept is its height at x = 0."""
    return [sum_y / n, slope_from(n, sum_x, sum_y, sum_xx, sum_xy)]


@mistake("line_from_totals", see="book/simple-regression.html#slope-formula")
def means_subtracted_once(n, sum_x, sum_y, sum_xx, sum_xy):
    """You subtracted a product of means from a total only once. Each of the n rows contributes such a product."""
    slope = (sum_xy - sum_x * sum_y / n**2) / (sum_xx - sum_x**2 / n**2)
    return through_the_means(slope, n, sum_x, sum_y)


@mistake("line_from_totals", see="book/optimisation.html#normal-equations")
def n_left_out(n, sum_x, sum_y, sum_xx, sum_xy):
    """Your slope does not use n. A product of two totals is n times too large to subtract from a single total."""
    return through_the_means(slope_from(1, sum_x, sum_y, sum_xx, sum_xy), n, sum_x, sum_y)


@mistake("backwards", see="book/simple-regression.html#regression-to-the-mean")
def line_solved_for_june():
    """You solved the first line for June. That line makes the misses in December small, so it is not the best line
    for the misses in June."""
    return "a"


@mistake("backwards", see="book/simple-regression.html#correlation")
def same_slope_both_ways():
    """The correlation is the same in both directions, but the slope is not, since the two spreads differ."""
    return "b"


@mistake("backwards", see="book/simple-regression.html#correlation")
def correlation_chosen():
    """That is the correlation. It is the slope only when both months are standardised."""
    return "d"


def misses(x, y, slope=None):
    """One row of misses for each forecast. The last has the least-squares slope, unless another is given."""
    slopes = [0, 1, np.polyfit(x, y, 1)[0] if slope is None else slope]
    return y - y.mean() - np.outer(slopes, x - x.mean())


def rmse(rows):
    return np.sqrt(np.mean(np.square(rows), axis=-1))


@mistake("forecast_errors", see="book/model.html#squared-loss")
def no_square_root(x, y):
    """You returned mean squared errors. The RMSE is their square root, which is in °C."""
    return rmse(misses(x, y)) ** 2


@mistake("forecast_errors", see="book/simple-regression.html#slope-formula")
def temperature_persists(x, y):
    """Your second forecast repeats the temperature. It should repeat the anomaly, since the two months have different
    means."""
    usual, _, line = misses(x, y)
    return rmse([usual, y - x, line])


@mistake("forecast_errors", see="book/model.html#squared-loss")
def root_of_the_sum(x, y):
    """You took the root of the sum of squared misses. The RMSE is the root of their mean."""
    return rmse(misses(x, y)) * np.sqrt(len(y))


@mistake("forecast_errors", see="book/model.html#squared-loss")
def divided_by_n_minus_one(x, y):
    """You divided by n - 1. The mean squared error divides by n."""
    return misses(x, y).std(axis=1, ddof=1)


@mistake("forecast_errors", see="book/model.html#squared-loss")
def root_of_the_loss(x, y):
    """You took the root of the loss, which divides by 2n. The mean squared error divides by n."""
    return rmse(misses(x, y)) / np.sqrt(2)


@mistake("forecast_errors", see="book/model.html#squared-loss")
def mean_absolute_miss(x, y):
    """You returned the mean size of the misses. Square first, then take the mean, and take the root last."""
    return np.abs(misses(x, y)).mean(axis=1)


@mistake("forecast_errors", see="book/simple-regression.html#correlation")
def line_with_the_correlation(x, y):
    """Your third forecast uses the correlation as its slope. The slope also depends on the two spreads."""
    return rmse(misses(x, y, np.corrcoef(x, y)[0, 1]))


@mistake("forecast_errors", see="book/simple-regression.html#regression-to-the-mean")
def line_with_the_other_slope(x, y):
    """Your third forecast uses the slope for predicting x from y. Here y is the month to be predicted."""
    return rmse(misses(x, y, np.polyfit(y, x, 1)[0]))


@mistake("forecast_errors", see="book/model.html#intercept-column")
def line_through_the_origin(x, y):
    """Your third forecast has no intercept, so its line is forced through the origin."""
    usual, persistence, _ = misses(x, y)
    return rmse([usual, persistence, y - x * (x @ y) / (x @ x)])


@mistake("forecast_errors", see="book/prerequisites.html#numpy-basics")
def centred_in_place(x, y):
    """Your errors are right, but you changed the caller's temperatures. An operator such as `-=` alters the array that
    was passed in."""
    x -= x.mean()
    return rmse(misses(x, y))


def waves_of(t, speeds, shapes=(np.sin, np.cos)):
    """Ones, then a pair of columns for each speed, which is in turns per month."""
    return np.column_stack([np.ones(len(t)), *(shape(2 * np.pi * speed * t) for speed in speeds for shape in shapes)])


def yearly(waves):
    return np.arange(1, waves + 1) / 12


@mistake("season_design", see="book/model.html#linear-in-parameters")
def time_in_years(t, waves):
    """Your first wave repeats every month. The chapter measures time in years, but here t is in months."""
    return waves_of(t, 12 * yearly(waves))


@mistake("season_design", see="book/model.html#intercept-column")
def no_ones(t, waves):
    """Your waves are right, but the column of ones is missing. Without it the fit must swing around 0 °C."""
    return waves_of(t, yearly(waves))[:, 1:]


@mistake("season_design", see="book/model.html#linear-in-parameters")
def counted_from_zero(t, waves):
    """Your waves are numbered from 0. Wave 0 is flat, and gives a column of zeros and a second column of ones."""
    return waves_of(t, np.arange(waves) / 12)


@mistake("season_design", see="book/model.html#linear-in-parameters")
def last_wave_missing(t, waves):
    """Your last wave is missing. Remember that `range` stops before its end."""
    return waves_of(t, yearly(waves - 1))


@mistake("season_design", see="book/model.html#linear-in-parameters")
def one_wave_repeated(t, waves):
    """Every pair of your columns is the same wave. Wave k should repeat k times in a year."""
    return waves_of(t, [1 / 12] * waves)


@mistake("season_design", see="book/model.html#linear-in-parameters")
def slower_waves(t, waves):
    """Your wave k repeats every k years. It should repeat k times in one year."""
    return waves_of(t, 1 / (144 * yearly(waves)))


@mistake("season_design", see="book/model.html#linear-in-parameters")
def cosine_first(t, waves):
    """Your columns are right, but in each pair the sine should come first."""
    return waves_of(t, yearly(waves), (np.cos, np.sin))


@mistake("season_design", see="book/model.html#linear-in-parameters")
def all_sines_first(t, waves):
    """Your columns are right, but you put all the sines before the cosines. Keep each wave's pair together."""
    X = waves_of(t, yearly(waves))
    return np.hstack([X[:, :1], X[:, 1::2], X[:, 2::2]])


@mistake("season_design", see="book/model.html#intercept-column")
def design_transposed(t, waves):
    """Your design is transposed. It needs one row for each time, and one column for each coefficient."""
    return waves_of(t, yearly(waves)).T


def in_months(angle):
    return angle * 6 / np.pi


@mistake("warmest_time", see="book/model.html#linear-in-parameters")
def negative_time(w):
    """For a peak late in the year your time is negative. The wave repeats, so give the same peak between 0 and 12."""
    return in_months(np.arctan2(w[1], w[2]))


@mistake("warmest_time", see="book/model.html#linear-in-parameters")
def signs_lost(w):
    """A ratio of the coefficients stays the same if both change sign, so it cannot tell the top of the wave from the
    bottom. Use both signs."""
    return in_months(np.arctan(w[1] / w[2]))


@mistake("warmest_time", see="book/model.html#linear-in-parameters")
def signs_lost_within_the_year(w):
    """For some waves you found the coldest time. A ratio of the coefficients stays the same if both change sign, so it
    cannot tell the top from the bottom."""
    return in_months(np.arctan(w[1] / w[2])) % 12


@mistake("warmest_time", see="book/model.html#linear-in-parameters")
def shift_for_peak(w):
    """You found the shift of the sine wave, or swapped the two coefficients. Try a wave that is only a cosine: when is
    its peak?"""
    return in_months(np.arctan2(w[2], w[1])) % 12


@mistake("warmest_time", see="book/model.html#linear-in-parameters")
def angle_for_time(w):
    """You returned the angle of the peak. Convert it to months: one full turn is one year."""
    return np.arctan2(w[1], w[2]) % (2 * np.pi)


def swept(X, y, w, divisors):
    """One round, in which each column's inner product with the residuals is divided by its own divisor."""
    w = w.copy()
    for j in range(len(w)):
        w[j] += X[:, j] @ (y - X @ w) / divisors[j]
    return w


def squares(X):
    return np.sum(X**2, axis=0)


@mistake("one_round", see="book/optimisation.html#gradient")
def old_residuals(X, y, w):
    """You worked out every change from the coefficients at the start of the round. After each change the residuals
    are different, so find them again."""
    return w + X.T @ (y - X @ w) / squares(X)


@mistake("one_round", see="book/optimisation.html#feature-scaling")
def columns_taken_as_standardised(X, y, w):
    """Your change is right only for a column whose mean square is 1. Each parabola has its own curvature, which
    depends on the size of its column."""
    return swept(X, y, w, np.full(len(w), len(y)))


@mistake("one_round", see="book/optimisation.html#gradient")
def n_on_one_side(X, y, w):
    """Each change is n times too small. The slope and the curvature of the parabola both divide by n, so it cancels."""
    return swept(X, y, w, len(y) * squares(X))


@mistake("one_round", see="book/optimisation.html#gradient-descent")
def changes_uphill(X, y, w):
    """Each change has the right size, but goes uphill. Check which way round you subtracted y and the fitted values."""
    return swept(X, y, w, -squares(X))


@mistake("one_round", see="book/optimisation.html#gradient")
def change_as_new_value(X, y, w):
    """You found how far each coefficient should move, but then used that as its new value. Add it to the old one."""
    w = w.copy()
    for j in range(len(w)):
        w[j] = X[:, j] @ (y - X @ w) / squares(X)[j]
    return w


@mistake("one_round", see="book/optimisation.html#normal-equations")
def other_columns_ignored(X, y, w):
    """You fitted y to each column alone. The other coefficients stay fixed, so fit only what they leave unexplained."""
    return X.T @ y / squares(X)


@mistake("one_round", see="book/optimisation.html#normal-equations")
def jump_to_the_bottom(X, y, w):
    """You returned the least-squares solution. One round changes one coefficient at a time, and usually stops short of
    the bottom of the bowl."""
    return np.linalg.lstsq(X, y, rcond=None)[0]


@mistake("one_round", see="book/prerequisites.html#numpy-basics")
def changed_in_place(X, y, w):
    """Your round is right, but you changed the caller's w or data on the way. A new name for an array is no copy."""
    w[:] = swept(X, y, w, squares(X))
    return w
