import subprocess
import threading
import weakref
from pathlib import Path

import pytest

from mtt_tui.formats.load import load_dataset
from tests.ui.driver import using

ROWS = [
    ("hello", "greet"),
    *((f"cancel trip {n}", "cancel", {}, "bob") for n in range(3)),
    ("Oslo to Lima", "book", {"from": "Oslo", "to": "Lima"}),
    ("in coach", "book", {"cabin": "economy"}),
]
ANSWERS = {
    "$default": {"intent": "book", "confidence": 0.35},
    "hello": {"intent": "greet", "confidence": 0.95},
    "Oslo to Lima": {"intent": "travel", "entities": [["from", "Oslo"]]},
    "in coach": {"intent": "book", "entities": [["cabin", "coach"]]},
}


@pytest.fixture
def run(bench, mtt):
    return Path(mtt("run", bench.truth(*ROWS), "--nlu-engine", bench.nlu(ANSWERS), "--json").json["run"])


async def go_to(user, text):
    await user.sees("finished")
    await user.press("home")
    while text not in user.cursor_line:
        await user.press("down")


async def open_tab(user, name):
    await user.sees("finished")
    while user.app.screen.tabs.current != name:
        await user.press("right")
    await user.until(lambda: "Working it out" not in user.screen)


async def test_the_top_cause_opens_its_cases_and_back_returns(run):
    async with using(run_folder=run) as user:
        await user.sees("finished")
        await user.press("t")
        await user.until(lambda: "▸" in user.screen)
        assert user.cursor_line.split()[1:3] == ["3", "cancel"]
        await user.press("enter")
        await user.sees("1 of 3")
        assert "hello" not in user.screen
        await user.press("b")
        await user.sees("symptom")
        await user.press("b")
        await user.sees("1 of 5 · failures only")
        assert "hello" not in user.screen
        await user.type("/hel")
        await user.sees("hello")
        await user.press("escape")
        await user.sees("of 5")
        await user.press("f")
        await user.sees("hello", "of 6")


@pytest.mark.parametrize(
    ("tab", "find", "row", "cases"),
    [
        ("Intents", "greet", "greet 1 1 0 100.0% 100.0% 100.0%", 1),
        ("Entities", "cabin", "cabin 1 1 1 0.0% 0.0% 0.0%", 1),
        ("Confusions", "cancel", "cancel book intent 3 100.0%", 3),
        ("Speakers", "bob", "bob 3 0.0%", 3),
    ],
)
async def test_every_row_opens_its_cases(run, tab, find, row, cases):
    async with using(run_folder=run) as user:
        await open_tab(user, tab)
        await user.type(f"/{find}")
        await user.press("enter")
        assert row in " ".join(user.cursor_line.split())
        await user.press("enter")
        await user.sees(f"1 of {cases} ─", "›")


async def test_tables_can_be_reordered(run):
    async with using(run_folder=run) as user:
        await open_tab(user, "Intents")
        await user.press(":sort")
        await user.sees("↑intent")
        assert "book" in user.cursor_line
        await user.press(":sort")
        assert "cancel" in user.cursor_line


async def test_speech_shows_perfect_text_and_the_errors_that_mattered(bench, mtt):
    asr = bench.asr({"1.wav": {"text": "to slow"}, "2.wav": {"text": "hello"}})
    nlu = bench.nlu({"to Oslo": {"intent": "book"}})
    truth = bench.truth(("to Oslo", "book"), ("hello", "other"))
    mtt("run", truth, "--mode", "asr+nlu", "--asr-engine", asr, "--nlu-engine", nlu, "--out", "run")
    async with using(run_folder=Path("run")) as user:
        await open_tab(user, "Speech")
        await user.sees("pass 50.0% as heard, 100.0% on perfect text", "oslo slow 1 1")


async def test_accepting_rescores_at_once_survives_a_restart_and_is_undone(run, bench):
    bench.asked()
    async with using(run_folder=run) as user:
        await go_to(user, "Oslo to Lima")
        await user.press("a")
        await user.sees("the intent travel", "no to")
        await user.press("i", "a")
        await user.sees("as run 16.7%, after 2 edits 33.3%", "unsaved")
    async with using(run_folder=run) as user:
        await user.sees("after 2 edits 33.3%")
        await user.press("u", "u")
        await user.sees("✓ 1  ✗ 5")
        assert "as run" not in user.screen
    assert bench.asked() == []


