"""Other right answers to the el-nino assignment. Each must get full marks."""

import math

import numpy as np

from autograder.checks import right_answer


@right_answer("hand_forecast")
def forecast_to_one_decimal():
    return 24


@right_answer("hand_forecast")
def forecast_from_a_rounded_slope():
    return np.float64(22.7 + 0.52 * 2.6)


@right_answer("backwards")
def capital_letter():
    return "C"


@right_answer("backwards")
def letter_in_brackets():
    return "(c)"


@right_answer("line_from_totals")
def line_by_the_normal_equations(n, sum_x, sum_y, sum_xx, sum_xy):
    return np.linalg.solve([[n, sum_x], [sum_x, sum_xx]], [sum_y, sum_xy])


@right_answer("line_from_totals")
def line_by_cramers_rule(n, sum_x, sum_y, sum_xx, sum_xy):
    determinant = n * sum_xx - sum_x * sum_x
    return (sum_y * sum_xx - sum_x * sum_xy) / determinant, (n * sum_xy - sum_x * sum_y) / determinant


@right_answer("line_from_totals")
def line_by_inverse(n, sum_x, sum_y, sum_xx, sum_xy):
    return list(np.linalg.inv(np.array([[n, sum_x], [sum_x, sum_xx]]) / n) @ [sum_y / n, sum_xy / n])


@right_answer("forecast_errors")
def errors_by_polyfit(x, y):
    forecasts = [y.mean(), x + (y.mean() - x.mean()), np.polyval(np.polyfit(x, y, 1), x)]
    return tuple(math.sqrt(sum((y - forecast) ** 2) / len(y)) for forecast in forecasts)


@right_answer("forecast_errors")
def errors_from_spreads(x, y):
    return np.array([y.std(), (y - x).std(), y.std() * np.sqrt(1 - np.corrcoef(x, y)[0, 1] ** 2)])


@right_answer("season_design")
def design_row_by_row(t, waves):
    rows = []
    for time in t:
        row = [1]
        for k in range(1, waves + 1):
            row += [math.sin(math.pi * k * time / 6), math.cos(math.pi * k * time / 6)]
        rows.append(row)
    return rows


@right_answer("season_design")
def design_by_slices(t, waves):
    angles = np.radians(30 * np.outer(t % 12, np.arange(1, waves + 1)))
    X = np.ones((len(t), 2 * waves + 1))
    X[:, 1::2], X[:, 2::2] = np.sin(angles), np.cos(angles)
    return X


@right_answer("warmest_time")
def warmest_by_search(w):
    times = np.arange(0, 12, 0.01)
    return times[np.argmax(w[1] * np.sin(np.pi * times / 6) + w[2] * np.cos(np.pi * times / 6))]


@right_answer("warmest_time")
def warmest_from_the_shift(w):
    return round((3 - math.degrees(math.atan2(w[2], w[1])) / 30) % 12, 2)


@right_answer("warmest_time")
def warmest_by_arccos(w):
    time = math.acos(w[2] / math.hypot(w[1], w[2])) * 6 / math.pi
    return time if w[1] >= 0 else 12 - time


@right_answer("one_round")
def round_by_the_normal_equations(X, y, w):
    products, targets, new = X.T @ X, X.T @ y, list(w)
    for j, row in enumerate(products):
        others = sum(row[k] * new[k] for k in range(len(new)) if k != j)
        new[j] = (targets[j] - others) / row[j]
    return new


@right_answer("one_round")
def round_by_small_regressions(X, y, w):
    w = w.copy()
    for j in range(len(w)):
        w[j] = 0
        w[j] = np.linalg.lstsq(X[:, [j]], y - X @ w, rcond=None)[0][0]
    return w


@right_answer("one_round")
def round_by_parabolas_through_three_losses(X, y, w):
    moves = [-1, 0, 1]
    for direction in np.eye(len(w)):
        a, b, _ = np.polyfit(moves, [np.sum((X @ (w + move * direction) - y) ** 2) for move in moves], 2)
        w = w - b / (2 * a) * direction
    return w
