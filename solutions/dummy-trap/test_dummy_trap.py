"""Checks for the dummy-trap assignment.

Whether `solve` raises on dependent columns is up to rounding, except for a column of zeros, where it always does. So
each check of `min_norm_fit` on dependent columns starts with one, and no score rests on that luck.
"""

import numpy as np
import pytest

from autograder.checks import expect, expect_close, expect_example, expect_inputs_unchanged, numbers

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


def nearly_equal_columns(rng):
    """Two columns agree to seven digits. X'X squares that gap, and with 30 columns its rank then comes out too low."""
    X, _ = np.linalg.qr(independent(rng, 34, 30))
    X[:, -1] = X[:, 0] + 1.3e-7 * X[:, -1]
    return X


@pytest.mark.visible
@pytest.mark.question("is_identifiable")
def test_is_identifiable_on_nearly_equal_columns(student, rng):
    """Tells columns that are equal from columns that agree to seven digits."""
    X = nearly_equal_columns(rng)
    close = (
        "columns that differ in their seventh digit, which is far more than rounding error. A loose cut-off does "
        "this, and so does testing X'X, whose singular values are the squares of those of X"
    )
    expect_verdicts(student, rng, [(close, X)], [("a design with two equal columns", X[:, [0, 1, 0]])])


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
    if np.abs(X @ v).max() < 1e-4 * np.abs(X).max():
        return " It is close to a null direction, but further off than rounding error. Did you round it?"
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
    w = np.append(-rng.integers(30, 60), rng.integers(1, 20, 3))
    # The answer to one of these may be whole by chance, but not to both.
    for whole in (w, np.add(w, [0, 0, 0, 1])):
        expect_translation_back(student, reference, whole)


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


# Hints have no points. They run after a question has failed, and the student reads the first step that goes wrong.


@pytest.mark.visible
@pytest.mark.hint("one_hot")
def test_one_hot_by_hand(student):
    labels, levels = np.array(["a", "c", "a", "b"]), ["c", "a", "b"]
    why = "There is a row for each label, and the columns are c, a and b, in the order of levels."
    expect_example(student.one_hot(labels, levels, False), [[0, 1, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]], why)
    why = "The column for c, which is levels[0], is left out. Those for a and b remain, and the row for c is all zeros."
    expect_example(student.one_hot(labels, levels, True), [[1, 0], [0, 0], [1, 0], [0, 1]], why)
    why = "No label is c, but that level still has its column, the first."
    expect_example(student.one_hot(np.array(["b", "a"]), levels, False), [[0, 0, 1], [0, 1, 0]], why)
    why = "These labels are names, not positions. Level 7 is left out although it never occurs, and 2 and 5 remain."
    expect_example(student.one_hot(np.array([5, 2, 5]), [7, 2, 5], True), [[0, 1], [1, 0], [0, 1]], why)


@pytest.mark.visible
@pytest.mark.hint("one_hot")
@pytest.mark.parametrize("drop_first", [False, True])
def test_one_hot_on_one_unknown_label(student, drop_first):
    should = "The label z is not in levels, so this should raise ValueError."
    try:
        student.one_hot(np.array(["a", "z", "b"]), ["a", "b"], drop_first)
    except Exception as error:
        expect(isinstance(error, ValueError), f"{should} Yours raises another kind of error.")
    else:
        pytest.fail(f"{should} Yours returns a value.")


@pytest.mark.visible
@pytest.mark.hint("is_identifiable")
def test_is_identifiable_by_hand(student):
    for X, want, why in [
        ([[1.0, 0], [1, 1], [1, 2]], True, "Neither column is a multiple of the other: two columns, and rank 2."),
        ([[1.0, 2], [2, 4], [3, 6]], False, "The second column is twice the first: two columns, but rank 1."),
        ([[1.0, 0], [1, 1]], True, "As many rows as columns are enough, if the columns are independent."),
        ([[1.0, 0, 1], [0, 1, 1]], False, "The third column is the sum of the others: three columns, but rank 2."),
        ([[1.0, 0], [2, 0], [3, 0]], False, "A column of zeros can have any coefficient."),
        ([[1e-15, 0], [0, 1e-15], [0, 0]], True, "These columns are at right angles, however small their units."),
        ([[1.0, 1], [2, 2], [3, 3.00001]], True, "These columns differ by far more than rounding error, about 1e-16."),
    ]:
        expect_example(student.is_identifiable(np.array(X)), want, why)


ONE_PER_COLUMN = "The result needs a coefficient for each column of X, so it"


def second_column_tripled():
    return np.array([[1.0, 3, 0], [2, 6, 1], [3, 9, 0], [0, 0, 1]])


@pytest.mark.visible
@pytest.mark.hint("null_direction")
def test_null_direction_by_hand(student):
    v = numbers(student.null_direction(second_column_tripled()), (3,), ONE_PER_COLUMN)
    expect(
        v[1] and np.allclose(v / -v[1], [3, -1, 0], atol=1e-6),
        "The second column is 3 times the first, and the third is no multiple of them. So only the multiples of "
        "[3, -1, 0] have X @ v = 0, and yours is not a non-zero multiple of that.",
    )