async def test_editing_a_row_checks_it_and_saving_shows_the_change_first(run):
    before = Path("truth.tsv").read_text()
    async with using(run_folder=run) as user:
        await go_to(user, "in coach")
        await user.press("enter", "e", "j", "tab", "ctrl+k")
        await user.type('{"cabin": "coach"')
        await user.press("enter")
        await user.sees("✗", "Edit line 7")
        await user.press("}", "enter")
        await user.sees("✓ passed")
        await user.press("s")
        await user.sees("Save 1 file", "truth.tsv: 1 row changed", "economy", "‹coach›")
        assert Path("truth.tsv").read_text() == before
        await user.press("enter")
        await user.until(lambda: Path("truth.tsv").read_text() == before.replace("economy", "coach"))


async def test_a_rule_is_previewed_before_it_is_added(run):
    async with using(run_folder=run) as user:
        await go_to(user, "in coach")
        await user.press(":rule")
        await user.sees("Fixes 1, breaks 0")
        await user.press("ctrl+u", *"s/(/x/;")
        await user.sees("✗")
        await user.press("enter", "ctrl+u", *"s/coach/economy/;")
        await user.sees("Fixes 1, breaks 0")
        await user.press("enter")
        await user.sees("after 1 edit 33.3%")


async def test_known_failures_stand_apart_in_the_next_run(run, bench, mtt):
    async with using(run_folder=run) as user:
        await user.sees("finished")
        await user.type("/intent:cancel")
        await user.press("enter", ":mark every")
        await user.type("JIRA-7")
        await user.press("enter")
        await user.sees("2 new, 3 known", "known: JIRA-7")
        await user.press("s")
        await user.sees("truth.known.tsv: a new file, 3 lines added")
        await user.press("enter")
        await user.until(Path("truth.known.tsv").exists)
    again = mtt("run", "truth.tsv", "--nlu-engine", bench.nlu(ANSWERS), "--json").json
    async with using(run_folder=Path(again["run"])) as user:
        await user.sees("2 new, 3 known")
        await user.type("/status:new")
        await user.sees("of 2")


async def test_edits_of_a_downloaded_run_go_to_the_linked_file(run):
    local = Path("truth.tsv").rename("local.tsv")
    async with using(run_folder=run, truth=local) as user:
        await user.sees("finished")
        await user.press("a", "a", "s")
        await user.sees("local.tsv")
        await user.press("enter")
        await user.until(lambda: load_dataset(local).cases[1].intent == "book")


async def test_a_filtered_list_is_exported_and_never_over_a_file(run):
    async with using(run_folder=run) as user:
        await user.sees("finished")
        await user.type("/speaker:bob")
        await user.press("enter", ":export", "ctrl+u", *"truth.tsv", "enter")
        await user.sees("exists already")
        await user.press("ctrl+u", *"more.yml", "enter")
        await user.until(Path("more.yml").exists)
    assert [case.text for case in load_dataset(Path("more.yml")).cases] == [row[0] for row in ROWS[1:4]]


async def test_comparing_shows_both_answers_and_history_the_trend(run, bench, mtt):
    answers = ANSWERS | {"hello": {"intent": "leave"}, "$default": {"intent": "cancel"}}
    newer = Path(mtt("run", "truth.tsv", "--nlu-engine", bench.nlu(answers), "--json").json["run"])
    async with using(run_folder=newer) as user:
        await user.sees("finished")
        await user.press("v")
        await user.sees("16.7% of 6")
        await user.press("enter")
        await user.sees("✗ 1 regressed", "✓ 3 fixed", "greet 0.95", "leave 0.90")
        await user.press("n")
        assert "fixed" in user.cursor_line
        await user.press("b", "h")
        await user.sees("trend ▁█ 16.7% to 50.0% over 2 runs")


