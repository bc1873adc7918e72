"""What a student may see of one run of their notebook."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

from ...checks.calls import Error
from ...model.assignment import Cell
from ...model.code import names_read_in
from ...model.result import PICTURES, ShownCell
from ..cells import RanCell
from .censor import censored
from .exposure import may_expose, touched_names

Rerun = Callable[[Sequence[Cell]], list[RanCell]]


class Disclosure:
    """`through_files` says that hidden values may lie in files, of this notebook's making or an earlier one's."""

    def __init__(self, ran: list[RanCell], through_files: bool = False) -> None:
        self.ran = ran
        self.through_files = through_files
        self.known = "\n".join(item.cell.public_text for item in ran if item.cell.kind == "code")
        self._code = [item.cell for item in ran if item.number]
        self._has_checks = any(item.cell.role == "check" for item in ran)
        hiding = (at for at, item in enumerate(ran) if item.number and item.cell.hides_code)
        self._first_unsafe = 0 if through_files else next(hiding, len(ran))

    def censor(self, error: Error) -> Error:
        """For an error that a graded input caused."""
        return censored(error, self.known)

    def error_of(self, item: RanCell) -> Error | None:
        """A cell's error, in words that may be passed on."""
        error = item.run.error
        if error is None or self.ran.index(item) < self._first_unsafe:
            return error
        in_the_clear = not item.cell.hides_code or self._failed_before_hidden_lines(item.cell, error)
        return error if in_the_clear and not self._exposed else self.censor(error)

    def shown_cells(self, rerun: Rerun) -> tuple[ShownCell, ...]:
        """`rerun` runs cells in a new sandbox. It is called only if this run's output cannot be shown."""
        unsafe = enumerate(self.ran[self._first_unsafe :], self._first_unsafe)
        showing = [at for at, item in unsafe if _shows_something(item)]
        again: list[RanCell] = []
        if showing and self._exposed:
            again = rerun([replace(item.cell, text=item.cell.public_text) for item in self.ran[: showing[-1] + 1]])
        return tuple(
            self._shown(item, again[at] if again and at in showing else item) for at, item in enumerate(self.ran)
        )

    def _shown(self, item: RanCell, seen: RanCell) -> ShownCell:
        cell = item.cell
        shown = ShownCell(cell.role, cell.kind, cell.public_text, cell.id, cell.by_student, item.number)
        error = str(seen.run.error or "")
        if seen.run.error and cell.role == "locked" and self._has_checks:
            # In the handout a demonstration waits for right answers, so the student has never seen these inputs fail.
            error = str(self.censor(seen.run.error))
        if cell.hides_code:
            return replace(shown, for_marker=error)
        if cell.role == "asserts":  # the question's message gives its error
            return replace(shown, outputs=seen.run.outputs)
        return replace(shown, outputs=seen.run.outputs, error=error)

    @cached_property
    def _exposed(self) -> bool:
        if self.through_files:
            return True
        later = [item.run for item in self.ran[self._first_unsafe :] if not item.cell.hides_code]
        texts = [output.text for run in later for output in run.outputs if output.kind not in PICTURES]
        return may_expose(self._code, " ".join([*texts, *(str(run.error) for run in later if run.error)]))

    def _failed_before_hidden_lines(self, cell: Cell, error: Error) -> bool:
        """And on a line that uses nothing that an earlier hidden test made."""
        pairs = zip(cell.text.splitlines(), cell.handout.splitlines(), strict=False)
        before = []
        for ours, handed_out in pairs:
            if ours != handed_out:
                break
            before.append(ours.strip())
        earlier = self._code[: self._code.index(cell)]
        return error.first_line in before and not names_read_in(cell.handout) & touched_names(earlier)


def _shows_something(item: RanCell) -> bool:
    if item.cell.hides_code:
        return False
    return bool(item.run.outputs or (item.run.error and item.cell.role != "asserts"))
