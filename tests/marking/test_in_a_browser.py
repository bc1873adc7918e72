"""The marking page in Chromium, served and as a marker's own file."""

import csv
import json
import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from lms.samples import write
from marking.kit import (
    FLAGGED_CODE,
    RUBRIC,
    Served,
    formgrader,
    give,
    mark_in_formgrader,
    notebook,
    open_desk,
    scores_in_formgrader,
    submit,
    write_source,
)
from playwright.sync_api import expect
from readers import feedback_text
from support import grade, lenses, new_cell

from autograder.site.tools import find_chromium

pytestmark = pytest.mark.slow
PATIENCE = 60_000  # milliseconds
expect.set_options(timeout=PATIENCE)


class Marker:
    """Someone at the page, who uses only the keyboard."""

    def __init__(self, context, address):
        self.page = context.new_page()
        self.errors = []
        self.page.on("pageerror", lambda error: self.errors.append(error))
        self.page.goto(address)
        self.loaded()

    def loaded(self):
        expect(self.page.locator("#answer")).to_have_attribute("data-student", re.compile("."))

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            if key in ("Enter", "ArrowRight", "]") and self.page.locator("#answer").is_visible():
                self.loaded()
        assert not self.errors

    def type(self, text):
        """A tab in the text moves to the next field."""
        first, *others = text.split("\t")
        self.page.keyboard.type(first)
        for part in others:
            self.page.keyboard.press("Tab")
            self.page.keyboard.type(part)

    def find(self, student):
        self.press("l")
        self.type(student)
        self.press("Enter")

    def sees(self, selector, text):
        expect(self.page.locator(selector)).to_contain_text(text)
        expect(self.page.locator(selector)).to_be_visible()

    def has_score(self, text):
        expect(self.page.locator("#score")).to_have_value(text)

    def saved(self):
        expect(self.page.locator("#saving")).to_have_text("Saved")

    def serious_violations(self):
        if not self.page.evaluate("Boolean(window.axe)"):
            self.page.evaluate(Axe().axe_script)  # the page's policy would refuse a script tag
        found = self.page.evaluate("async () => (await axe.run({resultTypes: ['violations']})).violations")
        serious = [rule for rule in found if rule["impact"] in ("serious", "critical")]
        return [(rule["id"], node["html"], node["failureSummary"]) for rule in serious for node in rule["nodes"]]


@pytest.fixture
def context(browser):
    with browser.new_context(viewport={"width": 1280, "height": 800}) as opened:
        opened.set_default_timeout(PATIENCE)
        yield opened


def test_marking_by_keyboard_with_undo(root, context):
    with Served(root) as server:
        ada = Marker(context, server.address)
        ada.sees("#prompt", "Why is it lower?")
        ada.sees("#model-answer", "The slow leg takes longer")
        assert not re.search("anna|bert|cleo|dana|fern", ada.page.inner_text("body"))
        # Two keys for each: four different answers, and then one that all six gave to a question without a rubric.
        ada.press("f", "Enter", "s", "Enter", "s", "Enter", "s", "Enter", "1", "Enter")
        ada.sees("#finished", "No answer is waiting")
        ada.saved()
        assert scores_in_formgrader(root) == dict.fromkeys(["anna", "bert", "cleo", "dana", "fern"], 3)
        assert list(scores_in_formgrader(root, "sketch").values()) == [1] * 6

        ada.press("[")
        ada.find("dana")
        ada.page.get_by_role("button", name="Mark one alone").press("Enter")
        ada.loaded()
        ada.press("1", "3", "p")
        ada.type("0,75")
        ada.press("Enter", "i")
        ada.type("Has a *neat* sketch.\t0.5\n")
        ada.press("k")
        ada.type("Read chapter 2.\n")
        ada.press("c")
        ada.type("Only for you, 1 of a kind.")
        ada.press("Escape")
        ada.has_score("1.25")
        ada.saved()
        assert {key: scores_in_formgrader(root)[key] for key in ("bert", "dana")} == {"bert": 3, "dana": 1.25}

        ada.press("p")
        ada.type("30\n")
        ada.sees("#toast", "from 0 to 3")
        ada.has_score("1.25")
        ada.page.reload()
        ada.loaded()
        ada.press(*"uuuuuuuu")
        ada.has_score("3")
        ada.saved()
        expect(ada.page.locator("#items li")).to_have_count(3)
        assert scores_in_formgrader(root)["dana"] == 3

        mark_in_formgrader(root, "anna", 0.25)
        ada.find("anna")
        ada.has_score("0.25")
        ada.sees("#given", "Marked in formgrader")
        ada.press("v", "n")
        ada.sees("#notebook-dialog", "The notebook of anna")
        ada.sees("#notebook-cells", "def double(x)")


