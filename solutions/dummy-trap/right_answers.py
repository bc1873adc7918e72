"""Other right answers to the dummy-trap assignment. Each must get full marks."""

import numpy as np

from autograder.checks import right_answer


@right_answer("one_hot")
def one_hot_from_the_identity(labels, levels, drop_first):
    return np.eye(len(levels), dtype=int)[[levels.index(label) for label in labels], int(drop_first) :]


@right_answer("one_hot")
def one_hot_as_lists_of_booleans(labels, levels, drop_first):
    if set(labels) - set(levels):
        raise ValueError("unknown label")
    return [[label == level for level in levels[drop_first:]] for label in labels]


@right_answer("is_identifiable")
def is_identifiable_by_singular_values(X):
    d = np.linalg.svd(X, compute_uv=False)
    return len(d) == X.shape[1] and bool(d[-1] > 1e-10 * d[0])


@right_answer("is_identifiable")
def is_identifiable_by_left_inverse(X):
    return np.allclose(np.linalg.pinv(X) @ X, np.eye(X.shape[1]))


@right_answer("null_direction")
def null_direction_by_eigenvectors(X):
    return -1000 * np.linalg.eigh(X.T @ X)[1][:, 0]


@right_answer("null_direction")
def null_direction_by_projection(X):
    onto_null_space = np.eye(X.shape[1]) - np.linalg.pinv(X) @ X
    return max(onto_null_space.tolist(), key=np.linalg.norm)


@right_answer("min_norm_fit")
def min_norm_fit_by_pseudoinverse(X, y):
    return np.linalg.pinv(X) @ y


@right_answer("min_norm_fit")
def min_norm_fit_by_pseudoinverse_of_gram(X, y):
    return np.linalg.pinv(X.T @ X) @ X.T @ y


@right_answer("min_norm_fit")
def min_norm_fit_by_svd(X, y):
    U, d, Vt = np.linalg.svd(X, full_matrices=False)
    return sum(u @ y / value * v for u, value, v in zip(U.T, d, Vt, strict=True) if value > 1e-10 * d[0]).tolist()


@right_answer("same_predictions")
def same_predictions_far_away(X, w):
    return w - 10_000 * np.linalg.eigh(X.T @ X)[1][:, 0]


@right_answer("same_predictions")
def same_predictions_by_regressing_a_column(X, w):
    for j, column in enumerate(X.T):
        others = np.delete(X, j, axis=1)
        weights = np.linalg.lstsq(others, column, rcond=None)[0]
        if np.allclose(others @ weights, column):
            return list(w + 0.1 * np.insert(weights, j, -1))
    raise ValueError("the columns are independent")


@right_answer("to_reference_coding")
def to_reference_coding_by_unpacking(w):
    intercept, first, *others = w
    return [intercept + first] + [effect - first for effect in others]


@right_answer("to_reference_coding")
def to_reference_coding_by_matching_predictions(w):
    coding = np.eye(len(w) - 1)
    coding[:, 0] = 1
    return np.linalg.solve(coding, w[0] + w[1:])


@right_answer("to_shortest")
def to_shortest_by_a_fit_to_one_row_per_level(w):
    rows = np.column_stack([np.ones(len(w)), np.eye(len(w))])
    return np.linalg.pinv(rows) @ [w[0], *(w[0] + w[1:])]


@right_answer("to_shortest")
def to_shortest_by_removing_the_null_direction(w):
    any_fit, v = np.insert(w, 1, 0), np.array([1] + [-1] * len(w))
    return list(any_fit - v * (v @ any_fit) / (v @ v))


@right_answer("can_report")
def can_report_by_every_null_direction(X, c):
    null_directions = np.linalg.svd(X)[2][np.linalg.matrix_rank(X) :]
    return bool(np.all(np.abs(null_directions @ c) < 1e-8))


@right_answer("can_report")
def can_report_by_fitting_the_rows(X, c):
    return np.allclose(X.T @ np.linalg.lstsq(X.T, c, rcond=None)[0], c)
