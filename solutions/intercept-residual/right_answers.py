"""Other right answers to the intercept-residual assignment. Each must get full marks."""

import matplotlib.pyplot as plt
import numpy as np

from autograder.checks import right_answer


@right_answer("add_intercept")
def add_intercept_by_insertion(features):
    return np.insert(features.reshape(len(features), -1), 0, 1, axis=1)


@right_answer("add_intercept")
def add_intercept_row_by_row(features):
    return [[1, *np.atleast_1d(row)] for row in features]


@right_answer("fit_ols")
def fit_ols_by_inverse(X, y):
    return np.linalg.inv(X.T @ X) @ X.T @ y


@right_answer("fit_ols")
def fit_ols_by_qr(X, y):
    Q, R = np.linalg.qr(X)
    return np.linalg.solve(R, Q.T @ y).tolist()


@right_answer("residuals")
def residuals_by_projection(X, y):
    return (np.eye(len(y)) - X @ np.linalg.inv(X.T @ X) @ X.T) @ y


@right_answer("residuals")
def residuals_row_by_row(X, y):
    w = np.linalg.pinv(X) @ y
    return [observed - row @ w for row, observed in zip(X, y, strict=True)]


@right_answer("hat_matrix")
def hat_matrix_by_svd(X):
    U, d, _ = np.linalg.svd(X, full_matrices=False)
    basis = U[:, d > 1e-10 * d[0]]
    return basis @ basis.T


@right_answer("hat_matrix")
def hat_matrix_by_pseudoinverse_of_gram(X):
    return X @ np.linalg.pinv(X.T @ X) @ X.T


@right_answer("hat_matrix")
def hat_matrix_by_fitting_the_identity(X):
    return X @ np.linalg.lstsq(X, np.eye(len(X)), rcond=None)[0]


@right_answer("hat_matrix")
def hat_matrix_by_gram_schmidt(X):
    H = np.zeros((len(X), len(X)))
    for column in X.T:
        new = column - H @ column
        if np.linalg.norm(new) > 1e-8 * np.linalg.norm(column):
            H += np.outer(new, new) / (new @ new)
    return H


@right_answer("r_squared")
def r_squared_from_mean_errors(y, y_hat, baseline):
    model, naive = np.mean(np.square(y_hat - y)), np.mean(np.square(baseline - y))
    return (naive - model) / naive


@right_answer("r_squared")
def r_squared_in_plain_python(y, y_hat, baseline):
    return 1 - sum((a - b) ** 2 for a, b in zip(y, y_hat, strict=True)) / sum((a - baseline) ** 2 for a in y)


@right_answer("no_intercept_example")
def example_of_two_points():
    return [-1, 1], [5, 6]


@right_answer("no_intercept_example")
def example_with_noise():
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 1, 50)
    return x[:, None], 100 + x + rng.normal(size=50)


@right_answer("miscalibrated")
def miscalibrated_by_reflection(y):
    return 2 * y.mean() - y


@right_answer("miscalibrated")
def miscalibrated_by_stretching(y):
    return [3 * value + 100 for value in y]


@right_answer("plot_calibration")
def plot_with_an_endless_line(y, y_hat):
    figure, ax = plt.subplots()
    ax.plot(y, y_hat, "o")
    ax.axline((0, 0), slope=1)
    ax.set(xlabel="$y$", ylabel=r"$\hat y$")
    return figure, ax


@right_answer("plot_calibration")
def plot_through_pyplot(y, y_hat):
    plt.figure()
    for observed, predicted in zip(y, y_hat, strict=True):
        plt.plot(predicted, observed, "k.")
    plt.plot(y, y)
    plt.xlabel("Prediction of the true value")
    plt.ylabel("What happened")
    return plt.gca()


@right_answer("fit_through_point")
def fit_through_point_by_a_multiplier(features, y, point, value):
    X, row = np.column_stack([np.ones(len(y)), features]), np.append(1, point)
    system = np.block([[X.T @ X, row[:, None]], [row, 0]])
    return np.linalg.solve(system, np.append(X.T @ y, value))[:-1]


@right_answer("fit_through_point")
def fit_through_point_by_pinv(features, y, point, value):
    slopes = np.linalg.pinv(features - point) @ (y - value)
    return [value - np.sum(point * slopes), *slopes]


@right_answer("with_r_squared")
def with_r_squared_from_the_old_score(X, y, target):
    y_hat = X @ np.linalg.pinv(X) @ y
    old = np.corrcoef(y, y_hat)[0, 1] ** 2
    return list(y_hat + (y - y_hat) * np.sqrt((1 / target - 1) / (1 / old - 1)))


@right_answer("with_r_squared")
def with_r_squared_from_another_direction(X, y, target):
    y_hat = X @ np.linalg.lstsq(X, y, rcond=None)[0]
    orthogonal = np.linalg.svd(X)[0][:, -1]
    return y_hat + orthogonal * np.linalg.norm(y_hat - y.mean()) * np.sqrt(1 / target - 1)
