"""A student works through a real handout in JupyterLab."""

import re
import shutil

import pytest
from playwright.sync_api import expect
from support import REPO

FIT = """def fit_price(area, bedrooms, price):
    X = np.column_stack([{ones}area, bedrooms])
    return np.linalg.lstsq(X, price, rcond=None)[0]"""
PATIENCE = 120_000


def open_handout(page, address):
    page.goto(f"{address}/lab/tree/price.ipynb")
    expect(page.locator("#jp-main-statusbar")).to_contain_text("| Idle", timeout=PATIENCE)


def run_all(page):
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator("[data-command='runmenu:run-all']").click()


def answer(page, code):
    """Type over fit_price, then run it and the check below it."""
    editor = page.locator(".jp-CodeCell .cm-content", has_text="def fit_price")
    editor.click()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text(code)
    page.keyboard.press("Shift+Enter")
    page.keyboard.press("Shift+Enter")


@pytest.mark.slow
def test_blank_then_mistaken_then_right(tmp_path, page, jupyter):
    shutil.copy(REPO / "exercises" / "price" / "price.ipynb", tmp_path)
    open_handout(page, jupyter(tmp_path))
    notebook = page.locator(".jp-Notebook")
    expect(notebook.locator(".jp-InputPlaceholder")).to_contain_text("Run this cell first")
    run_all(page)
    expect(notebook).to_contain_text(re.compile(r"0 of \d+ questions pass"), timeout=PATIENCE)
    expect(page.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(0)
    answer(page, FIT.format(ones=""))
    expect(notebook).to_contain_text(re.compile("Likely mistake: .*no intercept"), timeout=PATIENCE)
    answer(page, FIT.format(ones="np.ones(len(area)), "))
    expect(notebook).to_contain_text("fit_price passes the visible checks", timeout=PATIENCE)