def test_a_lost_connection_and_a_conflict_are_shown_and_nothing_is_lost(root, context):
    with Served(root) as server:
        ada = Marker(context, server.address)
        ada.find("anna")
        ada.find("cleo")
        server.kill()
        ada.press("1")
        ada.find("anna")
        ada.press("2")
        ada.sees("#notices", "connection to lenses mark is lost")
        ada.sees("#saving", "2 changes not saved")
        ada.page.close()
    with open_desk(root) as desk:
        give(desk, "anna", [1], marker="Ben")
    with Served(root, server.port) as server:
        ada = Marker(context, server.address)
        ada.sees("#notices", "Not saved: 1 change of yours")
        assert scores_in_formgrader(root) == {"anna": 2, "cleo": 2}
        ada.press("g")
        ada.sees("#callout", "Saved, from Ben: 2 of 3")
        ada.sees("#callout", "1 of 3")
        ada.loaded()
        ada.press("o")
        ada.saved()
        assert scores_in_formgrader(root) == {"anna": 1, "cleo": 2}

        ada.sees("#callout", "Not graded")
        ada.press("a")
        ada.sees("#evidence", "helpers_left_at_home")
        ada.press("o")
        ada.type("1.5\n")
        ada.sees("#finished", "Nothing needs attention")
        ada.saved()
        assert scores_in_formgrader(root, "double") == {"fern": 1.5}


def test_an_outdated_overruling_gives_way_to_the_checks_with_one_key(root, context):
    mark_in_formgrader(root, "fern", 0.5, "double")
    write_source(root, test="assert callable(double)")
    grade(root, "hw")
    with Served(root) as server:
        ada = Marker(context, server.address)
        ada.press("g")
        ada.sees("#callout", "The checks now give 2 of 2.")
        ada.loaded()
        ada.press("o")
        ada.sees("#callout", "Not graded")
        ada.saved()
    assert scores_in_formgrader(root, "double") == {}


def test_a_marker_is_asked_before_closing_a_file_whose_marks_were_not_sent_back(root, context):
    lenses(root, "mark", "hw", "--split", 1)
    ada = Marker(context, (root / "reports/hw-marking/hw-marker-1.html").as_uri())
    ada.press("f")
    with ada.page.expect_event("dialog") as asked:
        ada.page.close(run_before_unload=True)
    assert asked.value.type == "beforeunload"
    asked.value.dismiss()


TAG = "<img src=x onerror=window.ran=1>"
HOSTILE = f"""{TAG} </script><script>window.ran=1</script> <!-- ${TAG}$ $\\href{{javascript:window.ran=1}}{{x}}$
[link](javascript:window.ran=1) ![x" onerror="window.ran=1](x.png) $\\text{{{TAG}}}$ and $x^2$ \ud800"""
HOSTILE_CODE = f"""from IPython.display import HTML, Javascript, display
import matplotlib.pyplot as plt
display(HTML("{TAG}"), Javascript("window.ran=1"))
print("printed {TAG}")
plt.plot([1, 2])
plt.show()
raise ValueError("raised {TAG}")"""
LIVE_MARKUP = """() => [...document.body.querySelectorAll("*")].filter((element) => element.matches("script")
    || [...element.attributes].some(({name, value}) => name.startsWith("on") || /^javascript:/.test(value))
).map((element) => element.outerHTML)"""


