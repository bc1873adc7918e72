"""Known mistakes in the price assignment. Each docstring is the hint that the student sees."""

import numpy as np

from autograder.checks import mistake


def lstsq(columns, y):
    return np.linalg.lstsq(np.column_stack(columns), y, rcond=None)


def ridge(X, y, penalties):
    return np.linalg.solve(X.T @ X + np.diag(np.broadcast_to(penalties, X.shape[1])), X.T @ y)


def ridge_with_intercept(features, y, penalties):
    means = features.mean(axis=0)
    slopes = ridge(features - means, y, penalties)
    return np.append(y.mean() - means @ slopes, slopes)


@mistake("fit_price", see="book/model.html#intercept-column")
def no_intercept(area, bedrooms, price):
    """Your fit has no intercept, so it is forced through the origin. The design has no column for w0."""
    return lstsq([area, bedrooms], price)[0]


@mistake("fit_price", see="book/model.html#intercept-column")
def intercept_fixed_at_zero(area, bedrooms, price):
    """Your intercept is always 0. It has to be fitted with the slopes, from a column that is the same non-zero
    constant for every house."""
    return np.append(0, lstsq([area, bedrooms], price)[0])


@mistake("fit_price", see="book/model.html#intercept-column")
def doubled_intercept(area, bedrooms, price):
    """Your design has two columns of ones, which share the intercept between them. One is enough."""
    return lstsq([np.ones((len(price), 2)), area, bedrooms], price)[0]


@mistake("fit_price", see="book/model.html#intercept-column")
def intercept_last(area, bedrooms, price):
    """Your fit is right, but the intercept comes last. Coefficients come out in the order of the design's columns."""
    return lstsq([area, bedrooms, np.ones(len(price))], price)[0]


@mistake("fit_price", see="book/model.html#intercept-column")
def slopes_swapped(area, bedrooms, price):
    """The bedroom slope and the area slope are in each other's places. Coefficients follow the design's columns."""
    return lstsq([np.ones(len(price)), bedrooms, area], price)[0]


@mistake("fit_price", see="book/model.html#squared-loss")
def whole_lstsq_tuple(area, bedrooms, price):
    """You returned everything that `lstsq` gives back. Only the first of its four results is the coefficients."""
    return lstsq([np.ones(len(price)), area, bedrooms], price)


@mistake("fit_price", see="book/model.html#squared-loss")
def coefficients_as_a_column(area, bedrooms, price):
    """The values are right, but they form a (3, 1) column, which broadcasts badly against flat arrays. Keep the prices
    one-dimensional and the coefficients will be too."""
    return lstsq([np.ones(len(price)), area, bedrooms], price[:, None])[0]


@mistake("fit_price", see="book/coefficients.html#holding-fixed")
def one_feature_at_a_time(area, bedrooms, price):
    """You fitted each slope on its own. Area and bedrooms rise together, so each lone slope takes credit for the other
    feature too. Fit both in one regression."""
    slopes = np.array([np.polyfit(feature, price, 1)[0] for feature in (area, bedrooms)])
    return np.append(price.mean() - slopes @ [area.mean(), bedrooms.mean()], slopes)


@mistake("fit_price", see="book/model.html#intercept-column")
def intercept_is_the_mean_price(area, bedrooms, price):
    """Your slopes are right, but your intercept is the mean price. That belongs to centred features; w0 is the
    prediction at zero area and zero bedrooms."""
    return lstsq([np.ones(len(price)), area - area.mean(), bedrooms - bedrooms.mean()], price)[0]


@mistake("price_change", see="book/coefficients.html#holding-fixed")
def intercept_in_the_change(w, extra_area, extra_bedrooms):
    """You included the intercept. Both houses' predictions contain it, so it cancels in their difference."""
    return w[0] + w[1] * extra_area + w[2] * extra_bedrooms


@mistake("price_change", see="book/model.html#intercept-column")
def intercept_used_as_a_slope(w, extra_area, extra_bedrooms):
    """You took the first two entries of w as the slopes, but the first entry is the intercept."""
    return w[0] * extra_area + w[1] * extra_bedrooms


@mistake("price_change", see="book/coefficients.html#units")
def changes_swapped(w, extra_area, extra_bedrooms):
    """You multiplied each change by the other feature's slope. Check the order of the entries of w."""
    return w[2] * extra_area + w[1] * extra_bedrooms


