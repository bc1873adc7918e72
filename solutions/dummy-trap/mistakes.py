"""Known mistakes in the dummy-trap assignment. Each docstring is the hint that the student sees."""

import numpy as np

from autograder.checks import mistake


def dummies(labels, levels, drop_first=False):
    return np.array([[label == level for level in levels[drop_first:]] for label in labels], dtype=float)


def checked_dummies(labels, levels, drop_first=False, error=ValueError):
    if not set(labels) <= set(levels):
        raise error("unknown label")
    return dummies(labels, levels, drop_first)


def right_singular_rows(X):
    return np.linalg.svd(X)[2]


def trap_pattern(length):
    return np.append(1, -np.ones(length - 1))


# Most mistakes in `one_hot` are judged on known labels only, so they are named with or without a check for others.
@mistake(
    "one_hot",
    see="book/dummy-trap.html#reference-coding",
    judged_on=["test_one_hot_keeps_every_level", "test_one_hot_drops_the_first_level"],
)
def all_dummies_kept(labels, levels, drop_first):
    """This is the dummy trap: all K dummies add up to the intercept's column, so keeping every one leaves the
    coefficients with no unique value."""
    return checked_dummies(labels, levels)


@mistake(
    "one_hot",
    see="book/dummy-trap.html#one-hot",
    judged_on=["test_one_hot_keeps_every_level", "test_one_hot_drops_the_first_level"],
)
def first_level_always_dropped(labels, levels, drop_first):
    """You dropped the first level even when drop_first is False."""
    return checked_dummies(labels, levels, True)


@mistake(
    "one_hot",
    see="book/dummy-trap.html#reference-coding",
    judged_on=["test_one_hot_keeps_every_level", "test_one_hot_drops_the_first_level"],
)
def drop_first_inverted(labels, levels, drop_first):
    """You drop the first level when drop_first is False and keep it when it is True."""
    return checked_dummies(labels, levels, not drop_first)


@mistake(
    "one_hot",
    see="book/dummy-trap.html#reference-coding",
    judged_on=["test_one_hot_keeps_every_level", "test_one_hot_drops_the_first_level"],
)
def last_level_dropped(labels, levels, drop_first):
    """You dropped the last level. That avoids the trap too, but every contrast is then against the wrong reference."""
    return checked_dummies(labels, levels)[:, : len(levels) - drop_first]


@mistake("one_hot", see="book/dummy-trap.html#reference-coding", judged_on=["test_one_hot_drops_the_first_level"])
def first_row_dropped(labels, levels, drop_first):
    """You dropped the first row, which is an observation. The levels are the columns."""
    return checked_dummies(labels, levels)[drop_first:]


@mistake(
    "one_hot",
    see="book/dummy-trap.html#one-hot",
    judged_on=["test_one_hot_keeps_every_level", "test_one_hot_with_an_absent_level"],
)
def levels_sorted(labels, levels, drop_first):
    """You sorted the levels. The caller chose their order, and with it the meaning of each column."""
    return checked_dummies(labels, sorted(levels), drop_first)


@mistake(
    "one_hot",
    see="book/dummy-trap.html#one-hot",
    judged_on=["test_one_hot_keeps_every_level", "test_one_hot_with_an_absent_level"],
)
def levels_relearned(labels, levels, drop_first):
    """You worked out the levels from the labels. A batch that lacks a level then gets different columns from the
    training data. Use the levels that are passed in."""
    return dummies(labels, np.unique(labels), drop_first)


@mistake(
    "one_hot",
    see="book/dummy-trap.html#one-hot",
    judged_on=["test_one_hot_keeps_every_level", "test_one_hot_with_an_absent_level"],
)
def levels_in_order_of_appearance(labels, levels, drop_first):
    """Your columns follow the order in which the labels first appear, so shuffling the rows changes their meaning. Use
    the levels that are passed in."""
    return dummies(labels, list(dict.fromkeys(labels)), drop_first)


@mistake(
    "one_hot",
    see="book/dummy-trap.html#one-hot",
    judged_on=["test_one_hot_keeps_every_level", "test_one_hot_with_an_absent_level"],
)
def absent_level_left_out(labels, levels, drop_first):
    """You left out a level that does not occur in these labels. It still needs its column, so that later columns keep
    their meaning."""
    return checked_dummies(labels, [level for level in levels if level in labels], drop_first)


