"""Every page of the whole book in real Chromium, cut off from every other host."""

import functools
import gzip
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from sites import PHONE, clipped, raw_markup, serious_violations, visit, watched_tab

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("book pages")]

HEAVIEST_PAGE = 2_000_000
# Give each question its own right answer, and each of its typical wrong ones. Lists those that are misjudged.
MISJUDGED = """() => [...document.querySelectorAll(".question form")].flatMap((form) => {
    const number = form.querySelector("input[data-written]");
    const says = (start) => {
        form.requestSubmit();
        return form.querySelector(".verdict").textContent.startsWith(start);
    };
    if (!number) {
        form.querySelector("input[value=right]").checked = true;
        return says("Right.") ? [] : [form.closest(".problem").id];
    }
    const wrong = [...form.querySelectorAll(".reply")].map(r => [r.dataset.value, `Not yet. ${r.textContent}`]);
    return [[number.dataset.written, "Right."], ...wrong]
        .filter(([typed, reply]) => { number.value = typed; return !says(reply); })
        .map(([typed]) => `${form.closest(".problem").id}: ${typed}`);
})"""


def move_sliders(page):
    for figure in page.locator("figure:has(input)").all():
        picture = figure.locator(".panels")
        for slider in figure.locator("input").all():
            drawn, value = picture.inner_html(), slider.get_attribute("aria-valuetext")
            slider.press("ArrowLeft" if slider.input_value() == slider.get_attribute("max") else "ArrowRight")
            assert slider.get_attribute("aria-valuetext") != value
            assert picture.inner_html() != drawn, figure.locator("figcaption").inner_text()


@functools.cache
def gzipped_size(path):
    return len(gzip.compress(path.read_bytes(), 6))


@pytest.fixture(scope="module")
def phone(browser, site):
    """One tab goes from page to page, as a reader's does, since opening a tab costs more than loading a page.

    With it come the lists of the faults that it has seen and of the files that it has loaded.
    """
    faults, loaded = [], []
    with watched_tab(browser, site, faults, viewport=PHONE) as page:
        page.on("request", lambda request: loaded.append(site.parent / urlsplit(request.url).path.lstrip("/")))
        yield page, faults, loaded


def test_page_works_is_accessible_and_fits_a_phone(phone, site, url):
    page, faults, loaded = phone
    faults.clear()
    loaded.clear()
    visit(page, url)

    assert (site / url).stat().st_size < HEAVIEST_PAGE
    assert site / "_static/site.js" in loaded, "files that the last page used are counted too"
    assert sum(map(gzipped_size, set(loaded))) < HEAVIEST_PAGE
    assert raw_markup(page) == []
    # MathJax sets an unknown macro in red, and carries on.
    assert page.locator("mjx-merror, mjx-container [mathcolor=red]").all_text_contents() == []
    assert page.locator(".math:not(:has(mjx-container))").all_text_contents() == []
    move_sliders(page)
    assert page.evaluate(MISJUDGED) == []
    assert clipped(page) == []
    assert serious_violations(page) == []
    assert faults == []


def test_front_page_opens_with_points_to_drag(tab, site):
    page = tab(site)
    page.goto("index.html")
    page.wait_for_url("**/book/index.html")
    expect(page.get_by_role("slider", name="Point 1", exact=True)).to_be_in_viewport()
