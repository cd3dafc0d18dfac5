import json
from dataclasses import replace
from pathlib import Path

import pytest

from mtt_tui.fixes import workspace
from mtt_tui.fixes.run_workspace import RunWorkspace
from mtt_tui.formats.table.annotation import format_annotation
from mtt_tui.model.answers import Entity, Prediction, Stage
from mtt_tui.model.errors import InputError
from mtt_tui.model.outcomes import Status
from mtt_tui.model.verdicts import Kind
from mtt_tui.runs import revisable
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.runs.store import StoredAnswer
from mtt_tui.scoring.judge import judge
from mtt_tui.scoring.rules import Rules
from tests.fixes.helpers import reopened, start


@pytest.fixture
def editor(mtt, bench):
    bench.truth(
        ("hello", "greet"),
        ("bye", "greet"),
        ("fly to Oslo", "book", {"from": "Oslo", "seat": "aisle"}),
        ("a grey one", "buy", {"colour": "gray"}),
    )
    script = {
        "hello": {"intent": "greet"},
        "bye": {"intent": "leave"},
        "fly to Oslo": {"intent": "book", "entities": [["to", "Oslo"], ["verb", "fly"]]},
        "a grey one": {"intent": "buy", "entities": [["colour", "grey"]]},
    }
    return start(mtt, bench, script)


def answer(run, monkeypatch, predictions):
    """The news of a rerun that gave these answers."""
    stored = [StoredAnswer(10**6 + at, at, Stage.NLU, each) for at, each in predictions.items()]
    monkeypatch.setattr(run.store, "answers_after", lambda _: stored)
    return run.read_news()


def test_an_edit_rescores_and_the_run_keeps_its_own_score(editor, bench):
    stored, _ = Path("run/run.db").read_bytes(), bench.asked()
    assert editor.accept_intent(1).changed == (1,)
    for each in (editor, reopened()):
        assert (each.run.summary()["pass_rate"], each.as_run_pass_rate) == (0.5, 0.25)
        assert (each.count, each.unsaved, each.edited) == (1, 1, {1})
    assert Path("run/run.db").read_bytes() == stored
    assert bench.asked() == []


@pytest.mark.parametrize(
    ("index", "cell"),
    [
        (0, {"to": "Oslo", "seat": "aisle"}),
        (1, {"from": "Oslo"}),
        (2, {"from": "Oslo", "seat": "aisle", "verb": "fly"}),
    ],
)
def test_accepting_one_entity_leaves_the_others(editor, index, cell):
    editor.accept_entity(2, index)
    assert format_annotation(editor.run.cases[2].entities) == json.dumps(cell)


@pytest.mark.parametrize(
    ("written", "found", "accepted"),
    [
        ({"to": {"literal": "x"}}, Entity("to", "Oslo", "OSL"), {"to": {"literal": "Oslo"}}),
        ({"to": {"canonical": "x"}}, Entity("to", "Oslo", "OSL"), {"to": {"canonical": "OSL"}}),
        ({"to": {"canonical": "x"}}, Entity("to", "Oslo"), {"to": "Oslo"}),
        ({"to": "x"}, Entity("to:city", "Oslo", "OSL"), {"to": "OSL"}),
        ({}, Entity("city", "Oslo", role="to"), {"city.to": "Oslo"}),
        ({"on": {"d.DAY": 1}}, Entity("on", "4th", {"d": {"DAY": 4}}), {"on": {"d.DAY": 4}}),
        ({"on": {"d": {"DAY": 1}}}, Entity("on", "4th", {"d": {"DAY": 4}}), {"on": {"d": {"DAY": 4}}}),
        ({}, Entity("on", "4th", {"literal": "x"}), {"on": {"literal": "4th"}}),
    ],
)
def test_an_entity_is_written_in_the_files_style(mtt, bench, monkeypatch, written, found, accepted):
    bench.truth(("Oslo 4th", "book", written))
    editor = start(mtt, bench)
    editor.run.apply(answer(editor.run, monkeypatch, {0: Prediction("Oslo 4th", "go", 1, (found,))}))
    editor.accept_all(0)
    assert json.loads(format_annotation(editor.run.cases[0].entities)) == accepted
    assert editor.run.verdicts[0].status is Status.PASSED


def test_the_first_annotation_of_a_name_scores_every_row_as_a_new_run_would(editor, monkeypatch):
    run, number = editor.run, (Entity("number", "one", 1, extractor="DucklingEntityExtractor"),)
    run.apply(answer(run, monkeypatch, {at: Prediction("one", "greet", 1, number) for at in (0, 1)}))
    before = run.summary()
    assert editor.accept_entity(0, 0).changed == (0, 1)
    assert run.verdicts[1].entities[0].kind is Kind.EXTRA
    rules = Rules(run.rules.options, run.rules.mode, run.cases)
    assert run.verdicts == [judge(*pair, rules) for pair in zip(run.cases, run.answers, strict=True)]
    editor.undo()
    assert run.summary() == before


def test_news_judged_before_an_edit_does_not_overwrite_it(editor, monkeypatch):
    run = editor.run
    news = answer(run, monkeypatch, {1: run.answers[1].nlu, 3: run.answers[3].nlu})
    editor.accept_intent(1)
    editor.add_rule("s/grey/gray/")
    run.apply(news)
    assert (run.summary()["pass_rate"], editor.as_run_pass_rate) == (0.75, 0.25)
    run.apply(answer(run, monkeypatch, {1: replace(run.answers[1].nlu, intent="greet")}))
    assert (run.summary()["pass_rate"], editor.as_run_pass_rate) == (0.5, 0.5)


