"""Marking in nbgrader's formgrader, in a real browser."""

import csv
import json

import pytest
from playwright.sync_api import expect
from support import grade, make_course, new_cell, run, travel_notebook

pytestmark = pytest.mark.slow

TAG = "<img src=x onerror=window.ran=1>"
MARKDOWN = f"""Slower for longer. {TAG} <script>window.ran=1</script> ${TAG}$ `{TAG}`

# &lt;img src=x onerror=window.ran=1&gt;

[link](javascript:window.ran=1) [other][ref] <javascript:window.ran=1> ![x" onerror="window.ran=1](x.png)

[ref]: javascript:window.ran=1

```x"onmouseover="window.ran=1
fenced
```
"""
CODE = f"""from IPython.display import HTML, SVG, Javascript, Markdown, display
print("printed {TAG}")
display(HTML("{TAG}"), Markdown("{TAG}"), Javascript("window.ran=1"), SVG("<svg onload='window.ran=1'/>"))
raise ValueError("raised {TAG}")"""
LIVE_MARKUP = """() => [...document.querySelectorAll("*")].filter(element =>
    [...element.attributes].some(({name, value}) =>
        value.includes("window.ran") && (name.startsWith("on") || value.startsWith("javascript:")))
).map(element => element.outerHTML)"""


def assert_only_text(page, *shown):
    for text in shown:
        expect(page.locator("body")).to_contain_text(text, timeout=60_000)
    assert page.evaluate(LIVE_MARKUP) == []
    assert page.evaluate("window.ran") is None


def fill(page, selector, text, kind):
    with page.expect_response(lambda response: f"/api/{kind}/" in response.url) as saved:
        page.fill(selector, text)
        page.locator(selector).blur()
    assert saved.value.ok


def test_a_mark_survives_a_regrade_and_markup_stays_text(tmp_path, page, jupyter):
    root = make_course(tmp_path / "course", f"c.Exchange.root = '{tmp_path / 'exchange'}'")
    name = f"Student {TAG}"
    notebook = travel_notebook(
        why=MARKDOWN,
        travel_time_answer=f"def travel_time(d, s):\n    raise ValueError('called {TAG}')",
        to_miles_answer="def to_miles(distances):\n    return distances / 1.6",
    )
    notebook["cells"] += [
        new_cell(CODE),
        new_cell(MARKDOWN, "markdown"),
        {**new_cell(TAG, "markdown"), "cell_type": "raw"},
    ]
    download = tmp_path / "download"
    (download / name).mkdir(parents=True)
    (download / name / f"{TAG}.ipynb").write_text(json.dumps(notebook))
    (download / name / f"broken {TAG}.ipynb").write_text("{")
    (download / "unreadable").mkdir()
    (download / "unreadable" / f"scan {TAG}.ipynb").write_text("%PDF-1.7")
    records = grade(root, "travel", download)
    [student] = records.keys() - {"unreadable"}
    assert records[student]["score"] == 3
    assert "why" in run(root, "lenses", "export", "travel", ok=False).stderr

    address = jupyter(root)
    page.goto(f"{address}/formgrader/manage_submissions/travel")
    row = page.locator("tr", has_text=student)
    expect(row.locator(".student-name")).to_contain_text("Student", timeout=60_000)
    row.locator(".autograde a").click()
    assert_only_text(page, "Successfully autograded")
    for listing in ("manage_students", "manage_submissions/travel", "gradebook/travel/travel"):
        page.goto(f"{address}/formgrader/{listing}")
        assert_only_text(page, ", Student")  # the name from the download, as "last, first"
    page.goto(address + page.locator("a[href*='/submissions/']").first.get_attribute("href"))
    assert_only_text(page, "2 points for weighting by time", "Slower for longer", f"printed {TAG}", f"raised {TAG}")
    page.wait_for_function("window.formgrader?.grades?.loaded && formgrader.comments?.loaded")
    fill(page, "input#why", "1.5", "grade")
    fill(page, "#why-comment", "Say <b>why</b> it is longer.", "comment")

    checks = root / "solutions/travel/test_travel.py"
    checks.write_text(checks.read_text().replace("rtol=1e-3", "rtol=1e-2"))
    assert grade(root, "travel")[student]["score"] == 4
    run(root, "lenses", "export", "travel", "--out", "grades.csv")
    rows = csv.DictReader((root / "grades.csv").read_text(encoding="utf-8-sig").splitlines())
    [row] = [row for row in rows if row["student"] == student]
    assert (float(row["why"]), float(row["score"])) == (1.5, 5.5)

    feedback = root / "feedback" / student / "travel/travel.html"
    page.goto(feedback.as_uri())
    assert_only_text(page, "5.5 of 8 points", "Say <b>why</b> it is longer.", name, f"called {TAG}")
    assert "weighting by time" not in page.content()
    page.goto((root / "reports/travel.html").as_uri())
    assert_only_text(page, name, "broken")
    run(root, "nbgrader", "generate_feedback", "travel", "--force")
    page.goto(feedback.as_uri())
    assert_only_text(page, "5.5 / 8.0", "Slower for longer", f"raised {TAG}")