@pytest.mark.parametrize(
    ("word", "found"),
    [
        ("report", "Write the report page"),
        ("sentence", "Ask the engine a sentence"),
        ("vocabulary", "Try changes"),
        ("threshold", "Choose a threshold"),
        ("split", "That is on the start screen"),
        ("suspects", "It has nothing to show"),
        ("save", "There is nothing to save"),
    ],
)
async def test_the_palette_finds_what_people_call_things_and_says_why_not(run, word, found):
    async with using(run_folder=run) as user:
        await user.sees("finished", ": more")
        assert "Suspects" not in user.screen
        await user.press("colon", *word)
        await user.sees(found)


async def test_the_report_is_written_with_the_edits_and_one_key_enlarges_the_detail(run):
    async with using(run_folder=run) as user:
        await user.sees("finished")
        assert "ranking" not in user.screen
        await user.press("z")
        await user.sees("ranking")
        await user.press("a", "a", ":report")
        await user.sees("The report")
    assert "1 edit" in (run / "edited/report.html").read_text()


async def test_a_sentence_is_asked_about_as_it_is_edited_and_added_as_a_test(run):
    async with using(run_folder=run) as user:
        await user.sees("finished")
        await user.press("enter", "A")
        await user.sees("got cancel trip 0", "book 0.35")
        await user.press("ctrl+u", *"hello")
        await user.sees("greet 0.95")
        await user.press("ctrl+s", "enter")
        await user.sees("has this sentence already")
        await user.press("enter", *" you")
        await user.sees("got hello you")
        await user.press("ctrl+s", *"greet", "enter", "enter", "enter")
        await user.sees("Saved truth.tsv")
    added = next(case for case in load_dataset(Path("truth.tsv")).cases if case.text == "hello you")
    assert (added.intent, added.entities) == ("greet", None)


def test_from_the_top_cause_to_a_saved_fix_in_five_keys(tmux):
    tmux.start("demo", "copy")
    tmux.sees("190 cases")
    tmux.press("Down")
    tmux.sees("60 cases")
    subprocess.run("git init -q && git add flights", shell=True, cwd="copy", check=True)
    tmux.press("r")
    for key, before in [
        ("t", "finished"),
        ("Enter", "1 of"),
        ("a", "›"),
        ("s", "1 unsaved"),
        ("Enter", "Save 1 file"),
    ]:
        tmux.sees("would pass" if before == "1 of" else before)
        tmux.sees(before)
        tmux.press(key)
    tmux.sees("Saved")
    git = subprocess.run(["git", "diff", "--numstat"], cwd="copy", capture_output=True, text=True)
    assert git.stdout.split() == ["1", "1", "flights/truth.tsv"]


def test_copying_sends_osc_52_promises_nothing_and_offers_a_file(tmux, run):
    # https://github.com/tconbeer/harlequin/issues/950
    tmux.start("open")
    tmux.sees("finished")
    tmux("pipe-pane", f"cat > {Path('sent').absolute()}")
    tmux.press(":", "copy")
    tmux.sees("Copy the case")
    tmux.press("Enter")
    tmux.sees("may not take it")
    tmux.press("s", "Enter")
    tmux.sees("Saved in")
    assert "cancel trip 0" in Path("line-3.txt").read_text()
    assert b"\x1b]52;c;" in Path("sent").read_bytes()


async def test_a_view_can_be_drawn_while_it_is_worked_out(run, monkeypatch):
    go_on = threading.Event()
    monkeypatch.setattr("mtt_tui.diagnosis.causes.find_symptoms", lambda run, roots: go_on.wait(30) and [])
    async with using(run_folder=run) as user:
        await user.sees("finished")
        await user.press("t")
        await user.sees("Working it out")
        await user.pilot.resize_terminal(100, 30)
        go_on.set()
        await user.sees("No case failed")


async def test_a_run_is_freed_when_its_screen_closes(run, monkeypatch):
    monkeypatch.setattr("mtt_tui.runs.collector._MANY_OBJECTS", 0)
    async with using(run_folder=run) as user:
        await user.sees("finished")
        opened = weakref.ref(user.app.screen.state.run)
        await user.press("t")
        await user.sees("symptom")
        await user.press("b", "b")
        await user.until(lambda: opened() is None, "the run freed", seconds=20)


async def test_the_current_tab_is_in_sight_where_not_all_fit(run):
    async with using(size=(60, 23), run_folder=run) as user:
        await user.sees("finished", "Cases")
        await user.press("left")
        await user.sees("Confidence Speakers")
