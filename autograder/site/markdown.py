"""Turn a chapter's MyST into the plain Markdown that Jupyter shows."""

import itertools
import re
from collections.abc import Mapping

from .handouts import PAGES
from .problems import KINDS
from .questions import read_answer, read_choices

# A block ends at the next line with as many colons as opened it, so blocks can hold blocks with fewer.
BLOCK = re.compile(
    r"^(?P<fence>:{3,})\{(?P<name>\w+)\} *(?P<title>[^\n]*)\n"
    r"(?P<options>(?::\w+:[^\n]*\n)*)"
    r"(?P<body>.*?)^(?P=fence) *$",
    re.MULTILINE | re.DOTALL,
)
OPTION = re.compile(r"^:(\w+): *(.*?) *$", re.MULTILINE)
LABEL = re.compile(r"^\([\w-]+\)=\n", re.MULTILINE)
LINK = re.compile(r"\[([^\[\]]+)\]\((?:#([\w-]+)|([\w-]+)\.md)\)")


class PlainMarkdown:
    """Converts the prose of one chapter, cell by cell, and numbers its problems as the page does."""

    def __init__(self, page_of_label: Mapping[str, str], address: str) -> None:
        self.page_of_label = page_of_label
        self.address = address
        self.problem_numbers = itertools.count(1)

    def convert(self, myst: str) -> str:
        prose = LABEL.sub("", myst)
        prose = BLOCK.sub(self._block, prose)
        prose = LINK.sub(self._link, prose)
        # Jupyter sets whatever lies between two prices as maths, unless each sign has an element to itself.
        return prose.replace(r"\$", r"<span>\$</span>")

    def _link(self, match: re.Match[str]) -> str:
        text, label, page = match.groups()
        if label:
            # MyST also finds a section by its heading, and then the label is not known here.
            page = self.page_of_label.get(label)
            return self._linked(text, f"{page}.html#{label}") if page else text
        return self._linked(text, f"book/{page}.html")

    def _linked(self, text: str, path: str) -> str:
        """A link into the site, or only its text when the site has no address."""
        return f"[{text}]({self.address}{path})" if self.address else text

    def _block(self, match: re.Match[str]) -> str:
        title = match["title"].strip()
        options = dict(OPTION.findall(match["options"]))
        body = BLOCK.sub(self._block, match["body"]).strip("\n")
        match match["name"]:
            case "dropdown":
                return _folded(title, body)
            case "hint" | "solution" as name:
                return _folded(name.capitalize(), body)
            case "answer":
                return _answer(title, options, body)
            case "choices":
                return _choices(body)
            case "problem":
                kind = f" ({KINDS[options['kind']].lower()})" if "kind" in options else ""
                return f"### Problem {next(self.problem_numbers)}. {title}{kind}\n\n{body}\n"
            case "assignment":
                title = "Assignment: " + self._linked(title, f"{PAGES}/{title}.html")
        # Not a block quote, whose marks Jupyter would take for part of a displayed formula.
        end = "\n∎" if title.startswith("Proof") else ""
        return f"**{title or match['name'].capitalize()}**\n\n{body}\n{end}"


def _folded(title: str, body: str) -> str:
    return f"\n<details><summary>{title}</summary>\n\n{body}\n\n</details>\n"


def _answer(written: str, options: Mapping[str, str], body: str) -> str:
    answer = read_answer(written, options.get("tolerance"), body)
    replies = [f"- If you got {mistake.written}: {mistake.reply}" for mistake in answer.mistakes]
    right = f"{options.get('label', 'The answer')}: {answer.written}"
    return _folded("Check your answer", "\n".join([right, "", *replies]))


def _choices(body: str) -> str:
    offered, replies = [], []
    for choice in read_choices(body):
        offered.append(f"- ({choice.letter}) {choice.text}")
        replies.append(f"- ({choice.letter}) **{'Right' if choice.right else 'Wrong'}.** {choice.reply}")
    return "\n".join(["", *offered, _folded("Check your answer", "\n".join(replies))])
