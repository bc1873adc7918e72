"""Checks for the dummy-trap assignment.

Whether `solve` raises on dependent columns is up to rounding, except for a column of zeros, where it always does. So
each check of `min_norm_fit` on dependent columns starts with one, and no score rests on that luck.
"""

import numpy as np
import pytest

from autograder.checks import expect, expect_close, expect_inputs_unchanged, numbers

TINY = 2.0**-50  # about 1e-15; a power of two, so that scaling by it adds no rounding error


def covering(rng, count, rows):
    """Indices below `count`, each of which occurs, shuffled and in uneven numbers."""
    return rng.permutation(np.append(np.arange(count), rng.integers(count, size=rows - count)))


def unsorted_levels(rng, count):
    """Neither the first nor the last level is in its alphabetical place."""
    towns = ["Bath", "Derby", "Ely", "Hull", "Leeds", "Perth", "Ripon", "Truro", "Wells", "York"]
    return np.roll(np.sort(rng.choice(towns, count, replace=False)), 1).tolist()


def labels_from(rng, levels, rows):
    """Every level occurs, and the last level appears first."""
    return np.array(levels)[np.append(-1, covering(rng, len(levels), rows - 1))]


def expect_encoding(student, reference, labels, levels, drop_first):
    got = numbers(student.one_hot(labels, levels, drop_first))
    if drop_first and got.shape == (len(labels), len(levels)) and (got.sum(axis=1) == 1).all():
        raise AssertionError(
            f"With an intercept, your design has {len(levels) + 1} columns but rank {np.linalg.matrix_rank(got)}: "
            "you kept every level although drop_first is True."
        )
    expect_close(got, reference.one_hot(labels, levels, drop_first))


@pytest.mark.visible
@pytest.mark.question("one_hot")
def test_one_hot_keeps_every_level(student, reference, rng):
    """Gives a column per level, in the order given."""
    levels = unsorted_levels(rng, 3)
    expect_encoding(student, reference, labels_from(rng, levels, 8), levels, False)


@pytest.mark.visible
@pytest.mark.question("one_hot")
def test_one_hot_drops_the_first_level(student, reference, rng):
    """Leaves out the first level's column when asked, and leaves the arguments unchanged."""
    levels = unsorted_levels(rng, 4)
    expect_encoding(student, reference, labels_from(rng, levels, 9), levels, True)
    expect_inputs_unchanged(student)


@pytest.mark.visible
@pytest.mark.question("one_hot")
def test_one_hot_with_an_absent_level(student, reference, rng):
    """Keeps the column of a level that never occurs."""
    levels = unsorted_levels(rng, 4)
    expect_encoding(student, reference, labels_from(rng, levels[:1] + levels[2:], 10), levels, False)


@pytest.mark.visible
@pytest.mark.question("one_hot")
def test_one_hot_rejects_an_unknown_label(student, reference, rng):
    """Accepts known labels, and raises ValueError for an unknown one."""
    levels = unsorted_levels(rng, 3)
    labels = labels_from(rng, levels, 11)
    expect_encoding(student, reference, labels, levels, False)
    for drop_first in [False, True]:
        with pytest.raises(ValueError):
            student.one_hot(np.array([*labels[:4], "Paris", *labels[4:]]), levels, drop_first)


@pytest.mark.question("one_hot", weight=2)
def test_one_hot_in_reference_coding(student, reference, rng):
    """Drops the first level for integer labels, for two levels, and when that level never occurs."""
    codes = np.roll(np.sort(rng.choice(50, 5, replace=False)), 2).tolist()
    pair, towns = unsorted_levels(rng, 2), unsorted_levels(rng, 6)
    for levels, present in [(codes, codes), (pair, pair), (towns, towns[1:])]:
        expect_encoding(student, reference, labels_from(rng, present, rng.integers(12, 25)), levels, True)


def independent(rng, rows, columns):
    """Well-conditioned columns with non-zero means. The last is the largest."""
    X = rng.uniform(0, 1, (rows, columns)) + columns * np.eye(rows, columns)
    X[:, -1] *= 8
    return rng.permutation(X)


def trap(rng, levels):
    """An intercept, a dummy for every level, and one measured feature."""
    rows = 2 * levels + rng.integers(3, 7)
    return np.column_stack([np.ones(rows), np.eye(levels)[covering(rng, levels, rows)], rng.uniform(2, 20, rows)])


def combined(rng, rows, columns):
    """The third column is a combination of the first two, up to rounding."""
    X = independent(rng, rows, columns - 1)
    return np.insert(X, 2, X[:, :2] @ rng.uniform(0.3, 0.9, 2), axis=1)


def with_zero_column(X):
    return np.column_stack([X, np.zeros(len(X))])