@mistake("price_change", see="book/coefficients.html#holding-fixed")
def bedrooms_ignored(w, extra_area, extra_bedrooms):
    """You counted only the change in area. When both features change, both contribute."""
    return w[1] * extra_area


@mistake("price_change", see="book/coefficients.html#holding-fixed")
def change_without_sign(w, extra_area, extra_bedrooms):
    """You dropped the sign. The change is negative when the prediction falls."""
    return abs(w[1] * extra_area + w[2] * extra_bedrooms)


@mistake("price_change", see="book/coefficients.html#holding-fixed")
def change_reversed(w, extra_area, extra_bedrooms):
    """Your change has the wrong sign. It is the new prediction minus the old one."""
    return -(w[1] * extra_area + w[2] * extra_bedrooms)


@mistake("price_change", see="book/coefficients.html#holding-fixed")
def slopes_of_the_example(w, extra_area, extra_bedrooms):
    """You used the £1,800 and £12,000 of the example. Take the slopes from w, so that any fit can be priced."""
    return 1800 * extra_area + 12000 * extra_bedrooms


# The wide tolerances below cover both conventions for the standard deviation.
@mistake("effect_per_sd", see="book/coefficients.html#effect-per-sd", rtol=0.02)
def divided_by_sd(slopes, features):
    """You divided by the standard deviation. A slope is the effect of one unit: how many units is one standard
    deviation?"""
    return slopes / features.std(axis=0)


@mistake("effect_per_sd", see="book/coefficients.html#effect-per-sd", rtol=0.04)
def variance_for_sd(slopes, features):
    """You used the variance, which is in squared units. The step should be one standard deviation."""
    return slopes * features.var(axis=0)


@mistake("effect_per_sd", see="book/coefficients.html#effect-per-sd", rtol=0.02)
def one_sd_for_all_columns(slopes, features):
    """You took a single standard deviation over the whole matrix, which mixes units. Each column needs its own."""
    return slopes * features.std()


@mistake("effect_per_sd", see="book/coefficients.html#effect-per-sd", rtol=0.02)
def effect_without_sign(slopes, features):
    """You dropped the signs. A feature that lowers the prediction has a negative effect."""
    return np.abs(slopes) * features.std(axis=0)


@mistake("effect_per_sd", see="book/coefficients.html#effect-per-sd", rtol=0.02)
def slopes_changed_in_place(slopes, features):
    """Your effects are right, but you changed the caller's slopes or features on the way."""
    slopes *= features.std(axis=0)
    return slopes


@mistake("per_square_foot", see="book/coefficients.html#units", rtol=0.005)
def divided_by_the_factor(per_square_metre):
    """You converted in the wrong direction. A square foot is less floor than a square metre, so it must cost less."""
    return per_square_metre / 0.0929


@mistake("per_square_foot", see="book/coefficients.html#units", rtol=0.005)
def feet_for_square_feet(per_square_metre):
    """You used the factor between feet and metres, which is for lengths. An area needs the factor for square feet."""
    return per_square_metre * 0.3048


@mistake("per_square_foot", see="book/coefficients.html#units", rtol=0.005)
def feet_in_the_wrong_direction(per_square_metre):
    """You used the factor for lengths, not areas, and in the wrong direction: a square foot must cost less."""
    return per_square_metre / 0.3048


@mistake("per_square_foot", see="book/coefficients.html#units", rtol=0.005)
def factor_squared_twice(per_square_metre):
    """You squared the factor, but 0.0929 already converts areas: it is 0.3048 squared."""
    return per_square_metre * 0.0929**2


@mistake("fit_ridge", see="book/remedies.html#ridge")
def penalised_intercept(features, y, penalty):
    """You penalised the intercept along with the slopes, so your fit depends on where the zero of y happens to be.
    The penalty should leave the intercept alone."""
    return ridge(np.column_stack([np.ones(len(y)), features]), y, penalty)


@mistake("fit_ridge", see="book/model.html#intercept-column")
def ridge_without_intercept(features, y, penalty):
    """Your fit has no intercept. The features come without a column of ones, so you have to provide for one."""
    return ridge(features, y, penalty)


@mistake("fit_ridge", see="book/remedies.html#ridge")
def ridge_intercept_fixed_at_zero(features, y, penalty):
    """Your intercept is always 0. Leaving it out of the penalty does not mean leaving it out of the fit."""
    return np.append(0, ridge(features, y, penalty))


