"""Small courses with a book, and what the tests look for in any page of a site."""

import re
import shutil

from axe_playwright_python.sync_playwright import Axe
from support import REPO

SMALL = REPO / "tests" / "book" / "small"
# Where the test builds believe they are published. Nothing is ever fetched from there.
ADDRESS = "https://example.org/course/"
PHONE = {"width": 360, "height": 740}
PROSE = """() => {
    const copy = document.querySelector("main").cloneNode(true);
    copy.querySelectorAll("script, style, pre, code, mjx-container").forEach(element => element.remove());
    return copy.textContent;
}"""
# Tables and printed output keep their columns. They may scroll, if the keyboard can scroll them too.
CLIPPED = """() => {
    const article = document.querySelector("article");
    const edge = Math.min(innerWidth, article.getBoundingClientRect().right) + 1;
    const overflows = (box) => box.scrollWidth > box.clientWidth + 1;
    const isCutOff = (element) => {
        for (let box = element; box !== article; box = box.parentElement) {
            if (getComputedStyle(box).overflowX === "visible" || !overflows(box)) continue;
            const hasColumns = element.closest("table, .cell_output pre");
            return !(hasColumns && ["auto", "scroll"].includes(getComputedStyle(box).overflowX))
                && (box === element || element.getBoundingClientRect().right > box.getBoundingClientRect().right + 1);
        }
        return element.getBoundingClientRect().right > edge;
    };
    return [...article.querySelectorAll("mjx-math, pre, code, table, p, li, dd, label, button, img, .panels > *")]
        .filter((element) => element.checkVisibility() && isCutOff(element))
        .map((element) => `${element.tagName}: ${element.parentElement.textContent.trim().slice(0, 80)}`);
}"""


def add_book(root):
    """The real settings and kit, with one short chapter."""
    shutil.copytree(REPO / "book", root / "book", ignore=shutil.ignore_patterns("*.md", "assignments", "__pycache__"))
    shutil.copy(REPO / "_config.yml", root)
    shutil.copy(SMALL / "short.md", root / "book")
    (root / "book/index.md").write_text("# Welcome\n\nSee [the figures](#moving-parts).\n")
    (root / "_toc.yml").write_text("format: jb-book\nroot: book/index\nchapters:\n- file: book/short\n")


def visit(page, url):
    page.goto(url)
    page.evaluate("async () => { await window.MathJax?.startup?.promise; await document.fonts.ready; }")


def unfold(page):
    """Open every hint, solution and folded cell, and give the page time to fit its formulas again."""
    page.evaluate("document.querySelectorAll('article details').forEach(folded => folded.open = true)")
    for _ in range(3):
        page.evaluate("new Promise(requestAnimationFrame)")


def clipped(page):
    """What a reader cannot see whole at the page's present width."""
    unfold(page)
    sideways = page.evaluate("document.documentElement.scrollWidth > innerWidth")
    return page.evaluate(CLIPPED) + ["The page scrolls sideways."] * sideways


def raw_markup(page):
    return re.findall(r".{0,30}(?:\\[a-zA-Z(\[]|\$\$|[_^]\{|\{\{|:::).{0,30}", page.evaluate(PROSE))


def serious_violations(page):
    page.add_script_tag(content=Axe().axe_script)
    # The strokes of drawings and formulas are hidden from assistive technology, and are most of the elements.
    context = {"exclude": [".panels svg", "mjx-math"]}
    options = {"resultTypes": ["violations"], "preload": False}
    found = page.evaluate("async ([c, o]) => (await axe.run(c, o)).violations", [context, options])
    serious = [rule for rule in found if rule["impact"] in ("serious", "critical")]
    return [(rule["id"], node["html"][:150], node["failureSummary"]) for rule in serious for node in rule["nodes"][:3]]


def search(page, query):
    """The addresses of the results for a query, typed into the search page that is open."""
    page.locator("#section-search input").fill(query)
    return page.locator("#found-sections a").evaluate_all("links => links.map(link => link.getAttribute('href'))")
