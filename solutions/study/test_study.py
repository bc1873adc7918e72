"""Checks for the study assignment."""

from statistics import NormalDist

import numpy as np
import pytest

from autograder.checks import expect, expect_close, expect_example, numbers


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


def bump_of(column, x):
    """The (centre, squared width) of a column whose logarithm is a parabola in x, or else None."""
    rows = column > 1e-200
    if rows.sum() < 5:
        return None
    logarithm = np.log(column[rows])
    a, b, c = np.polyfit(x[rows], logarithm, 2)
    is_a_parabola = abs(a) > 1e-6 and np.allclose(np.polyval([a, b, c], x[rows]), logarithm)
    return (-b / (2 * a), -1 / (2 * a)) if is_a_parabola else None


def faults_of_bumps(got, x1, x2):
    bumps = [bump for column in got.T if (bump := bump_of(column, x1))]
    if not bumps and any(bump_of(column, x2) for column in got.T):
        return ["Its RBFs are functions of x2, and should be functions of x1."]
    if not bumps:
        return ["It lacks the RBFs: no column is the exponential of a multiple of (x1 - c)²."]
    centres, squared_widths = np.transpose(sorted(bumps))
    faults = []
    if np.any(squared_widths < 0):
        faults.append("Its RBFs grow away from their centres, so the exponent has the wrong sign.")
    elif not np.allclose(squared_widths, 0.55**2):
        way = "wide" if squared_widths.mean() > 0.55**2 else "narrow"
        faults.append(f"Its RBFs are too {way}: the squared distance should be divided by the whole of 2 × 0.55².")
    if len(bumps) != 12:
        faults.append(f"It has {len(bumps)} RBFs, and should have 12.")
    elif not np.allclose(np.abs(centres[[0, -1]]), 3) or not np.allclose(np.diff(centres), 6 / 11):
        faults.append("The centres of its RBFs do not run evenly from -3 to 3, with both ends included.")
    return faults


def faults_of_design(got, want, x1, x2, group):
    """A sentence for each thing that a design lacks, or should not have."""
    basis, faults = orthonormal_basis(got), []
    indicators = sum(any(np.array_equal(column, group == level) for column in got.T) for level in range(4))
    if indicators == 4 and np.any(np.all(got == 1, axis=0)):
        faults.append("You kept a dummy for every level and an intercept, and those dummies add up to the intercept.")
    if np.any(np.all(got == 0, axis=0)):
        faults.append("One of its columns is all zeros.")
    if not spans(basis, np.ones(len(got))):
        faults.append("It has no intercept: no combination of its columns is constant.")
    elif not spans(basis, np.eye(4)[group]):
        faults.append("It cannot give each of the groups 0, 1, 2 and 3 its own level.")
    terms = {"x1": x1, "x2": x2, "the square of x1": x1**2, "the square of x2": x2**2, "x1 times x2": x1 * x2}
    for name, term in terms.items():
        is_in_the_table = any(np.allclose(term, column) for column in want.T)
        copies = sum(np.allclose(term, column) for column in got.T)
        if is_in_the_table and not spans(basis, term):
            faults.append(f"It lacks {name}.")
        elif copies and not is_in_the_table:
            faults.append(f"It has {name} as a column, which the table does not list for this model.")
        elif copies > 1:
            faults.append(f"It has {name} more than once.")
    bumps = want[:, [bump_of(column, x1) is not None for column in want.T]]
    if bumps.size and not spans(basis, bumps):
        faults += faults_of_bumps(got, x1, x2)
    if not faults and spans(basis, want):
        faults.append("It has all that the table lists, so the fault is in what it has besides.")
    return faults


def expect_design(student, reference, rng, model, n):
    x1, x2 = spread_out(rng, -2.9, 2.8, n), spread_out(rng, -1.5, 2, n)
    group = rng.permutation(np.concatenate([np.arange(12) % 4, rng.integers(0, 4, n - 12)]))
    got = numbers(student.study_design(x1, x2, group, model), (n, None), what=f"The {model} design")
    want = np.asarray(reference.study_design(x1, x2, group, model))
    basis = orthonormal_basis(got)
    columns, rank = got.shape[1], basis.shape[1]
    if rank < columns:
        size = f"has {columns} columns but rank {rank}, so some column is a combination of the others"
    elif columns != want.shape[1]:
        size = f"has {columns} columns, and should have {want.shape[1]}"
    else:
        size = "has the right number of columns, but not the right ones"
    is_right = rank == columns == want.shape[1] and spans(basis, want)
    assert is_right, " ".join([f"Your {model} design {size}.", *faults_of_design(got, want, x1, x2, group)])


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
    expect_close(student.compare_models(*arguments), reference.compare_models(*arguments))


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


