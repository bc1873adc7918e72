"""Problems, figures and search as a reader uses them, in real Chromium, on a site with one short chapter."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from playwright.sync_api import expect
from sites import PHONE, clipped, raw_markup, search, serious_violations, visit

pytestmark = pytest.mark.xdist_group("book")

WATCH_FITS = "figure => figure.addEventListener('fitted', event => window.latest = event.detail)"
TYPED = {
    "Right.": ["-0.5", "−0,5", "-.51", " – 1 / 2 ", "1/-2", "-50%", "-5E-1", "-0,500", "-1,5/3", "-½"],
    "Not yet. You divided the run by the rise. See the figures.": ["-2", "−4/2", "-2,005"],
    "Not yet. The line is not flat.": ["0"],
    "Not yet. Check your working, or open the hint.": ["0.5", "-0.52"],
    "Type a number, such as 2.5, −3 or 1/4.": ["", "half", "1/0", "-1/2/1", "-0.5.", "<b>1</b>", "0x0", "-1 1/2"],
}


@pytest.fixture
def page(tab, small_site):
    page = tab(small_site)
    visit(page, "book/short.html")
    return page


@pytest.fixture
def phone(tab, small_site):
    page = tab(small_site, viewport=PHONE, has_touch=True, is_mobile=True, color_scheme="dark")
    visit(page, "book/short.html")
    return page


def verdict_on(field, typed):
    field.fill(typed)
    field.press("Enter")
    return " ".join(field.locator("xpath=ancestor::form").get_by_role("status").text_content().split())


def swipe(page, element, right, down):
    """Drag a finger from the middle of an element. Gives how far that scrolled the page."""
    element.evaluate("element => element.scrollIntoView({block: 'center', behavior: 'instant'})")
    box, before = element.bounding_box(), page.evaluate("scrollY")
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    screen = page.context.new_cdp_session(page)
    for kind, part in [("touchStart", 0), ("touchMove", 0.5), ("touchMove", 1)]:
        point = {"x": x + part * right, "y": y + part * down}
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    return page.evaluate("scrollY") - before


def test_problems_are_answered_by_keyboard(page):
    slope = page.get_by_label("Answer (to within 0.01)")
    for expected, spellings in TYPED.items():
        assert {typed: verdict_on(slope, typed) for typed in spellings} == dict.fromkeys(spellings, expected)
    price = page.get_by_label("The price")
    for typed in ["1250", "1,250", "$1,250.00", "1 250", "1.250,0"]:
        assert verdict_on(price, typed) == "Right."
    assert verdict_on(price, "1251").startswith("Not yet.")

    verdict = page.locator("#problem-2").get_by_role("status")
    page.locator("#problem-2").get_by_role("button").press("Enter")
    expect(verdict).to_have_text("Choose an answer first.")
    page.get_by_label("It doubles.").press("Space")
    page.keyboard.press("Enter")
    expect(verdict).to_have_text("Not yet. That needs twice the rise.")
    page.keyboard.press("ArrowDown")
    expect(verdict).to_be_empty()
    page.keyboard.press("Enter")
    expect(verdict).to_have_text("Right. Both points move.")

    expect(page.get_by_text("A giraffe")).to_be_hidden()
    page.get_by_text("Solution", exact=True).press("Enter")
    expect(page.get_by_text("A giraffe")).to_be_visible()


def test_dragged_points_are_fitted_as_numpy_fits_them(page):
    figure = page.locator("figure:has(.points)")
    figure.evaluate(WATCH_FITS)
    figure.scroll_into_view_if_needed()
    opening = figure.locator(".readout").text_content()
    rng = np.random.default_rng(0)
    slopes = set()
    for _ in range(8):
        figure.get_by_role("slider").nth(rng.integers(4)).hover(force=True)
        box = figure.locator(".panel").first.bounding_box()
        page.mouse.down()
        page.mouse.move(box["x"] + rng.uniform() * box["width"], box["y"] + rng.uniform() * box["height"])
        latest = page.evaluate("latest")  # With the button still down, since the fit follows at once.
        page.mouse.up()

        x, y = np.array([[point["x"], point["y"]] for point in latest["points"]]).T
        X = np.column_stack([np.ones(4), x])
        w = np.linalg.lstsq(X, y)[0]
        fit = latest["fit"]
        assert_allclose([fit["intercept"], fit["slope"]], w, atol=1e-9)
        assert_allclose(fit["residuals"], y - X @ w, atol=1e-9)
        assert_allclose(fit["leverages"], np.diag(X @ np.linalg.pinv(X)), atol=1e-9)
        shown = f"Slope {w[1]:z.2f}, intercept {w[0]:z.2f}, sum of squared residuals {np.sum((y - X @ w) ** 2):.2f}."
        expect(figure.locator(".readout")).to_contain_text(shown.replace("-", "−"))
        assert x.min() >= 0 and x.max() <= 10 and np.abs(y).max() <= 10
        slopes.add(fit["slope"])
    assert len(slopes) == 8

    figure.get_by_role("button", name="Reset").click()
    expect(figure.locator(".readout")).to_have_text(opening)
    first = figure.get_by_role("slider", name="Point 1")
    first.press("ArrowUp")
    expect(first).to_have_attribute("aria-valuetext", "x 1.0, y 2.4")
    for point in figure.get_by_role("slider").all():
        point.hover(force=True)
        page.mouse.down()
        page.mouse.move(0, point.bounding_box()["y"] + 16)
        page.mouse.up()
    expect(figure.locator(".readout")).to_contain_text("Every point has the same x")


def test_drill_has_one_right_answer_to_each_plot(page):
    drill = page.locator("figure:has(.drill)")
    right_answers, pictures = [], set()
    for _ in range(5):
        pictures.add(drill.locator(".moving").inner_html())
        for choice in drill.locator("button[value]").all():
            choice.press("Enter")
            if drill.get_by_role("status").text_content().startswith("Right"):
                right_answers.append(choice.text_content())
        standing = drill.locator(".standing").text_content()
        drill.get_by_role("button", name="Next plot").press("Enter")
    assert sorted(right_answers) == sorted(drill.locator("button[value]").all_text_contents())
    assert len(pictures) == 5
    assert standing.endswith("Right first time: 1 of 5.")


def test_drawing_keeps_its_size_while_it_is_out_of_sight(phone):
    heights = "[...document.querySelectorAll('.panels > svg')].map(svg => Math.round(svg.clientHeight))"
    phone.add_style_tag(content=".panels > svg { content-visibility: hidden !important; }")
    out_of_sight = phone.evaluate(heights)
    phone.add_style_tag(content=".panels > svg { content-visibility: visible !important; }")
    assert out_of_sight == phone.evaluate(heights) != []


def test_a_finger_moves_figures_and_not_the_page(phone):
    point = phone.get_by_role("slider", name="Point 4")
    assert swipe(phone, point, -30, 60) == 0
    assert float(point.get_attribute("aria-valuenow")) < 4
    assert swipe(phone, phone.locator(".draggable"), 0, 40) == 0
    expect(phone.locator("figure:has(.draggable) .readout")).to_have_text("At 0, 2.")


def test_page_is_whole_and_accessible_on_a_dark_phone(phone):
    expect(phone.locator("html")).to_have_attribute("data-theme", "dark")
    assert clipped(phone) == []
    assert raw_markup(phone) == []
    assert serious_violations(phone) == []
    phone.add_style_tag(content="mjx-math, pre { white-space: pre !important; font-size: 1rem !important; }")
    assert len(clipped(phone)) >= 3, "without the site's own rules, two formulas and the code are cut off"
    phone.add_style_tag(content="figcaption { color: #444 !important; }")
    assert {rule for rule, *_ in serious_violations(phone)} >= {"color-contrast"}, "faint text would be found"


@pytest.mark.slow
def test_menus_on_a_phone_close_after_a_tap(phone):
    phone.locator(".secondary-toggle:visible").tap()
    phone.locator("dialog[open]").get_by_role("link", name="Long lines").tap()
    expect(phone.locator("dialog[open]")).to_have_count(0)
    expect(phone.get_by_role("heading", name="Long lines")).to_be_in_viewport()
    phone.locator(".primary-toggle:visible").tap()
    phone.locator("dialog[open]").get_by_role("link", name="Welcome").tap()
    expect(phone.locator("article h1")).to_contain_text("Welcome")


@pytest.mark.slow
def test_dark_theme_prints_in_dark_ink(phone):
    ink = "getComputedStyle(document.querySelector('figure svg')).color"
    on_screen = phone.evaluate(ink)
    phone.evaluate(f"addEventListener('beforeprint', () => window.onPaper = {ink})")
    phone.pdf(page_ranges="1")
    assert max(map(int, phone.evaluate("onPaper").strip("rgb()").split(","))) < 100
    assert phone.evaluate(ink) == on_screen != phone.evaluate("onPaper")


def test_search_finds_sections_in_either_spelling(page):
    page.get_by_role("button", name="Search").first.click()
    page.keyboard.type("standardizing\n")
    page.wait_for_url("**/search.html*")
    expect(page.locator("#found-sections p")).to_contain_text("leaves R² and … as they were. Text like <b>this</b>")
    expect(page.locator("#found-sections mark")).to_have_text("Standardising")
    for query in ["R2", "centered", "how do I standardise?", "standar", "its_second_argument"]:
        assert search(page, query)[0] == "book/short.html#long-lines", query
    for query in ["zebra", "giraffe", "frac", "", "constructor"]:  # Drawing code, a solution, TeX, and nothing.
        assert search(page, query) == [], query
    search(page, "color")
    page.locator("#found-sections a").first.click()
    expect(page.get_by_role("heading", name="Figures in colour")).to_be_in_viewport()


@pytest.mark.slow
def test_search_works_in_a_site_opened_as_a_file(browser, small_site):
    with browser.new_page() as page:
        page.goto((small_site / "search.html").as_uri() + "?q=standardising")
        expect(page.locator("#found-sections p")).to_contain_text("centres each column")
