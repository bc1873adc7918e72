"""Running a file of checks: pytest's features work, and no check depends on what ran before it."""

import random
import uuid

import numpy as np
import pytest

from autograder.checks.calls import Reply
from autograder.checks.reaching.proxy import Link, Proxy
from autograder.checks.suite import Suite

CHECKS = """
import random
import numpy as np
import pytest

pytestmark = pytest.mark.question("f")

@pytest.fixture
def doubled(request, student):
    yield 2 * getattr(request, "param", 21)
    student.f("torn down")

@pytest.fixture
def trip(legs, student):
    student.f("set up")
    yield legs + 1
    student.f("torn down")

@pytest.fixture
def legs():
    return 2

@pytest.fixture(params=[7])
def several(request):
    return request.param

def test_plain_fixtures(trip, student, legs, unused=0):
    student.f(trip, legs)

def test_plain_fixtures_through_pytest(trip, student, legs, request):
    student.f(trip, legs)

def test_fixture_with_parameters(student, several):
    student.f(several)

@pytest.fixture
def broken():
    raise KeyError

def test_draws(student, rng):
    student.f(rng.random(), random.random(), np.random.rand())

def test_draws_with_a_fixture(student, rng, tmp_path):
    student.f(rng.random(), random.random(), np.random.rand())

@pytest.mark.parametrize(("a", "b"), [(1, 2)])
def test_parameters(student, a, b):
    student.f(a, b)

def test_fixture(student, doubled):
    student.f(doubled)

@pytest.mark.parametrize("doubled", [4], indirect=True)
def test_indirect(student, doubled):
    student.f(doubled)

class TestGroup:
    def test_method(self, student):
        student.f("method")

def test_fails():
    assert False

def test_fails_with_a_fixture(doubled):
    assert False

def test_broken_fixture(broken):
    pass

@pytest.mark.skip
def test_skipped():
    pass

async def test_never_awaited():
    pass
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    path = tmp_path_factory.mktemp("checks") / f"checks_{uuid.uuid4().hex}.py"
    path.write_text(CHECKS)
    suite = Suite(path)

    def run_check(name, seed="seed"):
        """What the check raised, and the arguments of its calls."""
        calls = []
        student = Proxy(Link(lambda call: calls.append(call.args) or Reply()))
        [check] = [check for check in suite.checks if check.name == name]
        return suite.run(check, student, student, seed), calls

    return run_check


@pytest.mark.parametrize(
    ("name", "calls"),
    [
        ("test_parameters[1-2]", [(1, 2)]),
        ("test_fixture", [(42,), ("torn down",)]),
        ("test_indirect[4]", [(8,), ("torn down",)]),
        ("test_plain_fixtures", [("set up",), (3, 2), ("torn down",)]),
        ("test_plain_fixtures_through_pytest", [("set up",), (3, 2), ("torn down",)]),
        ("test_fixture_with_parameters[7]", [(7,)]),
        ("test_method", [("method",)]),
    ],
)
def test_fixtures_and_parameters_work_as_usual(run, name, calls):
    assert run(name) == run(name) == (None, calls)


@pytest.mark.parametrize("name", ["test_draws", "test_parameters[1-2]", "test_plain_fixtures"])
def test_an_ordinary_check_does_not_start_pytest_again(run, name, monkeypatch):
    monkeypatch.delattr(pytest, "main")
    assert run(name)[0] is None


@pytest.mark.parametrize("name", ["fails", "fails_with_a_fixture", "broken_fixture", "skipped", "never_awaited"])
def test_only_a_check_that_ran_to_its_end_passes(run, name):
    raised, _ = run(f"test_{name}")
    assert isinstance(raised, AssertionError) == name.startswith("fails")
    assert raised is not None


@pytest.mark.parametrize("name", ["test_draws", "test_draws_with_a_fixture"])
def test_inputs_depend_on_the_seed_alone_and_the_global_generators_are_put_back(run, name):
    drawn = set()
    for earlier in range(2):
        random.seed(earlier)
        np.random.seed(earlier)
        drawn.update(run(name)[1])
        assert random.random() == random.Random(earlier).random()
        assert np.random.rand() == np.random.RandomState(earlier).rand()
    [first], [other] = drawn, run(name, "another seed")[1]
    assert not set(first) & set(other)