@mistake("fit_ridge", see="book/remedies.html#ridge")
def ridge_slopes_only(features, y, penalty):
    """Your slopes are right, but the result should start with the intercept."""
    return ridge_with_intercept(features, y, penalty)[1:]


@mistake("fit_ridge", see="book/model.html#intercept-column")
def ridge_intercept_last(features, y, penalty):
    """Your fit is right, but the intercept should come before the slopes."""
    return np.roll(ridge_with_intercept(features, y, penalty), -1)


@mistake("fit_ridge", see="book/remedies.html#ridge")
def centring_not_undone(features, y, penalty):
    """Your slopes are right, but your intercept is the mean of y, which suits centred features only. Convert it back,
    so that the fit passes through the means of the original features."""
    return np.append(y.mean(), ridge_with_intercept(features, y, penalty)[1:])


@mistake("fit_ridge", see="book/remedies.html#ridge")
def penalty_ignored(features, y, penalty):
    """You returned ordinary least squares: the penalty has no effect on your result."""
    return ridge_with_intercept(features, y, 0)


@mistake("fit_ridge", see="book/remedies.html#ridge")
def penalty_times_n(features, y, penalty):
    """Your penalty is n times too strong. It is added to the sum of squared residuals here, not to their mean."""
    return ridge_with_intercept(features, y, len(y) * penalty)


@mistake("fit_ridge", see="book/remedies.html#ridge")
def penalty_squared(features, y, penalty):
    """Your fit uses the square of the penalty. If you added rows to the design, remember that least squares squares
    whatever is in them."""
    return ridge_with_intercept(features, y, penalty**2)


@mistake("fit_ridge", see="book/remedies.html#ridge")
def penalty_doubled(features, y, penalty):
    """Your penalty is twice too strong. Differentiating puts a factor of 2 on both terms, so it cancels."""
    return ridge_with_intercept(features, y, 2 * penalty)


@mistake("fit_ridge", see="book/remedies.html#ridge")
def penalty_on_every_entry(features, y, penalty):
    """You added the penalty to every entry of the matrix in the normal equations. It belongs only on the slopes'
    diagonal entries."""
    X = np.column_stack([np.ones(len(y)), features])
    return np.linalg.solve(X.T @ X + penalty, X.T @ y)


@mistake("fit_ridge", see="book/coefficients.html#rescaling-and-ridge")
def ridge_on_standardised_features(features, y, penalty):
    """You standardised the features before penalising. That is often wise, but it minimises a different loss: this
    function should use the units it is given."""
    return ridge_with_intercept(features, y, penalty * features.var(axis=0))


@mistake("fit_ridge", see="book/remedies.html#ridge")
def centred_in_place(features, y, penalty):
    """Your fit is right, but you changed the caller's data on the way. An operator such as `-=` alters the array that
    was passed in."""
    w = ridge_with_intercept(features, y, penalty)
    features -= features.mean(axis=0)
    return w


@mistake("fit_ridge", see="book/remedies.html#ridge")
def penalty_on_the_whole_block(features, y, penalty):
    """You spared the intercept, but added the penalty to every entry of the slopes' block in the normal equations. It
    belongs only on that block's diagonal."""
    centred = features - features.mean(axis=0)
    slopes = np.linalg.solve(centred.T @ centred + penalty, centred.T @ y)
    return np.append(y.mean() - features.mean(axis=0) @ slopes, slopes)


def imitation(features, column):
    """The intercept and slopes with which the other features predict this one."""
    return lstsq([np.ones(len(features)), np.delete(features, column, axis=1)], features[:, column])[0]


def corrected(w, column, correction):
    """The coefficients other than this feature's slope, each with its correction added."""
    return np.delete(w, column + 1) + correction


@mistake("fix_slope", see="book/coefficients.html#holding-fixed")
def slope_crossed_out(w, features, column, slope):
    """You only removed one slope. The other coefficients change too, because they can imitate part of that feature."""
    return np.delete(w, column + 1)


@mistake("fix_slope", see="book/coefficients.html#holding-fixed")
def slope_fixed_at_zero(w, features, column, slope):
    """You left the feature out, which fixes its slope at zero. At any other value it still explains part of the
    response, and the other columns fit only the rest."""
    return corrected(w, column, w[column + 1] * imitation(features, column))


