"""What a student is told of a wrong result that is no known mistake."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.checks.comparing.mismatch import Rules
from autograder.checks.explaining.relations import Case, Relations
from autograder.checks.steady import SteadyGenerator

pytestmark = pytest.mark.xdist_group("diagnosis")

SOLUTIONS = {
    "pull": "def pull(x, target, rate):\n    return x + rate * (target - x)",
    "spread": "def spread(x):\n    return np.std(x, ddof=1)",
    "scaled": "def scaled(X):\n    return X / X.std(axis=0)",
    "is_rising": "def is_rising(x):\n    return bool(x[-1] > x[0])",
    "grown": "def grown(x, factor):\n    return x**factor",
    "steps": "def steps(x, size):\n    return np.diff(x) / size",
    "ends": "def ends(x):\n    return x[:2], x[2:]",
}
CHECKS = """
@pytest.mark.visible
@pytest.mark.question("pull")
@pytest.mark.parametrize("size", [7, 3])
def test_pull(student, reference, rng, size):
    arguments = *rng.normal(0, 9, (2, size)), rng.uniform(0.1, 0.4)
    expect_close(student.pull(*arguments), reference.pull(*arguments))

@pytest.mark.question("pull")
def test_no_pull(student, reference, rng):
    arguments = *rng.normal(0, 9, (2, 5)), 0.0
    expect_close(student.pull(*arguments), reference.pull(*arguments))

@pytest.mark.visible
@pytest.mark.question("spread")
def test_spread(student, reference, rng):
    for size in (4, 9, 20):
        x = rng.normal(0, 9, size)
        expect_close(student.spread(x), reference.spread(x))

@pytest.mark.visible
@pytest.mark.question("scaled")
def test_scaled(student, reference, rng):
    for shape in [(4, 4), (6, 3)]:
        X = rng.normal(3, 9, shape)
        expect_close(student.scaled(X), reference.scaled(X))

@pytest.mark.visible
@pytest.mark.question("is_rising")
def test_is_rising(student, reference, rng):
    for sign in (1, -1):
        x = sign * np.sort(rng.normal(size=4))
        expect_close(student.is_rising(x), reference.is_rising(x))

@pytest.mark.visible
@pytest.mark.question("ends")
def test_ends(student, reference, rng):
    x = rng.normal(size=5)
    expect_close(student.ends(x), reference.ends(x))

@pytest.mark.question("grown")
def test_grown(student, reference, rng):
    arguments = rng.uniform(20, 90, 6), rng.uniform(2.2, 2.4)
    expect_close(student.grown(*arguments), reference.grown(*arguments))

@pytest.mark.visible
@pytest.mark.question("steps")
def test_steps(student, reference, rng):
    x = rng.normal(size=5)
    assert np.allclose(student.steps(x, 3), reference.steps(x, 3)), "The steps are wrong."

@pytest.mark.visible
@pytest.mark.hint("steps")
def test_equal_steps(student):
    expect_example(student.steps(np.array([1.0, 3, 5]), 2), [1, 1], "Each rise is one step of 2.")

@pytest.mark.hint("steps")
def test_a_fall(student, reference):
    expect_example(student.steps(np.array([9.0, 1]), 2), reference.steps(np.array([9.0, 1]), 2), "A fall counts too.")
