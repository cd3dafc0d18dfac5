import csv
import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

from mtt_tui.cli.report import VIEW_NAMES
from mtt_tui.diagnosis.breakdown import action_confusions, by_action, by_entity, by_intent
from mtt_tui.diagnosis.query import Query
from mtt_tui.diagnosis.symptoms.ranking import find_symptoms
from mtt_tui.fixes.export import export_cases
from mtt_tui.fixes.run_workspace import RunWorkspace
from mtt_tui.model.answers import NoAnswer
from mtt_tui.model.errors import InputError
from mtt_tui.reports.metrics import METRICS
from mtt_tui.reports.rasa.files import RasaFileOptions
from mtt_tui.reports.rasa.stories import write_story_files
from mtt_tui.scoring.values import flattened
from tests.scoring.replayed import bot, given, listen, run_of, story, user

DOMAIN = {"intents": ["greet", "book", "bye"], "actions": ["utter_hi", "utter_ok", "utter_bye"]}


@pytest.fixture
def run():
    missed = user("book", "to [Oslo](city) on [Monday](day)", found="to [Oslo](city) on Monday")
    return run_of(
        story("fine", user("greet"), bot("utter_hi"), listen()),
        story("wrong", user("greet"), bot("utter_hi", "utter_bye", slots={"n": 2}), listen("utter_ok")),
        story("wrong too", given("book"), bot("utter_hi", "utter_bye"), listen()),
        story("missed", missed, bot("utter_ok"), listen()),
        story("both", user("book", got="greet"), bot("utter_ok", "action_listen"), listen()),
        (story("lost", given("greet"), listen())[0], NoAnswer("HTTP 500")),
        domain=DOMAIN,
    )


def test_causes_count_stories(run):
    causes = find_symptoms(run)
    assert {cause.kind: (cause.positions, cause.fixes) for cause in causes} == {
        "action_confused": ((1, 2), 2),
        "entity_missed": ((3,), 1),
        "bot_error": ((5,), 1),
        "intent_confused": ((4,), 0),
        "extra_listen": ((4,), 0),
    }
    assert causes[0].details[:2] == ("After: greet, book", "Decided by: TEDPolicy ×2")
    assert causes[0].details[2].endswith("action_listen taken for utter_ok")


def test_breakdowns(run):
    row = next(row for row in by_action(run) if row.name == "utter_hi")
    assert (row.support, row.recall, row.positions) == (3, 1 / 3, (0, 1, 2))
    assert (action_confusions(run)[0].got, action_confusions(run)[0].positions) == ("utter_bye", (1, 2))
    assert [(row.name, row.recall) for row in by_intent(run)] == [("book", 0.5), ("greet", 1)]
    assert [(row.name, row.recall) for row in by_entity(run)] == [("city", 1), ("day", 0)]


@pytest.mark.parametrize(
    ("terms", "positions"),
    [("action:utter_bye", [1, 2]), ("intent:book", [2, 3, 4]), ("entity:day", [3]), ("monday", [3])],
)
def test_filters(run, terms, positions):
    assert list(filter(Query(terms).matcher(run), range(6))) == positions


def test_marks_work_and_edits_are_refused(run):
    editor = RunWorkspace(run)
    editor.mark_known([1], "later")
    editor.save(editor.plan_save())
    assert run.known == {1: "later"}
    assert "turn 1 utter_bye for utter_hi" in next(Path().glob("*.known.tsv")).read_text()
    for edit in (
        lambda: editor.accept_all(1),
        lambda: editor.edit_row(1, "x", "y", "{}"),
        lambda: editor.add_rule("s/a/b/;"),
        lambda: export_cases(run, [1], Path("x.tsv")),
    ):
        with pytest.raises(InputError, match="edited in their file"):
            edit()


def test_the_reports_hold_the_steps(run, mtt):
    shown = mtt("report", run.folder, "--verbose").out
    assert "1 of 3 intents: bye" in shown
    assert "2 stories" in shown
    step = json.loads((run.folder / "out.json").read_text())["cases"][1]["steps"][1]
    assert (step["expected"], step["got"], step["policy"]) == ("utter_hi", "utter_bye", "TEDPolicy")
    with (run.folder / "results.nuanscored.tsv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    assert [row["story"] for row in rows if row["mismatch"] == "missing day=Monday"] == ["missed"]
    assert rows[-1]["error"] == "HTTP 500"
    failure = ElementTree.parse(run.folder / "junit.xml").find(".//failure").text
    assert "✗ action: expected utter_hi; got utter_bye" in failure
    assert "n=2" in failure
    assert "Action confusions" in (run.folder / "report.html").read_text()


def test_every_view_prints(run, mtt):
    shown = {view: mtt("report", run.folder, "--by", view) for view in VIEW_NAMES}
    assert all(each.status == 0 and "Bot ferry" in each.out for each in shown.values())
    assert shown["coverage"].out.splitlines()[1].split() == ["intent", "bye", "0"]


@pytest.mark.parametrize(
    ("gate", "passed"), [("actions.accuracy=0.6", True), ("coverage.intents.rate=1", False)]
)
def test_gates(run, mtt, gate, passed):
    overview = json.loads(mtt("report", run.folder, "--json", "--fail-under", gate).out)
    assert overview["gates"][0]["passed"] is passed
    of_stories = {key for key in METRICS if key.startswith(("coverage.", "actions.", "intervals.actions."))}
    assert of_stories <= set(flattened(overview))
    interval = overview["intervals"]["actions.accuracy"]
    assert interval["low"] < overview["actions"]["accuracy"] < interval["high"]


def test_a_diff_shows_the_first_wrong_step_on_both_sides(mtt):
    for name in "ab":
        run_of(story("s", given("greet"), bot("hi", f"x{name}"), listen()), name=name)
    shown = mtt("diff", "a", "b").out
    assert "Failing in another way: 1" in shown
    assert "xa" in shown
    assert "xb" in shown


@pytest.mark.parametrize(
    ("form", "name"), [("yaml", "failed_test_stories.yml"), ("markdown", "failed_stories.md")]
)
def test_the_failed_stories_name_the_missed_entity_and_are_replaced(run, form, name):
    write_story_files(run, Path("out"), form, RasaFileOptions(successes=True, plot=False))
    failed = Path("out", name).read_text()
    assert "to [Oslo](city) on [Monday](day)" in failed
    assert "missed day=Monday" in failed
    good = run_of(story("fine", user("greet"), listen()), name="good")
    written = write_story_files(good, Path("out"), "yaml", RasaFileOptions(plot=False))
    assert set(Path("out").glob("[!.]*")) == set(written)
    assert Path("out/failed_test_stories.yml").read_text() == "# None of the test stories failed - all good!"
