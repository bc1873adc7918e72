"""The checks on an assignment's checks: right answers pass, wrong ones fail, and each mistake gets its own name."""

from collections.abc import Iterator
from pathlib import Path

from ..checks.examiner import Examiner
from ..checks.replay import RecordedExaminer
from ..checks.suite import BrokenChecksError
from ..course.source import EQUIVALENT_MUTANTS
from ..model.assignment import Notebook, Variant, Variants
from ..model.code import bound_names, imported_modules, needed_for, statements
from .bench import Bench, Judge, TrialStudent, questions_of, reason_given
from .junk import guess_problems, junk_problems
from .leaks import copying_earns_points
from .mutants import Definition, mutants, read_labels
from .recording import recorded_replies
from .selfcheck_package import IMPORT_OF_CHECKS, visible_checks

# Mutants are tried under one fixed seed, so that one list of equivalent mutants holds in every course.
MUTANTS_SEED = "mutants"
IN_SELF_CHECK = "in the self-check"


class Audit:
    """Each private method yields a sentence for each problem that it finds."""

    def __init__(self, bench: Bench, source: Path, seeds: int) -> None:
        self.bench, self.assignment = bench, bench.assignment
        self.seeds = [bench.secret_seed, *(f"{bench.secret_seed} {number}" for number in range(1, seeds))]
        self.listed_as_equivalent = read_labels(source / EQUIVALENT_MUTANTS)
        self.notes: list[str] = []  # what the author should know, and need not mend
        self.mutants_caught: set[str] = set()
        self.mutants_passed: set[str] = set()

    def problems(self) -> list[str]:
        """Run the audit. Basic problems would cause many others, so they are reported alone."""
        try:
            basic = [*self._structure(), *self._reference_and_blank()]
            return basic or list(dict.fromkeys(self._all_questions()))
        except BrokenChecksError as error:
            return [f"The checks could not be loaded. {error}"]

    def summary(self) -> str:
        """What an audit that found no problems has shown."""
        text = f"The reference gets all {self.assignment.max_score:g} automatic points and the blank handout none."
        if not self.assignment.checks:
            return text
        return (
            f"{text} {len(self.bench.suite.checks)} checks, {len(self.assignment.mistakes.items)} known mistakes and "
            f"{len(self.assignment.right_answers.items)} other right answers hold under {len(self.seeds)} seeds. "
            f"{len(self.mutants_caught)} mutants lose points and {len(self.mutants_passed)} are equivalent."
        )

    def _structure(self) -> Iterator[str]:
        if not self.assignment.checks:
            return
        suite, mistakes = self.bench.suite, self.assignment.mistakes.items
        asked = {question for notebook in self.assignment.notebooks for question in questions_of(notebook)}
        named = {check.question for check in [*suite.checks, *suite.hints]}
        named |= {variant.question for variant in [*mistakes, *self.assignment.right_answers.items]}
        for question in sorted(named - asked):
            yield f'The notebook has no question {question}. Put check("{question}", points=...) below its answer.'
        for notebook in self.assignment.notebooks:
            for question in questions_of(notebook):
                checks = suite.of(question)
                is_variable = self.bench.judge(notebook, self.seeds[0]).is_variable(question)
                if not is_variable and not any(check.visible for check in checks):
                    yield f"{question} has no visible check."
                elif not any(check.weight > 0 for check in checks):
                    yield f'{question} has no check that gives points. Add one marked question("{question}").'
        carried = visible_checks(self.bench).replace(IMPORT_OF_CHECKS, "from selfcheck import")
        if any(module.partition(".")[0] == "autograder" for module in imported_modules(carried)):
            yield f"Students do not have the package autograder. In the checks, write `{IMPORT_OF_CHECKS} ...`."
        for mistake in mistakes:
            if not mistake.docstring:
                yield f"The mistake {mistake.name} has no docstring to use as its hint."

    def _reference_and_blank(self) -> Iterator[str]:
        reference = self.bench.grade_handout(solved=True)
        if not reference.graded:
            yield reference.notes[0].text
        for cells in reference.notebooks.values():
            for cell in cells:
                if error := cell.error or cell.for_marker:
                    yield f"With the reference, the cell {cell.id or cell.number} fails: {error}"
        for question in reference.questions:
            if question.outcome != "passed":
                yield f"The reference does not pass {question.id}: {self._full_reason(question.id) or question.message}"
        for question in self.bench.grade_handout(solved=False).questions:
            if question.score:
                yield f"The blank handout gets points for {question.id}."

    def _full_reason(self, question: str) -> str:
        """Why the reference fails a question's checks, with the details that a student may not see."""
        for notebook in self.assignment.notebooks:
            if question in questions_of(notebook):
                judge = self.bench.judge(notebook, self.seeds[0])
                return " ".join(reason_given(judge.on_reference(check)) for check in judge.checks(question)).strip()
        return ""

    def _all_questions(self) -> Iterator[str]:
        if not self.assignment.checks:
            return
        self_check = RecordedExaminer(self.bench.suite_of(visible_checks(self.bench)), recorded_replies(self.bench))
        for notebook in filter(questions_of, self.assignment.notebooks):
            with self.bench.trial_student(notebook) as student:
                for number, seed in enumerate(self.seeds):
                    yield from self._in_grading(notebook, student, seed, f"under seed {number}")
                yield from self._in_self_check(notebook, student, self_check)
                yield from self._hints(notebook, student)
                yield from self._mistakes_cost_once(notebook, student)
                yield from self._mutants(notebook, student)
            for question in questions_of(notebook):
                judge = self.bench.judge(notebook, self.seeds[0])
                yield from copying_earns_points(question, self_check, judge)
                yield from guess_problems(question, judge)
        for label in sorted(self.listed_as_equivalent - self.mutants_passed):
            yield f"{EQUIVALENT_MUTANTS} lists a mutant that does not exist or that loses points: {label}"

    def _in_grading(self, notebook: Notebook, student: TrialStudent, seed: str, where: str) -> Iterator[str]:
        judge = self.bench.judge(notebook, seed)
        for question in questions_of(notebook):
            for check in judge.checks(question):
                if (result := judge.on_reference(check)).outcome != "passed":
                    yield f"The reference fails {check.name} {where}: {result.reason}"
            yield from self._variants(question, student, judge, where, can_name=True)
            yield from junk_problems(question, judge)

    def _in_self_check(self, notebook: Notebook, student: TrialStudent, self_check: RecordedExaminer) -> Iterator[str]:
        for question in questions_of(notebook):
            findings = self_check.assess(question, student.call)
            if findings.outcome != "passed":
                yield f"The reference fails {question} {IN_SELF_CHECK}: {reason_given(findings.deciding)}"
            # Replies to calls with fixed inputs are kept out of the recording, and a mistake may show only in those.
            probes = self_check.key(question).probes
            has_every_reply = bool(probes) and all(probe.right for probe in probes)
            yield from self._variants(question, student, self_check, IN_SELF_CHECK, can_name=has_every_reply)

    def _variants(
        self, question: str, student: TrialStudent, examiner: Examiner, where: str, can_name: bool
    ) -> Iterator[str]:
        for answer in _answers_to(question, self.assignment.right_answers):
            findings = examiner.assess(question, student.as_variant(answer))
            if findings.outcome != "passed":
                yield f"The right answer {answer.name} loses points {where}: {reason_given(findings.deciding)}"
        for mistake in _answers_to(question, self.assignment.mistakes):
            findings = examiner.assess(question, student.as_variant(mistake))
            if findings.outcome == "passed" and not can_name:
                continue
            if findings.outcome != "failed":
                reason = reason_given(findings.deciding)
                yield f"The mistake {mistake.name} has the outcome {findings.outcome} {where}. {reason}"
            elif findings.mistake != mistake.as_mistake() and (can_name or findings.mistake):
                yield f"The mistake {mistake.name} is not told apart from the reference or another mistake {where}."
        for signature in examiner.key(question).signatures:
            if can_name and all(reply.error for reply in signature.replies.values()):
                yield f"The mistake {signature.mistake.name} returns no value {where}, so any error would match it."

    def _hints(self, notebook: Notebook, student: TrialStudent) -> Iterator[str]:
        """A hint that a right answer fails would blame a student for something that is not wrong."""
        judge = self.bench.judge(notebook, self.seeds[0])
        for question in questions_of(notebook):
            for hint in judge.hints(question):
                if (result := judge.on_reference(hint)).outcome != "passed":
                    yield f"The reference fails the hint {hint.name}: {result.reason}"
                    continue
                for answer in _answers_to(question, self.assignment.right_answers):
                    if (result := judge.run(hint, student.as_variant(answer)).result).outcome != "passed":
                        yield f"The right answer {answer.name} fails the hint {hint.name}: {result.reason}"

    def _mistakes_cost_once(self, notebook: Notebook, student: TrialStudent) -> Iterator[str]:
        judge = self.bench.judge(notebook, self.seeds[0])
        for question in questions_of(notebook):
            affected = [other for other in questions_of(notebook) if _rests_on(other, question, notebook, judge)]
            # The reference stands in during a call, and only with plain data. A variable has its value by then.
            spared = [other for other in affected if judge.is_plain_data(question) and not judge.is_variable(other)]
            if exposed := [other for other in affected if other not in spared]:
                self.notes.append(f"A mistake in {question} may also cost the points of {', '.join(exposed)}.")
            for mistake in _answers_to(question, self.assignment.mistakes) if spared else []:
                for other in student.scores_with(mistake, judge, spared):
                    if other.id != question and other.outcome != "passed":
                        yield f"The mistake {mistake.name} also costs points on {other.id}."

    def _mutants(self, notebook: Notebook, student: TrialStudent) -> Iterator[str]:
        judge = self.bench.judge(notebook, MUTANTS_SEED)
        for function in _reference_definitions(notebook):
            for label, code in mutants(function):
                with student.answering(function.name, code):
                    findings = judge.examine(function.name, student.call).findings
                if findings.outcome == "passed":
                    self.mutants_passed.add(label)
                    if label not in self.listed_as_equivalent:
                        yield f"This mutant gets full marks, and is not in {EQUIVALENT_MUTANTS}: {label}"
                else:
                    self.mutants_caught.add(label)
                    if findings.outcome == "grader_error":
                        yield f"A check breaks on the mutant {label}: {reason_given(findings.deciding)}"


def _rests_on(question: str, other: str, notebook: Notebook, judge: Judge) -> bool:
    """Whether a question's solution, or one of its checks, uses the answer to another."""
    asked = {call.function for check in judge.checks(question) for call, _ in judge.rehearsal(check).as_student.log()}
    code = [node for cell in notebook.cells if cell.runs for node in statements(cell.solution)]
    return question != other and any(other in bound_names(node) for node in needed_for(asked | {question}, code))


def _answers_to(question: str, variants: Variants) -> list[Variant]:
    return [variant for variant in variants.items if variant.question == question]


def _reference_definitions(notebook: Notebook) -> list[Definition]:
    nodes = [node for cell in notebook.with_role("answer") for node in statements(cell.solution)]
    return [node for node in nodes if isinstance(node, Definition) and node.name in questions_of(notebook)]