def test_undoing_a_rule_restores_the_verdicts_without_judging_again(editor, monkeypatch):
    before = list(editor.run.verdicts)
    assert editor.add_rule("s/grey/gray/").changed
    monkeypatch.setattr(revisable, "judge", lambda *arguments: pytest.fail("judged again"))
    editor.undo()
    assert editor.run.verdicts == before


def test_a_row_edit_judges_no_other_row(editor, monkeypatch):
    judged = set()
    monkeypatch.setattr(revisable, "judge", lambda case, *rest: judged.add(case.line) or judge(case, *rest))
    editor.accept_intent(1)
    assert judged == {3}


def test_a_new_transcription_says_that_the_answer_is_to_the_old_one(editor):
    assert "old text" in editor.edit_row(1, "goodbye", "leave", "{}").message
    with pytest.raises(InputError):
        editor.edit_row(1, "goodbye", "leave", "{broken")
    assert editor.count == 1


def test_a_rule_is_suggested_previewed_added_and_undone(editor):
    rule = editor.suggest_rule(3)
    assert (rule, editor.suggest_rule(0)) == (r"s/\bgrey\b/gray/ig;", "")
    preview = editor.preview_rule(rule)
    assert (preview.fixed, preview.broken, editor.run.summary()["pass_rate"]) == ((3,), (), 0.25)
    editor.accept_intent(1)
    editor.add_rule(rule, preview)
    assert editor.run.summary() == reopened().run.summary()
    assert editor.run.summary()["pass_rate"] == 0.75
    later = reopened()
    later.undo(), later.undo()
    assert later.run.summary() == ScoredRun.load(Path("run").absolute()).summary()


def test_speech_is_rescored_by_a_rule_or_a_new_transcription(mtt, bench):
    bench.truth(("OK, fly home", "go"))
    mtt("run", "truth.tsv", "--mode", "asr", "--out", "run", "--asr-engine",
        bench.asr({"1.wav": {"text": "Okay fly home."}}))  # fmt: skip
    editor = reopened()
    assert editor.suggest_rule(0) == r"s/\bOkay\b/OK/ig;"
    editor.edit_row(0, "okay, fly home", "go", "{}")
    assert editor.run.summary()["word_error_rate"] == 0


@pytest.mark.parametrize("line", ["", "# note", "grey", "s/(/x/", "s/a/b/\ns/c/d/"])
def test_a_line_that_is_not_one_rule_is_refused(editor, line):
    with pytest.raises(InputError):
        editor.add_rule(line)
    assert reopened().count == 0


def test_a_rule_that_backtracks_is_refused(editor, monkeypatch):
    monkeypatch.setattr("mtt_tui.formats.adjmap.TIMEOUT_SECONDS", 0.05)
    editor.edit_row(0, "hello", "a" * 60 + "!", "{}")
    with pytest.raises(InputError, match="does not finish"):
        editor.preview_rule("s/(a|aa)+$/x/")


def test_a_torn_last_line_is_ignored(editor):
    editor.accept_intent(1)
    with Path("run/edits.jsonl").open("a") as file:
        file.write('{"format":1,"ru')
    reopened().accept_all(2)
    assert reopened().edited == {1, 2}


@pytest.mark.parametrize(("line", "cause"), [('{"format":999}', "newer"), ("[", "damaged")])
def test_an_unreadable_journal_is_named_by_its_line(editor, line, cause):
    Path("run/edits.jsonl").write_text(line + "\n")
    with pytest.raises(InputError, match=f"edits.jsonl:1: .*{cause}"):
        reopened()


def test_two_windows_share_one_journal(editor):
    other = reopened()
    editor.accept_intent(1)
    assert other.accept_all(2).changed == (1, 2)
    with pytest.raises(InputError, match="Another mtt window"):
        editor.accept_entity(2, 1)
    assert editor.run.cases == other.run.cases == reopened().run.cases


def test_a_read_only_run_carries_on_in_the_state_folder(editor, monkeypatch):
    editor.accept_intent(1)
    came_with, real = Path("run/edits.jsonl").read_bytes(), workspace.FileIO

    def read_only(path, mode="r"):
        if mode != "r" and path.parent.name == "run":
            raise PermissionError(13, "Permission denied")
        return real(path, mode)

    monkeypatch.setattr(workspace, "FileIO", read_only)
    editor.accept_all(2)
    assert RunWorkspace(ScoredRun.load(editor.run.folder)).edited == {1, 2}
    assert Path("run/edits.jsonl").read_bytes() == came_with


def test_a_rule_does_not_fix_a_case_that_asr_did_not_hear(mtt, bench):
    bench.truth(("a grey one", "buy", {"colour": "gray"}))
    script = {"a grey one": {"intent": "buy", "entities": [["colour", "grey"]]}}
    editor = start(mtt, bench, script, "--mode", "asr+nlu", "--asr-engine", bench.asr({"1.wav": {}}))
    assert editor.add_rule("s/grey/gray/").message == "Rule added: 0 fixed, 0 broken."
    assert editor.run.summary()["pass_rate"] == 0
    editor.undo()
    assert "only on the transcription" in editor.accept_all(0).message
