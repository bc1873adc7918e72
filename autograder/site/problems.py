"""The directives of a problem set. They write the HTML that static/problems.js brings to life."""

from html import escape

from docutils import nodes
from docutils.parsers.rst import directives
from sphinx.util.docutils import SphinxDirective

from .questions import QuestionError, read_answer, read_choices

KINDS = {"hand": "By hand", "proof": "Proof", "output": "Reading output", "data": "With data"}
CHECK_BUTTON = '<button type="submit">Check</button>'
# Screen readers announce whatever the script puts here.
VERDICT = '<p class="verdict" role="status"></p>'


def html(markup: str) -> nodes.raw:
    return nodes.raw("", markup, format="html")


class Problem(SphinxDirective):
    """A numbered box with a title. It holds the statement and the other directives of this module."""

    required_arguments = 1
    final_argument_whitespace = True
    has_content = True
    option_spec = {"kind": lambda kind: directives.choice(kind, list(KINDS))}

    def run(self) -> list[nodes.Node]:
        number = self.env.new_serialno("problem") + 1
        words, _ = self.parse_inline(self.arguments[0], lineno=self.lineno)
        title = nodes.paragraph(classes=["problem-title"])
        title += nodes.strong("", f"Problem {number}. ", *words)
        if kind := self.options.get("kind"):
            title += [nodes.Text(" "), nodes.inline(text=KINDS[kind], classes=["problem-kind"])]
        box = nodes.compound("", title, classes=["problem"], ids=[f"problem-{number}"])
        box += self.parse_content_to_nodes()
        return [box]


class Question(SphinxDirective):
    """A form that the reader fills in. Its replies are in the page already, hidden until one is earned."""

    has_content = True

    def run(self) -> list[nodes.Node]:
        try:
            fields = self.fields("\n".join(self.content))
        except QuestionError as error:
            raise self.error(str(error)) from None
        form = [html('<form autocomplete="off">'), *fields, html(f"{VERDICT}</form>")]
        return [nodes.compound("", *form, classes=["question"])]

    def fields(self, body: str) -> list[nodes.Node]:
        raise NotImplementedError

    def wrapped(self, opening: str, markdown: str, closing: str) -> nodes.Node:
        """One line of Markdown between two pieces of HTML."""
        words, _ = self.parse_inline(markdown, lineno=self.lineno)
        return nodes.inline("", "", html(opening), *words, html(closing))


class NumberQuestion(Question):
    required_arguments = 1
    option_spec = {"tolerance": directives.unchanged_required, "label": directives.unchanged_required}

    def fields(self, body: str) -> list[nodes.Node]:
        answer = read_answer(self.arguments[0], self.options.get("tolerance"), body)
        label = self.options.get("label", "Answer")
        if answer.tolerance:
            label += f" (to within {answer.tolerance:,.10f}".rstrip("0").rstrip(".") + ")"
        box = (
            '<input type="text" spellcheck="false" autocapitalize="off" '
            f'data-value="{answer.value}" data-tolerance="{answer.tolerance}" data-written="{answer.written}">'
        )
        replies = [
            self.wrapped(f'<span class="reply" hidden data-value="{mistake.value}">', mistake.reply, "</span>")
            for mistake in answer.mistakes
        ]
        return [self.wrapped("<label>", label, f" {box}</label> {CHECK_BUTTON}"), *replies]


class ChoiceQuestion(Question):
    option_spec = {"label": directives.unchanged_required}

    def fields(self, body: str) -> list[nodes.Node]:
        legend = escape(self.options.get("label", "Choose one"))
        fields: list[nodes.Node] = [html(f"<fieldset><legend>{legend}</legend>")]
        for choice in read_choices(body):
            # The letter also names the button for a screen reader when the choice is only a formula.
            button = f'<input type="radio" name="choice" value="{"right" if choice.right else "wrong"}">'
            fields += [
                html('<div class="choice">'),
                self.wrapped(f"<label>{button}<span>({choice.letter}) ", choice.text, "</span></label>"),
                self.wrapped('<span class="reply" hidden>', choice.reply, "</span>"),
                html("</div>"),
            ]
        return [*fields, html(f"</fieldset>{CHECK_BUTTON}")]


class Folded(SphinxDirective):
    """A hint or a solution, closed until the reader opens it."""

    has_content = True

    def run(self) -> list[nodes.Node]:
        opening = f'<details class="problem-{self.name}"><summary>{self.name.capitalize()}</summary>'
        details = [html(opening), *self.parse_content_to_nodes(), html("</details>")]
        return [nodes.compound("", *details, classes=["folded"])]


DIRECTIVES = {
    "problem": Problem,
    "answer": NumberQuestion,
    "choices": ChoiceQuestion,
    "hint": Folded,
    "solution": Folded,
}
