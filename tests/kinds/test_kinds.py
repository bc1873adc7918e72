"""Each kind of question, in the authoring guide's own example: right variants pass, and wrong ones fail alone."""

import pandas as pd
import pytest
from folded import opened
from support import lenses

from autograder.authoring.generated import as_answer

pytestmark = pytest.mark.xdist_group("weather")

BY_STATION = "def by_station(table):\n    groups = table.groupby('station')\n    return {}"
TOTALS = "pd.DataFrame({'total_rain': groups['rain'].sum(), 'last_date': groups['date'].max()})"
FORECASTER = """
class RecentMean:
    def __init__(self, days):
        self.days = days
    def fit(self, values):
        self.level_ = {level}
        {last_line}
    def predict(self, count):
        return [self.level_] * count
"""
COPYING_FORECASTER = """
import dataclasses
@dataclasses.dataclass(frozen=True)
class RecentMean:
    days: int
    level_: float = 0
    def fit(self, values):
        return RecentMean(self.days, sum(values[-self.days:]) / self.days)
    def predict(self, count):
        return pd.Series(self.level_, index=range(1, count + 1))
"""
MODEL = "from sklearn import linear_model, pipeline, preprocessing\nrows = readings.{}\nmodel = {}"
FITTED = ".fit(rows[['rain']], rows['temperature'])"
SCALED = "pipeline.make_pipeline(preprocessing.StandardScaler(), linear_model.LinearRegression())"
HISTOGRAM = "def rain_histogram(rain):\n    figure, axes = plt.subplots()\n    {}\n    return {}"
BARS = "counts, edges = np.histogram(rain, 5); axes.bar(edges[:-1], counts, np.diff(edges), align='edge')"
CALIBRATE = """
def calibrate(shown, true):
    if shown[0] == shown[1]:
        {}
    return np.polyfit(shown, true, 1)[::-1]
"""

RIGHT = [
    ("mean_rain", "mean_rain = np.float32(np.nanmean(readings.rain))"),
    ("mean_rain", "mean_rain = readings[['rain']].mean()"),
    ("changes_least", "changes_least = ' B) '"),
    ("changes_least", "changes_least = '(b) The median.'"),
    ("by_station", BY_STATION.format(TOTALS + ".sort_values('total_rain').convert_dtypes()")),
    ("RecentMean", FORECASTER.format(level="values[::-1][: self.days].mean()", last_line="return self")),
    ("RecentMean", COPYING_FORECASTER),
    ("model", MODEL.format("dropna()", SCALED + FITTED)),
    ("daily_mean", "daily_mean = lambda f: sum(map(f, range(24))) / 24"),
    ("daily_mean", "def daily_mean(f):\n    return f(hour=np.arange(24.0)).mean()"),
    ("calibrate", CALIBRATE.format("raise type('Own', (np.linalg.LinAlgError,), {})()")),
    ("rain_histogram", HISTOGRAM.format("axes.hist(rain, 5, histtype='step')", "figure")),
    ("rain_histogram", HISTOGRAM.format("axes.hist(rain, 5, histtype='stepfilled')", "figure, axes")),
    ("rain_histogram", HISTOGRAM.format("axes.stairs(*np.histogram(rain, 5))", "axes")),
    ("rain_histogram", HISTOGRAM.format("pd.Series(rain).plot.hist(bins=5, rwidth=0.8, ax=axes)", "axes")),
    ("rain_histogram", HISTOGRAM.format(BARS, "axes")),
    ("rain_histogram", HISTOGRAM.format("axes.hist(rain, 5); axes.axvline(rain.mean())", "axes")),
]
WRONG = [
    ("mean_rain", "mean_rain = readings.rain.median()", "has the wrong value"),
    ("mean_rain", "mean_rain = readings.rain.mean() / 10", "off by a simple factor"),
    ("mean_rain", "mean_rain = readings.rain.mean", "should be a single number, but is an object of type method"),
    ("mean_rain", "mean_rain = readings.rain.agg(['mean', 'max'])", "should be a single number"),
    ("mean_rain", "mean_rain = readings.Rain.mean()", "was never defined"),
    ("changes_least", "changes_least = 'c'", "is not the right option"),
    ("changes_least", "changes_least = 'a, b, c'", "should be one option"),
    ("changes_least", "changes_least = 'b) The median (c) The maximum'", "should be chosen from"),
    ("changes_least", "changes_least = 'median'", "should be chosen from: a, b, c"),
    ("by_station", BY_STATION.format(TOTALS + ".set_axis(['hill', 'valley', 'coast'])"), "in the wrong rows"),
    ("by_station", BY_STATION.format(TOTALS.replace("sum()", "mean()")), "column ‘total_rain’ of the result is wrong"),
    ("by_station", BY_STATION.format(TOTALS + ".drop('hill')"), "such as the row ‘hill’"),
    ("by_station", BY_STATION.format(TOTALS + ".to_numpy()"), "should be a DataFrame"),
    ("RecentMean", FORECASTER.format(level="values[-3:].mean()", last_line=""), "`fit` should give an object"),
    ("RecentMean", FORECASTER.format(level="values[-3:].sum()", last_line="return self"), "3 times the right one"),
    ("RecentMean", FORECASTER.format(level="values[-2:].mean()", last_line="return self"), "change to `days` made no"),
    ("RecentMean", "class RecentMean:\n    def __init__(self, days): pass", "has no attribute `fit`"),
    ("model", MODEL.format("fillna(0)", "linear_model.LinearRegression()" + FITTED), "wrong in 8 of its 8 places"),
    ("model", MODEL.format("dropna()", "linear_model.LinearRegression()"), "raised NotFittedError"),
    ("model", "model = [14.2, -0.3]", "`model` should give an object, but gives a list"),
    ("daily_mean", "def daily_mean(f):\n    return f(11.5)", "too small"),
    ("daily_mean", "def daily_mean(f):\n    return f(list(range(24)))", "raised TypeError"),
    (
        "calibrate",
        "def calibrate(shown, true):\n    return true[0], np.ptp(true) / np.ptp(shown)",
        "Yours is 7.",
    ),
    ("calibrate", CALIBRATE.format("return None"), "should raise LinAlgError"),
    ("calibrate", CALIBRATE.format("raise ValueError"), "raised ValueError"),
    ("rain_histogram", HISTOGRAM.format("axes.hist(rain)", "axes"), "The number of bars"),
    ("rain_histogram", HISTOGRAM.format("axes.hist(rain, 5, density=True)", "axes"), "off by a constant factor"),
    ("rain_histogram", HISTOGRAM.format("pass", "axes.hist(rain, 5)"), "should be the matplotlib axes"),
]
HAVE_NO_VISIBLE_TEST = ("mean_rain", "changes_least", "model")


