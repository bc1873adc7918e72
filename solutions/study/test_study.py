"""Checks for the study assignment."""

from statistics import NormalDist

import numpy as np
import pytest

from autograder.checks import expect_close, numbers


def spread_out(rng, low, high, n):
    """One value from each of n equal slices of the range, in random order, so that there are no gaps."""
    return low + (high - low) * (rng.permutation(n) + rng.uniform(0.1, 0.9, n)) / n


def orthonormal_basis(X):
    """A basis for the column space that does not depend on the units of the columns."""
    sizes = np.max(np.abs(X), axis=0, initial=1e-300)
    U, d, _ = np.linalg.svd(X / sizes, full_matrices=False)
    return U[:, d > 1e-9]


def spans(basis, columns):
    return np.max(np.abs(columns - basis @ (basis.T @ columns))) < 1e-6


def expect_design(student, reference, rng, model, n):
    x1, x2 = spread_out(rng, -2.9, 2.8, n), spread_out(rng, -1.5, 2, n)
    group = rng.permutation(np.concatenate([np.arange(12) % 4, rng.integers(0, 4, n - 12)]))
    got = numbers(student.study_design(x1, x2, group, model), (n, None), what=f"The {model} design")
    want = np.asarray(reference.study_design(x1, x2, group, model))
    basis, yours = orthonormal_basis(got), f"Your {model} design"
    columns, rank = got.shape[1], basis.shape[1]
    has_intercept, has_groups = spans(basis, np.ones(n)), spans(basis, np.eye(4)[group])
    indicators = sum(any(np.array_equal(column, group == level) for column in got.T) for level in range(4))
    trapped = indicators == 4 and np.any(np.all(got == 1, axis=0))
    cause = "you kept every level and an intercept" if trapped else "some column repeats the others"
    assert rank == columns, f"{yours} has {columns} columns but rank {rank}: {cause}."
    assert has_intercept, f"{yours} has no intercept: no combination of its columns is constant."
    assert has_groups, f"{yours} cannot give each of the four groups its own level."
    assert columns == want.shape[1], f"{yours} has {columns} columns, which is not the number in the table."
    terms = {"x1": x1, "x2": x2, "the square of x1": x1**2, "the square of x2": x2**2, "x1 times x2": x1 * x2}
    for name, term in terms.items():
        is_in_the_table = any(np.allclose(term, column) for column in want.T)
        assert spans(basis, term) or not is_in_the_table, f"{yours} has the right size, but lacks {name}."
    assert spans(basis, want), f"{yours} has the right size, but its bumps do not have the table's centres and width."


@pytest.mark.visible
@pytest.mark.question("study_design")
def test_linear_design(student, reference, rng):
    """Builds the linear design, with full rank and the right column space."""
    expect_design(student, reference, rng, "linear", int(rng.integers(36, 44)))


@pytest.mark.visible
@pytest.mark.question("study_design")
def test_quadratic_design(student, reference, rng):
    """Builds the quadratic design, with full rank and the right column space."""
    expect_design(student, reference, rng, "quadratic", int(rng.integers(36, 44)))


@pytest.mark.visible
@pytest.mark.question("study_design")
def test_rbf_design(student, reference, rng):
    """Builds the rbf design, with full rank and the right column space."""
    expect_design(student, reference, rng, "rbf", int(rng.integers(36, 44)))


@pytest.mark.visible
@pytest.mark.question("study_design")
def test_interaction_design(student, reference, rng):
    """Builds the interaction design, with full rank and the right column space."""
    expect_design(student, reference, rng, "interaction", int(rng.integers(36, 44)))


@pytest.mark.question("study_design")
def test_designs_on_more_rows(student, reference, rng):
    """Builds all four designs for a larger sample."""
    for model in ("linear", "quadratic", "rbf", "interaction"):
        expect_design(student, reference, rng, model, int(rng.integers(80, 120)))


def rival_designs(rng, n, names, intercept):
    columns = rng.normal(1, rng.uniform(0.5, 3, 6), (n, 6))
    y = 5 + columns @ rng.uniform(0.5, 2, 6) + rng.normal(0, 1, n)
    if intercept:
        columns[:, 0] = 1
    widths = rng.choice([2, 3, 4, 5], len(names), replace=False)
    return {name: columns[:, :width].copy() for name, width in zip(names, widths, strict=True)}, y