@mistake("one_hot", see="book/dummy-trap.html#one-hot", judged_on=["test_one_hot_keeps_every_level"])
def dummies_transposed(labels, levels, drop_first):
    """Your matrix is transposed. It should have a row per label and a column per level."""
    return checked_dummies(labels, levels, drop_first).T


@mistake("one_hot", see="book/dummy-trap.html#one-hot", judged_on=["test_one_hot_keeps_every_level"])
def integer_codes(labels, levels, drop_first):
    """You numbered the levels. A single column of codes would force them to be ordered and equally spaced, so each
    level needs a column of its own."""
    return [levels.index(label) for label in labels]


@mistake("one_hot", see="book/dummy-trap.html#one-hot", judged_on=["test_one_hot_keeps_every_level"])
def intercept_among_the_dummies(labels, levels, drop_first):
    """You added a column of ones. This function returns only the dummies; the caller adds any intercept."""
    return np.column_stack([np.ones(len(labels)), checked_dummies(labels, levels, drop_first)])


@mistake("one_hot", see="book/dummy-trap.html#one-hot")
def unknown_label_accepted(labels, levels, drop_first):
    """An unknown label gets a row of zeros, so in reference coding it would pass for the first level. It should raise
    ValueError."""
    return dummies(labels, levels, drop_first)


@mistake("one_hot", see="book/dummy-trap.html#one-hot")
def key_error_for_an_unknown_label(labels, levels, drop_first):
    """An unknown label raises KeyError from your look-up. The caller has been promised a ValueError."""
    return checked_dummies(labels, levels, drop_first, KeyError)


@mistake("one_hot", see="book/dummy-trap.html#reference-coding")
def reference_level_rejected(labels, levels, drop_first):
    """You dropped the first level before checking the labels, so it counts as unknown. It is a valid label, whose row
    is all zeros."""
    return checked_dummies(labels, levels[drop_first:])


@mistake("one_hot", see="book/dummy-trap.html#reference-coding", judged_on=["test_one_hot_drops_the_first_level"])
def levels_changed_in_place(labels, levels, drop_first):
    """Your columns are right, but you changed an argument. If you take a level out of the caller's list, each call
    loses another."""
    encoded = checked_dummies(labels, levels, drop_first)
    del levels[:drop_first]
    return encoded


@mistake(
    "is_identifiable",
    see="book/dummy-trap.html#rank-and-identifiability",
    judged_on=["test_is_identifiable_in_small_units"],
)
def determinant_as_rank_test(X):
    """Your answer changes with the units of X, as happens with a determinant or a fixed threshold. A tiny determinant
    does not show that columns are dependent, and after rounding a non-zero one does not show that they are not."""
    return abs(np.linalg.det(X.T @ X)) > 1e-10


@mistake(
    "is_identifiable",
    see="book/dummy-trap.html#solvers-on-the-trap",
    judged_on=["test_is_identifiable_in_small_units", "test_is_identifiable_despite_rounding"],
)
def solve_as_rank_test(X):
    """Your test catches a column of zeros but misses a column that is a combination of several others. That
    happens if you compare the columns only in pairs. It also happens if you wait for `solve` or `inv` to raise an
    error, since they complain only about an exactly zero pivot, and rounding disguises that."""
    try:
        np.linalg.solve(X.T @ X, np.ones(X.shape[1]))
    except np.linalg.LinAlgError:
        return False
    return True


@mistake(
    "is_identifiable",
    see="book/dummy-trap.html#rank-and-identifiability",
    judged_on=["test_is_identifiable_on_any_shape"],
)
def square_designs_only(X):
    """You took the determinant or inverse of X itself, which exists only for a square matrix. The question is whether
    the columns are independent, whatever the shape."""
    return np.linalg.det(X) != 0


@mistake("is_identifiable", see="book/dummy-trap.html#rank-and-identifiability")
def rank_compared_with_rows(X):
    """You compared the rank with the number of rows. There is one coefficient per column."""
    return np.linalg.matrix_rank(X) == len(X)


@mistake("is_identifiable", see="book/dummy-trap.html#rank-and-identifiability")
def full_row_rank_accepted(X):
    """You accept a design with more columns than rows, whose columns cannot be independent. The rank has to reach the
    number of columns, not just the smaller dimension."""
    return np.linalg.matrix_rank(X) == min(X.shape)


@mistake("is_identifiable", see="book/dummy-trap.html#rank-and-identifiability")
def only_counts_rows(X):
    """You only checked that there are enough rows. No number of rows helps if the columns are dependent."""
    return len(X) >= X.shape[1]