@pytest.mark.parametrize(("question", "code"), RIGHT)
def test_a_right_variant_passes(weather, question, code):
    assert weather.lost(**{question: code}) == {}
    if question not in HAVE_NO_VISIBLE_TEST:
        assert weather.self_check(question, code).outcome == "passed"


@pytest.mark.parametrize(("question", "code", "words"), WRONG)
def test_a_wrong_variant_fails_on_that_question_only(weather, question, code, words):
    lost = weather.lost(**{question: code})
    assert list(lost) == [question]
    assert (lost[question].score, lost[question].outcome) == (0, "failed")
    assert words in lost[question].message
    if question not in HAVE_NO_VISIBLE_TEST:
        assert weather.self_check(question, code).outcome == "failed"


def test_known_mistakes_of_every_kind_are_named_when_a_student_types_them(weather):
    assignment = weather.setup.assignment
    stubs = "\n".join(cell.handout for cell in assignment.notebooks[0].with_role("answer"))
    typed = {
        one.question: as_answer(assignment.mistakes, one.name, one.question, stubs) for one in assignment.mistakes.items
    }
    named = {
        question: lost.mistake.name
        for question, lost in weather.lost(**typed | {"changes_least": "changes_least = 'A'"}).items()
    }
    assert named == {one.question: one.name for one in assignment.mistakes.items}


def test_a_blank_handout_is_unanswered_and_not_flagged(weather):
    result = weather.result(solved=False, changes_least="changes_least = 'b'")
    assert [one.id for one in result.questions if one.outcome != "unanswered"] == ["changes_least"]
    assert not result.needs_attention


@pytest.mark.parametrize(
    ("code", "outcome"), [("...", "unanswered"), ("'3.2'", "failed"), ("None", "failed"), ("1e9", "passed")]
)
def test_the_self_check_tells_only_whether_a_hidden_answer_has_the_right_form(weather, code, outcome):
    assert weather.self_check("mean_rain", f"mean_rain = {code}").outcome == outcome


def test_a_model_that_a_later_cell_changes_keeps_its_points(weather):
    later = "def daily_mean(f):\n    return np.mean(f(np.arange(24)))\nmodel.fit(complete[['rain']], complete['rain'])"
    result = weather.result(daily_mean=later)
    assert (result.score, result.needs_attention) == (result.max_score, False)


def test_every_kind_is_graded_after_the_sandbox_was_restarted(weather):
    crashing = "def by_station(table):\n    import os\n    os._exit(1)"
    assert list(weather.lost(by_station=crashing)) == ["by_station"]


@pytest.mark.slow
def test_the_example_is_released_and_its_handout_holds_no_hidden_answer(weather):
    lenses(weather.root, "release", "weather", "--seeds", "1")
    [handout] = (weather.root / "exercises" / "weather").iterdir()
    everything = opened(handout.read_bytes()).decode()
    mean = pd.read_csv(weather.root / "solutions/weather/readings.csv")["rain"].mean()
    for secret in (f"{mean:.5f}"[:-1], "wild value", "test_the_right_option", "next_month"):
        assert secret not in everything


@pytest.mark.parametrize(
    ("checks", "complaint"),
    [
        ("@visible\ndef test_form(student):\n    choices(student.pick, 'abc')", "A wrong answer to pick earns points"),
        ("@visible\ndef test_shown(student, reference):\n    test_pick(student, reference)", "Hard-coding"),
        (
            "import autograder.checks as c\n@visible\ndef test_form(student):\n    c.choices(student.pick, 'b')",
            "do not have",
        ),
        ("AB = 'b'\n@visible\ndef test_form(student):\n    choices(student.pick, eval('AB'))", "in the self-check"),
    ],
)
def test_a_release_refuses_a_visible_check_that_gives_points_away_or_cannot_run(assignment_of, checks, complaint):
    question = "@pytest.mark.question('pick')\n"
    hidden = f"{question}def test_pick(student, reference):\n    expect_choice(student.pick, reference.pick)\n"
    hw = assignment_of(
        {"pick": "pick = 'b'"}, hidden + checks.replace("@visible\n", f"@pytest.mark.visible\n{question}")
    )
    assert complaint in lenses(hw.root, "release", "hw", "--seeds", "1", ok=False).stderr
