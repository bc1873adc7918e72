"""The built site in real Chromium, cut off from every other host."""

import functools
import gzip
import re
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

pytestmark = pytest.mark.xdist_group("book")

PHONE = {"width": 390, "height": 844}
PROSE = """() => {
    const copy = document.querySelector("main").cloneNode(true);
    copy.querySelectorAll("script, style, pre, code, mjx-container").forEach(element => element.remove());
    return copy.textContent;
}"""


class Files(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def home(site):
    """The site in a subfolder of a server, as on GitHub Pages."""
    with ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Files, directory=site.parent)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/{site.name}/"
        server.shutdown()


@pytest.fixture
def page(browser, home):
    """A tab that fails its test on any script error, missing file or request to another host."""
    page = browser.new_page(base_url=home, viewport={"width": 1400, "height": 900}, reduced_motion="reduce")
    problems = []
    page.route(lambda url: not url.startswith(home), lambda route: route.abort())
    page.on("request", lambda request: request.url.startswith(home) or problems.append(f"outside: {request.url}"))
    page.on("response", lambda response: response.status < 400 or problems.append(f"missing: {response.url}"))
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.on("console", lambda message: message.type != "error" or problems.append(message.text))
    yield page
    page.close()
    assert not problems, "\n".join(problems)


def visit(page, url):
    page.goto(url)
    page.evaluate("async () => { await window.MathJax?.startup?.promise; await document.fonts.ready; }")


def serious_violations(page):
    page.evaluate("document.querySelectorAll('details.sd-dropdown').forEach(answer => answer.open = true)")
    page.add_script_tag(content=Axe().axe_script)
    # The strokes of drawings and formulas are hidden from assistive technology, and are most of the elements.
    context = {"exclude": [".panels svg", "mjx-math"]}
    options = {"resultTypes": ["violations"], "preload": False}
    found = page.evaluate("async ([c, o]) => (await axe.run(c, o)).violations", [context, options])
    serious = [rule for rule in found if rule["impact"] in ("serious", "critical")]
    return [(rule["id"], node["html"][:150], node["failureSummary"]) for rule in serious for node in rule["nodes"][:3]]


def move_sliders(page):
    for figure in page.locator("figure:has(input)").all():
        picture = figure.locator(".panels")
        for slider in figure.locator("input").all():
            drawn, value = picture.inner_html(), slider.get_attribute("aria-valuetext")
            slider.press("ArrowLeft" if slider.input_value() == slider.get_attribute("max") else "ArrowRight")
            assert slider.get_attribute("aria-valuetext") != value
            assert picture.inner_html() != drawn, figure.locator("figcaption").inner_text()


def test_page_works_and_is_accessible(page, url, site, home):
    loaded = set()
    page.on("request", lambda request: loaded.add(request.url.removeprefix(home).partition("?")[0]))
    visit(page, url)

    assert sum(len(gzip.compress((site / name).read_bytes(), 6)) for name in loaded) < 2_000_000
    assert re.findall(r".{0,30}(?:\\[a-zA-Z(\[]|\$\$|[_^]\{|\{\{|:::).{0,30}", page.evaluate(PROSE)) == []
    # MathJax sets an unknown macro in red, and carries on.
    assert page.locator("mjx-merror, mjx-container [mathcolor=red]").all_text_contents() == []
    assert page.locator(".math:not(:has(mjx-container))").all_text_contents() == []
    move_sliders(page)

    assert serious_violations(page) == []

    page.set_viewport_size(PHONE)
    page.wait_for_function("document.documentElement.scrollWidth <= innerWidth", timeout=5000)


def test_dark_theme_is_accessible_on_a_phone(page):
    page.emulate_media(color_scheme="dark")
    page.set_viewport_size(PHONE)
    visit(page, "book/optimisation.html")  # It has every kind of box, figure and table.
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    assert serious_violations(page) == []


def test_at_least_seven_figures_move(site):
    assert sum(path.read_text("utf-8").count('class="readout"') for path in site.glob("book/*.html")) >= 7


def test_dragging_turns_the_projection(page):
    visit(page, "book/geometry.html")
    picture, turn = page.locator(".draggable"), page.locator("label:has-text('Turn') input")
    before, drawn = turn.input_value(), picture.screenshot()
    picture.drag_to(picture, source_position={"x": 200, "y": 100}, target_position={"x": 300, "y": 100})
    assert int(turn.input_value()) > int(before)
    assert picture.screenshot() != drawn


def test_search_from_the_front_page_leads_to_a_chapter(page):
    page.goto("index.html")
    page.wait_for_url("**/book/index.html")
    page.get_by_role("button", name="Search").first.click()
    page.keyboard.type("idempotent")
    page.keyboard.press("Enter")
    page.wait_for_url("**/search.html*")
    page.locator("#search-results").get_by_role("link", name="Lens 2: geometry").first.click()
    expect(page.locator("article h1")).to_contain_text("geometry")


def test_menu_opens_on_a_phone(page):
    page.set_viewport_size(PHONE)
    visit(page, "book/model.html")
    link = page.locator(".bd-docs-nav").get_by_text("Lens 3: statistics")
    expect(link).not_to_be_in_viewport()
    page.locator(".primary-toggle:visible").click()
    expect(link).to_be_in_viewport()
    link.click()
    expect(page.locator("article h1")).to_contain_text("statistics")