def expect_comparison(student, reference, *arguments):
    """Rounding to the four decimals of the notebook's table is forgiven."""
    expect_close(student.compare_models(*arguments), reference.compare_models(*arguments), atol=1e-4)


@pytest.mark.visible
@pytest.mark.question("compare_models")
def test_comparison_on_a_shuffled_split(student, reference, rng):
    """Scores two designs on a shuffled split."""
    designs, y = rival_designs(rng, 18, ["first", "second"], intercept=True)
    arguments = designs, y, *np.split(rng.permutation(18), [11])
    expect_comparison(student, reference, *arguments)


@pytest.mark.visible
@pytest.mark.question("compare_models")
def test_comparison_with_rows_left_over(student, reference, rng):
    """Uses only the rows and columns given, when some rows are in neither set and there is no intercept."""
    designs, y = rival_designs(rng, 22, ["only"], intercept=False)
    arguments = designs, y, *np.split(rng.permutation(22), [11, 18])[:2]
    expect_comparison(student, reference, *arguments)


@pytest.mark.question("compare_models")
def test_comparison_of_more_designs(student, reference, rng):
    """Scores four designs under their own names, with more rows held out than trained on."""
    n = rng.integers(60, 90)
    designs, y = rival_designs(rng, n, [f"model {label}" for label in rng.permutation(9)[:4]], intercept=True)
    arguments = designs, y, *np.split(rng.permutation(n), [25])
    expect_comparison(student, reference, *arguments)


def expect_funnel(student, reference, rng, n, growth):
    fitted = spread_out(rng, -3, 8, n)
    residuals = rng.permutation(np.resize([-1, 1], n)) * rng.uniform(0.5, 3, n) * np.exp(growth * fitted)
    expect_close(student.funnel(fitted, residuals), reference.funnel(fitted, residuals), atol=1e-8)


@pytest.mark.visible
@pytest.mark.question("funnel")
def test_funnel_in_both_directions(student, reference, rng):
    """Measures a funnel that widens and one that narrows."""
    for growth in (0.3, -0.3):
        expect_funnel(student, reference, rng, rng.integers(12, 18), growth)


@pytest.mark.question("funnel")
def test_funnel_on_more_rows(student, reference, rng):
    """Measures a mild funnel, and residuals of even spread."""
    for growth in (0.1, 0):
        expect_funnel(student, reference, rng, rng.integers(60, 120), growth)


def expect_curvature(student, reference, rng, n, p, bend):
    X = np.column_stack([np.ones(n), rng.normal(0.5, rng.uniform(0.7, 2, p - 1), (n, p - 1))])
    line = X @ rng.uniform(0.5, 1.5, p)
    departure = bend * (line - line.mean()) ** 2 / line.var() + rng.normal(0, 0.7, n)
    # A departure that flattened the fit would make the squared fitted values nearly collinear with the intercept.
    y = line + departure - X @ np.linalg.pinv(X) @ departure
    expect_close(student.curvature(X, y), reference.curvature(X, y), rtol=1e-5, atol=1e-7)


@pytest.mark.visible
@pytest.mark.question("curvature")
def test_curvature_of_a_bend(student, reference, rng):
    """Gives the F statistic for data that bend upwards, and for data that bend downwards."""
    for p, bend in [(3, 1), (2, -1)]:
        expect_curvature(student, reference, rng, rng.integers(14, 20), p, bend)


@pytest.mark.question("curvature")
@pytest.mark.parametrize("bend", [0, 0.5], ids=["straight", "bent"])
def test_curvature_on_larger_designs(student, reference, rng, bend):
    """Gives the F statistic for more rows and columns."""
    for p in (4, 6):
        expect_curvature(student, reference, rng, rng.integers(40, 70), p, bend)