@mistake("is_identifiable", see="book/dummy-trap.html#rank-and-identifiability")
def verdict_inverted(X):
    """Your answers are the wrong way round. Dependent columns mean that the coefficients are not identifiable."""
    return np.linalg.matrix_rank(X) < X.shape[1]


@mistake("null_direction", see="book/dummy-trap.html#null-direction")
def zero_vector(X):
    """You returned the zero vector, which is also what a solver gives for Xv = 0. A direction has to be non-zero."""
    return np.zeros(X.shape[1])


@mistake("null_direction", see="book/solving.html#svd", judged_on=["test_null_direction_of_the_trap"])
def largest_singular_direction(X):
    """You took the direction that X stretches most. numpy lists singular values from the largest to the smallest."""
    return right_singular_rows(X)[0]


@mistake("null_direction", see="book/solving.html#svd", judged_on=["test_null_direction_of_the_trap"], any_signs=True)
def column_of_v_transposed(X):
    """You took a column of the third result of `svd`. That result is V transposed, so the singular vectors are its
    rows."""
    return right_singular_rows(X)[:, -1]


@mistake("null_direction", see="book/dummy-trap.html#null-direction")
def trap_direction_assumed(X):
    """You assumed that X is an intercept followed only by dummies. Work the direction out from X itself."""
    return trap_pattern(X.shape[1])


@mistake(
    "min_norm_fit",
    see="book/dummy-trap.html#solvers-on-the-trap",
    judged_on=["test_min_norm_fit_at_full_rank", "test_min_norm_fit_with_an_absent_level"],
)
def singular_normal_equations(X, y):
    """You solved a system, such as the normal equations, that is singular when the columns are dependent. `solve` and
    `inv` then either raise or return coefficients chosen by rounding error, and nothing makes those the shortest."""
    return np.linalg.solve(X.T @ X, X.T @ y)


@mistake("min_norm_fit", see="book/dummy-trap.html#minimum-norm", judged_on=["test_min_norm_fit_at_full_rank"])
def whole_lstsq_tuple(X, y):
    """You returned everything that `lstsq` gives back. Only the first of its four results is the coefficients."""
    return np.linalg.lstsq(X, y, rcond=None)


@mistake("min_norm_fit", see="book/dummy-trap.html#minimum-norm", judged_on=["test_min_norm_fit_at_full_rank"])
def intercept_added_to_the_design(X, y):
    """You added a column of ones. X is already the whole design, with its intercept if it has one."""
    return np.linalg.pinv(np.column_stack([np.ones(len(y)), X])) @ y


@mistake("min_norm_fit", see="book/dummy-trap.html#minimum-norm")
def redundant_columns_dropped(X, y):
    """You set the coefficients of redundant columns to zero. That is a least-squares fit, but the shortest one shares
    the work among the dependent columns."""
    kept, w = [], np.zeros(X.shape[1])
    for column in range(X.shape[1]):
        if np.linalg.matrix_rank(X[:, [*kept, column]]) > len(kept):
            kept.append(column)
    w[kept] = np.linalg.pinv(X[:, kept]) @ y
    return w


@mistake("same_predictions", see="book/dummy-trap.html#null-direction")
def coefficients_unchanged(X, w):
    """You returned w, or something too close to tell from it. Any step along a null direction is free."""
    return w.copy()


@mistake("same_predictions", see="book/dummy-trap.html#minimum-norm")
def shortest_as_the_rival(X, w):
    """You returned the shortest fit. That is no rival when w is already the shortest."""
    return np.linalg.pinv(X) @ X @ w


@mistake("same_predictions", see="book/dummy-trap.html#null-direction")
def every_coefficient_shifted(X, w):
    """You added 1 to every coefficient, which moves the predictions. Only a step that X sends to zero leaves them."""
    return w + 1


@mistake("same_predictions", see="book/dummy-trap.html#null-direction")
def trap_step_assumed(X, w):
    """Your step suits only an intercept followed by nothing but dummies. Work the direction out from X itself."""
    return w + trap_pattern(len(w))


@mistake(
    "same_predictions",
    see="book/dummy-trap.html#null-direction",
    judged_on=["test_same_predictions_with_a_zero_column"],
)
def null_direction_alone(X, w):
    """You returned the null direction itself, which predicts zero everywhere. It is a step to take from w."""
    return right_singular_rows(X)[-1]


