"""Every page of the whole book in real Chromium, cut off from every other host."""

import gzip
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from sites import PHONE, clipped, raw_markup, serious_violations, visit

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("book")]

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


def test_page_works_is_accessible_and_fits_a_phone(tab, site, url):
    page = tab(site, viewport=PHONE)
    loaded = set()
    page.on("request", lambda request: loaded.add(site.parent / urlsplit(request.url).path.lstrip("/")))
    visit(page, url)

    assert (site / url).stat().st_size < HEAVIEST_PAGE
    assert sum(len(gzip.compress(path.read_bytes(), 6)) for path in loaded) < HEAVIEST_PAGE
    assert raw_markup(page) == []
    # MathJax sets an unknown macro in red, and carries on.
    assert page.locator("mjx-merror, mjx-container [mathcolor=red]").all_text_contents() == []
    assert page.locator(".math:not(:has(mjx-container))").all_text_contents() == []
    move_sliders(page)
    assert page.evaluate(MISJUDGED) == []
    assert clipped(page) == []
    assert serious_violations(page) == []


def test_front_page_opens_with_points_to_drag(tab, site):
    page = tab(site)
    page.goto("index.html")
    page.wait_for_url("**/book/index.html")
    expect(page.get_by_role("slider", name="Point 1", exact=True)).to_be_in_viewport()