def residuals_with_outliers(rng, count):
    """Mean 0 and standard deviation 1, with nothing so near 3 that dividing by n or n - 1 could matter."""
    outliers = np.resize([-1, 1, -1], count) * rng.uniform(3.1, 3.45, count)
    tails = np.concatenate([outliers, rng.uniform(2.6, 2.9, 2) * [-1, 1]])
    bulk = spread_out(rng, -1, 1, rng.integers(150, 170))
    bulk -= bulk.mean()
    shift = -tails.sum() / len(bulk)
    room = len(bulk) + len(tails) - np.sum(tails**2) - len(bulk) * shift**2
    return rng.permutation(np.concatenate([tails, shift + bulk * np.sqrt(room / np.sum(bulk**2))]))


def expect_counts(student, rng, counts):
    for count, unit in zip(counts, (rng.uniform(5, 9), rng.uniform(0.05, 0.2), rng.uniform(20, 50)), strict=True):
        expect_close(student.count_outliers(unit * residuals_with_outliers(rng, count)), count, atol=1e-9)


@pytest.mark.visible
@pytest.mark.question("count_outliers")
def test_counting_outliers(student, rng):
    """Counts outliers on both sides of zero, in any units."""
    expect_counts(student, rng, rng.choice(np.arange(2, 10), 3, replace=False).tolist())


@pytest.mark.question("count_outliers")
def test_counting_few_outliers(student, rng):
    """Counts several outliers, one and none."""
    expect_counts(student, rng, rng.permutation([0, 1, rng.integers(2, 10)]).tolist())


def clear_case(rng, verdict, awkward):
    """A problem with one glaring fault, or none, and no trace of the others, so that thresholds hardly matter.

    Every row appears four times: with its features mirrored or not, and with its noise negated or not. That cancels
    the curvature, funnel and skew that chance would otherwise leave in the residuals. With `awkward`, a sound fit has
    two harmless features: one residual just beyond 3 standard deviations, and a trend in y along the rows.
    """
    m = int(rng.integers(85, 96))
    position = np.outer([1, 1, -1, -1], spread_out(rng, 0, 1, m)).ravel()
    other = np.outer([1, 1, -1, -1], rng.uniform(-1, 1, m)).ravel()
    size = np.array([NormalDist().inv_cdf(share) for share in rng.permutation(np.linspace(0.502, 0.995, m))])
    if verdict == "outliers":
        size[:3] = np.array([14, 10, 10]) * rng.uniform(0.95, 1.05, 3)
    elif verdict == "correlated":
        size = np.sin(np.arange(m) / rng.uniform(3, 6)) + rng.uniform(-0.3, 0.3, m)
    elif verdict != "ok":
        size = spread_out(rng, 0.3, 1, m)
    noise = np.outer([1, -1, 1, -1], size).ravel()
    if verdict == "funnel":
        noise *= 1.2 + position
    elif verdict == "curvature":
        noise += rng.choice([-4, 4]) * (position**2 - np.mean(position**2))
    elif verdict == "ok" and awkward:
        noise[np.argmax(noise)] = 3.15 * noise.std()
    order, trend = np.arange(4 * m), 6 * position * (verdict == "ok" and awkward)
    while verdict != "correlated":
        order = np.argsort(trend + rng.normal(size=4 * m))
        if abs(noise[order[1:]] @ noise[order[:-1]]) < 0.02 * (noise @ noise):
            break
    X = np.column_stack([np.ones(4 * m), 3 * position - 0.5 * other + 4, other + 2])
    # Under a strong signal y is so like the fitted values that it would show the funnel just as well.
    strength = rng.uniform(2, 3) * (0.04 if verdict == "funnel" else 1)
    y = (strength * X @ [1, 1, 0.5] + noise) * rng.choice([0.05, 20])
    return X[order], y[order]


DESCRIPTIONS = {
    "ok": "no fault",
    "curvature": "a clear bend",
    "funnel": "a clear funnel",
    "correlated": "clearly correlated errors",
    "outliers": "many clear outliers",
}


def expect_verdicts(student, rng, verdicts, awkward):
    for verdict in rng.permutation(verdicts).tolist():
        got = student.diagnose(*clear_case(rng, verdict, awkward))
        expect_close(got, verdict, what=f"The verdict on a case with {DESCRIPTIONS[verdict]}")


@pytest.mark.visible
@pytest.mark.question("diagnose")
def test_diagnosis_of_each_kind(student, rng):
    """Gives the right verdict on one clear case of each kind."""
    expect_verdicts(student, rng, list(DESCRIPTIONS), awkward=True)


