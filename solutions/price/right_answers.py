"""Other right answers to the price assignment. Each must get full marks."""

import statistics

import numpy as np

from autograder.checks import right_answer


@right_answer("fit_price")
def fit_price_by_inverse(area, bedrooms, price):
    X = np.array([[1, a, b] for a, b in zip(area, bedrooms, strict=True)])
    return list(np.linalg.inv(X.T @ X) @ X.T @ price)


@right_answer("fit_price")
def fit_price_by_qr(area, bedrooms, price):
    Q, R = np.linalg.qr(np.c_[np.ones_like(area), area, bedrooms])
    return np.linalg.solve(R, Q.T @ price)


@right_answer("fit_price")
def fit_price_by_covariances(area, bedrooms, price):
    covariance = np.cov([area, bedrooms, price])
    w_area, w_bedrooms = np.linalg.pinv(covariance[:2, :2]) @ covariance[:2, 2]
    return price.mean() - w_area * area.mean() - w_bedrooms * bedrooms.mean(), w_area, w_bedrooms


@right_answer("price_change")
def price_change_by_dot_product(w, extra_area, extra_bedrooms):
    return np.dot(w, [0, extra_area, extra_bedrooms])


@right_answer("price_change")
def price_change_between_two_houses(w, extra_area, extra_bedrooms):
    return float(w @ [1, 100 + extra_area, 3 + extra_bedrooms] - w @ [1, 100, 3])


@right_answer("effect_per_sd")
def effect_per_sample_sd(slopes, features):
    return [slope * statistics.stdev(column.tolist()) for slope, column in zip(slopes, features.T, strict=True)]


@right_answer("effect_per_sd")
def effect_from_squared_deviations(slopes, features):
    return np.diag(slopes) @ np.sqrt(np.mean((features - features.mean(axis=0)) ** 2, axis=0))


@right_answer("per_square_foot")
def per_exact_square_foot(per_square_metre):
    return per_square_metre * 0.3048**2


@right_answer("per_square_foot")
def per_square_foot_by_division(per_square_metre):
    return per_square_metre / 10.76


@right_answer("fit_ridge")
def fit_ridge_by_inverse(features, y, penalty):
    X = np.column_stack([np.ones(len(y)), features])
    penalised = np.eye(X.shape[1])
    penalised[0, 0] = 0
    return np.linalg.inv(X.T @ X + penalty * penalised) @ X.T @ y


@right_answer("fit_ridge")
def fit_ridge_by_extra_rows(features, y, penalty):
    n, k = features.shape
    X = np.block([[np.ones((n, 1)), features], [np.zeros((k, 1)), np.sqrt(penalty) * np.eye(k)]])
    return np.linalg.lstsq(X, np.append(y, np.zeros(k)), rcond=None)[0].tolist()


@right_answer("fit_ridge")
def fit_ridge_by_svd(features, y, penalty):
    U, d, Vt = np.linalg.svd(features - features.mean(axis=0), full_matrices=False)
    slopes = Vt.T @ (d / (d**2 + penalty) * (U.T @ (y - y.mean())))
    return [np.mean(y - features @ slopes), *slopes]


@right_answer("fix_slope")
def fix_slope_by_the_omitted_variable_formula(w, features, column, slope):
    X = np.column_stack([np.ones(len(features)), features])
    kept = [j for j in range(len(w)) if j != column + 1]
    return w[kept] + (w[column + 1] - slope) * (np.linalg.pinv(X[:, kept]) @ features[:, column])


@right_answer("fix_slope")
def fix_slope_by_the_normal_equations(w, features, column, slope):
    X = np.column_stack([np.ones(len(features)), features])
    short = np.delete(X, column + 1, axis=1)
    return list(np.linalg.solve(short.T @ short, short.T @ (X @ w - slope * features[:, column])))


@right_answer("ridge_towards")
def ridge_towards_by_the_gradient(features, y, penalty, guess):
    X = np.column_stack([np.ones(len(y)), features])
    charges = np.diag([0] + [penalty] * len(guess))
    return np.linalg.solve(X.T @ X + charges, X.T @ y + charges @ np.append(0, guess))


@right_answer("ridge_towards")
def ridge_towards_by_extra_rows(features, y, penalty, guess):
    n, k = features.shape
    X = np.block([[np.ones((n, 1)), features], [np.zeros((k, 1)), np.sqrt(penalty) * np.eye(k)]])
    return np.linalg.lstsq(X, np.append(y, np.sqrt(penalty) * guess), rcond=None)[0]