@pytest.mark.visible
@pytest.mark.hint("min_norm_fit")
def test_min_norm_fit_by_hand(student):
    for X, y, want, why in [
        ([[1.0, 0], [1, 1], [1, 2]], [3.0, 5, 7], [3, 2], "These columns are independent, and one fit is exact."),
        ([[1.0, 0], [1, 0]], [3.0, 5], [4, 0], "The best w[0] is the mean, 4. Any w[1] will do, and 0 is shortest."),
        ([[1.0, 1], [1, 1]], [3.0, 5], [2, 2], "Any w whose entries add up to 4 fits best. Equal shares are shortest."),
        ([[1.0, 2]], [5.0], [1, 2], "Any w with w[0] + 2 w[1] = 5 fits exactly. The shortest points along the row."),
        ([[1e-15], [2e-15]], [3e-15, 6e-15], [3], "Here y is exactly 3 times the column, however small the units."),
        ([[1.0, 0], [0, 0.0002]], [3.0, 0.001], [3, 5], "A small column is no rounding error, and one fit is exact."),
    ]:
        expect_example(student.min_norm_fit(np.array(X), np.array(y)), want, why)


@pytest.mark.visible
@pytest.mark.hint("same_predictions")
def test_same_predictions_by_hand(student):
    X = second_column_tripled()
    for w in np.array([[2.0, 1, 4], [1, 3, 4], [0, 0, 0]]):
        rival = numbers(student.same_predictions(X, w), (3,), ONE_PER_COLUMN)
        why = "The second column is 3 times the first, and only adding a multiple of [3, -1, 0] to w keeps X @ w."
        expect(np.allclose(X @ rival, X @ w, atol=1e-5), f"{why} Your result minus w is no such multiple.")
        expect(np.linalg.norm(rival - w) > 0.0009, f"{why} You add nothing to this w, or too little.")


@pytest.mark.visible
@pytest.mark.hint("to_reference_coding")
def test_to_reference_coding_by_hand(student):
    rule = "The intercept is level 1's prediction, and a contrast is how far another level lies above that."
    for w, predictions, want in [
        ([10.0, 1, 4, 9], "11, 14 and 19", [11, 3, 8]),
        ([10.0, 3, -2.5], "13 and 7.5", [13, -5.5]),
        ([10.0, 2, 4, 9, 1], "12, 14, 19 and 11", [12, 2, 7, -1]),
    ]:
        expect_example(student.to_reference_coding(np.array(w)), want, f"The levels predict {predictions}. {rule}")


@pytest.mark.visible
@pytest.mark.hint("to_shortest")
def test_to_shortest_keeps_the_predictions(student):
    for w, predictions in [([2.0, 3, 7], [2, 5, 9]), ([1.0, 4], [1, 5])]:
        got = numbers(student.to_shortest(np.array(w)), (len(w) + 1,))
        why = f"In reference coding this w gives the levels the predictions {predictions}, which must not change."
        expect_example(got[0] + got[1:], predictions, why, "Your intercept plus each of your effects")


@pytest.mark.hint("to_shortest")
def test_to_shortest_by_hand(student):
    for w, family, want in [
        ([2.0, 3, 7], "[a, 2 - a, 5 - a, 9 - a]", [4, -2, 1, 5]),
        ([1.0, 4], "[a, 1 - a, 5 - a]", [2, -1, 3]),
        ([1, 2], "[a, 1 - a, 3 - a]", [4 / 3, -1 / 3, 5 / 3]),
    ]:
        why = f"Every {family} keeps the predictions, and its sum of squares is least at a = {want[0]:.4g}."
        expect_example(student.to_shortest(np.array(w)), want, why)


@pytest.mark.visible
@pytest.mark.hint("can_report")
def test_can_report_by_hand(student):
    equal_columns, thirds = [[1.0, 1], [2, 2], [4, 4]], [[0.1, 0.2, 0.3], [0.4, 0.5, 0.6], [0.7, 0.8, 0.9]]
    cases = [
        (
            equal_columns,
            [3.0, 3],
            True,
            "With equal columns X @ w fixes w[0] + w[1], and c @ w is 3 times that.",
        ),
        ([[1.0, 0], [1, 1], [1, 2]], [0.0, 1], True, "The columns are independent, so X @ w fixes the whole of w."),
        (thirds, [0.5, 0.7, 0.9], True, "Up to rounding, c is the sum of two rows, and c @ w that of two predictions."),
    ]
    for c in ([1.0, 0], [0.0, 1], [1.0, -1]):
        cases.append((equal_columns, c, False, "Adding [1, -1] to w leaves X @ w as it is, but changes c @ w."))
    for c in ([0.0, 1, 0], [0.0, 0, 1], [0.0, 1, 1], [0.0, 1, -1]):
        why = "There are two null directions, as both w[1] and w[2] can change freely, and c @ w changes with them."
        cases += [([[1.0, 0, 0]] * rows, c, False, why) for rows in (3, 1)]
    for X, c, want, why in cases:
        expect_example(student.can_report(np.array(X), np.array(c)), want, why)
