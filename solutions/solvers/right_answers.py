"""Other right answers to the solvers assignment. Each must earn full marks."""

import numpy as np

from autograder.checks import right_answer


@right_answer("gradient")
def gradient_by_loops(X, y, w):
    errors = [row @ w - target for row, target in zip(X, y, strict=True)]
    return [sum(e * x for e, x in zip(errors, column, strict=True)) / len(y) for column in X.T]


@right_answer("gradient")
def gradient_by_central_differences(X, y, w):
    def loss(v):
        return np.mean((X @ v - y) ** 2) / 2

    return np.array([(loss(w + h) - loss(w - h)) / 2e-3 for h in 1e-3 * np.eye(len(w))])


@right_answer("gradient_descent")
def descent_as_a_geometric_series(X, y, step, iterations):
    shrink = np.eye(X.shape[1]) - step * X.T @ X / len(y)
    best = np.linalg.pinv(X) @ y
    return best - np.linalg.matrix_power(shrink, iterations) @ best


@right_answer("gradient_descent")
def descent_with_a_history(X, y, step, iterations):
    history = [[0] * X.shape[1]]
    while len(history) <= iterations:
        history.append(list(history[-1] + step * np.mean(X.T * (y - X @ history[-1]), axis=1)))
    return history[-1]


@right_answer("largest_stable_step")
def limit_by_singular_value(X):
    return 2 * len(X) / np.linalg.svd(X, compute_uv=False)[0] ** 2


@right_answer("largest_stable_step")
def limit_by_power_iteration(X):
    v = np.ones(X.shape[1])
    for _ in range(200):
        v = X.T @ (X @ v)
        v /= np.linalg.norm(v)
    return 2 / np.mean((X @ v) ** 2)


@right_answer("standardise")
def standardise_by_sample_sd(train, test):
    train, test = train.copy(), test.copy()
    for j in range(train.shape[1]):
        mean, sd = train[:, j].mean(), train[:, j].std(ddof=1)
        train[:, j], test[:, j] = (train[:, j] - mean) / sd, (test[:, j] - mean) / sd
    return [train.tolist(), test.tolist()]


@right_answer("standardise")
def standardise_with_a_guard(train, test):
    scaled = (np.vstack([train, test]) - train.mean(axis=0)) / (train.std(axis=0) + 1e-8)
    return np.split(scaled, [len(train)])


@right_answer("minibatch_sgd")
def sgd_row_by_row(X, y, step, batches):
    w = np.zeros(X.shape[1])
    for batch in batches:
        w += step * sum((y[i] - X[i] @ w) * X[i] for i in batch) / len(batch)
    return list(w)


@right_answer("minibatch_sgd")
def sgd_by_row_weights(X, y, step, batches):
    w = np.zeros(X.shape[1])
    for batch in batches:
        w -= step * (np.bincount(batch, minlength=len(y)) / batch.size * (X @ w - y)) @ X
    return w


@right_answer("fit_accurately")
def lstsq_on_columns_of_unit_length(X, y):
    lengths = np.linalg.norm(X, axis=0)
    return np.linalg.lstsq(X / lengths, y, rcond=None)[0] / lengths


@right_answer("fit_accurately")
def pinv_on_columns_scaled_by_their_largest_entry(X, y):
    largest = np.abs(X).max(axis=0)
    return np.linalg.pinv(X / largest) @ y / largest


@right_answer("fit_accurately")
def svd_with_no_cut_off(X, y):
    U, d, Vt = np.linalg.svd(X, full_matrices=False)
    return Vt.T @ (U.T @ y / d)


@right_answer("fit_accurately")
def qr_with_back_substitution(X, y):
    R = np.linalg.qr(np.column_stack([X, y]), mode="r")
    w = np.zeros(X.shape[1])
    for j in reversed(range(len(w))):
        w[j] = (R[j, -1] - R[j, :-1] @ w) / R[j, j]
    return w.tolist()


@right_answer("steps_needed")
def steps_needed_by_a_matrix_norm(X, step, fraction):
    factor = np.linalg.norm(np.eye(X.shape[1]) - step * X.T @ X / len(X), 2)
    if not factor < 1:
        raise ValueError("This step diverges.")
    return np.ceil(np.log2(fraction) / np.log2(factor))


@right_answer("steps_needed")
def steps_needed_from_the_two_extremes(X, step, fraction):
    steepest, *_, flattest = np.linalg.svd(X, compute_uv=False) ** 2 / len(X)
    if step >= 2 / steepest:
        raise ValueError("This step diverges.")
    return int(np.log(fraction) // np.log(max(1 - step * flattest, step * steepest - 1))) + 1


@right_answer("best_step")
def best_step_as_a_regression(X, y, w):
    too_high = X @ w - y
    direction = X @ (X.T @ too_high / len(y))
    return np.linalg.lstsq(direction[:, None], too_high, rcond=None)[0][0]


@right_answer("best_step")
def best_step_from_a_parabola(X, y, w):
    g = X.T @ (X @ w - y) / len(y)
    square, linear, _ = np.polyfit([-1, 0, 1], [np.mean((X @ (w - t * g) - y) ** 2) for t in (-1, 0, 1)], 2)
    return -linear / (2 * square)