def test_an_answer_shows_its_maths_pictures_and_output_and_none_of_it_runs(tmp_path, context):
    root = write_source(tmp_path)
    hostile = notebook(HOSTILE, code=FLAGGED_CODE.replace("import", f"open('{TAG}') #"))
    hostile["cells"].insert(4, new_cell(HOSTILE_CODE))
    (submit(root, "anna", "") / "hw.ipynb").write_text(json.dumps(hostile))
    grade(root, "hw")
    lenses(root, "mark", "hw", "--split", 1)
    with Served(root) as server:
        for address in ((root / "reports/hw-marking/hw-marker-1.html").as_uri(), server.address):
            ada = Marker(context, address)
            for text in ("</script><script>", f"printed {TAG}", f"raised {TAG}"):
                ada.sees("#answer", text)
            expect(ada.page.locator("#answer msup")).to_be_visible()
            expect(ada.page.locator("#answer img[src^='data:image/png']")).to_be_visible()
            ada.press("k")
            ada.type(f"{TAG}\n")
            for key, dialog in (("n", "#notebook-dialog"), ("l", "#list-dialog"), ("h", "#history-dialog")):
                ada.press(key)
                ada.sees(f"{dialog}[open]", TAG)
                ada.press("Escape")
            if address == server.address:
                ada.press("g")
                ada.sees("#evidence", TAG)
            assert ada.page.evaluate(LIVE_MARKUP) == []
            # Should markup ever get past the cleaning, the page's policy still stops it.
            planted = """(tag) => new Promise((resolve) => {
                const isAboutScript = (event) => event.effectiveDirective.startsWith("script");
                addEventListener("securitypolicyviolation", (event) => isAboutScript(event) && resolve());
                document.body.insertAdjacentHTML("beforeend", tag);
            })"""
            ada.page.evaluate(planted, TAG)
            assert ada.page.evaluate("window.ran") is None


def test_there_is_no_serious_accessibility_violation(root, context):
    mark_in_formgrader(root, "bert", 1)
    submit(root, "bert", "Dogs never land on their feet.")
    grade(root, "hw")
    with Served(root) as server:
        ada = Marker(context, server.address)
        ada.find("anna")
        ada.press("1", "3")
        screens = [("", "#items"), ("n", "#notebook-cells"), ("l", "#list-rows"), ("h", "#history-rows")]
        screens += [("i", "#item-form"), ("?", "#help-rows"), ("g", "#changes del"), ("ArrowRight", "#evidence .paper")]
        screens += [("ArrowRight", "#evidence table")]
        for key, part in screens:
            ada.press(*filter(None, [key]))
            expect(ada.page.locator(part).first).to_be_visible()
            for scheme, width in (("light", 1280), ("dark", 820)):
                ada.page.emulate_media(color_scheme=scheme)
                ada.page.set_viewport_size({"width": width, "height": 800})
                assert ada.serious_violations() == []
                assert ada.page.evaluate("document.documentElement.scrollWidth <= innerWidth")
            ada.press("Escape")


# For each kind of answer, the keys that any marker presses.
KEYS = {"complete": "12", "short": "1", "muddled": "23", "empty words": "0", "curve": "2", "line": "1"}
CLASS = {
    101: ("complete", "curve"),
    102: ("short", "line"),
    103: ("muddled", "line"),
    104: ("empty words", "curve"),
    105: ("short", "curve"),
    106: ("muddled", "curve"),
    107: ("complete", "line"),
    108: ("short", "line"),
}
FLOAT_CODE = "def double(x):\n    return 2 * x + 1e-9"


def work_of(number, why, sketch):
    code = FLOAT_CODE if number in (102, 103) else "def double(x):\n    return 2 * x"
    signed = f"Kind: {why}. By Generated Person{number}."
    return json.dumps(notebook(signed, sketch=f"Kind: {sketch}.", code=code))


def mark_what_waits(marker):
    while not marker.page.locator("#finished").is_visible():
        kind = re.search(r"Kind: ([a-z ]+)\.", marker.page.inner_text("#answer"))[1]
        marker.press(*KEYS[kind], "Enter")


