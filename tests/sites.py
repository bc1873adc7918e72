"""Small courses with a book, and what the tests look for in any page of a site."""

import re
import shutil
from contextlib import contextmanager

from axe_playwright_python.sync_playwright import Axe
from support import REPO

from autograder.site.local_server import serving

SMALL = REPO / "tests" / "book" / "small"
# Where the test builds believe they are published. Nothing is ever fetched from there.
ADDRESS = "https://example.org/course/"
PATIENCE = 180_000  # milliseconds, which only a test that fails has to wait for
DESKTOP = {"width": 1400, "height": 900}
PHONE = {"width": 360, "height": 740}
PROSE = """() => {
    const copy = document.querySelector("main").cloneNode(true);
    copy.querySelectorAll("script, style, pre, code, mjx-container").forEach(element => element.remove());
    return copy.textContent;
}"""
UNFOLD = """async () => {
    const closed = [...document.querySelectorAll("article details:not([open])")];
    const open = (folded) => new Promise((opened) => Object.assign(folded, { ontoggle: opened, open: true }));
    await Promise.all(closed.map(open));
    await new Promise(requestAnimationFrame); // The page has already asked for this frame, and so goes first.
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
# Measuring contrast is slow, and it is the same for texts that look alike and lie in boxes that look alike.
# So axe-core measures the longest text of each look. Its other rules are applied to every element.
VIOLATIONS = """async () => {
    // The strokes of drawings and formulas are hidden from assistive technology, and are most of the elements.
    const exclude = [".panels svg", "mjx-math"];
    // The theme lets the keyboard reach scrolling boxes 300 ms after the page last changed. Timers fire in order.
    await new Promise((resume) => setTimeout(resume, 300));
    for (const fading of document.getAnimations()) fading.cancel(); // Half-faded text has too little contrast.

    const longest = new Map();
    function collect(element, lookAround) {
        if (element.matches(exclude.join())) return;
        const { color, background, opacity, fontSize, fontWeight } = getComputedStyle(element);
        const look = [lookAround, element.tagName, color, background, opacity, fontSize, fontWeight].join();
        const texts = [...element.childNodes].filter((node) => node instanceof Text);
        const length = texts.map((text) => text.data.trim()).join("").length;
        const isLongest = length > (longest.get(look)?.length ?? 0);
        if (isLongest && element.checkVisibility()) longest.set(look, { element, length });
        for (const child of element.children) collect(child, look);
    }
    collect(document.body, "");
    for (const { element } of longest.values()) element.dataset.measured = "";
    axe.configure({ rules: [{ id: "color-contrast", selector: "[data-measured]" }] });

    const rules = { region: { enabled: false } }; // It is slow too, and what it finds is never serious.
    return (await axe.run({ exclude }, { rules, resultTypes: ["violations"], preload: false })).violations;
}"""


def add_book(root):
    """The real settings and kit, with one short chapter."""
    shutil.copytree(REPO / "book", root / "book", ignore=shutil.ignore_patterns("*.md", "assignments", "__pycache__"))
    shutil.copy(REPO / "_config.yml", root)
    shutil.copy(SMALL / "short.md", root / "book")
    (root / "book/index.md").write_text("# Welcome\n\nSee [the figures](#moving-parts).\n")
    (root / "_toc.yml").write_text("format: jb-book\nroot: book/index\nchapters:\n- file: book/short\n")


@contextmanager
def watched_tab(browser, site, faults, **options):
    """A tab on a site in a subfolder of a server, as on GitHub Pages.

    Each script error, missing file and request to another host is added to `faults`.
    """
    options = {"viewport": DESKTOP, "reduced_motion": "reduce", **options}
    with serving(site.parent) as server:
        home = f"{server}{site.name}/"
        with browser.new_page(base_url=home, **options) as page:
            page.set_default_timeout(PATIENCE)
            page.on("request", lambda request: request.url.startswith(home) or faults.append(f"outside: {request.url}"))
            page.on("response", lambda response: response.status < 400 or faults.append(f"missing: {response.url}"))
            page.on("pageerror", lambda error: faults.append(str(error)))
            page.on("console", lambda message: message.type != "error" or faults.append(message.text))
            yield page


def visit(page, url):
    page.goto(url)
    page.evaluate("async () => { await window.MathJax?.startup?.promise; await document.fonts.ready; }")


def unfold(page):
    """Open every hint, solution and folded cell, and wait until the page has fitted its formulas again."""
    page.evaluate(UNFOLD)


def clipped(page):
    """What a reader cannot see whole at the page's present width."""
    unfold(page)
    sideways = page.evaluate("document.documentElement.scrollWidth > innerWidth")
    return page.evaluate(CLIPPED) + ["The page scrolls sideways."] * sideways


def raw_markup(page):
    return re.findall(r".{0,30}(?:\\[a-zA-Z(\[]|\$\$|[_^]\{|\{\{|:::).{0,30}", page.evaluate(PROSE))


def serious_violations(page):
    page.add_script_tag(content=Axe().axe_script)
    found = page.evaluate(VIOLATIONS)
    serious = [rule for rule in found if rule["impact"] in ("serious", "critical")]
    return [(rule["id"], node["html"][:150], node["failureSummary"]) for rule in serious for node in rule["nodes"][:3]]


def search(page, query):
    """The addresses of the results for a query, typed into the search page that is open."""
    page.locator("#section-search input").fill(query)
    return page.locator("#found-sections a").evaluate_all("links => links.map(link => link.getAttribute('href'))")