"""
PULLED = "(x + rate * (target - x))"
DIAGNOSES = [
    ("pull", f"-{PULLED}", "the opposite sign"),
    ("pull", f"2 * {PULLED}", "is 2 times the right one"),
    ("pull", f"7.31 * {PULLED}", "off by a constant factor"),
    ("pull", f"{PULLED} + 7.31", "too large by a constant amount"),
    ("pull", f"{PULLED} / len(x)", "divided by n, where n is the length of `x`"),
    ("pull", f"{PULLED} ** 2", "the square of the right one"),
    ("pull", f"abs({PULLED})", "absolute value"),
    ("pull", f"{PULLED}.round(2)", "rounded to 2 decimals"),
    ("pull", f"{PULLED}.astype(int)", "decimals cut off"),
    ("pull", f"{PULLED}[::-1]", "backwards"),
    ("pull", f"{PULLED}[:, None]", "only its shape is wrong"),
    ("pull", f"{PULLED}[1:]", "without its first entry"),
    ("pull", f"np.r_[0.123, {PULLED}[1:]]", "wrong only in its first entry"),
    ("pull", "x", "Your result is `x`, unchanged"),
    ("pull", "x + 0.3 * (target - x)", "change to `rate` made no difference"),
    ("pull", "target + rate * (x - target)", "with `x` and `target` swapped"),
    ("pull", "x + rate**2 * (target - x)", "becomes right if `rate` is 1"),
    ("spread", "np.std(x)", "divided by √(n / (n - 1))"),
    ("spread", "np.var(x, ddof=1)", "the square of the right one"),
    ("spread", "np.std(x, ddof=1) ** 0.5", "the square root of the right one"),
    ("spread", "9.0", "the same for every input"),
    ("spread", "np.abs(x - x.mean()).mean()", "too small"),
    (
        "spread",
        "np.sqrt(x @ x / (len(x) - 1))",
        "right if `x` has a mean of 0. Here adding a constant to `x` should leave",
    ),
    ("spread", "np.std(x[:-1], ddof=1)", "in another order should leave the result as it is"),
    ("spread", "np.var(x) + 0 * x[0]", "doubling `x` should double the result, but multiplies yours by 4"),
    ("spread", "np.std(x, ddof=1) / x.sum()", "divided by the sum of `x`"),
    ("spread", "np.std(x, ddof=1) + np.random.rand()", "another result when it was called again"),
    ("spread", "np.std(x, ddof=1) + 1e-4 * np.cos(x[0])", "less than 0.1%"),
    ("pull", f"{PULLED} * np.cos(rate)", "off by the same factor in every entry"),
    ("grown", "x ** np.floor(factor) + x * (factor % 1)", "becomes right if `factor` is a whole number"),
    ("grown", "np.floor(x) ** factor", "becomes right if `x` holds only whole numbers"),
    ("scaled", "(X / X.std(axis=0)).T", "transpose"),
    ("scaled", "X / X.var(axis=0)", "divided by the standard deviation of each column of `X`"),
    ("scaled", "X / np.ptp(X, axis=0)", "the same factor down each column"),
    ("scaled", "(X - X.mean(axis=0)) / X.std(axis=0)", "the same amount down each column"),
    ("is_rising", "bool(x[-1] < x[0])", "the opposite of the right one"),
    ("is_rising", "True", "the same for every input"),
    ("ends", "x[2:], x[:2]", "the right parts, but in the wrong order"),
]


@pytest.fixture(scope="module")
def hw(assignment_of):
    return assignment_of(SOLUTIONS, CHECKS)


def answer(question, expression):
    return SOLUTIONS[question].partition("\n")[0] + f"\n    return {expression}"


@pytest.mark.parametrize(("question", "expression", "words"), DIAGNOSES)
def test_grading_says_how_the_result_is_wrong_and_gives_no_value(hw, question, expression, words):
    lost = hw.lost(**{question: answer(question, expression)})
    assert list(lost) == [question]
    assert words in lost[question].message
    assert not re.search(r"\d\.\d\d", " ".join(check.reason for check in lost[question].checks))


EQUAL_STEPS = "`steps(x=np.array([1.0, 3.0, 5.0]), size=2)`"
SHOULD = f"Try {EQUAL_STEPS}. Each rise is one step of 2. So the result should be `[1, 1]`."
HINTS = [
    ("np.diff(x)", f"{SHOULD} Yours differs in 2 places, first at [0], where it is 2."),
    ("np.diff(x) / size / x[:-1]", f"{SHOULD} Yours differs only at [1], where it is about 0.33."),
    ("np.diff(x) / size * 1.01", "where it is slightly larger."),
    ("(x[1:] - x[0]).reshape(1, -1) / size", f"{SHOULD} Yours is an array of shape (1, 2)."),
    ("abs(np.diff(x)) / size", "A fall counts too. So the result should be `[-4]`. Yours is 4."),
    ("np.diff(x) / size * 1e-12", "where it is almost 0."),
    ("'two steps'", f"{SHOULD} Yours is text."),
    ("x[9]", f"To see this on a small input, try {EQUAL_STEPS}."),
    ("np.diff(x) / 2", "The steps are wrong."),
    ("next(n for n in iter(int, 1) if n) if size == 2 else x[1:]", "The steps are wrong."),
]


@pytest.mark.parametrize(("expression", "ending"), HINTS)
def test_the_first_hint_that_fails_ends_the_message(hw, expression, ending):
    [lost] = hw.lost(steps=answer("steps", expression)).values()
    assert lost.message.endswith(ending)
    assert (lost.outcome, len(lost.checks)) == ("failed", 1)


def test_a_hint_costs_no_points(hw):
    assert not hw.lost(steps=answer("steps", "np.diff(x) / 3"))


def test_a_hint_repeats_no_more_than_two_digits_of_a_result(hw):
    message = hw.lost(steps=answer("steps", "1234.5678 + x[1:]"))["steps"].message
    assert message.endswith("where it is about 1200.")


def test_the_self_check_has_only_the_visible_hints_and_gives_the_whole_result(hw):
    assert hw.self_check("steps", answer("steps", "np.diff(x)")).deciding.reason.endswith("In full, it is `[2, 2]`.")
    assert "Try" not in hw.self_check("steps", answer("steps", "abs(np.diff(x)) / size")).deciding.reason


def test_a_function_that_hangs_on_a_varied_input_costs_nothing_elsewhere(hw):
    hanging = answer("spread", "np.std(x[:-1]) if x.std() > 1.001 else next(n for n in iter(int, 1) if n)")
    assert {question: one.outcome for question, one in hw.lost(spread=hanging).items()} == {"spread": "failed"}


def test_the_self_check_gives_the_constant_and_the_smallest_input_that_fails(hw):
    findings = hw.self_check("pull", answer("pull", f"7.31 * {PULLED}"))
    assert "is 7.31 times the right one" in findings.deciding.reason
    example = "\n".join(findings.example)
    x, target, rate, returned, expected = (np.array(eval(text)) for text in re.findall(r"[=:] `(.*)`", example))
    assert len(x) == 3
    np.testing.assert_allclose(expected, x + rate * (target - x), atol=1e-3)
    np.testing.assert_allclose(returned, 7.31 * expected, rtol=1e-4)


def test_the_self_check_finds_an_ignored_argument_and_shows_the_input_that_raises(hw):
    assert (
        "`rate` made no difference" in hw.self_check("pull", answer("pull", "x + 0.3 * (target - x)")).deciding.reason
    )
    example = "\n".join(hw.self_check("pull", answer("pull", f"{PULLED} + 0 * x[5]")).example)
    assert re.search(r"`x` = `\[[^,]+, [^,]+, [^,]+\]`.*Raised: IndexError", example, re.DOTALL)


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(st.integers(0, 10**6), st.sampled_from([(), (2,), (5,), (3, 3), (4, 2)]), st.integers(1, 3))
def test_no_relation_is_stated_between_unrelated_numbers_or_where_one_entry_breaks_it(seed, shape, count):
    rng = np.random.default_rng(seed)

    def relation(results):
        cases = [Case(np.asarray(got), want, {"n": 7.0}) for got, want in zip(results, wanted, strict=True)]
        with np.errstate(all="ignore"):
            return Relations(cases, Rules(), reveal=True, fixed=False).first()

    wanted = [np.asarray(rng.uniform(1, 9, shape)) for _ in range(count)]
    assert relation([rng.uniform(1, 9, shape) for _ in wanted]) is None
    for transform in (np.negative, np.square, lambda want: 3.7 * want, lambda want: want + 3.7):
        results = [np.array(transform(want)) for want in wanted]
        results[-1].flat[-1] *= 1.01
        assert relation(results) is None


def test_the_self_checks_inputs_do_not_come_from_the_stream_that_numpy_may_change():
    def draws(rng):
        return [rng.normal(), rng.uniform(), rng.integers(10**6), rng.random(), rng.choice(10**3), *rng.permutation(3)]

    frozen = np.random.RandomState(np.random.MT19937([1, 2]))
    numbers = [frozen.normal(), frozen.uniform(), frozen.randint(10**6), frozen.rand(), frozen.choice(10**3)]
    assert draws(SteadyGenerator([1, 2])) == [*numbers, *frozen.permutation(3)]


@pytest.mark.parametrize(
    "draw",
    [
        *("integers(3, 3, endpoint=True)", "integers([1, 5], [4, 9])", "integers(9, size=(2, 3), dtype='int8')"),
        *("choice(['a', 'b'])", "choice(np.eye(3), 2, replace=False, axis=1)", "choice(5, (2, 2), p=[0, 0, 1, 0, 0])"),
        *("permutation(np.eye(3), axis=1)", "permuted(np.eye(3), axis=0)", "standard_normal(2, dtype='float32')"),
        *("multivariate_normal([0, 1], np.eye(2))", "multivariate_normal([0, 1], np.eye(2), 3)", "random((2, 1))"),
        *("standard_t(3, 4)", "exponential(size=2)", "poisson(3)", "dirichlet([1, 2], 3)", "shuffle([1, 2])"),
    ],
)
def test_the_self_checks_generator_gives_what_numpys_would_in_type_and_shape(draw):
    ours, numpys = (
        eval(f"rng.{draw}", {"np": np, "rng": rng}) for rng in (SteadyGenerator([1]), np.random.default_rng(1))
    )
    assert (np.shape(ours), np.asarray(ours).dtype) == (np.shape(numpys), np.asarray(numpys).dtype)
