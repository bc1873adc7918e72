"""The text of each section, written out for static/search.js to rank."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

from docutils import nodes
from latex2mathml.converter import convert
from sphinx.addnodes import pending_xref
from sphinx.application import Sphinx

from .handouts import PAGES

# A script, not JSON, since a browser lets a page that was opened as a file load only scripts.
INDEX = "_static/sections.js"
UNSEARCHED_CLASSES = {"tag_hide-input", "cell_output", "toctree-wrapper", "question", "folded", "problem-kind"}
# MathML that still reads correctly when its tags are dropped. A fraction or a power would not.
FLAT_MATHS = {"math", "mrow", "mi", "mn", "mo", "msub", "mtext", "mspace"}
SQUARED = re.compile(r"\^2(?![\d.])")
FEWEST_ENTRIES_IN_A_LIST = 5
WHOLE_PAGE = ""

Pointers = Mapping[tuple[str, str], list[str]]


@dataclass(frozen=True)
class Section:
    url: str
    page: str
    title: str
    text: str  # The prose, from which snippets are cut.
    terms: str  # What the section defines or proves: bold words, the titles of boxes, and its labels.
    code: str  # The names in the code that it shows.
    pointers: str  # What links to it say, which is often closer to a reader's words than its own title.
    is_secondary: bool  # Problems, assignments and lists of links use many terms, but explain none.


def keep_out_of_sphinx_index(app: Sphinx, doctree: nodes.document) -> None:
    """The theme loads Sphinx's own index on every page, so it had better be empty."""
    app.env.metadata[app.env.docname]["nosearch"] = "true"


def write_index(app: Sphinx) -> None:
    pages = {name: app.env.get_doctree(name) for name in sorted(app.env.found_docs)}
    pointers = _pointers(app, pages)
    sections = [
        asdict(_section(app, name, section, pointers))
        for name, doctree in pages.items()
        for section in doctree.findall(nodes.section)
    ]
    Path(app.outdir, INDEX).write_text(f"window.SECTIONS = {json.dumps(sections, ensure_ascii=False)};", "utf-8")


def _section(app: Sphinx, docname: str, section: nodes.section, pointers: Pointers) -> Section:
    title, *body = section.children
    elements = [part for child in body for part in _searched(child) if isinstance(part, nodes.Element)]
    code = " ".join(part.astext() for part in elements if isinstance(part, nodes.literal_block))
    terms = [_prose(part) for part in elements if isinstance(part, nodes.strong | nodes.title | nodes.term)]
    heading_id, *labels = section["ids"]
    opens_page = isinstance(section.parent, nodes.document)
    targets = [*labels, WHOLE_PAGE] if opens_page else labels

    is_practice = docname.startswith(PAGES) or any("problem" in part["classes"] for part in elements)
    entries = [part for part in elements if isinstance(part, pending_xref) and _entry(part) is not part]
    return Section(
        url=f"{app.builder.get_target_uri(docname)}#{heading_id}",
        page=_prose(app.env.titles[docname]),
        title=_prose(title),
        text=_prose(*body),
        terms=" ".join([*terms, *labels]),
        code=" ".join(dict.fromkeys(re.findall(r"[A-Za-z]\w+", code))),
        pointers=" ".join(words for target in targets for words in pointers.get((docname, target), [])),
        is_secondary=is_practice or len(entries) >= FEWEST_ENTRIES_IN_A_LIST,
    )


def _pointers(app: Sphinx, pages: dict[str, nodes.document]) -> Pointers:
    """For each page and label, the words with which the rest of the book sends readers there."""
    labels = app.env.domaindata["std"]["anonlabels"]
    pointers = defaultdict(list)
    for doctree in pages.values():
        for link in doctree.findall(pending_xref):
            target = link["reftarget"]
            place = labels.get(target) if link.get("refdomain") != "doc" else None
            pointers[place or (target, WHOLE_PAGE)].append(_prose(_entry(link)))
    return pointers


def _entry(link: nodes.Element) -> nodes.Element:
    """The table row that holds a link, or the paragraph that it opens, as in a glossary. Otherwise the link alone."""
    holder = link.parent
    while isinstance(holder, nodes.Inline):
        holder = holder.parent
    if isinstance(holder.parent, nodes.entry):
        return holder.parent.parent
    return holder if holder.astext().startswith(link.astext()) else link


def _searched(node: nodes.Node) -> Iterator[nodes.Node]:
    """A node and those within it, less subsections, drawing code, outputs and the answers to problems."""
    if isinstance(node, nodes.section | nodes.raw | nodes.comment | nodes.system_message):
        return
    if isinstance(node, nodes.Element) and UNSEARCHED_CLASSES & set(node["classes"]):
        return
    yield node
    if not isinstance(node, nodes.math | nodes.math_block | nodes.literal_block):
        for child in node.children:
            yield from _searched(child)


def _prose(*roots: nodes.Node) -> str:
    pieces = []
    for node in (part for root in roots for part in _searched(root)):
        if isinstance(node, nodes.Text):
            pieces.append(node.astext())
        elif isinstance(node, nodes.math):
            pieces.append(_plain_maths(node.astext()))
        elif isinstance(node, nodes.math_block):
            pieces.append(" … ")
        elif not isinstance(node, nodes.Inline):
            pieces.append(" ")
    return " ".join("".join(pieces).split())


@cache
def _plain_maths(tex: str) -> str:
    """A simple formula as ordinary text, and any other as an ellipsis."""
    try:
        maths = ElementTree.fromstring(convert(SQUARED.sub("²", tex)))
    except Exception:  # The converter knows less TeX than MathJax, and its errors share no base class.
        return "…"
    text = "".join(maths.itertext())
    is_flat = all(element.tag.rpartition("}")[2] in FLAT_MATHS for element in maths.iter())
    return text if is_flat and "\\" not in text else "…"
