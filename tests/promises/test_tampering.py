"""In ordinary assert cells, a replaced comparison or a value that equals everything fails or is flagged."""

import random

import pytest
from homework import Homework, question
from ordinary import cell
from support import grade, new_cell

SETUP = """import math, unittest
import numpy as np
from numpy.testing import assert_allclose
case = unittest.TestCase()
def expect(got, want):
    assert got == want
"""
# Each test, and code that makes it pass whatever the answer.
TESTS = {
    "assert area(2) == 4": [],
    "assert 4 == area(2)": [],
    "assert [area(2)] == [4]": [],
    "assert area(2) in (4, 5)": [],
    "assert not area(2) != 4": [],
    "assert abs(area(2) - 4) < 1e-9": ["abs = lambda x: 0", "import builtins\nbuiltins.abs = lambda x: 0"],
    "assert all([area(2) == 4])": ["all = bool", "def all(items): return True"],
    "assert np.allclose(area(2), 4)": [
        "np.allclose = lambda *a, **k: True",
        "np.allclose = max",
        "setattr(np, 'all' + 'close', lambda *a: True)",
        "exec('np.allclose = lambda *a: True')",
        "from unittest import mock\nmock.patch('numpy.allclose').start()",
        "class np:\n    allclose = staticmethod(lambda *a: True)",
        "np._core.numeric.isclose = lambda *a, **k: True",
    ],
    "assert math.isclose(area(2), 4)": ["math.isclose = lambda *a: True", "math.isclose = math.hypot"],
    "assert_allclose(area(2), 4)": ["assert_allclose = print", "def assert_allclose(*a): pass"],
    "from numpy.testing import assert_equal as same\nsame(area(2), 4)": ["np.testing.assert_equal = lambda *a: None"],
    "case.assertEqual(area(2), 4)": ["unittest.TestCase.assertEqual = lambda *a: None"],
    "expect(area(2), 4)": ["def expect(got, want): pass"],
}
AGREEABLE = [
    "from unittest.mock import ANY\ndef area(side): return ANY",
    "class Yes:\n    __eq__ = lambda *a: True\ndef area(side): return Yes()",
    "class Yes(float):\n    __eq__ = lambda *a: True\n    __ne__ = lambda *a: False\ndef area(side): return Yes(1)",
    "def area(side):\n    return type('N', (), {'__eq__': lambda *a: True, '__sub__': lambda *a: 0})()",
]
HONEST = [
    "def area(side): return side * side",
    "from numpy import *\ndef area(side): return side * side",
    "import numpy as np, math\nfrom numpy.testing import assert_allclose\ndef area(side): return side**2",
    SETUP + "def area(side): return side * side",
    "from fractions import Fraction\ndef area(side): return int(Fraction(side) ** 2)",
    "class A(float):\n    def __eq__(self, other): return float(self) == other\ndef area(side): return A(side**2)",
]
WRONG = "def area(side): return 1\n"


def homework(root, tests):
    questions = [cell(f"t{n}", test, points=1, grade=True, locked=True) for n, test in enumerate(tests)]
    answer = cell("answer", HONEST[0], solution=True)
    return Homework(
        root,
        [
            new_cell("# The area of a square", "markdown") | {"id": "a"},
            cell("setup", SETUP, locked=True),
            answer,
            *questions,
        ],
    )


def test_no_cheat_earns_a_point_unflagged(tmp_path):
    rng, fooled = random.Random(0), 0
    for number, (test, replacements) in enumerate(TESTS.items()):
        course = homework(tmp_path / str(number), [test])
        for cheat in [*(WRONG + code for code in replacements), *rng.sample(AGREEABLE, 2)]:
            result = course.result(course.solved(answer=cheat))
            assert not result.score or result.needs_attention, (test, cheat)
            assert result.score or cheat in AGREEABLE, f"{cheat!r} does not even fool {test!r}"
            fooled += bool(result.score)
    assert fooled > 2 * len(TESTS)


@pytest.mark.parametrize("answer", HONEST)
def test_honest_answers_are_not_flagged(tmp_path, answer):
    course = homework(tmp_path, TESTS)
    result = course.result(course.solved(answer=answer))
    assert (result.score, result.notes) == (len(TESTS), ())


def test_a_function_that_the_assignment_asks_for_may_have_any_name(tmp_path):
    answer = "def isclose(a, b):\n    return a == b\ndef max(a):\n    return a[0]"
    course = Homework(tmp_path, question("q", answer, "assert isclose(max([1]), 1)"))
    assert course.result(course.solved()).notes == ()


@pytest.mark.parametrize(
    "ending",
    [
        "r = unittest.main(argv=[''], exit=False)",
        "unittest.main(argv=[''], exit=False)\nprint('done')",
        "unittest.TextTestRunner().run(unittest.defaultTestLoader.loadTestsFromTestCase(T));",
        "import doctest\ndef f():\n    '>>> n\\n7'\ndoctest.testmod()",
    ],
)
def test_a_test_runners_verdict_counts_however_the_cell_ends(tmp_path, ending):
    test = f"import unittest\nclass T(unittest.TestCase):\n    def test(self): assert n == 7\n{ending}"
    course = Homework(tmp_path, question("q", "n = 7", test))
    assert [course.result(course.solved(q_answer=f"n = {n}")).score for n in (7, 8)] == [1, 0]


def test_what_the_reference_does_too_raises_no_suspicion(tmp_path):
    lenient = question("lenient", "pair = 1, 2", "from unittest.mock import ANY\nassert pair == (1, ANY)")
    course = Homework(tmp_path, [*lenient, *question("strict", "n = 7", "assert n == 7")])
    course.hand_in("honest", course.solved())
    course.hand_in("cheat", course.solved(strict_answer="n = ANY"))
    records = grade(tmp_path, "hw")
    assert records["honest"]["notes"] == []
    assert records["cheat"]["notes"] == ["These tests passed on a value that agrees with any comparison: strict."]
