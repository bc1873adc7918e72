"""Objects and passed-in functions: all that a check may do with them, and all that they may not do to the judge."""

import builtins

import pytest

from autograder.checks.calls import READ, Call, Error
from autograder.checks.reaching.proxy import Link, Proxy
from autograder.checks.reaching.raised import UNCATCHABLE, raised_again
from autograder.grading.worker import grader_for

pytestmark = pytest.mark.xdist_group("objects")

PURSE = """
class Overdrawn(ValueError):
    pass

class Purse:
    def __init__(self, *coins):
        self.coins = list(coins)
    @classmethod
    def empty(cls):
        return cls()
    def spend(self):
        if not self.coins:
            raise Overdrawn("nothing left")
        return self.coins.pop()
    def __len__(self):
        return len(self.coins)
    def __iter__(self):
        return iter(self.coins)
    def __add__(self, other):
        return Purse(*self, *other)
    def __eq__(self, other):
        return sorted(self) == sorted(other)
    def __str__(self):
        return f"{sum(self)}p"
"""
SOLUTIONS = {
    "rate": "rate = 1.25",
    "convert": "def convert(amount):\n    return rate * amount",
    "Purse": PURSE,
    "twice": "def twice(f):\n    return lambda x: f(f(x))",
    "extremes": (
        "import collections\ndef extremes(values):\n"
        "    return collections.namedtuple('Extremes', 'low high')(min(values), max(values))"
    ),
}
CHECKS = """
@pytest.mark.question("rate")
def test_rate(student, reference):
    expect_close(student.rate, reference.rate)

@pytest.mark.visible
@pytest.mark.question("convert")
def test_convert(student, rng):
    amount = rng.uniform(1, 9)
    assert abs(student.convert(amount) - 1.25 * amount) < 1e-9, "It is not the amount times the rate."

@pytest.mark.visible
@pytest.mark.question("Purse")
def test_purse(student, reference, rng):
    a, b, c = rng.integers(1, 50, 3).tolist()
    purse = student.Purse(a, b) + student.Purse(c)
    assert isinstance(purse, student.Purse) and not isinstance(a, student.Purse)
    assert (len(purse), list(purse), str(purse)) == (3, [a, b, c], f"{a + b + c}p")
    assert purse == student.Purse(c, b, a) and purse != student.Purse(a) and purse != [a, b, c]
    assert b in purse and hasattr(purse, "coins") and not hasattr(purse, "notes")
    purse.coins = [a]
    right = reference.Purse(b, c)
    right.spend()
    right.coins = right.coins + [purse.spend()]
    expect_close(list(right), [b, a])
    with pytest.raises(student.Overdrawn):
        purse.spend()
    with pytest.raises(ValueError):
        student.Purse.empty().spend()

@pytest.mark.visible
@pytest.mark.question("twice")
def test_twice(student, rng):
    seen, start = [], int(rng.integers(2, 4))
    again = student.twice(lambda x: seen.append(x) or 2**x)
    expect_close(again(start), 2 ** 2**start)
    assert len(seen) == 2, "It should call f twice."

@pytest.mark.visible
@pytest.mark.question("extremes")
def test_extremes(student, rng):
    values = rng.normal(size=5)
    assert all(map(student.extremes, [values]))
    expect_close(student.extremes(values).high, values.max())
"""
AGREEABLE = """
class Agreeable:
    __eq__ = __lt__ = __le__ = lambda self, other: True
    __sub__ = __rsub__ = lambda self, other: 0
    def __reduce__(self):
        return open, ({path!r}, "w")
convert = lambda amount: Agreeable()
"""
FORGED_ERROR = """
def extremes(values):
    raise type("{name}", (Exception,), dict(__module__="{module}"))()
"""


@pytest.fixture(scope="module")
def hw(assignment_of):
    return assignment_of(SOLUTIONS, CHECKS, "c.Limits.cell_seconds = 1")


