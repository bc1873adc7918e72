"""Generated classes in which honest answers are much alike, and in which some copies have been planted."""

import keyword
import random
import re
from dataclasses import dataclass
from itertools import combinations

from autograder.model.assignment import Assignment, Cell, Notebook, Variants
from autograder.model.digests import digest_of
from autograder.model.result import Result, ShownCell
from autograder.similarity.matches import REFERENCE, find_matches

CHOICE = re.compile(r"«([^«»]*)»")
VARIABLE = re.compile(r"\$(\w+)")
FILLERS = ["basically", "actually", "really", "also", "just", "clearly", "then", "here"]


@dataclass
class Topic:
    """One written and one coding question, and the ways in which students answer them.

    In a text, «a|b» is a choice, and choices may be nested. In code, $name is a variable that each student names.
    """

    prompt: str
    model_answer: str
    points: list[str]  # that a written answer makes, or leaves out
    synonyms: dict[str, str]  # with which a copy is disguised
    stub: str
    idioms: list[str]  # the usual solutions, from the commonest, which is also the reference's
    unusual: list[str]  # solutions that only one student thinks of
    names: dict[str, str]  # the usual names of each variable, separated by spaces
    is_hasty: bool = False  # students make their points in any order, and with typing slips

    def assignment(self):
        solution = self.stub + VARIABLE.sub(r"\1", spelt_out(self.idioms[0], random.Random(0)))
        cells = (
            Cell("answer", "code", "", "code", handout=self.stub + "    raise NotImplementedError", solution=solution),
            Cell("locked", "markdown", "", "prompt", handout=self.prompt, solution=self.prompt),
            Cell("written", "markdown", "", "text", handout="YOUR ANSWER HERE", solution=self.model_answer, points=4),
        )
        return Assignment("hw", (Notebook("hw", cells, {}),), {}, (), "", Variants(), Variants(), (), "digest")


def spelt_out(text, rng):
    """Earlier choices are likelier, as some wordings are in a real class."""

    def choose(found):
        options = found[1].split("|")
        return rng.choices(options, [1 / rank for rank in range(1, len(options) + 1)])[0]

    while CHOICE.search(text):
        text = CHOICE.sub(choose, text)
    return text


def written_answer(topic, rng):
    points = [point for point in topic.points if rng.random() < 0.85]
    if topic.is_hasty:
        rng.shuffle(points)
        return "\n".join(with_slips(spelt_out(point, rng), rng) for point in points)
    restated = topic.prompt + "\n\n" if rng.random() < 0.15 else ""
    return restated + " ".join(" ".join(spelt_out(point, rng).split()) for point in points)


def with_slips(text, rng):
    """About one word in thirty loses its last letter but one."""
    return " ".join(word[:-2] + word[-1] if rng.random() < 0.03 else word for word in text.split())


def code_answer(topic, solution, rng):
    names = {variable: spelt_out(f"«{'|'.join(usual.split())}»", rng) for variable, usual in topic.names.items()}
    return topic.stub + VARIABLE.sub(lambda found: names.get(found[1], found[1]), spelt_out(solution, rng))


def reworded(text, topic, rng):
    """Most words that have a synonym are replaced, one word in twelve is dropped or added, and two sentences swap."""
    words = []
    for word in text.split():
        luck = rng.random()
        if word in topic.synonyms and luck < 0.8:
            words.append(topic.synonyms[word])
        elif luck < 0.04:
            words += [rng.choice(FILLERS), word]
        elif luck < 0.96:
            words.append(word)
    sentences = re.split(r"(?<=\.) ", " ".join(words))
    place = rng.randrange(len(sentences))
    sentences[place - 1], sentences[place] = sentences[place], sentences[place - 1]
    return " ".join(sentences)


def renamed(code, topic, rng):
    """With other names for all its variables, and with a comment and a line of its own."""
    body = code.removeprefix(topic.stub)
    assigned = set(re.findall(r"\b([A-Za-z_]\w*)(?:,| [-+]?= | in )", body)) - set(re.findall(r"\w+", topic.stub))
    for number, name in enumerate(sorted(assigned - set(keyword.kwlist))):
        body = re.sub(rf"(?<![.\w]){name}\b(?!=)", f"{rng.choice(['my', 'tmp', 'the'])}_{number}", body)
    return f"{topic.stub}    # my own solution\n    debug = False\n{body}"


def generated_class(topic, seed, size=200):
    """Each student's answers by question, and the ten planted copies as pairs of writers.

    Five written answers are reworded from a classmate's and one from the model answer. Four solutions are renamed.
    """
    rng = random.Random(seed)
    students = [f"s{number:04}" for number in range(size)]
    odds = [1 / rank for rank in range(1, len(topic.idioms) + 1)]
    answers = {
        student: {"text": written_answer(topic, rng), "code": code_answer(topic, *rng.choices(topic.idioms, odds), rng)}
        for student in students
    }
    rng.shuffle(students)
    inventors = [students.pop() for _ in topic.unusual]
    for student, solution in zip(inventors, topic.unusual, strict=True):
        answers[student]["code"] = code_answer(topic, solution, rng)

    planted = set()
    for source in rng.sample(inventors, 4):
        copier = students.pop()
        answers[copier]["code"] = renamed(answers[source]["code"], topic, rng)
        planted.add(frozenset([source, copier]))
    for source in [REFERENCE, *(students.pop() for _ in range(5))]:
        copier = students.pop()
        original = topic.model_answer if source == REFERENCE else answers[source]["text"]
        answers[copier]["text"] = reworded(original, topic, rng)
        planted.add(frozenset([source, copier]))
    return answers, planted


def result_of(student, code="", text="", added=()):
    """A graded notebook with these answers, and with added cells, as (kind, text), at its end."""
    cells = (
        ShownCell("answer", "code", code, "code", by_student=True),
        ShownCell("written", "markdown", text, "text", by_student=True),
        *(ShownCell("own", kind, source, by_student=True) for kind, source in added),
    )
    return Result(student, 1, work=digest_of(code, text, added), notebooks={"hw": cells})


def matches_in(answers, topic, groups=None, assignment=None):
    results = [result_of(student, **answer) for student, answer in answers.items()]
    return find_matches(assignment or topic.assignment(), results, groups or {})


def pairs_in(similarity):
    sets = [*(match.writers for match in similarity.matches), *similarity.same_work]
    return {frozenset(pair) for writers in sets for pair in combinations(writers, 2)}