def expect_verdicts(student, rng, identifiable, not_identifiable):
    """Both lists hold pairs of a description and a design, which are asked about in a random order."""
    cases = [(*case, True) for case in identifiable] + [(*case, False) for case in not_identifiable]
    for index in rng.permutation(len(cases)):
        description, X, want = cases[index]
        got = numbers(student.is_identifiable(X), ())
        expect(got in (0, 1), "The result should be True or False, but is another number.", f"Got {got:g}.")
        assert got == want, f"You answered {bool(got)} for {description}."


@pytest.mark.visible
@pytest.mark.question("is_identifiable")
def test_is_identifiable_on_any_shape(student, rng):
    """Judges tall, square and wide designs."""
    X = independent(rng, rng.integers(6, 10), 4)
    wide = with_zero_column(X.T)
    yes = [("a tall design with independent columns", X), ("an invertible square design", independent(rng, 3, 3))]
    no = [("a design with a column of zeros", with_zero_column(X[:, 1:])), ("more columns than rows", wide)]
    expect_verdicts(student, rng, yes, no)


@pytest.mark.visible
@pytest.mark.question("is_identifiable")
def test_is_identifiable_in_small_units(student, rng):
    """Gives the same answer when the design is multiplied by a small number."""
    # With this many columns det(X'X) underflows to exactly 0, so every test by determinant fails in the same way.
    X = np.diag(rng.uniform(1, 2, 36))[covering(rng, 36, 37)]
    few = independent(rng, rng.integers(5, 9), 3)
    yes = [("independent columns", few), ("independent columns in very small units", TINY * X)]
    expect_verdicts(student, rng, yes, [("a design with a column of zeros", with_zero_column(few))])


def shifts(rng, noise):
    """Pay, start, end and duration. Cancellation makes an exactly zero pivot in X'X rare, so `solve` is fooled."""
    start = rng.uniform(100, 300, rng.integers(10, 14))
    end = start + rng.uniform(1, 3, len(start))
    duration = end - start + noise * rng.normal(size=len(start))
    return np.column_stack([rng.uniform(1_000, 2_000, len(start)), start, end, duration])


@pytest.mark.visible
@pytest.mark.question("is_identifiable")
def test_is_identifiable_despite_rounding(student, rng):
    """Tells dependent columns from columns that are only highly correlated."""
    yes = [("columns that are highly correlated but independent", shifts(rng, noise=1)) for _ in range(2)]
    no = [("a design in which one column is the difference of two others", shifts(rng, noise=0)) for _ in range(5)]
    expect_verdicts(student, rng, yes, no)


@pytest.mark.question("is_identifiable", weight=3)
def test_is_identifiable_on_dummies(student, rng):
    """Finds the dummy trap and other dependent columns, at any scale, and clears the codings that avoid it."""
    X, mixed = trap(rng, rng.integers(3, 6)), combined(rng, rng.integers(8, 14), 5)
    yes = [
        ("reference coding", np.delete(X, 1, axis=1)),
        ("every dummy without an intercept", X[:, 1:]),
        ("reference coding in small units", 1e-4 * np.delete(X, 1, axis=1)),
        ("a single non-zero column", X[:, -1:]),
    ]
    no = [
        ("an intercept with every dummy", X),
        ("a column that is a combination of two others", mixed),
        ("dependent columns in large units", 1e3 * mixed),
        *[("a column that is the difference of two others", shifts(rng, noise=0)) for _ in range(2)],
    ]
    expect_verdicts(student, rng, yes, no)


def why_not_null(X, v):
    stretched = X.T @ X @ v
    if np.allclose(stretched, v * (v @ stretched) / (v @ v), atol=1e-7 * np.abs(stretched).max()):
        return " It is a singular vector of X, but not one whose singular value is zero."
    rank = np.linalg.matrix_rank(X)
    if any(abs(entry) > 1e-6 and np.linalg.matrix_rank(np.delete(X, j, axis=1)) < rank for j, entry in enumerate(v)):
        return " It gives weight to a column that is no combination of the others, and such a column's entry must be 0."
    return " It uses only columns that depend on each other, but not in the proportions in which they cancel."


def expect_null(student, X):
    v = numbers(student.null_direction(X), (X.shape[1],))
    assert v.any(), "Your vector is zero. That solves Xv = 0 for every X, so it is no direction at all."
    v = v / np.abs(v).max()
    assert np.abs(X @ v).max() < 1e-7 * np.abs(X).max(), f"X @ v is not zero for your vector.{why_not_null(X, v)}"


def other_dependences(rng):
    """The first has two null directions."""
    repeated = independent(rng, rng.integers(7, 12), 4)[:, [0, 1, 0, 3]]
    return [with_zero_column(trap(rng, 3)), combined(rng, rng.integers(8, 14), 6), repeated, combined(rng, 4, 4)]


