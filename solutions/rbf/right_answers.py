"""Other right answers to the rbf assignment. Each must get full marks."""

import itertools
import math

import numpy as np

from autograder.checks import right_answer


def bumps(x, centres, width):
    return np.exp(-0.5 * np.square(np.subtract.outer(x, centres) / width))


@right_answer("rbf_design")
def rbf_design_in_plain_python(x, centres, width):
    return [[math.exp(-0.5 * ((point - centre) / width) ** 2) for centre in centres] for point in x]


@right_answer("rbf_design")
def rbf_design_from_the_expanded_square(x, centres, width):
    squared = np.add.outer(x**2, centres**2) - 2 * np.outer(x, centres)
    return 1 / np.exp(squared / 2 / width / width)


@right_answer("holdout_grid")
def holdout_grid_by_normal_equations(x_train, y_train, x_val, y_val, counts, widths):
    errors = np.zeros((len(counts), len(widths)))
    for (i, count), (j, width) in itertools.product(enumerate(counts), enumerate(widths)):
        centres = min(x_train) + np.ptp(x_train) * np.arange(count) / (count - 1)
        X = bumps(x_train, centres, width)
        r = y_val - bumps(x_val, centres, width) @ np.linalg.inv(X.T @ X) @ X.T @ y_train
        errors[i, j] = r @ r / len(r)
    return errors


@right_answer("holdout_grid")
def holdout_grid_as_lists(x_train, y_train, x_val, y_val, counts, widths):
    rows = []
    for count in counts:
        centres = np.linspace(max(x_train), min(x_train), count)
        smoothers = [bumps(x_val, centres, width) @ np.linalg.pinv(bumps(x_train, centres, width)) for width in widths]
        rows.append([float(np.square(smoother @ y_train - y_val).mean()) for smoother in smoothers])
    return rows


@right_answer("cv_error")
def cv_error_row_by_row(x, y, centres, width, folds):
    X, total = bumps(x, centres, width), 0
    for row, observed, label in zip(X, y, folds, strict=True):
        kept = folds != label
        total += (observed - row @ np.linalg.solve(X[kept].T @ X[kept], X[kept].T @ y[kept])) ** 2
    return total / len(y)


@right_answer("cv_error")
def cv_error_from_the_hat_matrix(x, y, centres, width, folds):
    Q, _ = np.linalg.qr(bumps(x, centres, width))
    maker = np.eye(len(y)) - Q @ Q.T
    return np.mean(np.linalg.solve(maker * np.equal.outer(folds, folds), maker @ y) ** 2)


@right_answer("extrapolate")
def extrapolate_by_normal_equations(x, y, centres, width, degree, x_new):
    bases = [lambda t: bumps(t, centres, width), lambda t: np.vander(t, degree + 1, increasing=True)]
    return [basis(x_new) @ np.linalg.inv(basis(x).T @ basis(x)) @ basis(x).T @ y for basis in bases]


@right_answer("extrapolate")
def extrapolate_by_chebyshev(x, y, centres, width, degree, x_new):
    rbf = bumps(x_new, centres, width) @ np.linalg.pinv(bumps(x, centres, width)) @ y
    return np.array([rbf, np.polynomial.Chebyshev.fit(x, y, degree)(x_new)])


@right_answer("periodic_design")
def periodic_design_by_rounding(x, centres, width, period):
    apart = np.subtract.outer(x, centres)
    return np.exp(-0.5 * ((apart - period * np.round(apart / period)) / width) ** 2)


@right_answer("periodic_design")
def periodic_design_by_angles(x, centres, width, period):
    turn = np.exp(2j * np.pi * np.subtract.outer(x, centres) / period)
    return np.exp(-0.5 * (np.angle(turn) * period / (2 * np.pi * width)) ** 2).tolist()


@right_answer("forecast_error")
def forecast_error_by_masks(X, y, first, horizon):
    rows, total = np.arange(len(y)), 0
    for t in rows[first:]:
        past = rows <= t - horizon
        total += (X[t] @ np.linalg.pinv(X[past]) @ y[past] - y[t]) ** 2
    return total / (len(y) - first)


@right_answer("forecast_error")
def forecast_error_by_running_sums(X, y, first, horizon):
    grams, pulls = np.cumsum(X[:, :, None] * X[:, None, :], axis=0), np.cumsum(X * y[:, None], axis=0)
    forecasts = [X[t] @ np.linalg.solve(grams[t - horizon], pulls[t - horizon]) for t in range(first, len(y))]
    return float(np.mean((y[first:] - forecasts) ** 2))