@mistake(
    "same_predictions",
    see="book/dummy-trap.html#null-direction",
    judged_on=["test_same_predictions_with_a_zero_column"],
)
def w_changed_in_place(X, w):
    """You moved the caller's w itself, so the two fits end up as one. An operator such as `+=` changes the array that
    was passed in."""
    w += right_singular_rows(X)[-1]
    return w


@mistake("to_reference_coding", see="book/dummy-trap.html#reference-coding")
def first_effect_deleted(w):
    """You only deleted the first level's effect, which changes that level's prediction. The intercept has to absorb
    it, and the other levels have to be measured from it."""
    return np.delete(w, 1)


@mistake("to_reference_coding", see="book/dummy-trap.html#reference-coding")
def intercept_not_moved(w):
    """Your contrasts are right, but the intercept is still the old one. It should be the first level's prediction."""
    return np.append(w[0], w[2:] - w[1])


@mistake("to_reference_coding", see="book/dummy-trap.html#reference-coding")
def effects_for_contrasts(w):
    """Your intercept is right, but the other entries are still the old effects. Each should be a difference from the
    first level."""
    return np.append(w[0] + w[1], w[2:])


@mistake("to_reference_coding", see="book/dummy-trap.html#reference-coding")
def contrasts_reversed(w):
    """Your contrasts have the wrong sign. A level that is predicted above the first has a positive contrast."""
    return np.append(w[0] + w[1], w[1] - w[2:])


@mistake("to_reference_coding", see="book/dummy-trap.html#reference-coding")
def last_level_as_reference(w):
    """You measured every level against the last one. The reference is the first."""
    return np.append(w[0] + w[-1], w[1:-1] - w[-1])


@mistake("to_reference_coding", see="book/dummy-trap.html#reference-coding")
def reference_contrast_kept(w):
    """You kept the first level's contrast with itself, which is always 0. That level has no column now."""
    return np.append(w[0] + w[1], w[1:] - w[1])


@mistake("to_reference_coding", see="book/dummy-trap.html#reference-coding")
def converted_in_place(w):
    """Your result is right, but you changed the caller's w on the way. A slice shares its memory with the original."""
    w[2:] -= w[1]
    w[1] += w[0]
    return w[1:]


def level_heights(w):
    return w[0] + np.append(0, w[1:])


@mistake("to_shortest", see="book/dummy-trap.html#minimum-norm")
def reference_effect_left_at_zero(w):
    """You gave the first level an effect of 0. The predictions are right, but moving along the null direction gives a
    shorter vector."""
    return np.insert(w, 1, 0)


@mistake("to_shortest", see="book/dummy-trap.html#minimum-norm")
def effects_sum_to_zero(w):
    """Your effects add up to zero, which makes the effects alone as short as they can be. The intercept counts towards
    the length too."""
    return np.append(level_heights(w).mean(), level_heights(w) - level_heights(w).mean())


@mistake("to_shortest", see="book/dummy-trap.html#minimum-norm")
def intercept_left_at_zero(w):
    """Your intercept is 0, so each effect carries its level's whole prediction. Letting the intercept carry some of it
    gives a shorter vector."""
    return np.append(0, level_heights(w))


@mistake("to_shortest", see="book/dummy-trap.html#reference-coding")
def contrasts_taken_for_predictions(w):
    """You treated each entry of w as one level's prediction. After the first, they are differences from the first
    level."""
    intercept = w.sum() / (len(w) + 1)
    return np.append(intercept, w - intercept)


@mistake("can_report", see="book/dummy-trap.html#rank-and-identifiability")
def quantity_ignored(X, c):
    """You tested whether all the coefficients are unique. Even when they are not, some combinations of them are."""
    return np.linalg.matrix_rank(X) == X.shape[1]


@mistake("can_report", see="book/dummy-trap.html#rank-and-identifiability")
def entries_sum_to_zero(X, c):
    """You tested whether the entries of c add up to zero. That rule suits contrasts between the levels of one
    category, but in general the answer depends on X."""
    return bool(np.isclose(c.sum(), 0))


@mistake("can_report", see="book/dummy-trap.html#rank-and-identifiability")
def only_the_rows_themselves(X, c):
    """You accept c only if it is a row of X. Any linear combination of the rows may be reported too."""
    return any(np.allclose(row, c) for row in X)


@mistake("can_report", see="book/dummy-trap.html#null-direction")
def quantity_taken_for_a_null_direction(X, c):
    """You tested whether c is a null direction. It has to be orthogonal to every null direction."""
    return np.allclose(X @ c, 0)
