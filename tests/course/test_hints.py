"""Wrong answers that are no known mistake lose points, and are told where they first go astray."""

import shutil

import pytest
from support import REPO

from autograder.authoring.generated import submission
from autograder.course.course import Course
from autograder.grading.setup import Setup
from autograder.grading.worker import grader_for

DESCENT_THAT_GIVES_UP = """
def gradient_descent(X, y, step, iterations):
    w = np.zeros(X.shape[1])
    for _ in range(iterations):
        moved = w - step * gradient(X, y, w)
        if loss(X, y, moved) > loss(X, y, w):
            break
        w = moved
    return w
"""
COUNT_THAT_REFUSES_AN_OVERSHOOT = """
def steps_needed(X, step, fraction):
    factors = 1 - step * np.linalg.eigvalsh(X.T @ X / len(X))
    if factors.min() < -0.5:
        raise ValueError
    return np.ceil(np.log(fraction) / np.log(np.abs(factors).max()))
"""
HUBER_THAT_DIVIDES_ZERO_BY_ZERO = """
def fit_huber(X, y, delta):
    w = least_squares(X, y)
    for _ in range(50):
        r = y - X @ w
        weighted = X.T * (np.clip(r, -delta, delta) / r)
        w = np.linalg.solve(weighted @ X, weighted @ y)
    return w
"""
DESIGN_WITH_DOUBLES_FOR_SQUARES = """
def study_design(x1, x2, group, model):
    return np.column_stack([np.eye(4)[group], x1, x2, *[2 * x1, x2**2] * (model != "linear")])
"""
ROUNDED_COMPARISON = """
def compare_models(designs, y, train, held_out):
    squares = {name: (y - X @ least_squares(X[train], y[train])) ** 2 for name, X in designs.items()}
    return {name: np.round([e[train].mean(), e[held_out].mean()], 4) for name, e in squares.items()}
"""
FIT_WITH_NO_INTERCEPT = """
def fit_fuel(cars):
    terms = NUMERIC + [f"C({name})" for name in CATEGORIES]
    return smf.ols("litres ~ 0 + " + " + ".join(terms), cars).fit()
"""
MARGIN_CORRECTED_TWICE = """
def choose_penalty(errors):
    means = errors.mean(axis=1)
    margin = errors.loc[means.idxmin()].std(ddof=1) / np.sqrt(errors.shape[1] - 1)
    return means.index[means <= means.min() + margin].max()
"""
GRID_THAT_ASSUMES_SORTED_DATA = """
def holdout_grid(x_train, y_train, x_val, y_val, counts, widths):
    def error(count, width):
        centres = np.linspace(x_train[0], x_train[-1], count)
        X, X_val = (np.exp(-((x[:, None] - centres) ** 2) / (2 * width**2)) for x in (x_train, x_val))
        return np.mean((y_val - X_val @ np.linalg.lstsq(X, y_train)[0]) ** 2)
    return np.array([[error(count, width) for width in widths] for count in counts])
"""
WRONG = {
    "rbf": {"holdout_grid": (GRID_THAT_ASSUMES_SORTED_DATA, "passed when x_train is sorted")},
    "solvers": {
        "gradient_descent": (DESCENT_THAT_GIVES_UP, "This step diverges"),
        "steps_needed": (COUNT_THAT_REFUSES_AN_OVERSHOOT, "should be 8, but yours raises an error"),
    },
    "inference": {
        "fit_huber": (HUBER_THAT_DIVIDES_ZERO_BY_ZERO, "nothing should divide 0 by 0"),
        "vif": ("def vif(features):\n    return np.ones(features.shape[1])", "R² is 1 - 1.8 / 5"),
    },
    "study": {
        "study_design": (DESIGN_WITH_DOUBLES_FOR_SQUARES, "It lacks the square of x1."),
        "compare_models": (ROUNDED_COMPARISON, "rounded"),
        "diagnose": ("def diagnose(X, y):\n    return 'funnel'", "your test for “funnel” raised a false alarm"),
    },
    "fuel": {
        "fit_fuel": (FIT_WITH_NO_INTERCEPT, "Your model has no intercept."),
        "choose_penalty": (MARGIN_CORRECTED_TWICE, "Yours is 55."),
    },
}


def graded(root, name, answers, settings=""):
    shutil.copytree(REPO / "solutions" / name, root / "solutions" / name)
    (root / "nbgrader_config.py").write_text((REPO / "nbgrader_config.py").read_text() + settings)
    (root / ".lenses").mkdir()
    (root / ".lenses" / "seed").write_text("tests")
    setup = Setup.of(Course.open(root), name)
    result = grader_for(setup).grade("a", submission(setup.assignment, instead=answers))
    return {item.id: item.message for item in result.questions if item.score < item.max_score}


@pytest.mark.parametrize("name", WRONG)
def test_a_wrong_answer_is_told_where_it_goes_astray(tmp_path, name):
    lost = graded(tmp_path, name, {question: code for question, (code, _) in WRONG[name].items()})
    assert set(lost) == set(WRONG[name])
    for question, (_, says) in WRONG[name].items():
        assert says in lost[question]


def test_a_singular_matrix_of_the_wrong_shape_is_not_blamed_on_collinearity(tmp_path):
    code = "def vif(features):\n    return np.diag(np.linalg.inv(np.corrcoef(features)))"
    assert "rowvar=False" in graded(tmp_path, "inference", {"vif": code})["vif"]


@pytest.mark.parametrize(
    ("body", "advice"),
    [
        ("return min(area, bedrooms)", "`np.minimum`"),
        ("return area ^ 2", "a power is written `**`"),
        ("return 1.5 ^ 2", "a power is written `**`"),
        ("return np.linalg.lstsq(np.array([area, bedrooms]), price)[0]", "as many rows as the right-hand side"),
        ("return np.column_stack([area, bedrooms]) * price", "`v[:, None]`"),
        ("return np.column_stack([area, bedrooms]) @ price", "as many columns as B has rows"),
        ("return area[area == 0.123][0]", "That array is empty"),
    ],
)
def test_a_cryptic_error_is_explained(tmp_path, body, advice):
    code = f"def fit_price(area, bedrooms, price):\n    {body}"
    assert advice in graded(tmp_path, "price", {"fit_price": code})["fit_price"]


# Whether LAPACK hangs on infinity differs between machines, so a routine that never returns stands in for it.
HANGS_IN_LSTSQ = """
def fit_accurately(X, y):
    class Endless:
        def __array__(self, *args, **kwargs):
            while True:
                pass

    return np.linalg.lstsq(Endless(), y)[0]
"""


def test_a_hang_in_linear_algebra_is_told_apart_from_an_endless_loop(tmp_path):
    answers = {"fit_accurately": HANGS_IN_LSTSQ, "standardise": "def standardise(train, test):\n    while True: pass"}
    lost = graded(tmp_path, "solvers", answers, settings="c.Limits.cell_seconds = 1\n")
    assert "look for a division by zero" in lost["fit_accurately"]
    assert "did not finish within 1 seconds. It is defined" in lost["standardise"]
