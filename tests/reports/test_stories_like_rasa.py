"""The figures of real Rasa, from its recorded predictions."""

import json
from pathlib import Path

import pytest

from mtt_tui.engines.rasa.client import parse_answer
from mtt_tui.formats.stories.load import load_stories
from mtt_tui.model.answers import ActionChoice, Replay, StepAnswer
from mtt_tui.model.stories import BotAction, UserTurn
from mtt_tui.reports.headline import caveats
from mtt_tui.reports.rasa.files import RasaFileOptions
from mtt_tui.reports.rasa.stories import write_story_files
from tests.scoring.replayed import run_of


def _replay(story, recorded, parses):
    predictions, answers = iter(recorded["actions"]), []
    for index, step in list(enumerate(story.steps))[1:]:
        if isinstance(step, BotAction):
            action = next(predictions)["predicted"]
            if action.startswith("utter_faq") and "/" in step.name:
                # Only a parse tells which response was selected.
                action = step.name if parses else "utter_faq"
            after = "action_unlikely_intent" if recorded["warning"] else None
            answers.append(StepAnswer(index, choice=ActionChoice(action), after=after))
        elif isinstance(step, UserTurn) and step.text and parses:
            answers.append(StepAnswer(index, nlu=parse_answer(parses[step.text.strip()])))
    return Replay(tuple(answers))


@pytest.mark.parametrize(("folder", "failures", "spared"), [("test_core", 6, 1), ("test", 7, 0)])
def test_the_story_report_equals_rasas(shared, folder, failures, spared):
    ferry = shared / "rasa" / "ferry"
    recorded = json.loads((ferry / "expected/replay_stories.json").read_text())
    parses = json.loads((ferry / "expected/parses.json").read_text()) if folder == "test" else None
    stories = load_stories(ferry / "tests/test_stories.yml").stories
    run = run_of(
        *((s, _replay(s, r, parses)) for s, r in zip(stories, recorded, strict=True)), e2e=bool(parses)
    )
    write_story_files(run, Path("out"), "yaml", RasaFileOptions(plot=bool(parses)))
    ours, theirs = (
        json.loads((f / "story_report.json").read_text()) for f in (Path("out"), ferry / "expected" / folder)
    )
    assert ours == {label: pytest.approx(row) for label, row in theirs.items()}
    assert Path("out/story_confusion_matrix.png").exists() == bool(parses)
    again = load_stories(Path("out/failed_test_stories.yml")).stories
    # Without NLU, Rasa fails the good story that names `utter_faq/food`.
    assert len(again) == failures - spared
    assert run.summary()["unchecked_responses"] == spared
    assert any("Rasa, and so" in note for note in caveats(run.summary())) == bool(spared)
    rasas = (ferry / "expected" / folder / "failed_test_stories.yml").read_text()
    assert all(f"- story: {story.name} (" in rasas for story in again)