@mistake("fix_slope", see="book/coefficients.html#holding-fixed")
def credit_subtracted(w, features, column, slope):
    """Your correction has the wrong sign. The other features gain the credit that the fixed one gives up."""
    return corrected(w, column, (slope - w[column + 1]) * imitation(features, column))


@mistake("fix_slope", see="book/coefficients.html#holding-fixed")
def credit_not_scaled(w, features, column, slope):
    """Your correction is in the units of the fixed feature, not of the response. By how much did its slope change?"""
    return corrected(w, column, imitation(features, column))


@mistake("fix_slope", see="book/model.html#intercept-column")
def index_ignores_the_intercept(w, features, column, slope):
    """You took the wrong entry of w as the feature's old slope. w starts with the intercept, and `features` does
    not."""
    return np.delete(w, column) + (w[column] - slope) * imitation(features, column)


@mistake("fix_slope", see="book/coefficients.html#holding-fixed")
def intercept_not_corrected(w, features, column, slope):
    """Your slopes are right, but you kept the old intercept. The column of ones takes its share of the credit too."""
    return corrected(w, column, (w[column + 1] - slope) * np.append(0, imitation(features, column)[1:]))


@mistake("fix_slope", see="book/geometry.html#partialling-out")
def related_to_each_separately(w, features, column, slope):
    """You related the fixed feature to each of the others separately. They overlap, so it has to be regressed on all
    of them at once."""
    others, fixed = np.delete(features, column, axis=1), features[:, column]
    slopes = np.array([np.polyfit(other, fixed, 1)[0] for other in others.T])
    intercept = fixed.mean() - others.mean(axis=0) @ slopes
    return corrected(w, column, (w[column + 1] - slope) * np.append(intercept, slopes))


@mistake("ridge_towards", see="book/coefficients.html#rescaling-and-ridge")
def guess_ignored(features, y, penalty, guess):
    """You returned plain ridge, which pulls the slopes towards zero. The guess has no effect on your result."""
    return ridge_with_intercept(features, y, penalty)


@mistake("ridge_towards", see="book/coefficients.html#rescaling-and-ridge")
def guess_counted_twice(features, y, penalty, guess):
    """You added the guess to a fit of the whole response, so its share of y is counted twice. At penalty 0 the result
    must be ordinary least squares."""
    return ridge_with_intercept(features, y, penalty) + np.append(0, guess)


@mistake("ridge_towards", see="book/coefficients.html#rescaling-and-ridge")
def change_of_variables_not_undone(features, y, penalty, guess):
    """You returned how far each slope lies from the guess, not the slope itself."""
    return ridge_with_intercept(features, y - features @ guess, penalty)


@mistake("ridge_towards", see="book/coefficients.html#rescaling-and-ridge")
def pulled_to_minus_the_guess(features, y, penalty, guess):
    """Your slopes are pulled towards minus the guess. Check the sign with which it enters the gradient."""
    return ridge_with_intercept(features, y + features @ guess, penalty) - np.append(0, guess)


@mistake("ridge_towards", see="book/coefficients.html#rescaling-and-ridge")
def guess_not_multiplied_by_the_penalty(features, y, penalty, guess):
    """Yours is right only at penalty 1. In the gradient, the penalty multiplies the guess as well as the slopes."""
    X = np.column_stack([np.ones(len(y)), features])
    charges = np.diag(np.append(0, np.full(len(guess), penalty)))
    return np.linalg.solve(X.T @ X + charges, X.T @ y + np.append(0, guess))


@mistake("ridge_towards", see="book/coefficients.html#rescaling-and-ridge")
def guess_taken_from_the_features(features, y, penalty, guess):
    """You subtracted the guess from the features, which moves only the intercept. The guess is a set of slopes, so
    what it accounts for is a part of y."""
    return ridge_with_intercept(features - guess, y, penalty) + np.append(0, guess)


@mistake("ridge_towards", see="book/coefficients.html#rescaling-and-ridge")
def intercept_pulled_to_zero(features, y, penalty, guess):
    """Your penalty also pulls the intercept towards zero. Only the slopes are charged."""
    return ridge(np.column_stack([np.ones(len(y)), features]), y - features @ guess, penalty) + np.append(0, guess)
