"""The decoder of the sandbox's replies, on honest data and on anything at all."""

import contextlib
import json
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure

from autograder.checks import expect_close
from autograder.checks.calls import Reply
from autograder.checks.comparing.mismatch import Mismatch
from autograder.checks.plots import Plot
from autograder.checks.values import Opaque
from autograder.checks.wire import WireError, decode, encode
from autograder.model.limits import Limits
from autograder.sandbox.host.session import read_cell_run

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=100)
TAGS = ["list", "tuple", "set", "dict", "array", "strings", "plot", "opaque", "bytes", "complex", "integer"]
WORDS = st.sampled_from([*TAGS, "<f8", "|b1", "|O", "AAAAAAAAAAA=", "image", "stdout", "", "\ud800"])
SCALARS = st.none() | st.booleans() | st.integers() | st.integers(-2, 3) | st.floats() | WORDS
ALMOST_MESSAGES = st.recursive(
    SCALARS,
    lambda inner: st.builds(lambda tag, rest: [tag, *rest], WORDS, st.lists(inner, max_size=5)) | st.lists(inner),
)
HONEST = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text() | st.binary(),
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(st.text(), inner),
    max_leaves=10,
)


def use(data):
    """Do all that the grader does with a reply. Only a refusal or a failed comparison may come of it."""
    with contextlib.suppress(WireError):
        read_cell_run(decode(data), Limits())
    with contextlib.suppress(WireError):
        Reply.read(decode(data))
    for wanted in (1.5, np.ones(2), "a", {"a": 1.0}, (np.ones(2), 1.0), True):
        with contextlib.suppress(WireError, Mismatch):
            expect_close(decode(data), wanted)


@SEEDED
@given(st.binary(max_size=200) | ALMOST_MESSAGES.map(lambda value: json.dumps(value).encode()))
def test_arbitrary_bytes_are_decoded_or_refused(data):
    use(data)


@SEEDED
@given(st.integers(0, 10**4), st.binary(min_size=1, max_size=3))
def test_a_damaged_reply_is_decoded_or_refused(place, noise):
    data = encode(Reply({"a": np.eye(2), "b": (np.array(["x"]), 2j, {1})}))
    place %= len(data)
    use(data[:place] + noise + data[place + len(noise) :])


@pytest.mark.parametrize(
    "data",
    [
        b"[" * 10**5,
        b'["list",' * 200 + b"1" + b"]" * 200,
        b'["array","|O",[1],"AAAAAAAAAAA="]',
        b'["array","<f8",[99999999,99999999,0],""]',
    ],
    ids=["deep JSON", "deep lists", "object array", "vast empty array"],
)
def test_dangerous_messages_are_refused(data):
    with pytest.raises(WireError):
        decode(data)


@SEEDED
@given(HONEST)
def test_plain_data_arrives_as_it_left(value):
    assert decode(encode(value)) == value


def marked_values(marker):
    """Whatever a function could return that carries text of its own choosing."""
    named = type(marker, (), {})()
    simple = st.sampled_from([marker, marker.encode(), named, np.array([marker]), {marker: 1.0}, {marker}])
    return st.recursive(simple, lambda inner: st.lists(inner, min_size=1, max_size=2) | st.tuples(inner, inner))


@SEEDED
@given(marked_values("CHOSEN"))
def test_a_message_holds_no_text_that_the_function_chose(value):
    plot = Plot([np.ones((2, 2))], [], "x", "y", "")
    for wanted in (1.5, np.ones(2), "a", ["a"], {"a": 1.0}, (np.ones(2), "a"), True, None, {1}, plot):
        with pytest.raises(Mismatch) as caught:
            expect_close(decode(encode(value)), wanted)
        assert "CHOSEN" not in str(caught.value)


def test_a_figure_arrives_as_a_plot():
    figure = Figure()
    axes = figure.subplots()
    axes.plot([0, 1], [2, 3])
    axes.scatter([4], [5])
    axes.set_xlabel("Across")
    plot = decode(encode(figure))
    assert (plot.lines[0].tolist(), plot.points[0].tolist(), plot.xlabel) == ([[0, 2], [1, 3]], [[4, 5]], "Across")
    expect_close(decode(encode((figure, axes))), plot)


def test_other_values_are_reduced():
    class Liar(float):
        def __eq__(self, other):
            return True

    values = [Liar(1), Fraction(1, 2), np.float32(2), np.arange(4).reshape(2, 2).T, object()]
    liar, half, two, table, other = decode(encode(values))
    assert (type(liar), half, two, table.tolist()) == (float, 0.5, 2.0, [[0, 2], [1, 3]])
    assert isinstance(other, Opaque)
