"""Other right answers to the inference assignment. Each must earn full marks."""

import numpy as np

from autograder.checks import right_answer


@right_answer("standard_errors")
def standard_errors_by_pinv(X, y):
    solver = np.linalg.pinv(X)
    s = np.linalg.norm(y - X @ solver @ y) / np.sqrt(len(y) - np.linalg.matrix_rank(X))
    return [s * np.linalg.norm(row) for row in solver]


@right_answer("standard_errors")
def standard_errors_by_svd(X, y):
    U, d, Vt = np.linalg.svd(X)
    return np.sqrt(np.mean((U.T @ y)[len(d) :] ** 2) * np.sum((Vt.T / d) ** 2, axis=1))


@right_answer("leverage")
def leverage_by_the_whole_matrix(X):
    return np.diag(X @ np.linalg.inv(X.T @ X) @ X.T)


@right_answer("leverage")
def leverage_row_by_row(X):
    return [float(row @ np.linalg.solve(X.T @ X, row)) for row in X]


@right_answer("robust_standard_errors")
def hc3_by_leaving_rows_out(X, y):
    w = np.linalg.pinv(X) @ y
    shifts = [np.linalg.pinv(np.delete(X, i, axis=0)) @ np.delete(y, i) - w for i in range(len(y))]
    return np.linalg.norm(shifts, axis=0).tolist()


@right_answer("robust_standard_errors")
def hc3_by_diagonal_matrix(X, y):
    solver = np.linalg.solve(X.T @ X, X.T)
    annihilator = np.eye(len(y)) - X @ solver
    middle = np.diag((annihilator @ y) ** 2 / annihilator.diagonal() ** 2)
    return (solver @ middle @ solver.T).diagonal() ** 0.5


@right_answer("fit_wls")
def wls_by_normal_equations(X, y, variances):
    W = np.diag(1 / variances)
    return np.linalg.inv(X.T @ W @ X) @ X.T @ W @ y


@right_answer("fit_wls")
def wls_by_qr_with_normalised_weights(X, y, variances):
    factors = np.sqrt(variances.min() / variances)
    Q, R = np.linalg.qr((X.T * factors).T)
    return list(np.linalg.solve(R, Q.T @ (factors * y)))


@right_answer("fit_huber")
def huber_by_gradient_descent(X, y, delta):
    w, step = np.zeros(X.shape[1]), 1 / np.linalg.norm(X, 2) ** 2
    for _ in range(2000):
        w += step * X.T @ np.clip(y - X @ w, -delta, delta)
    return w


@right_answer("fit_huber")
def huber_by_clipping_residuals(X, y, delta):
    solver = np.linalg.pinv(X)
    w = solver @ y
    for _ in range(200):
        w = w + solver @ np.clip(y - X @ w, -delta, delta)
    return w.tolist()


@right_answer("fit_huber")
def huber_by_reweighting_with_a_loose_tolerance(X, y, delta):
    w = np.zeros(X.shape[1])
    for _ in range(30):
        weights = np.minimum(1, delta / (np.abs(y - X @ w) + 1e-8))
        previous, w = w, np.linalg.solve((X.T * weights) @ X, (X.T * weights) @ y)
        if np.max(np.abs(w - previous)) < 1e-4:
            break
    return w


@right_answer("vif")
def vif_by_regressions(features):
    result = []
    for j, target in enumerate(features.T):
        others = np.column_stack([np.delete(features, j, axis=1), np.ones(len(target))])
        fitted = others @ np.linalg.lstsq(others, target, rcond=None)[0]
        result.append(1 / (1 - np.corrcoef(fitted, target)[0, 1] ** 2))
    return result


@right_answer("vif")
def vif_as_a_ratio_of_variances(features):
    centred = features - features.mean(axis=0)
    return np.sum(np.linalg.pinv(centred) ** 2, axis=1) * np.sum(centred**2, axis=0)


@right_answer("true_wls_errors")
def true_errors_by_a_sandwich(X, assumed, actual):
    W = np.diag(1 / assumed)
    bread = np.linalg.inv(X.T @ W @ X)
    return np.sqrt(np.diag(bread @ X.T @ W @ np.diag(actual) @ W @ X @ bread))


@right_answer("true_wls_errors")
def true_errors_from_divided_rows(X, assumed, actual):
    recipe = np.linalg.pinv(X / np.sqrt(assumed)[:, None])
    return list(np.linalg.norm(recipe * np.sqrt(actual / assumed), axis=1))


@right_answer("combination_error")
def combination_error_from_the_covariance(X, y, c):
    bread = np.linalg.inv(X.T @ X)
    H = X @ bread @ X.T
    row_variances = ((y - H @ y) / (1 - np.diag(H))) ** 2
    return float(np.sqrt(c @ bread @ X.T @ np.diag(row_variances) @ X @ bread @ c))


@right_answer("combination_error")
def combination_error_by_leaving_rows_out(X, y, c):
    without = [np.linalg.pinv(np.delete(X, i, axis=0)) @ np.delete(y, i) for i in range(len(y))]
    return np.linalg.norm((without - np.linalg.pinv(X) @ y) @ c)