# For each fault: its statistic, the value of that without the fault and with it, and how a test of it goes wrong.
ALARMS = {
    "curvature": ("`curvature(X, y)`", "below 4", "above 100", "that you pass it X and y themselves"),
    "funnel": (
        "`funnel(fitted, residuals)`",
        "within 0.1 of zero",
        "above 0.5",
        "that you pass it the fitted values first and the residuals second",
    ),
    "correlated": (
        "the correlation of each residual with the one before",
        "within 0.1 of zero",
        "above 0.7",
        "that you use the residuals in the order given, shifted by one row, and that you take a correlation "
        "(an entry off the diagonal of `np.corrcoef`), which unlike a covariance has no units",
    ),
    "outliers": (
        "`count_outliers(residuals)`",
        "under 1% of the rows",
        "a little above 3% of the rows",
        "that you pass it the residuals, and do not compare a count with a share or a percentage",
    ),
}


def expect_verdict(got, verdict, case):
    """Each case has at most one statistic outside its typical range, so a wrong verdict points to one test."""
    expect(got is not None, f"On {case} your function returned None. It should return “{verdict}” there.")
    expect(
        isinstance(got, str) and got in DESCRIPTIONS,
        f"On {case} your function should return the text “{verdict}”, spelt exactly so. "
        "What it returned is none of the five verdicts.",
        f"It is {got!r}.",
    )
    if got == verdict:
        return
    if got == "ok":
        statistic, _, value, advice = ALARMS[verdict]
        fault = f"your test for “{verdict}” did not fire"
    else:
        statistic, value, _, advice = ALARMS[got]
        fault = f"your test for “{got}” raised a false alarm"
    pytest.fail(
        f"On {case} you returned “{got}” in place of “{verdict}”. There {statistic} is {value}, so {fault}. "
        f"Check its threshold and the direction of its comparison. Check also {advice}."
    )


def expect_verdicts(student, rng, verdicts, awkward):
    for verdict in rng.permutation(verdicts).tolist():
        got = student.diagnose(*clear_case(rng, verdict, awkward))
        expect_verdict(got, verdict, f"a case with {DESCRIPTIONS[verdict]}")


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
    expect_verdict(student.diagnose(*unlucky_sound_case(rng)), "ok", "a sound fit with chance noise")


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


# The hints. Each goes from the simplest case to harder ones, and a student reads the first that goes wrong.
@pytest.mark.visible
@pytest.mark.hint("compare_models")
def test_comparison_by_hand(student):
    y, train, held_out = np.array([5.0, 1, 40, 6, 9, 2]), np.array([3, 1, 5]), np.array([4, 0])
    designs = {"mean": np.ones((6, 1))}
    scores = student.compare_models(designs, y, train, held_out)
    expect(isinstance(scores, dict) and "mean" in scores, "The result should be a dict with the one key “mean”.")
    train_mse, held_out_mse = numbers(scores["mean"], (2,), what="The entry “mean”")
    why = "The fit is the mean of the training rows, 3. It misses them by [3, -2, -1], whose squares add up to 14."
    expect_example(train_mse, 14 / 3, why, what="The first number, their mean square,")
    why = (
        "Your training MSE is right here. The same fit, the training mean of 3, misses the held-out rows by [6, 2]. "
        "Row 2 is in neither set."
    )
    expect_example(held_out_mse, 20, why, what="The second number, the mean square of those two,")
    designs["slope"] = np.array([[4.0], [0], [9], [3], [4], [1]])
    why = (
        "One trial passed for the first design alone. The second gets a fit of its own, with no intercept added. "
        "Its coefficient is 2, which misses the training rows by [0, 1, 0] and the held-out rows by [1, -3]."
    )
    expect_example(
        student.compare_models(designs, y, train, held_out), {"mean": (14 / 3, 20), "slope": (1 / 3, 5)}, why
    )


@pytest.mark.visible
@pytest.mark.hint("funnel")
def test_funnel_by_hand(student):
    fitted, residuals = np.array([-2.0, 0, 2, 4]), np.array([1.0, -3, 2, -6])
    why = (
        "The absolute residuals are [1, 3, 2, 6], or [-2, 0, -1, 3] less their mean. The fitted values less their "
        "mean are [-3, -1, 1, 3]. The products of those add up to 14, and their squares to 14 and 20, which makes the "
        "correlation 14 / √(14 × 20)."
    )
    expect_example(student.funnel(fitted, residuals), 0.8367, why)
    why = "One trial passed with the residuals in the opposite order. Here they shrink as the fitted values rise."
    expect_example(student.funnel(fitted, residuals[::-1]), -0.8367, why)


