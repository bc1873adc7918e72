"""Other right answers to the study assignment. Each must earn full marks."""

import numpy as np

from autograder.checks import right_answer


@right_answer("study_design")
def design_row_by_row_against_the_last_group(x1, x2, group, model):
    rows = []
    for a, b, g in zip(x1, x2, group, strict=True):
        if model in ("linear", "quadratic"):
            row = [a, b] + [a * a, b * b] * (model == "quadratic")
        else:
            row = [np.exp(-0.5 * ((a + 3 - 6 * k / 11) / 0.55) ** 2) for k in range(12)]
            row += [b, b * b] + [a * b] * (model == "interaction")
        rows.append([*row, g == 0, g == 1, g == 2, 1])
    return rows


@right_answer("study_design")
def design_with_cell_means_and_standardised_columns(x1, x2, group, model):
    if model in ("rbf", "interaction"):
        others = np.c_[np.exp(-(np.subtract.outer(x1, np.linspace(3, -3, 12)) ** 2) / 0.605), x2, x2**2]
    else:
        others = np.c_[x1, x2] if model == "linear" else np.c_[x1, x1**2, x2, x2**2]
    if model == "interaction":
        others = np.c_[others, x1 * x2]
    return np.c_[(others - others.mean(axis=0)) / others.std(axis=0), np.eye(4)[group]]


@right_answer("compare_models")
def comparison_by_normal_equations(designs, y, train, held_out):
    result = {}
    for name in sorted(designs):
        X = designs[name]
        w = np.linalg.solve(X[train].T @ X[train], X[train].T @ y[train])
        result[name] = [sum((y[i] - X[i] @ w) ** 2 for i in rows) / len(rows) for rows in (train, held_out)]
    return result


@right_answer("compare_models")
def comparison_by_pinv(designs, y, train, held_out):
    def score(X, rows):
        return np.linalg.norm(X[rows] @ np.linalg.pinv(X[train]) @ y[train] - y[rows]) ** 2 / rows.size

    return {name: np.array([score(X, train), score(X, held_out)]) for name, X in designs.items()}


@right_answer("funnel")
def funnel_as_a_cosine(fitted, residuals):
    a, b = fitted - fitted.mean(), abs(residuals) - abs(residuals).mean()
    return a @ b / np.sqrt((a @ a) * (b @ b))


@right_answer("funnel")
def funnel_as_a_standardised_slope(fitted, residuals):
    return np.polyfit(fitted, np.abs(residuals), 1)[0] * fitted.std() / np.abs(residuals).std()


@right_answer("curvature")
def curvature_as_a_squared_t_statistic(X, y):
    Z = np.c_[X, (X @ np.linalg.pinv(X) @ y) ** 2]
    inverse = np.linalg.inv(Z.T @ Z)
    w = inverse @ Z.T @ y
    return w[-1] ** 2 / (np.sum((y - Z @ w) ** 2) / (len(y) - len(w)) * inverse[-1, -1])


@right_answer("curvature")
def curvature_by_qr(X, y):
    Q = np.linalg.qr(X)[0]
    rotated = np.linalg.qr(np.c_[X, (Q @ Q.T @ y) ** 2], mode="complete")[0].T @ y
    return rotated[X.shape[1]] ** 2 / np.mean(rotated[X.shape[1] + 1 :] ** 2)


@right_answer("count_outliers")
def outliers_by_centred_sample_z_scores(residuals):
    return len([z for z in (residuals - residuals.mean()) / residuals.std(ddof=1) if abs(z) >= 3])


@right_answer("count_outliers")
def outliers_by_squares(residuals):
    return np.count_nonzero(residuals**2 > 9 * np.mean(residuals**2))


def statistics(X, y):
    fitted = X @ np.linalg.pinv(X) @ y
    r = y - fitted
    return r / r.std(), curvature_by_qr(X, y), funnel_as_a_cosine(fitted, r), r[1:] @ r[:-1] / (r @ r)


@right_answer("diagnose")
def diagnosis_at_the_near_edge_in_reverse_order(X, y):
    z, f, spread, lag = statistics(X, y)
    alarms = {"outliers": np.mean(abs(z) > 3) > 0.01, "correlated": abs(lag) > 0.1, "funnel": abs(spread) > 0.1}
    return next((fault for fault, alarm in alarms.items() if alarm), "curvature" if f > 4 else "ok")


@right_answer("diagnose")
def diagnosis_at_the_far_edge_of_the_table(X, y):
    z, f, spread, lag = statistics(X, y)
    scores = {"curvature": f / 100, "funnel": spread / 0.5, "correlated": lag / 0.7}
    scores |= {"outliers": np.mean(abs(z) > 3) / 0.03, "ok": 1}
    return max(scores, key=scores.get)


@right_answer("diagnose")
def diagnosis_by_other_tests(X, y):
    z, f, _, _ = statistics(X, y)
    low, high = np.array_split(z[np.argsort(X @ np.linalg.pinv(X) @ y)], 2)
    if np.mean(z**4) > 5:
        return "outliers"
    if np.mean(np.diff(z) ** 2) < 1.5:  # Durbin-Watson
        return "correlated"
    if high.var() > 2 * low.var():
        return "funnel"
    return "curvature" if f > 10 else "ok"


@right_answer("shared_error")
def shared_error_pair_by_pair(residuals, mixtures):
    rows = range(len(residuals))
    products = [residuals[i] * residuals[k] for i in rows for k in range(i) if mixtures[i] == mixtures[k]]
    return sum(products) / len(products) * len(residuals) / (residuals @ residuals)


@right_answer("shared_error")
def shared_error_from_totals(residuals, mixtures):
    totals, counts = np.bincount(mixtures, residuals), np.bincount(mixtures)
    return float((totals @ totals - residuals @ residuals) / (counts @ (counts - 1)) / np.mean(residuals**2))


@right_answer("safety_margin")
def safety_margin_by_trying_each_shortfall(predicted, actual, mixtures, allowed):
    shortfall = predicted - actual
    return min(margin for margin in shortfall if len(set(mixtures[shortfall > margin])) <= allowed)


@right_answer("safety_margin")
def safety_margin_from_the_lowest_residuals(predicted, actual, mixtures, allowed):
    lowest = {}
    for label, residual in zip(mixtures, actual - predicted, strict=True):
        lowest[label] = min(residual, lowest.get(label, np.inf))
    return -np.sort(list(lowest.values()))[allowed]