@pytest.mark.visible
@pytest.mark.question("null_direction")
def test_null_direction_of_the_trap(student, rng):
    """Finds a null direction of an intercept, all the dummies and a measured feature."""
    for levels in [3, 4]:
        expect_null(student, trap(rng, levels))


@pytest.mark.visible
@pytest.mark.question("null_direction")
def test_null_direction_of_a_combination(student, rng):
    """Finds a null direction when one column is a combination of others."""
    expect_null(student, combined(rng, 7, 4))


@pytest.mark.question("null_direction", weight=2)
def test_null_direction_of_other_designs(student, rng):
    """Handles repeated and zero columns, two null directions, and a square design."""
    for X in [*other_dependences(rng), with_zero_column(independent(rng, 6, 2))]:
        expect_null(student, X)


def expect_shortest(student, reference, rng, X):
    y = rng.uniform(5, 15, len(X))
    w, want = numbers(student.min_norm_fit(X, y), (X.shape[1],)), reference.min_norm_fit(X, y)
    assert np.abs(X).max() > 1e-9 or np.abs(X @ w).max() > 1e-3, (
        "Your predictions shrink to almost nothing when X is in very small units. A fixed cut-off or a small ridge "
        "does this: judge each singular value against the largest."
    )
    if np.allclose(X @ w, X @ want):
        assert np.linalg.norm(w) < 1.0001 * np.linalg.norm(want), (
            "Your coefficients fit as well as any, but shorter ones give the same predictions. Dropping a column, or "
            "solving the normal equations, leaves a component along the null direction."
        )
    expect_close(w, want, atol=1e-7 * np.abs(want).max())


@pytest.mark.visible
@pytest.mark.question("min_norm_fit")
def test_min_norm_fit_at_full_rank(student, reference, rng):
    """Gives ordinary least squares when the columns are independent."""
    expect_shortest(student, reference, rng, independent(rng, 8, 3))


@pytest.mark.visible
@pytest.mark.question("min_norm_fit")
def test_min_norm_fit_with_an_absent_level(student, reference, rng):
    """Copes with a column of zeros, as for a level that never occurs."""
    expect_shortest(student, reference, rng, with_zero_column(trap(rng, 3)[:, 1:]))


@pytest.mark.visible
@pytest.mark.question("min_norm_fit")
def test_min_norm_fit_in_the_trap(student, reference, rng):
    """Finds the shortest fit for an intercept with every dummy, in ordinary and in small units."""
    traps = [trap(rng, levels) for levels in [2, 3, 3, 4, 4, 5]]
    for X in [TINY * with_zero_column(traps[0]), *traps, TINY * traps[1]]:
        expect_shortest(student, reference, rng, X)


@pytest.mark.question("min_norm_fit", weight=3)
def test_min_norm_fit_on_other_designs(student, reference, rng):
    """Handles other dependent columns, small units and more columns than rows."""
    designs = [*other_dependences(rng), trap(rng, 4), TINY * trap(rng, 3), independent(rng, 6, 3).T]
    for X in designs:
        expect_shortest(student, reference, rng, X)


def expect_rival(student, X, w):
    change = numbers(student.same_predictions(X, w), w.shape) - w
    # Looser than the docstring, so that a short step does not pass or fail by the luck of its direction.
    assert np.linalg.norm(change) > 0.0009, "Your coefficients are not clearly different from w."
    assert np.abs(X @ change).max() < 1e-6 * np.abs(X).max(), "Your coefficients do not give the same predictions as w."


def shortest_coefficients(rng, X):
    """A vector in the row space, which no other with the same predictions is shorter than."""
    w = X.T @ rng.normal(size=len(X))
    return 5 * w / np.abs(w).max()


@pytest.mark.visible
@pytest.mark.question("same_predictions")
def test_same_predictions_in_the_trap(student, rng):
    """Finds a rival to any coefficients in the dummy trap, the shortest and all zeros included."""
    X = trap(rng, 3)
    for w in [rng.uniform(1, 9, 5), shortest_coefficients(rng, X), np.zeros(5)]:
        expect_rival(student, X, w)


@pytest.mark.visible
@pytest.mark.question("same_predictions")
def test_same_predictions_with_a_zero_column(student, rng):
    """Finds a rival when a column is all zeros, and leaves the arguments unchanged."""
    expect_rival(student, with_zero_column(independent(rng, 6, 3)), rng.uniform(1, 9, 4))
    expect_inputs_unchanged(student)


@pytest.mark.question("same_predictions", weight=2)
def test_same_predictions_on_other_designs(student, rng):
    """Handles combined and repeated columns, two null directions, and a square design."""
    for X in other_dependences(rng):
        for w in [rng.uniform(-9, 9, X.shape[1]), shortest_coefficients(rng, X)]:
            expect_rival(student, X, w)