@pytest.mark.question("diagnose")
@pytest.mark.parametrize("fault", ["curvature", "funnel", "correlated", "outliers"])
def test_diagnosis_of_one_fault(student, rng, fault):
    """Tells a clear fault from a sound fit."""
    expect_verdicts(student, rng, [fault, fault, "ok"], awkward=fault == "outliers")


def unlucky_sound_case(rng):
    """A sound fit whose four statistics are all near the top of the range that the question calls typical."""
    n = int(rng.integers(380, 420))
    X = np.column_stack([np.ones(n), rng.uniform(2, 6, n), rng.uniform(1, 3, n)])
    fitted = X @ rng.uniform(1, 3, 3)
    across = (fitted - fitted.mean()) / fitted.std()
    # The last of these orthonormal columns is the bend that `curvature` tests for.
    basis, _ = np.linalg.qr(np.column_stack([X, fitted**2]))
    r, tails = rng.normal(size=n), rng.choice(n, 3, replace=False)
    # Setting one statistic disturbs the others a little, so it takes a few rounds for all to settle.
    for _ in range(6):
        r = np.clip(r / r.std(), -2.7, 2.7)
        r[tails] = 3.3, -3.3, 3.3
        r *= 1 + 0.75 * (0.085 - np.mean(across * np.abs(r)) / np.abs(r).std()) * across
        r += (0.085 - r[1:] @ r[:-1] / (r @ r)) * np.roll(r, 1)
        r -= basis @ (basis.T @ r)
        r += basis[:, -1] * np.sqrt(3.4 * (r @ r) / (n - 4))
    return X, fitted + r


@pytest.mark.visible
@pytest.mark.question("diagnose")
def test_diagnosis_allows_for_chance(student, rng):
    """Passes a sound fit whose statistics are at the top of their typical ranges, and still finds a clear fault."""
    expect_verdicts(student, rng, ["funnel"], awkward=False)
    expect_close(student.diagnose(*unlucky_sound_case(rng)), "ok", what="The verdict on a sound fit with chance noise")


def labelled_rows(rng, sizes):
    """Unsorted labels with gaps between them, one for each size."""
    return rng.permutation(np.repeat(3 * rng.permutation(len(sizes)) + 2, sizes))


def expect_shared_error(student, reference, rng, sizes):
    mixtures = labelled_rows(rng, sizes)
    residuals = 2 * np.sin(mixtures) + rng.normal(0.5, 1, len(mixtures))
    expect_close(student.shared_error(residuals, mixtures), reference.shared_error(residuals, mixtures))


@pytest.mark.visible
@pytest.mark.question("shared_error")
def test_shared_error_of_four_mixtures(student, reference, rng):
    """Counts every pair once, in mixtures of different sizes, one of them a single row."""
    expect_shared_error(student, reference, rng, sizes=[2, 5, 1, 4])


@pytest.mark.question("shared_error", weight=2)
def test_shared_error_of_other_mixtures(student, reference, rng):
    """Works for a single pair, and for many mixtures."""
    for sizes in ([1, 2, 1], rng.integers(1, 7, 25)):
        expect_shared_error(student, reference, rng, sizes)


def expect_margins(student, reference, rng, sizes, allowances):
    mixtures = labelled_rows(rng, sizes)
    predicted = rng.uniform(20, 60, len(mixtures))
    actual = predicted + 4 * np.sin(mixtures) + rng.normal(0, 3, len(mixtures))
    for allowed in allowances:
        arguments = predicted, actual, mixtures, allowed
        expect_close(student.safety_margin(*arguments), reference.safety_margin(*arguments))


@pytest.mark.visible
@pytest.mark.question("safety_margin")
def test_margins_for_six_mixtures(student, reference, rng):
    """Lets one, three and then five of six mixtures fail."""
    expect_margins(student, reference, rng, sizes=[3, 4, 2, 5, 3, 4], allowances=[1, 3, 5])


@pytest.mark.question("safety_margin", weight=2)
def test_margins_for_many_mixtures(student, reference, rng):
    """Lets none of many mixtures fail, then some, then all but one."""
    expect_margins(student, reference, rng, rng.integers(1, 7, 30), allowances=[0, int(rng.integers(3, 12)), 29])