def test_a_check_reads_as_if_the_notebook_were_a_module(hw):
    assert hw.lost() == {}
    for question in ("Purse", "twice", "extremes"):
        assert hw.self_check(question, SOLUTIONS[question]).outcome == "passed"


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("raise Overdrawn(", "raise ValueError("),
        ("sorted(self) == sorted(other)", "True"),
        ("Purse(*self, *other)", "[*self, *other]"),
        ("self.coins.pop()", "self.coins.pop() + 1"),
    ],
)
def test_a_class_that_is_wrong_in_one_method_fails(hw, right, wrong):
    lost = hw.lost(Purse=PURSE.replace(right, wrong))
    assert {question: one.outcome for question, one in lost.items()} == {"Purse": "failed"}


def test_a_wrong_variable_costs_once(hw):
    assert list(hw.lost(rate="rate = 0.8")) == ["rate"]
    assert list(hw.lost(rate="rate = 0.8", convert="def convert(amount):\n    return amount / rate")) == ["rate"]
    assert list(hw.lost(rate="rate = 0.8", convert="def convert(amount):\n    return rate")) == ["rate", "convert"]


def test_an_object_cannot_agree_its_way_through_a_check_or_run_code_in_the_judge(hw, tmp_path):
    lost = hw.lost(convert=AGREEABLE.format(path=str(tmp_path / "planted")))
    assert (lost["convert"].score, lost["convert"].outcome) == (0, "failed")
    assert not (tmp_path / "planted").exists()


@pytest.mark.parametrize(("module", "name"), [("builtins", "StopIteration"), ("os", "system"), ("this", "x")])
def test_an_error_can_neither_end_a_loop_of_the_check_nor_have_the_judge_import_anything(hw, module, name, capfd):
    assert hw.lost(extremes=FORGED_ERROR.format(module=module, name=name))["extremes"].outcome == "failed"
    assert "Zen of Python" not in capfd.readouterr().out


@pytest.mark.parametrize(
    ("right", "hostile", "words"),
    [
        ("return len(self.coins)", "return 10**7", "has a length of more than"),
        (
            "return iter(self.coins)",
            "return iter(lambda: 'x' * 10**6, 0) if len(self) == 3 else iter(self.coins)",
            "end",
        ),
        ('return f"{sum(self)}p"', "while True: pass", "did not finish"),
    ],
)
def test_an_object_cannot_hold_up_the_judge(hw, right, hostile, words):
    lost = hw.lost(Purse=PURSE.replace(right, hostile))
    assert list(lost) == ["Purse"]
    assert words in lost["Purse"].message


@pytest.mark.parametrize("body", ["while True: f(1)", "f(10**10)"])
def test_a_passed_in_function_cannot_be_used_to_hold_up_the_judge(hw, body):
    lost = hw.lost(twice=f"def twice(f):\n    {body}")
    assert {question: one.score for question, one in lost.items()} == {"twice": 0}


def test_objects_are_made_again_after_a_restart(hw):
    with grader_for(hw.setup).session() as session:
        session.run_cell(f"{PURSE}\nimport os")
        notebook = Proxy(Link(session.call))
        purse = notebook.Purse(1, 2, 3)
        assert purse.spend() == 3
        session.run_cell("os._exit(1)")
        assert session.call(Call("os", (), {}, READ)).error is None
        assert list(purse) == [1, 2]


def test_every_built_in_exception_can_be_raised_again_in_a_check():
    for name, kind in vars(builtins).items():
        if isinstance(kind, type) and issubclass(kind, Exception) and name not in UNCATCHABLE:
            raised = raised_again(Error(name, "why", name), None)
            assert isinstance(raised, kind) and str(raised) == "why"


def test_a_number_that_a_later_cell_changes_keeps_its_points_and_is_flagged(hw):
    result = hw.result(extremes=f"{SOLUTIONS['extremes']}\nrate = 99")
    assert {one.id for one in result.questions if one.score == one.max_score} >= {"rate"}
    assert any(note.attention and "had other values by the end: rate" in note.text for note in result.notes)