@pytest.mark.visible
@pytest.mark.question("to_reference_coding")
def test_to_reference_coding_on_three_levels(student, reference, rng):
    """Converts an intercept and three effects, and leaves w unchanged."""
    w = rng.uniform(1, 9, 4)
    expect_close(student.to_reference_coding(w), reference.to_reference_coding(w))
    expect_inputs_unchanged(student)


@pytest.mark.question("to_reference_coding")
def test_to_reference_coding_on_other_counts(student, reference, rng):
    """Converts two levels, and many."""
    for levels in [2, rng.integers(5, 9)]:
        w = rng.uniform(-20, 20, levels + 1)
        expect_close(student.to_reference_coding(w), reference.to_reference_coding(w))


@pytest.mark.question("to_reference_coding")
def test_to_reference_coding_along_the_null_direction(student, reference, rng):
    """Gives one answer for fits that differ only along the null direction."""
    w = rng.uniform(-20, 20, 5)
    for step in rng.uniform(-50, 50, 2):
        moved = w + step * np.array([1, -1, -1, -1, -1])
        expect_close(student.to_reference_coding(moved), reference.to_reference_coding(w))


def expect_translation_back(student, reference, w):
    expect_close(student.to_shortest(w), reference.to_shortest(w))


@pytest.mark.visible
@pytest.mark.question("to_shortest")
def test_to_shortest_on_three_levels(student, reference, rng):
    """Translates a fit with three levels, and leaves w unchanged."""
    expect_translation_back(student, reference, rng.uniform([20, 3, -9], [40, 6, -7]))
    expect_inputs_unchanged(student)


@pytest.mark.question("to_shortest")
def test_to_shortest_on_other_sizes(student, reference, rng):
    """Works for two levels and for many."""
    for levels in (2, rng.integers(5, 9)):
        expect_translation_back(student, reference, rng.uniform(5, 30, levels))


@pytest.mark.question("to_shortest")
def test_to_shortest_on_whole_numbers(student, reference, rng):
    """Handles coefficients that are whole numbers, with a negative intercept."""
    expect_translation_back(student, reference, np.append(-rng.integers(30, 60), rng.integers(1, 20, 3)))


def expect_reportable(student, X, allowed, forbidden):
    for quantities, verdict in [(allowed, True), (forbidden, False)]:
        for c in quantities:
            what = f"The verdict on a quantity that {'is the same in every fit' if verdict else 'differs between fits'}"
            expect_close(student.can_report(X, np.asarray(c, dtype=float)), verdict, what=what)


@pytest.mark.visible
@pytest.mark.question("can_report")
def test_can_report_in_a_trap(student, rng):
    """Judges quantities for an intercept, three dummies and a number, and again with one dummy dropped."""
    X = np.column_stack([np.ones(12), np.eye(3)[covering(rng, 3, 12)], rng.uniform(2, 9, 12)])
    contrast, slope, prediction = [0, -1, 1, 0, 0], [0, 0, 0, 0, 1], X[0]
    expect_reportable(student, X, [contrast, slope, prediction], forbidden=[[0, 0, 1, 0, 0], [1, -1, 0, 0, 0]])
    expect_reportable(student, np.delete(X, 1, axis=1), allowed=[[0, 1, 0, 0]], forbidden=[])


@pytest.mark.visible
@pytest.mark.question("can_report")
def test_can_report_with_few_rows(student, rng):
    """Judges quantities when there are fewer rows than columns."""
    X = rng.integers(1, 9, (2, 4)) + 10.0 * np.eye(2, 4)
    X[:, 3] = 0
    expect_reportable(
        student, X, allowed=[X[0] - 2 * X[1]], forbidden=[X[0] + [0, 0, 0, 1], np.append(np.cross(*X[:, :3]) / 100, 0)]
    )


@pytest.mark.question("can_report", weight=2)
def test_can_report_with_several_null_directions(student, rng):
    """Looks at every null direction of a design with two categories."""
    cells = covering(rng, 12, 30)
    X = np.column_stack([np.ones(30), np.eye(3)[cells % 3], np.eye(4)[cells // 3]])
    mixtures = [rng.integers(1, 4, 4) @ X[rng.choice(30, 4)] for _ in range(2)]
    # Each of these is orthogonal to the other, so testing against just one of them lets the other through.
    null_directions = np.linalg.svd(X, full_matrices=False)[2][-2:]
    # And a test that adds up the two products lets their sum or their difference through.
    combinations = np.array([[1, 1], [1, -1]]) @ null_directions
    expect_reportable(
        student, X, allowed=mixtures, forbidden=[*(mixtures + null_directions), *(mixtures + combinations)]
    )