@pytest.mark.visible
@pytest.mark.hint("curvature")
def test_curvature_by_hand(student):
    X = np.column_stack([np.ones(5), np.arange(5)])
    why = (
        "The fitted values are [1, 2, 3, 4, 5], and the squared residuals add up to RSS0 = 24. A new fit of y on X "
        "and the column [1, 4, 9, 16, 25] leaves RSS1 = 10. It has 5 rows and 3 columns, so ν = 2, and F is "
        "(24 - 10) / (10 / 2)."
    )
    expect_example(student.curvature(X, np.array([2.0, 3, 1, 1, 8])), 2.8, why)
    X = np.column_stack([np.ones(8), [0, 0, 1, 1, 2, 2, 1, 1], [0, 1, 0, 1, 0, 1, 2, -1]])
    why = (
        "One trial passed for a single feature. With two, there is still just one new column, the squared fitted "
        "values. It lowers the RSS from 8.833 to 3.743, and ν is 8 rows less 4 columns."
    )
    expect_example(student.curvature(X, np.array([2.0, 3, 1, 5, 6, 9, 8, 2])), 5.44, why)


@pytest.mark.visible
@pytest.mark.hint("count_outliers")
def test_counting_by_hand(student):
    one_far = np.repeat([11.0, -1], [1, 11])
    why = (
        "The standard deviation of these residuals, with their signs, is 3.32. Three times that is 9.95, and only "
        "the 11 lies further from zero."
    )
    expect_example(student.count_outliers(one_far), 1, why)
    why = "One trial passed when the signs are reversed. The -11 is just as far beyond 3 standard deviations, or 9.95."
    expect_example(student.count_outliers(-one_far), 1, why)
    why = "The standard deviation is 0.332, so the limit is 0.995, and only the 1.1 lies beyond it."
    expect_example(student.count_outliers(one_far / 10), 1, why)
    why = (
        "The standard deviation of these residuals, with their signs, is 2.83. Three times that is 8.49, and even "
        "the 8 lies inside that limit."
    )
    expect_example(student.count_outliers(np.repeat([8.0, -1], [1, 8])), 0, why)
    why = "The standard deviation is 3.16, so the limit is 9.49. Both the 10 and the -10 lie beyond it."
    expect_example(student.count_outliers(np.repeat([10.0, -10, 0], [1, 1, 18])), 2, why)


@pytest.mark.hint("shared_error")
def test_shared_error_by_hand(student):
    why = "There is one pair, and its product is 3. The mean of the squared residuals is (1 + 9) / 2 = 5."
    expect_example(student.shared_error(np.array([1.0, 3]), np.array([7, 7])), 0.6, why)
    why = (
        "One trial passed for two rows. Here only the first and the last share a mixture, and their product is -6, "
        "sign and all. The middle row is in no pair, but counts in the mean of the squared residuals, 14 / 3."
    )
    expect_example(student.shared_error(np.array([2.0, 1, -3]), np.array([7, 4, 7])), -1.286, why)
    why = (
        "One trial passed for a single pair. Here mixture 7 has three, with the products 2, 3 and 6, and mixture 4 has "
        "one, with -4. The mean of all four is 1.75, and the mean of the squared residuals is 6.2."
    )
    expect_example(student.shared_error(np.array([1.0, 4, 2, -1, 3]), np.array([7, 4, 7, 4, 7])), 0.2823, why)
    why = (
        "One trial passed for mixtures of up to three rows. Four rows give six pairs, here with the products 2, 3, 4, "
        "6, 8 and 12. Their mean is 5.833, and the mean of the squared residuals is 7.5."
    )
    expect_example(student.shared_error(np.array([1.0, 2, 3, 4]), np.full(4, 7)), 0.7778, why)


@pytest.mark.hint("safety_margin")
def test_margins_by_hand(student):
    predicted, mixtures = np.array([30.0, 40, 50, 35, 45]), np.array([7, 4, 2, 4, 7])
    actual = predicted - [2.25, 7.25, -1.5, 4.75, -8]
    shortfalls = (
        "The rows fall short of their predictions by [2.25, 7.25, -1.5, 4.75, -8]. A mixture is judged by its worst "
        "row, so mixtures 4, 7 and 2 need, from the largest down, the margins 7.25, 2.25 and -1.5."
    )
    for allowed, margin, who_fails in [
        (0, 7.25, "None may fail, and a row exactly at the promise does not."),
        (1, 2.25, "One may fail, so mixture 4 is given up, with both of its rows."),
        (2, -1.5, "Two may fail, so only mixture 2 has to pass, and a margin may be negative."),
    ]:
        got = student.safety_margin(predicted, actual, mixtures, allowed)
        expect_example(got, margin, f"{shortfalls} {who_fails}", rtol=1e-6)
