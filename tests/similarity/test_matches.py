"""Planted copies are listed, and honest answers that are much alike are not."""

import random
from collections import Counter
from dataclasses import replace

import pytest
from similarity.classes import code_answer, generated_class, matches_in, pairs_in, renamed, reworded
from similarity.descent import DESCENT
from similarity.houses import HOUSES
from similarity.intervals import INTERVALS

from autograder.model.assignment import Variants
from autograder.similarity import neighbours
from autograder.similarity.matches import REFERENCE

OWN_WORDS = """My grandmother's cottage has five tiny bedrooms squeezed under one roof, and estate agents keep telling
her that buyers would rather have three generous ones. That is just the pattern here, although a survey of sales cannot
promise her any profit from hiring a builder, since tastes and streets vary so much between the properties."""


def honest_class(size):
    answers, planted = generated_class(HOUSES, seed=0, size=size)
    return {student: answer for student, answer in answers.items() if not any(student in pair for pair in planted)}


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("topic", [HOUSES, INTERVALS], ids=["houses", "intervals"])
def test_of_ten_copies_in_a_class_of_200_nine_are_listed_and_at_most_two_innocent_pairs(topic, seed):
    answers, planted = generated_class(topic, seed)
    listed = pairs_in(matches_in(answers, topic))
    assert len(planted) == 10 and len(listed & planted) >= 9 and len(listed - planted) <= 2


def test_where_honest_students_share_whole_sentences_few_are_accused_and_renamed_code_is_still_found():
    answers, planted = generated_class(DESCENT, seed=100)
    found = matches_in(answers, DESCENT)
    in_code = {frozenset(match.writers) for match in found.matches if match.question.kind == "code"}
    assert len(in_code) == 4 and in_code <= planted and len(pairs_in(found) - planted) <= 2


@pytest.mark.parametrize("copiers", [1, 4])
def test_a_ring_of_reworded_copies_is_one_match(copiers):
    answers, rng = honest_class(60), random.Random(0)
    ring = {f"ring{number}": {"text": reworded(OWN_WORDS, HOUSES, rng)} for number in range(copiers + 1)}
    [match] = [match for match in matches_in(answers | ring, HOUSES).matches if set(match.writers) & set(ring)]
    assert match.writers == tuple(ring) and len(match.comparisons) == min(copiers, 3)


def test_a_leaked_model_answer_is_listed_however_many_have_it():
    answers = {f"s{number:02}": {"text": f"{HOUSES.model_answer} By {number}0."} for number in range(40)}
    [match] = matches_in(answers, HOUSES).matches
    assert match.writers == (REFERENCE, *answers)


def test_a_long_reference_solution_is_matched_unless_it_is_the_idiom():
    rng = random.Random(0)
    topic = replace(HOUSES, idioms=[HOUSES.unusual[1]])
    answers = generated_class(replace(HOUSES, unusual=HOUSES.unusual[2:]), seed=0, size=40)[0]
    answers["copier"] = {"code": renamed(code_answer(topic, topic.idioms[0], rng), topic, rng)}
    assert {REFERENCE, "copier"} in pairs_in(matches_in(answers, topic))
    answers |= {f"also{number}": answers["copier"] for number in range(10)}
    assert not any("copier" in pair for pair in pairs_in(matches_in(answers, topic)))


@pytest.mark.parametrize(
    "answer",
    [
        {"text": HOUSES.prompt + " No."},
        {"text": "The slope is the change in price per square metre."},
        {"text": r"$$X^\top (y - X \hat w) = 0 \implies \hat w = (X^\top X)^{-1} X^\top y$$ " * 9},
        {"text": "![](data:image/png;base64," + "".join(random.Random(0).choices("abcdefgh12/+", k=9000)) + ")"},
        {"code": HOUSES.stub + "    X = np.column_stack([np.ones(len(y)), X])\n    return np.linalg.lstsq(X, y)[0]"},
    ],
    ids=["the prompt", "one sentence", "a formula", "a picture", "an idiom"],
)
def test_what_anyone_could_write_is_no_match_even_in_a_class_of_two(answer):
    assert not pairs_in(matches_in({"a": answer, "b": answer}, HOUSES))


def test_a_solution_that_the_author_lists_is_expected():
    code = code_answer(HOUSES, HOUSES.unusual[1], random.Random(0))
    answers = {"a": {"code": code}, "b": {"code": code}}
    assert pairs_in(matches_in(answers, HOUSES))
    listing_it = replace(HOUSES.assignment(), right_answers=Variants(code))
    assert not pairs_in(matches_in(answers, HOUSES, assignment=listing_it))


def test_an_answer_in_an_added_cell_is_compared_and_what_is_shared_is_marked():
    answers = {"a": {"text": f"Preamble. {OWN_WORDS}"}, "b": {"added": [("markdown", OWN_WORDS.upper())]}}
    [match] = matches_in(answers, HOUSES).matches
    first, _ = match.comparisons[0].sides
    assert match.question.id == "text" and "".join(piece.text for piece in first.pieces) == answers["a"]["text"]
    assert first.pieces[0] == ("Preamble. ", False) and first.pieces[1].is_shared


def test_a_docstring_and_a_comment_are_not_marked_as_shared():
    code = code_answer(HOUSES, HOUSES.unusual[1], random.Random(0))
    [match] = matches_in({"a": {"code": code}, "b": {"code": renamed(code, HOUSES, random.Random(0))}}, HOUSES).matches
    marked = " ".join(piece.text for piece in match.comparisons[0].sides[1].pieces if piece.is_shared)
    assert "np.linalg.lstsq(" in marked and "Return" not in marked and "my own" not in marked


def test_one_groups_files_are_no_match_but_two_groups_are():
    answers = {student: {"text": OWN_WORDS} for student in "abc"}
    unknown = matches_in(answers, HOUSES)
    assert not unknown.matches and unknown.same_work == (("a", "b", "c"),)
    assert not pairs_in(matches_in(answers, HOUSES, groups=dict.fromkeys("abc", "red")))
    answers |= {student: {"text": OWN_WORDS + " So there."} for student in "def"}
    groups = dict.fromkeys("abc", "red") | dict.fromkeys("def", "blue")
    assert pairs_in(matches_in(answers, HOUSES, groups=groups)) == {frozenset("ad")}


def test_the_work_for_each_answer_does_not_grow_with_the_class(monkeypatch):
    work = Counter()

    class CountingVotes(Counter):
        def update(self, holders=()):
            work["lookups"] += len(holders or ())
            super().update(holders)

    def counted_neighbours(index, version, original=neighbours._Index._neighbours):
        found = original(index, version)
        work["compared"] += len(found)
        return found

    monkeypatch.setattr(neighbours, "Counter", CountingVotes)
    monkeypatch.setattr(neighbours._Index, "_neighbours", counted_neighbours)
    per_student = []
    for size in (250, 1000):
        work.clear()
        matches_in({student: {"text": answer["text"]} for student, answer in honest_class(size).items()}, HOUSES)
        per_student.append({kind: count / size for kind, count in work.items()})
    small, large = per_student
    assert all(large[kind] < 1.3 * small[kind] for kind in ("lookups", "compared"))