def test_from_a_download_through_four_markers_to_the_sheet(tmp_path, browser, context):
    root = write_source(tmp_path / "course")
    files = {f"Generated Person{n}_{n}_assignsubmission_file/hw.ipynb": work_of(n, *CLASS[n]) for n in CLASS}
    grade(root, "hw", write(tmp_path / "download.zip", files))
    lenses(root, "mark", "hw", "--split", 4)

    def own_browser():
        """A marker's, without a network. Each call starts it afresh."""
        options = {"executable_path": find_chromium(), "offline": True, "args": ["--disable-background-networking"]}
        return browser.browser_type.launch_persistent_context(tmp_path / "profile", **options)

    names = ["Ada", "Ben", "Cy", "Di"]
    pages = sorted((root / "reports/hw-marking").iterdir())
    assert not any("Person1" in page.read_text() for page in pages)
    with own_browser() as own:
        for page in pages:
            mark_what_waits(Marker(own, page.as_uri()))
    returned = []
    with own_browser() as own:
        for name, page in zip(names, pages, strict=True):
            marker = Marker(own, page.as_uri())
            marker.sees("#finished", "No answer is waiting")  # the work has survived closing the browser
            marker.page.get_by_role("button", name="Send back").press("Enter")
            with marker.page.expect_download() as saved:
                marker.type(f"{name}\n")
            returned.append(tmp_path / saved.value.suggested_filename)
            saved.value.save_as(returned[-1])

    # Meanwhile the test is mended, and two students hand in again: one after their marks came, and one before.
    write_source(root, test="assert abs(double(2) - 4) < 1e-6")
    files["Generated Person104_104_assignsubmission_file/hw.ipynb"] = work_of(104, "complete", "curve")
    grade(root, "hw", write(tmp_path / "second.zip", files))
    assert (
        "Person104_104 on why is for an answer that has changed"
        in lenses(root, "mark", "hw", "--merge", *returned[::-1]).stdout
    )
    assert "nothing new from Ada" in lenses(root, "mark", "hw", "--merge", returned[0]).stdout
    with Served(root) as server:
        lecturer = Marker(context, server.address)
        files["Generated Person105_105_assignsubmission_file/hw.ipynb"] = work_of(105, "muddled", "curve")
        grade(root, "hw", write(tmp_path / "third.zip", files))
        lecturer.sees("#attention-left", "2")
        lecturer.press("g")
        lecturer.sees("#changes ins", "complete")
        lecturer.press("a")
        lecturer.sees("#changes del", "short")
        lecturer.press("2", "3", "1", "g")
        lecturer.loaded()
        mark_what_waits(lecturer)
        lecturer.press("[")
        lecturer.page.get_by_role("button", name="Edit: Gives a worked example.").press("Enter")
        lecturer.type("\t0.75\n")
        lecturer.saved()
    write_source(root, RUBRIC.replace("(-0.5)", "(-0.25)"), test="assert abs(double(2) - 4) < 1e-6")
    grade(root, "hw")

    rows = "".join(f"Participant {number},Generated Person{number},,7.00,Yes\n" for number in CLASS)
    (tmp_path / "sheet.csv").write_text(f"Identifier,Full name,Grade,Maximum Grade,Grade can be changed\n{rows}")
    lenses(root, "export", "hw", "--into", tmp_path / "sheet.csv")
    with (root / "reports/hw-moodle.csv").open(encoding="utf-8-sig") as sheet:
        totals = {int(row["Identifier"][-3:]): float(row["Grade"]) for row in csv.DictReader(sheet)}
    why = {"complete": 2 + 0.75, "short": 2, "muddled": 0.75 - 0.25}
    sketch = {"curve": 2, "line": 1}
    final_work = CLASS | {104: ("complete", "curve"), 105: ("muddled", "curve")}
    assert totals == {number: 2 + why[first] + sketch[second] for number, (first, second) in final_work.items()}
    with formgrader(root) as gradebook:
        assert {int(one.student_id[-3:]): one.score for one in gradebook.assignment_submissions("hw")} == totals
    assert "+0.75 Gives a worked example." in feedback_text(root, "Generated_Person103_103", "hw")
    report = (root / "reports/hw.html").read_text()
    assert all(f">{name}<" in report for name in names) and "marker-1" not in report
